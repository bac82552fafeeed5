//! `fusionscope explain`.

use std::path::PathBuf;

use fusionscope::analysis::Record;
use fusionscope::analysis::companions::KernelMatch;
use fusionscope::analysis::why::explanation::Explanation;
use fusionscope::analysis::why::{Outcome, search};
use fusionscope::analysis::{Block, Section};
use fusionscope::document::Document;
use fusionscope::program::NodeId;
use fusionscope::replay::Time;

use crate::{Result, Status, files, step_or_end, terminal};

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
    let (document, reading) = files::open_one(&args.path, args.module.as_deref())?;
    let timeline = &document.timeline;
    let time = step_or_end(args.step, timeline)?;
    let (nodes, kernel) = resolve(&document, &args.name)?;
    let users = match &args.user {
        Some(name) => resolve(&document, name)?.0.into_iter().map(Some).collect(),
        None => vec![None],
    };
    let source_line = |file: &str, line| document.companions.source_line(file, line).map(str::to_owned);
    let pairs = nodes.iter().flat_map(|&node| users.iter().map(move |&user| (node, user)));
    let answers: Vec<_> = pairs
        .map(|(node, user)| Explanation { timeline, node, user, time, source_line: &source_line })
        .filter(|answer| answer.verdict().outcome != Outcome::NoEdge)
        .collect();
    if let (Some(user), []) = (&args.user, &answers[..]) {
        let name = &args.name;
        return Err(format!("`{user}` is not a user of `{name}`. Leave out --user to see its users.").into());
    }
    if args.json {
        let kernel = kernel.map(|it| Record::default().with("name", it.name).with("ambiguous", it.ambiguous));
        for answer in answers {
            terminal::print_json(&answer.record().with("kernel", kernel.clone()))?;
        }
    } else {
        let heading = kernel.map(|it| Section::new(&it.name, vec![Block::Paragraph(it.prose(timeline))]));
        let sections = heading
            .into_iter()
            .chain(answers.iter().flat_map(|it| it.sections().into_iter().chain(it.inner_graph())));
        terminal::print_sections(&sections.collect::<Vec<_>>(), args.rows)?;
    }
    Ok(reading.status)
}

/// The node with this name, or else the fusions behind the kernel with this name.
fn resolve(document: &Document, name: &str) -> Result<(Vec<NodeId>, Option<KernelMatch>)> {
    let (timeline, name) = (&document.timeline, name.trim_start_matches('%'));
    match (timeline.find(name), document.companions.find_kernel(name)) {
        (Some(node), kernel) => {
            if let Some(kernel) = kernel.filter(|it| !it.fusions.is_empty() && !it.fusions.contains(&node)) {
                terminal::complain(&format!("the final module reuses this name. {}", kernel.prose(timeline)));
            }
            Ok((vec![node], None))
        }
        (None, Some(kernel)) if kernel.fusions.is_empty() => Err(kernel.prose(timeline).to_string().into()),
        (None, Some(kernel)) => Ok((kernel.fusions.clone(), Some(kernel))),
        (None, None) => {
            let own = search::suggestions(timeline, name);
            let mut all = own.iter().map(String::as_str).chain(document.companions.kernel_names());
            let best = search::closest(&mut all, name);
            let close = if best.is_empty() { &own } else { &best };
            let hint =
                if close.is_empty() { String::new() } else { format!(" Did you mean {}?", close.join(", ")) };
            Err(format!("nothing in {} is called `{name}`.{hint}", timeline.program.name).into())
        }
    }
}
