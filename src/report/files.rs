//! What is said about files: what is amiss with those that are open, and why others can't be.

use crate::compilation::{Catalog, Compilation, Doubt, Module, Phase};
use crate::lineage::Side;
use crate::units::{bytes, count, plural};

pub const KEPT_FOR_OTHERS: &str =
    "Nothing in this drop belongs to the module that is shown. It is kept for the other modules.";
/// What pasted text has in place of a file's name.
pub const PASTED: &str = "pasted text";
pub const NO_FILES: &str = "There are no files in what was dropped. A page that is itself a file may not look into a \
    dropped folder: use “Choose a folder”.";
pub const DAMAGED_PAGE: &str = "The dump that was saved in this page is damaged. Save the page again.";
pub const OUT_OF_MEMORY: &str = "the browser ran out of memory while reading it. The file itself may be fine. Close other \
    tabs and try again, or use the command line.";
pub const UNAVAILABLE: &str =
    "The page could not load its reader, or the site has been updated. Reload the page.";
/// How many modules a message lists.
const LISTED_MODULES: usize = 20;

/// The few words that stay with every number of a compilation that is only partly known.
pub fn partial_mark(compilation: &Compilation) -> Option<&'static str> {
    compilation.is_partial().then_some(match compilation.replay() {
        Some(_) => "The dump is cut off among its steps, so this is not the end of the pass.",
        None => "The graph is partial: the text is a fragment of a module.",
    })
}

/// What the user has to know before trusting what is shown.
pub fn caveats(compilation: &Compilation) -> Vec<String> {
    let mut caveats = Vec::new();
    if let (Some(end), Some(replay)) = (compilation.cut_off, compilation.replay()) {
        let consequence = if !compilation.has_graph() {
            "XLA writes the module last, so there is no graph. Add the module before the pass \
             (`….before_priority-fusion.txt`) to replay the steps, or copy the dump again."
        } else if !replay.log.is_partial {
            "All its steps are there, and are replayed on the module before the pass."
        } else {
            "They are replayed on the module before the pass. XLA may have taken more, so this is not the end of the pass."
        };
        caveats.push(format!(
            "it is cut off at {end}, after {}. {consequence}",
            plural(replay.end() as usize, "step")
        ));
    }
    if let Some(fragment) = &compilation.first().program().annotations.fragment {
        let stand_ins = if fragment.stand_ins.is_empty() {
            ""
        } else {
            " Stand-ins mark what it uses but doesn't define."
        };
        caveats.push(format!(
            "{}{stand_ins} Counts and totals cover only what is there.",
            partial_mark(compilation).unwrap_or_default()
        ));
    }
    if compilation.lists_set_aside > 0 {
        caveats.push(format!(
            "the module before the pass has other names than the dump, so they were matched by inference. XLA's list \
             of users doesn't fit the graph at {}, and was set aside there.",
            plural(compilation.lists_set_aside, "step")
        ));
    }
    if let Some((first, others)) = compilation.replay().and_then(|replay| replay.contradictions.split_first())
    {
        let more = if others.is_empty() {
            String::new()
        } else {
            format!(" The summary lists {} more.", count(others.len()))
        };
        caveats.push(format!("the log contradicts the graph at {first}.{more} From there on, the replay may not be what XLA did."));
    }
    caveats.iter().map(|caveat| format!("{}: {caveat}", compilation.file())).collect()
}

pub fn module_label(module: &Module) -> String {
    let steps = module.steps.map(|steps| format!(" · {}", plural(steps, "step"))).unwrap_or_default();
    format!("{}{steps} · {}", module.label, bytes(module.bytes))
}

pub fn phase(phase: Phase) -> &'static str {
    match phase {
        Phase::Listing => "Listing the files",
        Phase::Downloading => "Downloading",
        Phase::Scanning => "Looking for modules",
        Phase::Reading => "Reading",
        Phase::Replaying => "Replaying",
        Phase::Joining => "Joining companion files",
    }
}

/// `a, b, c.`, or `a, b, …` if there are many.
pub fn listed<'a>(labels: impl Iterator<Item = &'a str>) -> String {
    let labels: Vec<_> = labels.take(LISTED_MODULES + 1).collect();
    labels[..labels.len().min(LISTED_MODULES)].join(", ")
        + if labels.len() > LISTED_MODULES { ", …" } else { "." }
}

pub fn no_such_module(name: &str, catalog: &Catalog) -> String {
    format!(
        "There is no module `{name}` among these files. They have: {}",
        listed(catalog.modules.iter().map(|it| it.label.as_str()))
    )
}

pub fn other_module(name: &str, found: &str) -> String {
    format!("There is no module `{name}` among these files. They have: {found}.")
}

pub fn no_such_example<'a>(name: &str, examples: impl Iterator<Item = &'a str>) -> String {
    format!("There is no example `{name}`. The examples are: {}", listed(examples))
}

pub fn choose_second(doubt: &Doubt, name: &str) -> String {
    let cause = match doubt {
        Doubt::Missing => format!("no module `{name}`"),
        Doubt::Several(labels) => format!("{} modules called `{name}`", labels.len()),
    };
    format!("B has {cause}, so its largest is shown. Choose the one to compare in B's menu, at the top.")
}

pub fn not_the_linked_file(file: &str, wanted: &str) -> String {
    format!(
        "{file} is not the file that the link was made from ({wanted}), so it opens at its start. The link's view waits for that file."
    )
}

pub fn link_needs(side: Side, names: &[String], is_rest: bool) -> String {
    let files = names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" and ");
    let lead = match side {
        _ if is_rest => "This link also needs",
        Side::A => "This link is a view of",
        Side::B => "This link compares it with",
    };
    let files = if files.is_empty() { "another file of its compilation" } else { &files };
    format!("{lead} {files}. A link holds no files, so choose your copy, or its folder.")
}

pub fn not_http(address: &str) -> String {
    format!("{address}: only http and https addresses can be opened.")
}

pub fn download_refused(address: &str, status: u16) -> String {
    format!(
        "{address}: the server answered with status {status}. Check the address; files that need a login must be \
         downloaded and dropped here."
    )
}

pub fn no_answer(address: &str) -> String {
    format!(
        "{address}: no answer came. Either the host can't be reached, or it doesn't let other sites read the file \
         (CORS: it must send Access-Control-Allow-Origin). Download the file and drop it here."
    )
}

pub fn unlisted(path: &str) -> String {
    format!("{path}: the browser could not read it from the dropped folder. Use “Choose a folder”.")
}

/// Without a message, the page has run out of memory.
pub fn crash(message: &str) -> String {
    if message.is_empty() {
        return "fusionscope has stopped, because the browser ran out of memory. Close other tabs and reload the page, or \
                use the command line."
            .to_owned();
    }
    format!("fusionscope has stopped. Reload the page, and please report this: {message}")
}
