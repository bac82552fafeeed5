//! `fusionscope kernels`.

use fusionscope::export::Data;
use fusionscope::report::{kernels, memory};

use crate::files::ModuleArgs;
use crate::{Result, Status, terminal};

/// Lists the kernels that run, the dearest first, and the memory that XLA allocates.
#[derive(clap::Args)]
pub struct Args {
    /// Print every kernel in one JSON object.
    #[arg(long, conflicts_with_all = ["csv", "rows"])]
    json: bool,
    /// Print every kernel as CSV.
    #[arg(long, conflicts_with = "rows")]
    csv: bool,
    /// How many rows of each table to show.
    #[arg(long, value_name = "N", default_value_t = 20)]
    rows: usize,
    #[command(flatten)]
    input: ModuleArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let (input, compilation) = args.input.open()?;
    if args.json {
        terminal::print(&Data::Kernels.json(&compilation))?;
    } else if args.csv {
        terminal::print(&Data::Kernels.csv(&compilation))?;
    } else {
        let mut sections = kernels::sections(&compilation);
        sections.extend(compilation.allocated.as_ref().map(|_| memory::allocations(&compilation)));
        sections.extend(memory::live(&compilation, None));
        terminal::print_answer(&compilation, &sections, args.rows)?;
    }
    Ok(input.status())
}
