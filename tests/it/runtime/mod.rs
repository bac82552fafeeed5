//! What buffer files, thunk files, protobufs and profiles add to a compilation, through a catalog.

mod corpus;
mod events;
mod lists;
mod profiles;
mod protos;

use std::collections::BTreeMap;

use fusionscope::compilation::Compilation;
use fusionscope::program::Measured;

use crate::support::drops::{Named, unpacked};
use crate::support::in_repository;

/// A whole folder of XLA's, with each module as text and as protobuf.
const WHOLE: &str = "loops-jax0.12.1";

fn sample(name: &str) -> Vec<Named> {
    unpacked(&std::fs::read(in_repository(&format!("tests/it/data/compiled/{name}.tar.zst"))).unwrap())
}

/// The files with these endings, in their order.
#[track_caller]
fn pick(files: &[Named], endings: &[&str]) -> Vec<Named> {
    let find = |ending: &&str| files.iter().find(|file| file.0.ends_with(ending)).expect(ending).clone();
    endings.iter().map(find).collect()
}

fn without(files: &[Named], parts: &[&str]) -> Vec<Named> {
    files.iter().filter(|file| !parts.iter().any(|part| file.0.contains(part))).cloned().collect()
}

/// The bytes that XLA allocates, the peak, and whether the live ranges are inferred.
fn memory(compilation: &Compilation) -> Option<(u64, u64, bool)> {
    let allocated = compilation.allocated.as_ref()?;
    let memory = &allocated.memory;
    Some((memory.allocated_bytes(), allocated.peak.unwrap().bytes, memory.is_liveness_inferred))
}

/// A kernel, its function, its blocks and its threads.
type Launch<'a> = (&'a str, &'a str, [u32; 3], [u32; 3]);

/// Sorted.
fn launches(compilation: &Compilation) -> Vec<Launch<'_>> {
    let Some(launches) = &compilation.launches else { return Vec::new() };
    let (last, mut rows) = (compilation.last(), Vec::new());
    for it in &launches.launches {
        assert!(last.is_kernel(it.node, 0) && launches.of(it.node).contains(it));
        let function = &launches.strings[it.launch.function];
        rows.push((last.program().name_of(it.node), function, it.launch.blocks, it.launch.threads));
    }
    rows.sort_unstable();
    rows
}

/// The measured time of each kernel that has one.
fn times(compilation: &Compilation) -> BTreeMap<&str, Measured> {
    let Some(measurement) = &compilation.measurement else { return BTreeMap::new() };
    let last = compilation.last();
    let timed = |node| Some((last.program().name_of(node), measurement.of(node)?));
    let times = BTreeMap::from_iter(last.kernel_nodes(0).filter_map(timed));
    assert_eq!(times.len(), measurement.kernels.len());
    times
}
