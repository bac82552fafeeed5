//! One level of the model as cards and arrows. This is all that `picture::model` knows about a program.

use super::graph::Hue;
use super::{Colouring, Selection, Session, ViewState};
use crate::analysis::compare::Change;
use crate::analysis::parts::{Flow, Level, PartCost, child_index, kernel_spans};
use crate::compilation::Compilation;
use crate::lineage::Side;
use crate::parts::{PartId, PartKind};
use crate::program::Family;
use crate::replay::{StageId, Time};
use crate::report::compare::change_label;
use crate::report::{Cell, parts};
use crate::units::{count, micros};

#[derive(Clone, Debug, PartialEq)]
pub struct PartCard {
    pub part: PartId,
    pub name: String,
    /// A few words beside the name: a loop's trips, a repeat that differs, or a comparison's changes.
    pub tag: String,
    /// What the tag is coloured by, and with it the card.
    pub hue: Option<Hue>,
    pub summary: String,
    /// Of the program's measured time or its traffic, from 0 to 1 and in words.
    pub share: (f32, String),
    /// Its ops, counted by family.
    pub bar: Vec<(Hue, u32)>,
    pub is_stack: bool,
    pub is_inferred: bool,
    pub tooltip: Vec<String>,
    /// The steps between which each of its nodes is a kernel.
    kernels: Vec<(Time, Time)>,
}

/// From one card to a later one.
#[derive(Clone, Debug, PartialEq)]
pub struct Arrow {
    pub from: usize,
    pub to: usize,
    pub bytes: u64,
    /// Empty if no kernel reads anything along it.
    pub label: String,
}

/// What a level's cards depend on. It doesn't change from step to step.
#[derive(Clone, PartialEq)]
pub struct LevelKey {
    session: Session,
    side: Side,
    stage: StageId,
    pub part: PartId,
    colouring: Colouring,
}

pub struct ModelLevel {
    pub key: LevelKey,
    pub cards: Vec<PartCard>,
    pub arrows: Vec<Arrow>,
}

/// What changes from step to step.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LevelMarks {
    /// For each card.
    pub kernels: Vec<usize>,
    /// The card that the current round is in.
    pub lit: Option<usize>,
    pub selected: Option<usize>,
}

/// The children of a part that get a card. Tuples that only hand values on don't.
pub(super) fn cards(compilation: &Compilation, parent: PartId) -> Vec<PartId> {
    let (tree, first) = (compilation.parts(), compilation.first());
    let has_work = |part| tree.nodes(part).iter().any(|&node| first.is_kernel(node, 0));
    let mut cards = tree[parent].children.clone();
    cards.retain(|&part| tree[part].kind != PartKind::Plumbing || has_work(part));
    if cards.is_empty() { tree[parent].children.clone() } else { cards }
}

impl LevelKey {
    /// `None` if the side shows instructions.
    pub fn of(session: &Session, view: &ViewState, side: Side) -> Option<Self> {
        let pane = view.pane(side);
        let part = pane.level(session.side(side))?;
        Some(Self {
            session: session.clone(),
            side,
            stage: pane.cursor.stage,
            part,
            colouring: view.colouring,
        })
    }
}

impl PartCard {
    pub fn kernels_at(&self, step: Time) -> usize {
        self.kernels.iter().filter(|&&(from, until)| from <= step && step < until).count()
    }
}

impl ModelLevel {
    pub fn new(key: LevelKey) -> Self {
        let compilation = key.session.side(key.side);
        let (level, shown) = (Level::of(compilation, key.part), cards(compilation, key.part));
        let spans = kernel_spans(compilation, key.part, compilation.stage(key.stage));
        let costs = level.parts.iter().zip(spans).filter(|(cost, _)| shown.contains(&cost.part));
        let cards = costs.map(|(cost, spans)| card(&key, &level, cost, spans)).collect();
        let place = |index: usize| shown.iter().position(|&part| part == level.parts[index].part);
        let arrow = |flow: &Flow| {
            let label =
                if flow.bytes.value > 0 { Cell::total(flow.bytes).to_string() } else { String::new() };
            Some(Arrow { from: place(flow.from)?, to: place(flow.to)?, bytes: flow.bytes.value, label })
        };
        Self { arrows: level.flows.iter().filter_map(arrow).collect(), cards, key }
    }

    pub fn marks(&self, view: &ViewState) -> LevelMarks {
        let (compilation, pane) = (self.key.session.side(self.key.side), view.pane(self.key.side));
        let child = pane
            .current_node(compilation)
            .and_then(|node| child_index(compilation, self.key.part, self.key.stage, node));
        // A comparison opens after the last round, whose light would pass for the colour of a change.
        let is_result = self.key.colouring == Colouring::Change && pane.cursor >= compilation.end_of_pass();
        let lit = if is_result {
            None
        } else {
            child.map(|child| compilation.parts()[self.key.part].children[child])
        };
        LevelMarks {
            kernels: self.cards.iter().map(|card| card.kernels_at(pane.cursor.step)).collect(),
            lit: self.cards.iter().position(|card| Some(card.part) == lit),
            selected: self.cards.iter().position(|card| pane.selection == Some(Selection::Part(card.part))),
        }
    }
}

fn card(key: &LevelKey, level: &Level, cost: &PartCost, kernels: Vec<(Time, Time)>) -> PartCard {
    let compilation = key.session.side(key.side);
    let (part, share) = (&compilation.parts()[cost.part], parts::share(level, cost));
    let (tag, hue) = match parts::trips(compilation, cost.part) {
        _ if key.colouring == Colouring::Change => changes(key, cost.part),
        _ if cost.is_odd => ("differs".to_owned(), Some(Hue::of_change(Change::Changed))),
        Some(trips) => (Cell::Runs(trips).to_string(), None),
        None => (String::new(), None),
    };
    let stage = if compilation.final_stage().is_some() { "in the end" } else { "after the pass" };
    let measured = cost.measured.map_or(String::new(), |time| format!(" in {}", micros(time)));
    let tooltip = vec![
        parts::name(compilation, cost.part),
        part.summary.clone(),
        format!(
            "Kernels {stage}: {}, which move {}{measured} ({share})",
            count(cost.kernels.len()),
            Cell::total(cost.bytes)
        ),
        match (cost.is_odd, part.is_inferred) {
            (true, _) => "It fused differently from most of its repeats.".to_owned(),
            (_, true) => "Inferred from the graph's structure.".to_owned(),
            _ => String::new(),
        },
    ];
    PartCard {
        part: cost.part,
        name: part.name.clone(),
        tag,
        hue,
        summary: part.summary.clone(),
        share: (level.share(cost) as f32, share),
        bar: Family::ALL.into_iter().map(Hue::of_family).zip(cost.families).filter(|it| it.1 > 0).collect(),
        is_stack: matches!(part.kind, PartKind::Repeats | PartKind::Range),
        is_inferred: part.is_inferred,
        tooltip,
        kernels,
    }
}

/// The change that most of a part's differing kernels have, and how many have it.
fn changes(key: &LevelKey, part: PartId) -> (String, Option<Hue>) {
    let (Some(comparison), compilation) = (key.session.comparison(), key.session.side(key.side)) else {
        return (String::new(), None);
    };
    let (stage, mut counts) = (compilation.stage(comparison.stages[key.side]), [0; Change::ALL.len()]);
    for kernel in stage.kernels() {
        if compilation
            .part_of(stage.id(), kernel.node)
            .is_some_and(|leaf| compilation.parts().contains(part, leaf))
        {
            counts[comparison.change(key.side, stage.id(), kernel.node).unwrap_or(Change::Same) as usize] +=
                1;
        }
    }
    let differing = Change::ALL
        .into_iter()
        .zip(counts)
        .filter(|&(change, kernels)| change != Change::Same && kernels > 0);
    match differing.max_by_key(|&(_, kernels)| kernels) {
        Some((change, kernels)) => {
            (format!("{} {}", count(kernels), change_label(change)), Some(Hue::of_change(change)))
        }
        None => ("same".to_owned(), None),
    }
}
