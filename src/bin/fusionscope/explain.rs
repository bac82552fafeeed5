//! `fusionscope explain`.

use fusionscope::analysis::search::{kernels_named, suggestions};
use fusionscope::analysis::verdict::Outcome;
use fusionscope::compilation::{Compilation, Cursor};
use fusionscope::program::NodeId;
use fusionscope::replay::Time;
use fusionscope::report::explanation::Explanation;
use fusionscope::report::{Prose, Section};

use crate::files::ModuleArgs;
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
    #[command(flatten)]
    input: ModuleArgs,
    /// An instruction or fusion, under any name that it has had, or a kernel as a profiler names it.
    name: String,
}

pub fn run(args: &Args) -> Result<Status> {
    let (input, compilation) = &args.input.open()?;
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
    let holder = |answer: &Explanation| {
        let sources = |kernel| compilation.follow_all(kernel, compilation.last().id(), answer.cursor.stage);
        kernels.iter().copied().find(|&kernel| sources(kernel).contains(&answer.node))
    };
    if args.json {
        for answer in answers {
            let mut json = answer.json();
            json.step = compilation.position(asked);
            if let Some(kernel) = holder(&answer) {
                json.set_kernel(compilation.last().program().name_of(kernel), kernels.len() > 1);
            }
            terminal::print_json(&json)?;
        }
    } else {
        let mut sections = Vec::new();
        if kernels.len() > 1 {
            let names = Prose::default().nodes(compilation.last().timeline(), &kernels, 0, args.rows);
            sections.push(Section::paragraph(
                format!("{} kernels run under this name", kernels.len()),
                names.text(". The first follows."),
            ));
            answers.retain(|answer| holder(answer).is_none_or(|kernel| kernel == kernels[0]));
        }
        if let (Some(&node), None) = (kernels.first(), &args.user)
            && answers.iter().all(|answer| answer.cursor < compilation.end())
        {
            sections
                .extend(Explanation { compilation, cursor: compilation.end(), node, user: None }.sections());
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

/// The node with this name, and the nodes behind the final kernels with this name.
fn resolve(compilation: &Compilation, name: &str, asked: Cursor) -> Result<Resolved> {
    let (name, after, last) =
        (name.trim_start_matches('%'), compilation.after_pass().id(), compilation.last());
    let at = |stage| if stage == asked.stage { asked } else { compilation.end_of(stage) };
    let kernels = if last.id() > after { kernels_named(compilation, name) } else { Vec::new() };

    let mut stages = Vec::from_iter(compilation.stages().filter(|stage| stage.id() <= after));
    // Both modules of a pair have the instructions that the pass left alone. Members of fusions have new names.
    let timeline = compilation.stage(asked.stage).timeline();
    if asked.stage == after
        && timeline.find(name).is_some_and(|node| timeline.enclosing_fusion(node).is_none())
    {
        stages.reverse();
    }
    let mut nodes =
        Vec::from_iter(stages.iter().find_map(|stage| Some((at(stage.id()), stage.timeline().find(name)?))));
    for &kernel in &kernels {
        let mut sources: Vec<_> =
            compilation.follow_all(kernel, last.id(), after).into_iter().map(|it| (at(after), it)).collect();
        if sources.is_empty() {
            sources.push((compilation.end(), kernel));
        }
        sources.retain(|source| nodes.first() != Some(source));
        nodes.extend(sources);
    }
    if nodes.is_empty() {
        let close = suggestions(compilation, name);
        let hint =
            if close.is_empty() { String::new() } else { format!(" Did you mean {}?", close.join(", ")) };
        return Err(format!("nothing in {} is called `{name}`.{hint}", compilation.name()).into());
    }
    Ok((nodes, kernels))
}
