//! The command line. `docs/command-line.md` is its manual.

mod diff;
mod explain;
mod export;
mod files;
mod findings;
mod kernels;
mod open;
mod run;
mod summary;
mod terminal;
mod viewer;

use std::process::ExitCode;

use clap::Parser;
use fusionscope::compilation::{Compilation, Cursor};
use fusionscope::replay::Time;
use fusionscope::units::count;

/// Shows why XLA fused a model the way it did.
#[derive(Parser)]
#[command(version)]
enum Command {
    Run(run::Args),
    Summary(summary::Args),
    Kernels(kernels::Args),
    Explain(explain::Args),
    Findings(findings::Args),
    Diff(diff::Args),
    Export(export::Args),
    Open(open::Args),
    /// Prints the viewer as one HTML file, with nothing open.
    Viewer,
}

/// How a command ended. The numbers are its exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Success = 0,
    CheckFailed = 1,
    BadInput = 2,
}

/// An error is bad input or usage.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Where `--step` points, or else the end of the pass.
fn step_or_end(step: Option<Time>, compilation: &Compilation) -> Result<Cursor> {
    match (step, compilation.position(compilation.end_of_pass())) {
        (Some(step), end) if step > end => {
            Err(format!("--step {step} is past the last step, {}.", count(end as usize)).into())
        }
        (step, end) => Ok(compilation.cursor_at(step.unwrap_or(end))),
    }
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Run(args) => run::run(&args),
        Command::Summary(args) => summary::run(&args),
        Command::Kernels(args) => kernels::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Findings(args) => findings::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Open(args) => open::run(&args),
        Command::Viewer => open::print_viewer(),
    };
    let status = result.unwrap_or_else(|error| {
        terminal::complain(&error);
        Status::BadInput
    });
    ExitCode::from(status as u8)
}
