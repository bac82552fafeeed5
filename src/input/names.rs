//! What a file's name suggests. Names group files and say which to try first; content decides.

use foldhash::{HashMap, HashSet};

use crate::formats::RuntimeKind;

/// XLA keeps a module's name in every file's name if it is no longer than this.
const LONGEST_KEPT: usize = 80;

/// The folder, with its last `/`, and the file's own name.
pub fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// What XLA's names for one compilation's files start with: `module_0042.jit_step`, after any timestamp.
pub fn tag(path: &str) -> Option<&str> {
    let name = split(path).1;
    name.match_indices("module_").find_map(|(start, word)| {
        let (number, rest) = name[start + word.len()..].split_once('.')?;
        let is_number = !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit());
        is_number.then_some(&name[..name.len() - rest.len() + rest.find('.')?])
    })
}

/// The tag without the module's name: `module_0042`, after any timestamp.
pub fn number(path: &str) -> Option<&str> {
    Some(tag(path)?.rsplit_once('.')?.0)
}

/// The folder, and XLA's number for the compilation if the name has one.
pub fn owner(path: &str) -> (&str, Option<&str>) {
    (split(path).0, number(path))
}

/// The module's id within its process, which a profile has too.
pub fn id(path: &str) -> Option<u64> {
    number(path)?.rsplit_once('_')?.1.parse().ok()
}

/// Whether a file can be about the module of this name: it is unless XLA has named it after another.
pub fn may_be_about(path: &str, module: &str) -> bool {
    let named = tag(path).and_then(|tag| tag.rsplit('.').next());
    named.is_none() || named == module.split('.').next() || module.len() > LONGEST_KEPT
}

/// What a file is by XLA's name for it, which is all there is to go by if it is empty.
pub fn runtime_kind(path: &str) -> Option<RuntimeKind> {
    const ENDINGS: [(&str, RuntimeKind); 6] = [
        ("buffer-assignment", RuntimeKind::Assignment),
        ("buffer-assignment-values", RuntimeKind::Values),
        ("live-range", RuntimeKind::LiveRanges),
        ("thunk_sequence", RuntimeKind::Thunks),
        ("thunk_metadata", RuntimeKind::ThunkNames),
        (".xplane", RuntimeKind::Profile),
    ];
    ENDINGS.iter().find(|(ending, _)| stem(path).ends_with(ending)).map(|&(_, kind)| kind)
}

/// Whether a file lies in a folder such as `2026_08_31_12_00_00`, where the profiler puts a file for each host.
pub fn is_in_recording(path: &str) -> bool {
    let folder = split(split(path).0.trim_end_matches('/')).1;
    folder.split('_').count() == 6 && folder.bytes().all(|byte| byte == b'_' || byte.is_ascii_digit())
}

/// The path without what tells XLA's two forms of one thing apart, and whether this is the form to do without.
///
/// A module's text is read three times as fast as its protobuf. The second thunk sequence only groups the first.
pub fn form(path: &str) -> (&str, bool) {
    let path = path.trim_end_matches(".gz").trim_end_matches(".zst");
    let spare = [".hlo.pb", ".pb", "_after_thunk_passes.txt"].iter().find_map(|it| path.strip_suffix(it));
    (spare.unwrap_or(path.trim_end_matches(".txt").trim_end_matches(".hlo")), spare.is_some())
}

/// What all files of one compilation share, given the name of the module in this one.
///
/// XLA leaves the module's name out of a file name that would pass 255 bytes, so a long one is in only some of them.
pub fn compilation<'a>(path: &'a str, module: Option<&str>) -> Option<&'a str> {
    let tag = tag(path)?;
    let is_long =
        module.is_some_and(|name| name.len() > LONGEST_KEPT) || tag.ends_with(".priority_fusion_dump");
    if is_long { number(path) } else { Some(tag) }
}

/// The start of a path that all files of its compilation share: up to XLA's number, or to a word such as `before`.
pub fn shared_start(path: &str) -> Option<&str> {
    let (folder, name) = split(path);
    // The dot lets in the folder `module_0042.jit_step`.
    if let Some(number) = number(&format!("{name}.")) {
        return Some(&path[..folder.len() + number.len()]);
    }
    let words = [
        "thunk_",
        "priority_fusion_dump",
        "dump",
        "before",
        "after",
        "final",
        "buffer-assignment",
        "live-range",
    ];
    let start = words.iter().find_map(|word| stem(path).find(word))?;
    // Two runs, each in its own folder or archive, can have such names too.
    has_module_extension(path).then_some(&path[..folder.len() + start])
}

/// Whether XLA wrote this final module as it loaded an executable. A compiler puts its target into the name.
pub fn is_loaded_module(path: &str) -> bool {
    tag(path).is_some() && stem(path).ends_with(".after_optimizations")
}

/// For what JAX handed to XLA, `module_0042.jit_step/module.mlir`, the folder around that and the tag.
pub fn input_of(path: &str) -> Option<(&str, &str)> {
    let (outer, name) = split(path.strip_suffix("/module.mlir")?);
    tag(&format!("{name}.")).is_some().then_some((outer, name))
}

/// The module's name, if the file has XLA's name for a dump.
pub fn dumped_module(path: &str) -> Option<&str> {
    let start = tag(path)?.rfind('.')? + 1;
    Some(split(path).1[start..].rsplit_once(".priority_fusion_dump")?.0)
}

/// Whether this is the name under which the page or the command line hands over pasted text.
pub fn is_paste(path: &str) -> bool {
    matches!(path, "pasted text" | "-")
}

/// The file's name without its extensions.
pub fn stem(path: &str) -> &str {
    let name = split(path).1;
    let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
    name.rsplit_once('.').map_or(name, |(stem, _)| if stem.is_empty() { name } else { stem })
}

/// The point of the compilation at which a module was printed, the most useful first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Point {
    BeforeFusion,
    /// After some other pass of the pipeline that fusion is part of.
    NearFusion,
    AfterFusion,
    Final,
    Unstated,
    /// XLA named the file after a pass that has nothing to do with fusion.
    Elsewhere,
}

/// The point that a module's file name states.
pub fn point(path: &str) -> Point {
    let name = split(path).1;
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let is_renamed = tag(path).is_none();
    if has(&["after_priority-fusion", ".after_fusion."]) {
        Point::AfterFusion
    } else if has(&["before_priority-fusion", ".before_fusion."]) {
        Point::BeforeFusion
    } else if has(&["after_optimizations"]) {
        Point::Final
    } else if has(&[".fusion.after_"]) {
        Point::NearFusion
    } else if !is_renamed {
        Point::Elsewhere
    } else if has(&["before_optimizations"]) {
        Point::Unstated
    } else if has(&["before"]) {
        Point::BeforeFusion
    } else if has(&["after"]) {
        Point::AfterFusion
    } else {
        Point::Unstated
    }
}

/// The point of a file that is named like a dump's companion, and not like a report or a picture of one.
pub fn companion_point(path: &str) -> Option<Point> {
    let stem = stem(path);
    let point = point(path);
    let is_module = match point {
        Point::BeforeFusion | Point::AfterFusion => true,
        Point::Final => stem.trim_end_matches(".hlo").ends_with("after_optimizations"),
        _ => false,
    };
    (is_module && has_module_extension(path)).then_some(point)
}

/// For each path, whether it is the module after one of XLA's many other passes, in a compilation that has a final
/// module. Nothing is ever read from those, except from the one that comes just before the module after fusion.
pub fn are_spare_passes(paths: &[String]) -> Vec<bool> {
    let at = |wanted| paths.iter().filter(move |path| companion_point(path) == Some(wanted));
    let finished: HashSet<_> = at(Point::Final).map(|path| owner(path)).collect();
    let fusions: HashMap<_, _> =
        at(Point::AfterFusion).map(|path| (owner(path), pass_number(path))).collect();
    let is_spare = |path: &String| {
        pass_number(path).is_some_and(|number| fusions.get(&owner(path)) != Some(&Some(number + 1)))
            && point(path) == Point::Elsewhere
            && finished.contains(&owner(path))
    };
    paths.iter().map(is_spare).collect()
}

/// The 12 in `module_0042.jit_step.0012.fusion.after_cse.before_dce.txt`.
fn pass_number(path: &str) -> Option<u64> {
    let (number, rest) = split(path).1[tag(path)?.len() + 1..].split_once('.')?;
    if rest.contains(".after_") { number.parse::<u32>().ok().map(u64::from) } else { None }
}

fn has_module_extension(path: &str) -> bool {
    let extension = split(path).1[stem(path).len()..].split('.').nth(1);
    matches!(extension, Some("txt" | "hlo" | "pb" | "pbtxt"))
}
