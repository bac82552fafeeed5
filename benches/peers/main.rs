//! `./dev bench`: the page in Chromium and the command line, each beside its peer, as Markdown tables.
//!
//! # Method
//!
//! - **Inputs.** Every dump under the given folders is unpacked to plain text in a temporary folder, so it is
//!   read from the page cache. Its binary form is what protoc makes of it, and its gzipped form is at level 6.
//! - **Peers** run in the same row on the same file: C++ `protoc --encode` with our `proto/`, which only parses,
//!   Graphviz's dot with its fastest settings, and what `with_jax.py` has JAX do.
//! - **Times** are wall-clock, and the median of `--runs`. A command's includes the start of its process. Its
//!   memory is the peak resident set, from GNU time.
//! - **The page** is headless at 1440 × 900 without a GPU, so the main thread also rasterises the canvases. It
//!   is loaded afresh for each opening. Each of the modules here says what is measured there.
//! - **Rounding** is always against us: our figures and their ratios go up. Targets are held against the
//!   unrounded figures. A megabyte is 1,000,000 bytes.
//! - **Targets** for large dumps apply to every dump of 50 MB or more. A missed target doesn't change the exit
//!   status, but a row that could not be measured does.
#![cfg_attr(target_arch = "wasm32", no_main)]
#![cfg(not(target_arch = "wasm32"))]

mod cases;
mod commands;
mod folders;
mod formats;
mod frames;
mod layout;
mod opening;
mod report;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

use cases::{Case, Dump};
use report::{Line, Report};

#[derive(Parser)]
#[command(bin_name = "./dev bench")]
struct Args {
    /// Folders with dumps at any depth, or single dumps: text or binary; plain, gzip or xz. The largest
    /// .tar.zst in them is taken as a whole compilation, and the largest -all.tar.zst as one with every pass.
    #[arg(default_value = "static/examples")]
    folders: Vec<PathBuf>,
    /// Only these dumps. A case's name is its folder's, or its file's up to the extension.
    #[arg(long, value_delimiter = ',', value_name = "NAME")]
    case: Vec<String>,
    /// Only these tables. Without --case, most tables take only the dumps of 50 MB or more.
    #[arg(long, value_delimiter = ',')]
    row: Vec<Row>,
    /// How often each time is taken.
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    /// Count the main thread's tasks in CPU time, not wall time. For a machine that is busy with other work.
    #[arg(long)]
    cpu: bool,
    /// Cargo passes this.
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

/// A table. Its description is its heading.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
enum Row {
    /// Drop until graph and chart are on screen, beside protoc
    Open,
    /// The same for the binary and the gzipped dump, beside the plain text
    Variants,
    /// WebAssembly memory of page and worker
    Memory,
    /// Memory after ten openings, beside that after three
    TenOpens,
    /// The longest task on the main thread while a dump loads
    LongestTask,
    /// `fusionscope summary`, beside protoc
    Summary,
    /// A step or a round, drawing included (p95)
    Step,
    /// Seek, select, change level, focus, switch computation and search (p95)
    Seek,
    /// Main-thread work in a frame, with the whole graph shown (p95)
    Frames,
    /// Layout of the largest computation in wasm, beside Graphviz
    Layout,
    /// Comparing two dumps, beside opening them
    Compare,
    /// The saved page, beside its dump
    Saved,
    /// A compilation's whole folder, beside protoc and XLA's parser; and its tables (p95)
    Folder,
    /// Many ranks as one .tar.zst, beside the same as a folder
    Ranks,
    /// A folder of 20,000 files
    ManyFiles,
    /// A large profile, beside jax.profiler.ProfileData reading the durations of its events
    Profile,
    /// All that the page downloads but the examples, in brotli
    Download,
    /// The other formats, at ten times their largest sample
    Formats,
}

impl Row {
    fn heading(self) -> String {
        self.to_possible_value().unwrap().get_help().unwrap().to_string()
    }

    fn takes_dumps(self) -> bool {
        self < Self::Folder
    }

    /// Whether it takes this dump when no cases are named.
    fn suits(self, dump: &Dump) -> bool {
        match self {
            Self::Open | Self::Summary | Self::Step => true,
            Self::Layout => dump.is_large() || dump.name() == layout::COMPARED_CASE,
            _ => dump.is_large(),
        }
    }

    fn measure(self, dump: &Dump, args: &Args) -> Vec<Line> {
        let runs = args.runs;
        match self {
            Self::Open => opening::open(dump, runs),
            Self::Variants => opening::variants(dump, runs),
            Self::Memory => opening::memory(dump),
            Self::TenOpens => opening::ten_opens(dump),
            Self::LongestTask => frames::longest_task(dump, args),
            Self::Summary => commands::summary(dump, runs),
            Self::Step => frames::step(dump, args),
            Self::Seek => frames::seek(dump, args),
            Self::Frames => frames::whole_graph(dump, args),
            Self::Layout => layout::layout(dump, runs),
            Self::Compare => vec![opening::compare(dump, runs), commands::diff(dump, runs)],
            Self::Saved => opening::saved(dump, runs),
            _ => unreachable!("the others take no dump"),
        }
    }
}

fn main() -> ExitCode {
    let args = Args::parse();
    let is_wanted = |row: &Row| args.row.is_empty() || args.row.contains(row);
    let rows: Vec<Row> =
        Row::value_variants().iter().copied().filter(|row| is_wanted(row) && row.takes_dumps()).collect();
    let mut cases = Case::all_under(&args.folders);
    if let Some(name) = args.case.iter().find(|&name| cases.iter().all(|case| case.name != *name)) {
        eprintln!("There is no dump called {name} in these folders.");
        return ExitCode::FAILURE;
    }
    cases.retain(|case| !rows.is_empty() && (args.case.is_empty() || args.case.contains(&case.name)));

    let mut report = Report::default();
    // A row that panics has said why, and must not cost the others.
    let mut take = |row: Row, input: &str, measure: &mut dyn FnMut() -> Vec<Line>| {
        if is_wanted(&row) {
            eprintln!("{input}: {}", row.heading());
            report.add(row, input, catch_unwind(AssertUnwindSafe(measure)).ok());
        }
    };
    for case in &cases {
        let dump = case.unpack();
        for &row in &rows {
            if !args.case.is_empty() || row.suits(&dump) {
                take(row, &dump.label(), &mut || row.measure(&dump, &args));
            }
        }
    }
    type Measure = fn(&Path, &Args) -> Vec<Line>;
    let of_archives: [(Row, &str, Measure); 3] = [
        (Row::Folder, ".tar.zst", folders::whole),
        (Row::Ranks, ".tar.zst", |archive, _| folders::ranks(archive)),
        (Row::ManyFiles, "-all.tar.zst", folders::many_files),
    ];
    for (row, ending, measure) in of_archives.into_iter().filter(|it| is_wanted(&it.0)) {
        match folders::largest_archive(&args.folders, ending) {
            Some(path) => {
                take(row, &path.file_name().unwrap().to_string_lossy(), &mut || measure(&path, &args))
            }
            None => eprintln!("There is no *{ending} in these folders, so a table is left out."),
        }
    }
    take(Row::Profile, "recorded on the CPU", &mut || folders::profile(&args));
    take(Row::Download, "the site", &mut opening::download);
    if is_wanted(&Row::Formats) {
        for (name, input) in formats::inputs(&args.folders) {
            take(Row::Formats, &report::input_label(name, input.len() as u64), &mut || {
                formats::measure(&input, &args)
            });
        }
    }
    print!("{report}");
    if report.is_complete() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
