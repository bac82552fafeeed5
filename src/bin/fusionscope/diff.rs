//! `fusionscope diff`.

use std::path::PathBuf;

use fusionscope::analysis::compare::Comparison;
use fusionscope::compilation::{Compilation, Doubt};
use fusionscope::lineage::{Both, Side};
use fusionscope::report::compare::{self, ComparisonJson};
use fusionscope::report::files::partial_mark;
use fusionscope::units;

use crate::files::{self, Input};
use crate::{Result, Status, terminal};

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
    /// Exit with 1 if B launches more kernels, moves more bytes or allocates more than A, past the threshold.
    #[arg(long)]
    check: bool,
    /// The growth that --check allows.
    #[arg(long, value_name = "PERCENT", default_value = "0", requires = "check", value_parser = percent)]
    threshold: f64,
    /// The module to compare, where a path holds several. Without it, modules are paired by name.
    #[arg(long, value_name = "NAME")]
    module: Option<String>,
    /// B's module, if it has another name or label than A's.
    #[arg(long, value_name = "NAME")]
    module_b: Option<String>,
    /// The baseline: a dump, module, folder or archive.
    a: PathBuf,
    /// What to hold against it. Without it, two modules of A are compared. `-` is standard input.
    b: Option<PathBuf>,
}

fn percent(text: &str) -> std::result::Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok().filter(|number: &f64| *number >= 0.0);
    number.ok_or("expected a percentage of 0 or more, such as 2.5")
}

pub fn run(args: &Args) -> Result<Status> {
    let a = Input::scan(&[&args.a]);
    let b = args.b.as_ref().filter(|b| !a.has_taken(b)).map(|b| Input::scan(&[b]));
    let inputs = Both { a: &a, b: b.as_ref().unwrap_or(&a) };
    let mut status = Status::Success;
    let pairs = match (args.module.as_deref(), args.module_b.as_deref()) {
        (name, name_b) if b.is_none() => vec![a.open_pair(Both { a: name, b: name_b })?],
        (None, None) => all_pairs(&inputs, args.check, &mut status)?,
        (name, name_b) => {
            let (index, a) = open_named(inputs.a, name)?;
            // A lone module of B's has to bear the name too, which is known only once it has been read.
            let is_lone = inputs.b.catalog.modules.len() == 1;
            let name_b = if is_lone && name == Some(a.name()) { name_b.or(name) } else { name_b };
            let b = match name_b {
                Some(_) => open_named(inputs.b, name_b)?.1,
                None => inputs.b.open_second(None, (inputs.a, index, &a))?,
            };
            vec![Both { a, b }]
        }
    };
    for pair in &pairs {
        let sides = Both { a: &pair.a, b: &pair.b };
        let comparison = Comparison::new(sides);
        if args.json {
            terminal::print_json(&ComparisonJson::new(&comparison, sides))?;
        } else {
            let mut sections = compare::sections(&comparison, sides);
            // Labels tell the two sides apart, but not one pair from the next, as with the ranks of a job.
            sections[0].title = compare::title(sides, Both::from_fn(|side| sides[side].file()));
            terminal::print_sections(&sections, if args.all { usize::MAX } else { SHOWN_DIFFERENCES })?;
        }
        if args.check {
            status = status.max(check(sides, &comparison, args.threshold));
        }
    }
    Ok(if pairs.is_empty() { Status::BadInput } else { status.max(inputs.a.status()).max(inputs.b.status()) })
}

fn check(sides: Both<&Compilation>, comparison: &Comparison, threshold: f64) -> Status {
    for compilation in [sides.a, sides.b] {
        if let Some(mark) = partial_mark(compilation) {
            terminal::complain(&format!("{}: {mark} It can't be checked.", compilation.file()));
            return Status::BadInput;
        }
    }
    let (module, mut status) = (format!("{}: {}", sides.b.file(), sides.b.name()), Status::Success);
    let mut guarded =
        vec![("launches", comparison.launches.values()), ("bytes moved", comparison.bytes.values())];
    match comparison.allocated {
        Some(allocated) => guarded.push(("bytes allocated", allocated)),
        None if sides.a.allocated.is_some() || sides.b.allocated.is_some() => {
            terminal::complain(&format!(
                "{module}: only one side has its buffer assignment, so memory is not checked"
            ));
        }
        None => {}
    }
    for (what, values) in guarded {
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

/// The one module of a name. Where several have it, the user has to say which is meant.
fn open_named(input: &Input, name: Option<&str>) -> Result<(usize, Compilation)> {
    if let Some(name) = name
        && let Err(doubt @ Doubt::Several(_)) = input.catalog.counterpart(name, None)
    {
        return Err(input.ask_to_choose(&doubt, name));
    }
    let (index, compilation) = input.open_steps(name)?;
    Ok((index, files::with_graph(compilation)?))
}

/// Each module of A with its counterpart, with most work first. What can't be read or paired worsens `status`.
fn all_pairs(inputs: &Both<&Input>, is_check: bool, status: &mut Status) -> Result<Vec<Both<Compilation>>> {
    let mut opened: Both<Vec<_>> = Both::default();
    for side in Side::BOTH {
        *status = (*status).max(inputs[side].open_each(|index, compilation| {
            opened[side].push((index, compilation));
            Ok(Status::Success)
        })?);
    }
    if opened.a.is_empty() || opened.b.is_empty() {
        return Ok(Vec::new());
    }
    if let ([(_, a)], [(_, b)]) = (&opened.a[..], &opened.b[..]) {
        return Ok(vec![Both { a: a.clone(), b: b.clone() }]);
    }
    let mut pairs = Vec::new();
    for side in Side::BOTH {
        let (own, other) = (inputs[side], inputs[side.other()]);
        for (index, compilation) in &opened[side] {
            let name = compilation.name();
            let counterpart = match other.catalog.counterpart(name, Some((&own.catalog, *index))) {
                Err(doubt @ Doubt::Several(_)) => return Err(other.ask_to_choose(&doubt, name)),
                found => opened[side.other()].iter().find(|it| Ok(it.0) == found && it.1.name() == name),
            };
            match counterpart {
                Some((_, b)) if side == Side::A => pairs.push(Both { a: compilation.clone(), b: b.clone() }),
                Some(_) => {}
                None if is_check && compilation.can_play() => {
                    let file = compilation.file();
                    terminal::complain(&format!(
                        "{file}: {name} has no counterpart, so it can't be checked. Choose what to check with --module."
                    ));
                    *status = Status::BadInput;
                }
                None => terminal::complain(&format!(
                    "{}: {name} has no counterpart, and is not compared",
                    own.name
                )),
            }
        }
    }
    if pairs.is_empty() {
        return Err("the two paths have no module of the same name. Name one file on each side.".into());
    }
    Ok(pairs)
}
