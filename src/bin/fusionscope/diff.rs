//! `fusionscope diff`.

use std::path::{Path, PathBuf};

use fusionscope::analysis::compare::{Both, Comparison, Report};
use fusionscope::analysis::summary::PARTIAL;
use fusionscope::replay::Timeline;
use fusionscope::units;

use crate::{Result, Status, files, terminal};

/// How many differences are listed without `--all`.
const SHOWN_DIFFERENCES: usize = 20;

/// Shows what fused differently in two compilations.
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object a line, with every difference.
    #[arg(long)]
    json: bool,
    /// List every difference, and not only the largest.
    #[arg(long)]
    all: bool,
    /// Exit with 1 if B has more kernels or moves more bytes than A, past the threshold.
    #[arg(long)]
    check: bool,
    /// The growth that --check allows.
    #[arg(long, value_name = "PERCENT", default_value = "0", requires = "check", value_parser = percent)]
    threshold: f64,
    /// The module to compare, where a path holds several. Without it, modules are paired by name.
    #[arg(long, value_name = "NAME")]
    module: Option<String>,
    /// The baseline: a dump, module, folder or archive.
    a: PathBuf,
    /// What to hold against it.
    b: PathBuf,
}

fn percent(text: &str) -> std::result::Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok().filter(|number: &f64| *number >= 0.0);
    number.ok_or("expected a percentage of 0 or more, such as 2.5")
}

pub fn run(args: &Args) -> Result<Status> {
    let mut status = Status::Success;
    let a = open(&args.a, args.module.as_deref(), &mut status)?;
    let b = open(&args.b, args.module.as_deref(), &mut status)?;
    if a.is_empty() || b.is_empty() {
        return Ok(Status::BadInput);
    }
    for Both { a, b } in &pairs(args, a, b)? {
        let comparison = Comparison::new(a, b);
        if args.json {
            terminal::print_json(&Report::new(&comparison, a, b))
        } else {
            terminal::print_sections(
                &comparison.sections(a, b),
                if args.all { usize::MAX } else { SHOWN_DIFFERENCES },
            )
        }?;
        if args.check && (a.log.is_partial || b.log.is_partial) {
            terminal::complain(&format!("{}: {PARTIAL} It can't be checked.", b.program.name));
            status = Status::BadInput;
        } else if args.check {
            status = status.max(check(&b.program.name, &comparison, args.threshold));
        }
    }
    Ok(status)
}

fn check(module: &str, comparison: &Comparison, threshold: f64) -> Status {
    let mut status = Status::Success;
    for (what, values) in [("kernels", comparison.kernels()), ("bytes moved", comparison.bytes())] {
        if values.growth() as f64 * 100.0 > threshold * values.a as f64 {
            let (a, b) = (units::count(values.a as usize), units::count(values.b as usize));
            terminal::complain(&format!(
                "{module}: {what} grew from {a} to {b}, past the threshold of {threshold}%"
            ));
            status = Status::CheckFailed;
        }
    }
    status
}

/// The named module at a path, or all of them. A file that can't be read has had its message, and worsens `status`.
fn open(path: &Path, module: Option<&str>, status: &mut Status) -> Result<Vec<Timeline>> {
    if module.is_some() {
        let (document, reading) = files::open_one(path, module)?;
        *status = reading.status.max(*status);
        return Ok(vec![document.timeline]);
    }
    let mut found = Vec::new();
    let opened = files::open_each(path, |document| {
        found.push((document.file.clone(), document.timeline.clone()));
        Ok(Status::Success)
    })?;
    *status = opened.max(*status);
    // XLA numbers its files as it compiles. That order holds from run to run, and the order by work doesn't.
    found.sort_by_cached_key(|(file, _)| (file.len(), file.clone()));
    Ok(found.into_iter().map(|(_, timeline)| timeline).collect())
}

/// The modules to compare, with most work first: the only two, or those of one name, in order.
fn pairs(args: &Args, all_of_a: Vec<Timeline>, all_of_b: Vec<Timeline>) -> Result<Vec<Both<Timeline>>> {
    let is_one_each = all_of_a.len() == 1 && all_of_b.len() == 1;
    let (mut pairs, mut left) = (Vec::new(), Both { a: Vec::new(), b: all_of_b });
    for a in all_of_a {
        match left.b.iter().position(|b| is_one_each || b.program.name == a.program.name) {
            Some(index) => pairs.push(Both { a, b: left.b.remove(index) }),
            None => left.a.push(a),
        }
    }
    pairs.sort_by_key(|pair| std::cmp::Reverse((pair.a.end(), pair.a.program.instructions.len())));
    for (path, left) in [(&args.a, left.a), (&args.b, left.b)] {
        for name in left.iter().map(|timeline| &timeline.program.name) {
            terminal::complain(&format!(
                "{}: {name} has no counterpart, and is not compared",
                path.display()
            ));
        }
    }
    if pairs.is_empty() {
        return Err("the two paths have no module of the same name. Name one file on each side.".into());
    }
    Ok(pairs)
}
