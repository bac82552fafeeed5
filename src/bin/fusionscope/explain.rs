//! `fusionscope explain`.

use std::path::PathBuf;

use fusionscope::analysis::search::{kernels_named, suggestions};
use fusionscope::analysis::verdict::Outcome;
use fusionscope::compilation::{Compilation, Cursor};
use fusionscope::program::NodeId;
use fusionscope::replay::Time;
use fusionscope::report::Section;
use fusionscope::report::explanation::Explanation;

use crate::files::Input;
use crate::{Result, Status, step_or_end, terminal};

/// Says why an instruction is fused or not, and what a fusion holds.
#[derive(clap::Args)]
pub struct Args {
    /// Print JSON, one object a line.
    #[arg(long)]
    json: bool,
    /// Answer as of this step. The default is the end.
    #[arg(long, value_name = "N")]
    step: Option<Time>,
    /// Explain the edge to this user.
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// How many rows of each table to show.
    #[arg(long, value_name = "N", default_value_t = 20, conflicts_with = "json")]
    rows: usize,
    /// The module to use, if PATH has several. The default is the one with the most work.
    #[arg(long, value_name = "NAME")]
    module: Option<String>,
    /// A dump, module, folder or archive.
    path: PathBuf,
    /// An instruction or fusion, under any name that it has had, or a kernel as a profiler names it.
    name: String,
}

pub fn run(args: &Args) -> Result<Status> {
    let input = Input::scan(&args.path);
    let compilation = &input.open(args.module.as_deref())?;
    let asked = step_or_end(args.step, compilation)?;
    let (nodes, kernels) = resolve(compilation, &args.name, asked)?;
    let mut answers: Vec<_> =
        nodes.iter().map(|&(cursor, node)| Explanation { compilation, cursor, node, user: None }).collect();
    if let Some(name) = &args.user {
        let users = resolve(compilation, name, asked)?.0;
        let pairs = answers.iter().flat_map(|answer| users.iter().map(move |user| (answer, user)));
        let edges = pairs
            .filter(|(answer, user)| answer.cursor == user.0)
            .map(|(answer, user)| Explanation { user: Some(user.1), ..*answer });
        answers = edges.filter(|edge| edge.verdict().outcome != Outcome::NoEdge).collect();
        if answers.is_empty() {
            return Err(format!(
                "`{name}` is not a user of `{}`. Leave out --user to see its users.",
                args.name
            )
            .into());
        }
    }
    let kernel_name = |kernel| compilation.last().program().name_of(kernel);
    if args.json {
        for answer in answers {
            let mut json = answer.json();
            json.step = compilation.position(asked);
            let holds = |&&kernel: &&NodeId| {
                compilation
                    .follow_all(kernel, compilation.last().id(), answer.cursor.stage)
                    .contains(&answer.node)
            };
            if let Some(&kernel) = kernels.iter().find(holds) {
                json.set_kernel(kernel_name(kernel), kernels.len() > 1);
            }
            terminal::print_json(&json)?;
        }
    } else {
        let mut sections = Vec::new();
        // A kernel that is explained itself states its origin there.
        if answers.iter().all(|answer| answer.cursor < compilation.end()) {
            for &node in &kernels {
                let origin =
                    Explanation { compilation, cursor: compilation.end(), node, user: None }.origin();
                sections.extend(origin.map(|origin| Section::paragraph(kernel_name(node), origin)));
            }
        }
        for answer in &answers {
            sections.extend(answer.sections());
            sections.extend(answer.inner_graph());
        }
        terminal::print_answer(compilation, &sections, args.rows)?;
    }
    Ok(input.status())
}

/// The nodes to explain, and the final kernels that led to them.
type Resolved = (Vec<(Cursor, NodeId)>, Vec<NodeId>);

/// The node with this name, or else the nodes behind the final kernels with this name.
fn resolve(compilation: &Compilation, name: &str, asked: Cursor) -> Result<Resolved> {
    let (name, after, last) =
        (name.trim_start_matches('%'), compilation.after_pass().id(), compilation.last());
    let at = |stage| if stage == asked.stage { asked } else { compilation.end_of(stage) };
    let kernels = if last.id() > after { kernels_named(last, name) } else { Vec::new() };
    let sources: Vec<_> =
        kernels.iter().flat_map(|&kernel| compilation.follow_all(kernel, last.id(), after)).collect();
    let mut stages = Vec::from_iter(compilation.stages().filter(|stage| stage.id() <= after));
    // Both modules of a pair have the instructions that the pass left alone. Members of fusions have new names.
    let timeline = compilation.stage(asked.stage).timeline();
    if asked.stage == after
        && timeline.find(name).is_some_and(|node| timeline.enclosing_fusion(node).is_none())
    {
        stages.reverse();
    }
    for stage in stages {
        if let Some(node) = stage.timeline().find(name) {
            if stage.id() == after && !sources.is_empty() && !sources.contains(&node) {
                let other = stage.timeline().name(sources[0], stage.timeline().end());
                terminal::complain(&format!(
                    "the final module reuses this name, for a kernel that comes from {other}."
                ));
            }
            return Ok((vec![(at(stage.id()), node)], Vec::new()));
        }
    }
    if kernels.is_empty() {
        let close = suggestions(compilation, name);
        let hint =
            if close.is_empty() { String::new() } else { format!(" Did you mean {}?", close.join(", ")) };
        return Err(format!("nothing in {} is called `{name}`.{hint}", compilation.name()).into());
    }
    let (stage, nodes) = if sources.is_empty() { (last.id(), &kernels) } else { (after, &sources) };
    Ok((nodes.iter().map(|&node| (at(stage), node)).collect(), kernels))
}
