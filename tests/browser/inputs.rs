//! The examples and the command line, which many tests use.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use fusionscope::compilation::Compilation;
use fusionscope::replay::Replay;
use harness::{command_line, in_repository};

pub const LAYER_NORM: &str = "layer-norm/dump.txt.gz";
pub const ATTENTION: &str = "attention/dump.txt.gz";
/// The number of steps in `ATTENTION`.
pub const ATTENTION_STEPS: u32 = 49;
pub const MATCHES: &str = "matches XLA's output";

/// A file or folder in `static/examples`.
pub fn example(path: &str) -> PathBuf {
    in_repository("static/examples").join(path)
}

pub fn example_text(path: &str) -> String {
    std::io::read_to_string(flate2::read::GzDecoder::new(File::open(example(path)).unwrap())).unwrap()
}

/// Runs the command line, which must succeed, and gives its output.
pub fn fusionscope(command: &str, path: &Path, set_up: impl FnOnce(&mut Command) -> &mut Command) -> String {
    let output = set_up(Command::new(command_line()).arg(command).arg(path)).output().unwrap();
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The replay of an example's dump.
pub fn replay(dump: &str) -> Replay {
    let compilations = Compilation::read(dump, &mut File::open(example(dump)).unwrap()).unwrap();
    compilations[0].replay().unwrap().clone()
}
