//! Finds instructions and kernels, whether or not they have been fused away.

mod expression;
mod kernels;

use self::expression::{Expression, REGEX_CHARACTERS, required_text};
pub use self::kernels::kernels_named;
use crate::compilation::{Compilation, Cursor, Stage};
use crate::lists::Arrange;
use crate::program::{NodeId, Program, Step, Strings, Sym};

const MOST_SUGGESTIONS: usize = 5;
/// Longer names are not compared for spelling, which takes quadratic time.
const LONGEST_SUGGESTION: usize = 200;

/// The best matches, and how many there are in all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hits {
    pub total: usize,
    pub hits: Vec<Hit>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    /// A place at which the node has `name`.
    pub cursor: Cursor,
    pub node: NodeId,
    pub name: String,
    pub field: Field,
    /// The text that matched.
    pub text: String,
}

/// What matched, best first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    ExactName,
    Name,
    /// The compiled function, which many kernels can share.
    Function,
    SourceLine,
    Operation,
    Shape,
    Reason,
    Scope,
}

/// Matches a substring in any case, or a regular expression: one written `/…/`, or one that has no literal match.
///
/// Each node comes once, and so does a kernel that keeps its name to the end. Of a later stage only the kernels are searched: their names, also as profilers spell
/// them, their compiled functions and their source lines.
pub fn search(compilation: &Compilation, query: &str, limit: usize) -> Result<Hits, regex_lite::Error> {
    let query = query.trim();
    if let Some(expression) = query.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        return Ok(find(compilation, &Pattern::regex(expression)?, limit));
    }
    // HLO text has a `%` before each name.
    let text = query.trim_start_matches('%');
    if text.is_empty() {
        return Ok(Hits::default());
    }
    let hits = find(compilation, &Pattern::text(text), limit);
    if hits.total > 0 || !text.contains(REGEX_CHARACTERS) {
        return Ok(hits);
    }
    // Half a shape, such as `f32[7,`, is no regular expression and no error.
    Ok(Pattern::regex(text).map_or(hits, |pattern| find(compilation, &pattern, limit)))
}

/// The names that are spelt most like this one, closest first, or else what a search for it without its suffix finds.
pub fn suggestions(compilation: &Compilation, misspelt: &str) -> Vec<String> {
    let first = compilation.first().timeline();
    let own = first
        .program
        .instructions
        .keys()
        .flat_map(|node| [first.program.name_of(node), first.name(node, first.end())]);
    let later = compilation
        .stages()
        .skip(1)
        .flat_map(|stage| stage.kernel_nodes(0).map(|node| stage.program().name_of(node)));
    let close = closest(&mut own.chain(later), misspelt);
    if !close.is_empty() {
        return close;
    }
    let stem = misspelt.split('.').next().unwrap_or(misspelt);
    search(compilation, stem, MOST_SUGGESTIONS)
        .unwrap_or_default()
        .hits
        .into_iter()
        .map(|hit| hit.name)
        .collect()
}

/// The few of `names` that are within some edits of a misspelt one, closest first.
fn closest(names: &mut dyn Iterator<Item = &str>, misspelt: &str) -> Vec<String> {
    let allowed = (misspelt.len() / 3).max(2);
    let mut best: Vec<(usize, &str)> = Vec::new();
    for name in
        names.filter(|it| it.len() <= LONGEST_SUGGESTION && it.len().abs_diff(misspelt.len()) <= allowed)
    {
        let entry = (strsim::osa_distance(name, misspelt), name);
        if entry.0 <= allowed
            && let Err(place) = best.binary_search(&entry)
        {
            best.insert(place, entry);
            best.truncate(MOST_SUGGESTIONS);
        }
    }
    best.into_iter().map(|(_, name)| name.to_owned()).collect()
}

struct Pattern {
    /// In lower case. Every match contains it.
    text: String,
    regex: Option<Expression>,
    /// The number in a query of the form `file:line`.
    line: Option<u32>,
}

impl Pattern {
    fn text(text: &str) -> Self {
        Self {
            text: text.to_ascii_lowercase(),
            regex: None,
            line: text.rsplit_once(':').and_then(|it| it.1.parse().ok()),
        }
    }

    /// The file in a node's stack whose path and line end as the query does.
    fn file_of<'a>(&self, program: &'a Program, node: NodeId) -> Option<&'a str> {
        let (line, (name, _)) = (self.line?, self.text.rsplit_once(':')?);
        let frames =
            program.stack(program.instructions[node].origin.frame).filter(|frame| frame.line == line);
        frames
            .map(|frame| &program.strings[frame.file])
            .find(|file| file.to_ascii_lowercase().ends_with(name))
    }

    fn regex(expression: &str) -> Result<Self, regex_lite::Error> {
        let regex = Expression::new(expression)?;
        Ok(Self { text: required_text(expression).to_ascii_lowercase(), regex: Some(regex), line: None })
    }

    fn matches(&self, text: &str) -> bool {
        let wanted = self.text.as_bytes();
        let has_text = wanted.first().is_none_or(|&first| {
            let is_it =
                |part: &[u8]| part[0].to_ascii_lowercase() == first && part.eq_ignore_ascii_case(wanted);
            text.as_bytes().windows(wanted.len()).any(is_it)
        });
        has_text && self.regex.as_ref().is_none_or(|regex| regex.is_match(text))
    }
}

/// Matches each string of a table at most once.
struct Matcher<'a> {
    pattern: &'a Pattern,
    strings: &'a Strings,
    known: Vec<Option<bool>>,
}

impl<'a> Matcher<'a> {
    fn new(pattern: &'a Pattern, strings: &'a Strings) -> Self {
        Self { pattern, strings, known: vec![None; strings.count()] }
    }

    /// The string, if it matches.
    fn get(&mut self, sym: Sym) -> Option<&'a str> {
        if sym.is_empty() {
            return None;
        }
        let known = &mut self.known[sym.index()];
        known.get_or_insert_with(|| self.pattern.matches(&self.strings[sym])).then(|| &self.strings[sym])
    }
}

fn find(compilation: &Compilation, pattern: &Pattern, limit: usize) -> Hits {
    let mut by_field: [Vec<_>; Field::Scope as usize + 1] = Default::default();
    let mut total = 0;
    let mut add = |stage, node, field: Field, text| {
        total += 1;
        if by_field[field as usize].len() < limit {
            by_field[field as usize].push(hit(stage, node, field, text));
        }
    };
    let first = compilation.first();
    let mut matchers = Matchers {
        program: Matcher::new(pattern, &first.program().strings),
        fusion_names: Matcher::new(pattern, &first.timeline().fusion_names),
        log: first.replay().map(|replay| Matcher::new(pattern, &replay.log.strings)),
    };
    // The kernels that run come before the instructions that they were made from.
    let mut found_in_first = Vec::new();
    for stage in
        compilation.stages().rev().filter(|stage| stage.id() != first.id() || stage.program().is_scheduled)
    {
        for node in stage.kernel_nodes(0) {
            let Some((field, text)) = kernels::best_field(compilation, stage, node, pattern) else {
                continue;
            };
            if stage.id() == first.id() {
                found_in_first.push(node);
            } else if stage.id() == compilation.last().id() {
                found_in_first.extend(compilation.namesake(node, stage.id(), first.id()));
            } else if compilation.namesake(node, stage.id(), compilation.last().id()).is_some() {
                continue;
            }
            add(stage, node, field, text);
        }
    }
    found_in_first.arrange();

    for node in first.program().instructions.keys().filter(|node| found_in_first.binary_search(node).is_err())
    {
        let line = || Some((Field::SourceLine, pattern.file_of(first.program(), node)?));
        if let Some((field, text)) = matchers.best_field(first, node).or_else(line) {
            add(first, node, field, text);
        }
    }

    Hits { total, hits: by_field.into_iter().flatten().take(limit).collect() }
}

struct Matchers<'a> {
    program: Matcher<'a>,
    fusion_names: Matcher<'a>,
    log: Option<Matcher<'a>>,
}

impl<'a> Matchers<'a> {
    fn best_field(&mut self, stage: &Stage, node: NodeId) -> Option<(Field, &'a str)> {
        let (timeline, program) = (stage.timeline(), stage.program());
        let (instruction, exact) = (&program.instructions[node], &self.program.pattern.text);
        let new_names = timeline
            .absorptions(node, timeline.end())
            .iter()
            .filter_map(|copy| self.fusion_names.get(copy.name));
        let names = self.program.get(instruction.name).into_iter().chain(new_names);
        let named =
            names.map(|name| (name.eq_ignore_ascii_case(exact), name)).max_by_key(|&(is_exact, _)| is_exact);
        if let Some((is_exact, name)) = named {
            return Some((if is_exact { Field::ExactName } else { Field::Name }, name));
        }
        let target =
            program.attributes(node).iter().find(|it| &program.strings[it.key] == "custom_call_target");
        let mut refusal = || {
            let (replay, log) = stage.replay().zip(self.log.as_mut())?;
            replay.steps_as_producer(node).iter().rev().find_map(|&step| match replay.step(step)? {
                Step::Ineligible { reason, .. } => Some((Field::Reason, log.get(*reason)?)),
                _ => None,
            })
        };
        let mut field = |field, sym| Some((field, self.program.get(sym)?));
        field(Field::Operation, instruction.opcode)
            .or_else(|| field(Field::Operation, target?.value))
            .or_else(|| field(Field::Shape, program.shape(node).text))
            .or_else(&mut refusal)
            .or_else(|| field(Field::Scope, instruction.origin.op_name))
    }
}

fn hit(stage: &Stage, node: NodeId, field: Field, text: &str) -> Hit {
    let timeline = stage.timeline();
    let is_as_fusion = match field {
        Field::ExactName | Field::Name => text != stage.program().name_of(node),
        _ => field == Field::Reason,
    };
    let step = if is_as_fusion { timeline.last_seen(node, timeline.end()) } else { 0 };
    let name = if matches!(field, Field::ExactName | Field::Name) { text } else { timeline.name(node, step) };
    Hit {
        cursor: Cursor { stage: stage.id(), step },
        node,
        name: name.to_owned(),
        field,
        text: text.to_owned(),
    }
}
