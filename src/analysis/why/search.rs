//! Finds instructions by name, opcode, shape, reason or scope, whether or not they have been fused away.

use super::expression::{Expression, REGEX_CHARACTERS, required_text};

use super::phrases::{LISTED_HOLDERS, operation};
use crate::analysis::Prose;
use crate::program::{NodeId, Step, Strings, Sym};
use crate::replay::Timeline;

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
    pub node: NodeId,
    /// The name that matched, or else the node's last one.
    pub name: String,
    /// What it is and where it ends up, or the reason or scope that matched.
    pub detail: String,
}

/// Matches a substring in any case, or a regular expression: one written `/…/`, or one that has no literal match.
///
/// Each node comes once. Exact names are first, then other names, opcodes, shapes, reasons and scopes.
pub fn search(timeline: &Timeline, query: &str, limit: usize) -> Result<Hits, String> {
    let query = query.trim();
    if let Some(expression) = query.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        let pattern =
            Pattern::regex(expression).map_err(|error| format!("Not a regular expression: {error}."))?;
        return Ok(find(timeline, &pattern, limit));
    }
    // HLO text has a `%` before each name.
    let text = query.trim_start_matches('%');
    if text.is_empty() {
        return Ok(Hits::default());
    }
    let hits = find(timeline, &Pattern { text: text.to_ascii_lowercase(), regex: None }, limit);
    // Half a shape, such as `f32[7,`, is no regular expression and no error.
    let pattern = (hits.total == 0 && text.contains(REGEX_CHARACTERS)).then(|| Pattern::regex(text).ok());
    Ok(pattern.flatten().map_or(hits, |pattern| find(timeline, &pattern, limit)))
}

/// The names that are spelt most like this one, closest first, or else what a search for it without its suffix finds.
pub fn suggestions(timeline: &Timeline, misspelt: &str) -> Vec<String> {
    let names = |node| [timeline.program.name_of(node), timeline.name(node, timeline.end())];
    let close = closest(&mut timeline.program.instructions.keys().flat_map(names), misspelt);
    if !close.is_empty() {
        return close;
    }
    let stem = misspelt.split('.').next().unwrap_or(misspelt);
    let hits = search(timeline, stem, MOST_SUGGESTIONS).unwrap_or_default().hits;
    hits.into_iter().map(|hit| hit.name).collect()
}

/// The few of `names` that are within some edits of a misspelt one, closest first.
pub fn closest(names: &mut dyn Iterator<Item = &str>, misspelt: &str) -> Vec<String> {
    let allowed = (misspelt.len() / 3).max(2);
    let mut best: Vec<(usize, &str)> = Vec::new();
    for name in
        names.filter(|it| it.len() <= LONGEST_SUGGESTION && it.len().abs_diff(misspelt.len()) <= allowed)
    {
        let entry = (strsim::osa_distance(name, misspelt), name);
        if let (true, Err(place)) = (entry.0 <= allowed, best.binary_search(&entry)) {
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
}

impl Pattern {
    fn regex(expression: &str) -> Result<Self, regex_lite::Error> {
        let regex = Expression::new(expression)?;
        Ok(Self { text: required_text(expression).to_ascii_lowercase(), regex: Some(regex) })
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
        let known = self.known.get_mut(sym.index()).filter(|_| !sym.is_empty())?;
        known.get_or_insert_with(|| self.pattern.matches(&self.strings[sym])).then(|| &self.strings[sym])
    }
}

/// What matched, best first.
#[derive(Clone, Copy, PartialEq)]
enum Field {
    ExactName,
    Name,
    Operation,
    Shape,
    Reason,
    Scope,
}

fn find(timeline: &Timeline, pattern: &Pattern, limit: usize) -> Hits {
    let mut in_program = Matcher::new(pattern, &timeline.program.strings);
    let mut in_log = Matcher::new(pattern, &timeline.log.strings);
    let mut by_field: [Vec<_>; Field::Scope as usize + 1] = Default::default();
    let mut total = 0;
    for node in timeline.program.instructions.keys() {
        let Some((field, text)) = best_field(timeline, node, &mut in_program, &mut in_log) else { continue };
        total += 1;
        if by_field[field as usize].len() < limit {
            by_field[field as usize].push((node, field, text));
        }
    }
    let hits = by_field.into_iter().flatten().take(limit);
    Hits { total, hits: hits.map(|(node, field, text)| hit(timeline, node, field, text)).collect() }
}

fn best_field<'a>(
    timeline: &Timeline,
    node: NodeId,
    in_program: &mut Matcher<'a>,
    in_log: &mut Matcher<'a>,
) -> Option<(Field, &'a str)> {
    let (program, instruction) = (&timeline.program, &timeline.program.instructions[node]);
    let exact = &in_log.pattern.text;
    let new_names =
        timeline.absorptions(node, timeline.end()).iter().filter_map(|copy| in_log.get(copy.name));
    let names = in_program.get(instruction.name).into_iter().chain(new_names);
    let named =
        names.map(|name| (name.eq_ignore_ascii_case(exact), name)).max_by_key(|&(is_exact, _)| is_exact);
    if let Some((is_exact, name)) = named {
        return Some((if is_exact { Field::ExactName } else { Field::Name }, name));
    }
    let target = program.attributes(node).iter().find(|it| &program.strings[it.key] == "custom_call_target");
    let refusal = |&step| match timeline.step(step)? {
        Step::Ineligible { reason, .. } => in_log.get(*reason),
        _ => None,
    };
    let mut field = |field, sym| Some((field, in_program.get(sym)?));
    field(Field::Operation, instruction.opcode)
        .or_else(|| field(Field::Operation, target?.value))
        .or_else(|| field(Field::Shape, program.shape(node).text))
        .or_else(|| Some((Field::Reason, timeline.steps_as_producer(node).iter().rev().find_map(refusal)?)))
        .or_else(|| field(Field::Scope, instruction.origin.op_name))
}

fn hit(timeline: &Timeline, node: NodeId, field: Field, text: &str) -> Hit {
    let (program, end) = (&timeline.program, timeline.end());
    let name = match field {
        Field::ExactName | Field::Name => text,
        Field::Reason => timeline.name(node, end),
        Field::Operation | Field::Shape | Field::Scope => program.name_of(node),
    };
    let detail = if matches!(field, Field::Reason | Field::Scope) {
        text.to_owned()
    } else {
        let what = operation(timeline, node, if name == program.name_of(node) { 0 } else { end });
        let detail = format!("{what} {}", program.shape_label(program.instructions[node].shape));
        let caller = timeline.caller(program.instructions[node].computation);
        let outer = caller.filter(|&caller| program.fusion_body(caller).is_some()).unwrap_or(node);
        let mut holders = timeline.holders(outer, end);
        let count = holders.len();
        holders.retain(|&holder| timeline.name(holder, end) != name);
        let names = Prose::default().nodes(timeline, &holders, end, LISTED_HOLDERS);
        match holders.len() {
            0 => detail,
            others if others < count => format!("{detail} · also in {names}"),
            _ => format!("{detail} · ends up in {names}"),
        }
    };
    Hit { node, name: name.to_owned(), detail }
}
