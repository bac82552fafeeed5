//! `fusionscope findings`.

use fusionscope::export::Data;
use fusionscope::report::findings;

use crate::files::ModuleArgs;
use crate::{Result, Status, terminal};

/// Lists hints on what to change, the traffic between kernels, what XLA refused, and the largest and most duplicated work.
#[derive(clap::Args)]
pub struct Args {
    /// Print every finding as one JSON object.
    #[arg(long, conflicts_with_all = ["csv", "rows"])]
    json: bool,
    /// Print every finding as CSV.
    #[arg(long, conflicts_with = "rows")]
    csv: bool,
    /// How many rows of each table to show.
    #[arg(long, value_name = "N", default_value_t = 10)]
    rows: usize,
    #[command(flatten)]
    input: ModuleArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let (input, compilation) = args.input.open()?;
    if args.json {
        terminal::print(&Data::Findings.json(&compilation))?;
    } else if args.csv {
        terminal::print(&Data::Findings.csv(&compilation))?;
    } else {
        terminal::print_answer(&compilation, &findings::sections(&compilation), args.rows)?;
    }
    Ok(input.status())
}
