//! Whole folders, archives and profiles.
//!
//! The compilation is the largest `.tar.zst` under the given folders. Its peers are protoc on the dump, plus XLA's
//! own parser on the modules before and after the pass and on the final one. They read no buffers or thunks.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use fusionscope::compilation::Compilation;
use fusionscope::input::names::{self, Point};
use tempfile::TempDir;

use crate::cases::{files_under, megabytes};
use crate::opening::{probed, reload, time_drop, wasm_megabytes};
use crate::report::{Line, Target, Unit, medians};
use crate::{Args, commands, frames};
use harness::{Options, Page, in_repository};

const MANY_FILES: usize = 20_000;

pub fn largest_archive(folders: &[PathBuf], ending: &str) -> Option<PathBuf> {
    let archives = files_under(folders).filter(|path| text(path).ends_with(ending));
    archives.max_by(|a, b| megabytes(a).total_cmp(&megabytes(b)))?.canonicalize().ok()
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

fn unpacked(archive: &Path) -> TempDir {
    let folder = TempDir::new().unwrap();
    commands::run("tar", &["-xf", text(archive), "-C", text(folder.path())], None, None);
    folder
}

/// Runs a command of `with_jax.py`, and gives its milliseconds.
fn with_jax(command: &str, paths: &[&PathBuf]) -> f64 {
    let mut python = Command::new(in_repository(".tools/peers/bin/python"));
    python.arg(in_repository("benches/peers/with_jax.py")).arg(command).args(paths);
    let output = python.env("JAX_PLATFORMS", "cpu").output().expect("./dev bench installs JAX");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().parse().unwrap()
}

/// The milliseconds until a fresh page has read all of a file or a folder.
fn time_ready(page: &Page, path: &Path) -> f64 {
    reload(page);
    time_drop(page, &[path])[1]
}

pub fn whole(archive: &Path, args: &Args) -> Vec<Line> {
    let (folder, page) = (unpacked(archive), probed(Options::default()));
    let (folder, files) = (folder.path(), Vec::from_iter(files_under(&[folder.path().into()])));
    let dump = files.iter().find(|path| text(path).contains("priority_fusion_dump")).unwrap();
    let modules = [Point::BeforeFusion, Point::AfterFusion, Point::Final].map(|point| {
        let is_module = |path: &&PathBuf| names::runtime_kind(text(path)).is_none();
        let at_point = files.iter().filter(is_module).filter(|path| names::point(text(path)) == point);
        at_point.max_by(|a, b| megabytes(a).total_cmp(&megabytes(b))).unwrap()
    });
    let compilation = Compilation::read("dump", &mut fs::File::open(dump).unwrap()).unwrap().remove(0);
    let log = &compilation.replay().unwrap().log;
    let producer = &log.strings[log.steps[log.steps.len() / 2].producer()];
    let [peers, ready, kernels, findings, explain] = medians(args.runs, || {
        let ours = |command, rest: &[&str]| commands::ours(command, folder, rest).milliseconds;
        let peers = commands::protoc("--encode", dump, None).milliseconds + with_jax("parse", &modules);
        let ready = time_ready(&page, folder);
        [peers, ready, ours("kernels", &[]), ours("findings", &[]), ours("explain", &[producer])]
    });
    let line = |what, time, most| Line::time(what, time).beside(peers).target(Target::Ratio(most));
    let mut lines = vec![
        line("page, until it is ready", ready, 0.3),
        line("`kernels`", kernels, 0.15),
        line("`findings`", findings, 0.15),
        line("`explain`", explain, 0.15),
    ];
    drop(page);
    lines.extend(frames::tables(folder, args));
    lines
}

/// `summary` of a folder for each rank, as it is and as one `.tar.zst`. Two sizes show whether the ratio grows.
pub fn ranks(archive: &Path) -> Vec<Line> {
    let (one, scratch) = (unpacked(archive), TempDir::new().unwrap());
    let (folder, packed) = (scratch.path().join("ranks"), scratch.path().join("ranks.tar.zst"));
    fs::create_dir(&folder).unwrap();
    let line = |ranks: std::ops::Range<usize>| {
        for rank in ranks.clone() {
            let copy = folder.join(format!("rank-{rank}"));
            commands::run("cp", &["-Rl", text(one.path()), text(&copy)], None, None);
        }
        let tar = ["--hard-dereference", "--zstd", "-cf", text(&packed), "-C", text(scratch.path()), "ranks"];
        commands::run("tar", &tar, None, None);
        let [packed, plain] = [&packed, &folder].map(|it| commands::ours("summary", it, &[]).milliseconds);
        Line::time(format!("`summary` of {} ranks", ranks.end), packed)
            .beside(plain)
            .target(Target::Ratio(1.5))
    };
    [0..4, 4..16].map(line).into()
}

/// Copies of a compilation for which XLA dumped every pass, each under another number.
pub fn many_files(archive: &Path, args: &Args) -> Vec<Line> {
    let (one, page) = (unpacked(archive), probed(Options::default()));
    let files = Vec::from_iter(files_under(&[one.path().into()]));
    for (index, file) in files.iter().cycle().take(MANY_FILES.next_multiple_of(files.len())).enumerate() {
        let name = text(file.strip_prefix(one.path()).unwrap());
        let copy = name.replace("module_", &format!("module_{}", 1 + index / files.len()));
        page.write(&format!("many/{copy}"), fs::read(file).unwrap());
    }
    let folder = page.scratch("many");
    let [in_page, kernels] = medians(args.runs, || {
        [time_ready(&page, &folder), commands::ours("kernels", &folder, &[]).milliseconds]
    });
    vec![Line::time("page", in_page).target(Target::Under(3000.0)), Line::time("`kernels`", kernels)]
}

pub fn profile(args: &Args) -> Vec<Line> {
    let page = probed(Options::default());
    let path = page.scratch("host.xplane.pb");
    with_jax("record", &[&path]);
    let [peer, in_page, page_memory, kernels, memory] = medians(args.runs, || {
        let (peer, ours) = (with_jax("read_events", &[&path]), commands::ours("kernels", &path, &[]));
        [peer, time_ready(&page, &path), wasm_megabytes(&page), ours.milliseconds, ours.peak_megabytes]
    });
    let size = megabytes(&path);
    let lines = |(what, time, memory)| {
        [
            Line::time(format!("{what}, {size:.0} MB"), time).beside(peer).target(Target::Ratio(0.5)),
            Line::new(format!("{what}: memory"), memory, Unit::Megabytes).target(Target::Under(400.0)),
        ]
    };
    [("page", in_page, page_memory), ("`kernels`", kernels, memory)].into_iter().flat_map(lines).collect()
}
