//! The command line and protoc, each timed as a whole process.

use std::ffi::OsStr;
use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::cases::Dump;
use crate::report::{Line, Target, Unit, medians};
use harness::command_line;

/// What one run of a program took.
pub struct Cost {
    pub milliseconds: f64,
    pub peak_megabytes: f64,
}

/// Runs a program, which must succeed. Its output goes to a file or nowhere.
pub fn run(program: impl AsRef<OsStr>, args: &[&str], input: Option<&Path>, output: Option<&Path>) -> Cost {
    let mut command = Command::new("time");
    command.args(["-f", "%M"]).arg(program).args(args).current_dir(env!("CARGO_MANIFEST_DIR"));
    command.stdin(input.map_or(Stdio::null(), |path| File::open(path).unwrap().into()));
    command.stdout(output.map_or(Stdio::null(), |path| File::create(path).unwrap().into()));
    let start = Instant::now();
    let result = command.output().expect("GNU time is missing");
    let (elapsed, messages) = (start.elapsed(), String::from_utf8_lossy(&result.stderr));
    assert!(result.status.success(), "{command:?} failed: {messages}");
    let kibibytes: f64 = messages.lines().last().unwrap().parse().unwrap();
    Cost { milliseconds: elapsed.as_secs_f64() * 1e3, peak_megabytes: kibibytes * 1024.0 / 1e6 }
}

/// Runs `--encode` or `--decode` on a dump.
pub fn protoc(mode: &str, input: &Path, output: Option<&Path>) -> Cost {
    let mode = format!("{mode}=xla.gpu.FusionProcessDumpProto");
    run("protoc", &[&mode, "-Iproto", "fusion_dump.proto"], Some(input), output)
}

/// Runs one of our commands on a file, with more arguments after it.
pub fn ours(command: &str, path: &Path, rest: &[&str]) -> Cost {
    run(command_line(), &[&[command, path.to_str().unwrap()], rest].concat(), None, None)
}

pub fn summary(dump: &Dump, runs: u8) -> Vec<Line> {
    let [time, peer_time, memory, peer_memory] = medians(runs, || {
        let (ours, peer) = (ours("summary", &dump.text, &[]), protoc("--encode", &dump.text, None));
        [ours.milliseconds, peer.milliseconds, ours.peak_megabytes, peer.peak_megabytes]
    });
    let target = |ratio| dump.is_large().then_some(Target::Ratio(ratio));
    vec![
        Line::time("time", time).beside(peer_time).target(target(0.35)),
        Line::new("peak memory", memory, Unit::Megabytes).beside(peer_memory).target(target(1.0)),
    ]
}

pub fn diff(dump: &Dump, runs: u8) -> Line {
    let other = dump.text.to_str().unwrap();
    let [diff, both] =
        medians(runs, || ["diff", "summary"].map(|command| ours(command, &dump.text, &[other]).milliseconds));
    Line::time("`diff` with itself, beside `summary` of both", diff).beside(both).target(Target::Adds(1000.0))
}
