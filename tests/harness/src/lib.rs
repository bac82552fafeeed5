//! What the tests and the benchmark share: the built page in a real browser, and the places of their inputs.
//!
//! | variable | default | what |
//! |---|---|---|
//! | `FUSIONSCOPE_DIST` | `dist` | the site |
//! | `FUSIONSCOPE_CLI` | `target/release/fusionscope` | the command line, with the viewer built in |
#![cfg(not(target_arch = "wasm32"))]

mod actions;
mod browser;
mod canvas;
mod input;
mod page;
mod paths;
mod server;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use actions::TITLE;
pub use browser::Options;
pub use canvas::{GRID, Spot};
pub use input::Point;
pub use page::{ALERT, CAPTION, CHART, DETAILS, GRAPH, PROGRESS, Page, QUESTION};
pub use paths::{cases, entries, file_of, in_repository, json, shared};
pub use server::Server;

/// Long enough for the slowest wait on a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(25);

/// The path in an environment variable, or else one in the repository. `./dev` puts both defaults there.
pub fn provided(variable: &str, default: &str) -> PathBuf {
    let path = std::env::var_os(variable).map_or_else(|| default.into(), PathBuf::from);
    let path = in_repository("").join(path);
    assert!(path.exists(), "{} is missing: use ./dev test or ./dev bench, or set {variable}", path.display());
    path
}

pub fn site() -> PathBuf {
    provided("FUSIONSCOPE_DIST", "dist")
}

pub fn command_line() -> PathBuf {
    provided("FUSIONSCOPE_CLI", "target/release/fusionscope")
}

/// Tries until it works. An `Err` says what is still missing, and the last one is the panic's message.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(missing) => assert!(start.elapsed() < PATIENCE, "gave up waiting: {missing}"),
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// The least size of the graph's canvas in a window of 1440×900, and of 1024×700.
pub const CANVAS_AT_1440: (f32, f32) = (800.0, 620.0);
pub const CANVAS_AT_1024: (f32, f32) = (478.0, 420.0);
