//! What a file's name suggests. Names group files and say which to try first; content decides.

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

/// What all files of one compilation share, given the name of the module in this one.
///
/// XLA leaves the module's name out of a file name that would pass 255 bytes, so a long one is in only some of them.
pub fn compilation<'a>(path: &'a str, module: Option<&str>) -> Option<&'a str> {
    const LONGEST_KEPT: usize = 80;
    let tag = tag(path)?;
    let is_long =
        module.is_some_and(|name| name.len() > LONGEST_KEPT) || tag.ends_with(".priority_fusion_dump");
    if is_long { number(path) } else { Some(tag) }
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
    let extension = split(path).1[stem.len()..].split('.').nth(1)?;
    let point = point(path);
    let is_module = match point {
        Point::BeforeFusion | Point::AfterFusion => true,
        Point::Final => stem.trim_end_matches(".hlo").ends_with("after_optimizations"),
        _ => false,
    };
    (is_module && ["txt", "hlo", "pb", "pbtxt"].contains(&extension)).then_some(point)
}
