//! Reads a canvas as a user does: by its pixels, and by the tooltips under the pointer.

use super::{Page, Point, eventually};

/// A function from a canvas to a hash of its pixels.
const HASH: &str =
    "(canvas => new Int32Array(canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height)
    .data.buffer).reduce((hash, pixel) => Math.imul(hash, 31) + pixel | 0))";
/// The distance between the places that are tried for a tooltip.
pub const GRID: i64 = 8;

/// Where a tooltip shows.
#[derive(Debug)]
pub struct Spot {
    pub title: String,
    /// The first line in full.
    pub line: String,
    pub centre: Point,
    pub width: i64,
}

impl Page {
    /// A hash of a canvas's pixels, after the next frame.
    pub fn picture(&self, canvas: &str) -> i64 {
        self.film(canvas, 1)[0]
    }

    /// The hash of a canvas's pixels in each of the next frames.
    pub fn film(&self, canvas: &str, frames: usize) -> Vec<i64> {
        let film = format!(
            "await Array.fromAsync({{length: {frames}}}, async () => {{
                window.clock += 50;
                await new Promise(requestAnimationFrame);
                return {HASH}(document.querySelector({canvas:?}));
            }})"
        );
        serde_json::from_value(self.eval(&film)).unwrap()
    }

    /// From now on time passes only in a `film`, by 50 ms a frame, however busy the machine is.
    pub fn stop_clock(&self) {
        self.eval("window.clock = performance.now(), void (performance.now = () => clock)");
    }

    #[track_caller]
    pub fn wait_for_other_picture(&self, canvas: &str, before: i64) -> i64 {
        eventually(|| {
            Some(self.picture(canvas)).filter(|now| *now != before).ok_or(format!("{canvas} to change"))
        })
    }

    /// Moves a pointer all over a canvas, and gives each tooltip with the middle of where it showed.
    pub fn spots(&self, canvas: &str) -> Vec<Spot> {
        let scan = format!(
            "await (async canvas => {{
                await new Promise(requestAnimationFrame);
                const {{ left, top, right, bottom }} = canvas.getBoundingClientRect(), found = [];
                // Yew puts off rendering once it has taken too long by this clock.
                // In Firefox's driver, a bare `Date` is not the page's.
                const {{ Date }} = window, {{ now }} = Date;
                Date.now = () => 0;
                await new Promise(done => setTimeout(done));
                const send = async (type, place) => {{
                    canvas.dispatchEvent(new PointerEvent(type, {{ bubbles: true, pointerId: 9, ...place }}));
                    await await null;
                }};
                for (let y = Math.ceil(top); y < bottom; y += {GRID}) {{
                    for (let x = Math.ceil(left); x < right; x += {GRID}) {{
                        await send('pointermove', {{ clientX: x, clientY: y }});
                        const title = canvas.parentElement.querySelector('.tooltip b');
                        if (title) found.push([title.parentElement.textContent, title.textContent, x, y]);
                    }}
                }}
                await send('pointerleave');
                Date.now = now;
                return found;
            }})(document.querySelector({canvas:?}))"
        );
        let mut found: Vec<(String, String, i64, i64)> = serde_json::from_value(self.eval(&scan)).unwrap();
        found.sort();
        let spot = |places: &[(String, String, i64, i64)]| {
            let (line, title, left, _) = places[0].clone();
            let (right, mut heights) =
                (places[places.len() - 1].2, Vec::from_iter(places.iter().map(|it| it.3)));
            heights.sort();
            Spot {
                title,
                line,
                centre: (places[places.len() / 2].2, heights[heights.len() / 2]),
                width: right - left + GRID,
            }
        };
        found.chunk_by(|a, b| a.0 == b.0).map(spot).collect()
    }

    /// Where the node or edge with this name is drawn.
    #[track_caller]
    pub fn spot(&self, canvas: &str, title: &str) -> Spot {
        eventually(|| {
            let mut spots = self.spots(canvas);
            let index = spots.iter().position(|spot| spot.title == title);
            index.map(|index| spots.remove(index)).ok_or_else(|| format!("{title} among {spots:?}"))
        })
    }
}
