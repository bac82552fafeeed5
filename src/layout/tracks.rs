//! Keeps the parts of a layered graph that no link joins from drifting across each other's way.
//!
//! Stubs cut a training step into hundreds of such parts. If each new part started on the same side, all
//! would have to slide across as older ones end. Instead, each takes a track that has become free.

use super::layers::Layers;

/// Parts beyond this many side by side share the last track.
const TRACKS: usize = 32;

/// For each vertex, its part's track, counted from the left. The middle tracks are taken first.
pub fn assign(layers: &Layers) -> Vec<u32> {
    let mut tracks = vec![u32::MAX; layers.nodes.len()];
    // The greatest vertex in each track; as vertices are numbered by rank, it tells when the track is free.
    let mut ends = [None; TRACKS];
    let mut pending = Vec::new();
    for rank in 0..layers.depth() {
        let first = layers.rank(rank).start as u32;
        for vertex in layers.rank(rank) {
            if tracks[vertex] != u32::MAX {
                continue;
            }
            let free = ends.iter().position(|&end| end < Some(first)).unwrap_or(TRACKS - 1);
            let track = if free % 2 == 0 { TRACKS - free } else { TRACKS + free } as u32;
            pending.push(vertex as u32);
            while let Some(next) = pending.pop() {
                if std::mem::replace(&mut tracks[next as usize], track) == u32::MAX {
                    ends[free] = ends[free].max(Some(next));
                    pending.extend(layers.above[next].iter().chain(&layers.below[next]).map(|link| link.to));
                }
            }
        }
    }
    tracks
}
