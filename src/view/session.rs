//! What is open: one document, or two and their comparison.

use std::rc::Rc;

use crate::analysis::compare::{Comparison, Side};
use crate::document::Document;
use crate::program::{CompId, Family, NodeId};
use crate::replay::{Time, Timeline};
use crate::units::plural;

/// A document, with the indexes that moving through it needs.
#[derive(Debug)]
pub struct Subject {
    pub document: Document,
    /// The times at which play and the arrow keys stop: the start, each opening batch, each round, the end.
    pub stops: Vec<Time>,
}

/// Subjects are large and never change, so one equals only itself.
impl PartialEq for Subject {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Subject {
    pub fn new(document: Document) -> Rc<Self> {
        let timeline = &document.timeline;
        let mut rounds = timeline.rounds.iter().map(|round| round.end).peekable();
        // Without a graph there are no rounds, and every step is a stop.
        let mut stops = Vec::from_iter(if timeline.visits.is_empty() { 0..timeline.end() } else { 0..1 });
        for visit in &timeline.visits {
            stops.push(visit.priced);
            stops.extend(std::iter::from_fn(|| rounds.next_if(|&end| end <= visit.end)));
        }
        stops.push(timeline.end());
        stops.dedup();
        Rc::new(Self { stops, document })
    }

    pub fn timeline(&self) -> &Timeline {
        &self.document.timeline
    }

    /// The module's name, or the file's if the module is missing.
    pub fn title(&self) -> &str {
        Some(&self.timeline().program.name).filter(|name| !name.is_empty()).unwrap_or(&self.document.file)
    }

    /// The computations to offer, each with a label: the entry, then by work. Reducers and the like are left
    /// out, unless one is `shown`.
    pub fn computations(&self, shown: Option<CompId>) -> Vec<(CompId, String)> {
        let (timeline, program) = (self.timeline(), &self.timeline().program);
        let steps = |id: CompId| timeline.steps_in(id);
        let is_offered = |&id: &CompId| {
            let is_main = timeline
                .caller(id)
                .is_none_or(|caller| program.instructions[caller].family == Family::Control);
            is_main || steps(id) > 0 || Some(id) == shown
        };
        let size = |id: CompId| program.computations[id].instructions.len();
        let mut offered: Vec<_> = program.computations.keys().filter(is_offered).collect();
        offered.sort_unstable_by_key(|&id| {
            std::cmp::Reverse((Some(id) == program.entry, steps(id), size(id), id))
        });
        let label = |id| {
            let role = match timeline.caller(id) {
                _ if Some(id) == program.entry => "entry",
                Some(caller) => program
                    .calls(caller)
                    .iter()
                    .find(|call| call.computation == id)
                    .map_or("", |call| &program.strings[call.role]),
                None => "not called",
            };
            format!("{} · {role} · {}", program.computation_name(id), plural(size(id), "node"))
        };
        offered.into_iter().map(|id| (id, label(id))).collect()
    }

    /// The fusion that had this instruction in its body from the start.
    pub fn enclosing_fusion(&self, node: NodeId) -> Option<NodeId> {
        let program = &self.timeline().program;
        self.timeline()
            .caller(program.instructions[node].computation)
            .filter(|&caller| program.fusion_body(caller).is_some())
    }

    /// The node that stands for an instruction in its computation's graph at a time.
    pub fn representative(&self, node: NodeId, time: Time) -> NodeId {
        let outermost = std::iter::successors(Some(node), |&node| self.enclosing_fusion(node)).last();
        self.timeline().holder(outermost.unwrap_or(node), time)
    }

    /// The computation with the most steps, or else the entry.
    pub fn main_computation(&self) -> Option<CompId> {
        let busiest = self.timeline().visits.iter().max_by_key(|visit| visit.end - visit.start);
        busiest.map(|visit| visit.computation).or(self.timeline().program.entry)
    }
}

#[derive(Clone, Debug)]
pub struct Session {
    pub first: Rc<Subject>,
    pub second: Option<(Rc<Subject>, Rc<Comparison>)>,
}

impl PartialEq for Session {
    fn eq(&self, other: &Self) -> bool {
        self.first == other.first && self.subject(Side::B) == other.subject(Side::B)
    }
}

impl Session {
    pub fn new(document: Document) -> Self {
        Self { first: Subject::new(document), second: None }
    }

    /// Without a comparison, both sides are the one document.
    pub fn subject(&self, side: Side) -> &Rc<Subject> {
        match (side, &self.second) {
            (Side::B, Some((second, _))) => second,
            _ => &self.first,
        }
    }

    pub fn comparison(&self) -> Option<&Comparison> {
        self.second.as_ref().map(|(_, comparison)| &**comparison)
    }

    pub fn sides(&self) -> &'static [Side] {
        if self.second.is_some() { &[Side::A, Side::B] } else { &[Side::A] }
    }
}
