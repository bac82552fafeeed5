//! What a pane asks the picture to show, and what happens on the way from one pane to the next.

use foldhash::HashMap;

use super::contents::{self, Boxes, Contents, Reach};
use super::{DisplayGraph, Key};
use crate::compilation::Compilation;
use crate::lineage::Side;
use crate::program::{CompId, Family, NodeId};
use crate::replay::{Effect, Replay, Round, Time, Timeline};
use crate::units::plural;
use crate::view::pane::LARGEST_SHOWN_WHOLE;
use crate::view::{Extent, Pane, Selection, Session, ViewState};

/// The most consumers of one round that are kept in view. A chip counts the rest.
const CONSUMERS: usize = 4;
/// A neighbourhood that fills a large screen, and one for a narrow screen or a wide round.
const WIDE: Reach = Reach { levels: 4, abreast: 3 };
const NARROW: Reach = Reach { levels: 2, abreast: 2 };

/// A graph at a step, and what must be in view.
#[derive(Clone)]
pub struct Display {
    /// Ever smaller graphs. The picture shows the first in which `must_show` fits the screen and can be read.
    pub graphs: Vec<DisplayGraph>,
    pub step: Time,
    pub must_show: Vec<Key>,
    /// Whether the user asked to see all of the graph, even if it can't be read then.
    pub is_overview: bool,
    /// Whether all of the graph is to stay in view under a still camera, if it can be read so.
    pub is_still: bool,
    /// The box that has the current round's producer.
    pub current: Option<Key>,
    pub selected: Option<Key>,
    pub selected_edge: Option<(Key, Key)>,
    /// The text of a chip that counts the consumers that are not kept in view.
    pub more: Option<String>,
}

/// Boxes that go into other boxes: in a round, a single step, or from one stage to the next.
pub struct Transition {
    pub before: Display,
    pub after: Display,
    /// Each box that is copied, and the box that the copy goes into.
    pub copies: Vec<(Key, Key)>,
    /// The boxes of `before` that live on in `after` under another key. `copies` has them under that key.
    pub renamed: HashMap<Key, Key>,
    /// Whether the user goes from `after` to `before`.
    pub is_backwards: bool,
}

/// The nodes that a picture is about, and the steps for which they are laid out.
#[derive(Default)]
struct Centres {
    nodes: Vec<NodeId>,
    /// The nodes whose neighbourhood is shown.
    around: Vec<NodeId>,
    span: (Time, Time),
    more_consumers: usize,
}

impl Display {
    pub fn of(session: &Session, view: &ViewState, side: Side) -> Self {
        let (compilation, pane) = (session.side(side), view.pane(side));
        Self::new(session, view, side, &pane, Centres::of(compilation, &pane), true)
    }

    /// A display `is_resting` unless it is the scene of a transition, which needs the places of the boxes that go.
    fn new(
        session: &Session,
        view: &ViewState,
        side: Side,
        pane: &Pane,
        centres: Centres,
        is_resting: bool,
    ) -> Self {
        let (compilation, step) = (session.side(side), pane.cursor.step);
        let timeline = pane.stage(compilation).timeline();
        let key = |node| Key::Node(timeline.stage, node);
        let shown =
            |node| key(if pane.inside.is_some() { node } else { timeline.representative(node, step) });
        let graphs = choices(compilation, pane, &centres, is_resting).into_iter();
        let graphs: Vec<_> =
            graphs.map(|contents| DisplayGraph::new(session, view, side, contents)).collect();
        Self {
            is_still: graphs[0].contents.is_focus(),
            current: pane.current_node(compilation).map(|node| key(timeline.representative(node, step))),
            graphs,
            step,
            must_show: centres.nodes.into_iter().map(key).collect(),
            is_overview: pane.is_overview() && pane.centre.is_none(),
            selected: match pane.selection {
                Some(Selection::Node(node)) => Some(shown(node)),
                _ => None,
            },
            selected_edge: match pane.selection {
                Some(Selection::Edge(producer, consumer)) => Some((key(producer), key(consumer))),
                _ => None,
            },
            more: (centres.more_consumers > 0)
                .then(|| format!("+{}", plural(centres.more_consumers, "more consumer"))),
        }
    }

    /// Whether the other display asks for the same picture, apart from colours and selection.
    pub fn is_same_picture(&self, other: &Self) -> bool {
        (&self.graphs[0].contents, self.step, &self.must_show, self.is_overview)
            == (&other.graphs[0].contents, other.step, &other.must_show, other.is_overview)
    }
}

/// The contents that could serve a pane, the fullest first.
fn choices(compilation: &Compilation, pane: &Pane, centres: &Centres, is_resting: bool) -> Vec<Contents> {
    let (stage, step) = (pane.stage(compilation), pane.cursor.step);
    let timeline = stage.timeline();
    let contents = |boxes, (from, until), most_abreast| Contents {
        stage: timeline.stage,
        boxes,
        from,
        until,
        housekeeping: pane.housekeeping,
        most_abreast,
    };
    if let Some(fusion) = pane.inside {
        let last_change = timeline.absorptions(fusion, step).last().map_or(0, |last| last.at);
        return vec![contents(Boxes::Members(fusion), (last_change, last_change), None)];
    }
    let Some(computation) = pane.computation else { return vec![contents(Boxes::None, (0, 0), None)] };
    if let (Extent::Model, Some(focus)) = (pane.extent(compilation), pane.focus) {
        let mut nodes = compilation.focus_nodes(focus, timeline.stage, computation);
        // Arguments are chips, like all else that comes from outside.
        if nodes.iter().any(|&node| timeline.program.family(node) != Family::Input) {
            nodes.retain(|&node| timeline.program.family(node) != Family::Input);
        }
        // One layout serves all of its rounds. After the last, the gaps close.
        let last = compilation.focused(focus).last_stop().min(timeline.end());
        let span = if step > last || is_resting && step == last { (step, step) } else { (0, last) };
        if (1..=LARGEST_SHOWN_WHOLE).contains(&nodes.len()) {
            return vec![contents(Boxes::Focus(computation, nodes), span, None)];
        }
    }
    let mut choices = Vec::new();
    if pane.extent(compilation) == Extent::Whole {
        let span = stage.replay().map_or((0, 0), |replay| {
            let is_done = is_resting && step == contents::last_change(replay, computation);
            contents::whole_span(replay, computation, step + Time::from(is_done))
        });
        choices.push(contents(Boxes::Whole(computation), span, None));
        if pane.chosen_extent.is_some() {
            return choices;
        }
    }
    let (nodes, from) = (centres.nodes.clone(), centres.span.0);
    let some = |nodes, most_abreast| contents(Boxes::Some(computation, nodes), centres.span, most_abreast);
    choices.push(some(contents::neighbourhood(timeline, &centres.around, from, WIDE), None));
    choices.push(some(contents::neighbourhood(timeline, &nodes, from, NARROW), Some(2)));
    let bare = contents::with_constants(timeline, nodes, from);
    choices.extend([2, 1].map(|abreast| some(bare.clone(), Some(abreast))));
    choices
}

impl Centres {
    fn just(nodes: impl IntoIterator<Item = NodeId>, step: Time) -> Self {
        let nodes = Vec::from_iter(nodes);
        Self { around: nodes.clone(), nodes, span: (step, step), more_consumers: 0 }
    }

    fn of(compilation: &Compilation, pane: &Pane) -> Self {
        let (stage, step) = (pane.stage(compilation), pane.cursor.step);
        let timeline = stage.timeline();
        let just = |node: Option<NodeId>| Self::just(node, step);
        let Some(computation) = pane.computation else { return Self::default() };
        if pane.inside.is_some() {
            return just(pane.centre);
        }
        let is_here = |node: &NodeId| timeline.program.instructions[*node].computation == computation;
        if let Some(centre) = pane.centre.map(|node| timeline.representative(node, step)).filter(is_here) {
            return just(Some(centre));
        }
        if let Some(focus) = pane.focus
            && stage.replay().is_none_or(|replay| !compilation.focused(focus).has_step(replay, step))
        {
            let nodes = compilation.focus_nodes(focus, timeline.stage, computation);
            return just(nodes.into_iter().rfind(|&node| timeline.exists(node, step)));
        }
        let Some(replay) = stage.replay() else {
            let is_whole = pane.extent(compilation) == Extent::Whole;
            let most_merged = most_merged(compilation, timeline, computation);
            return just(if is_whole {
                most_merged
            } else {
                most_merged.or(result(timeline, computation, step))
            });
        };
        let producer = replay.effect(step).producer().filter(is_here);
        match replay.round_at(step) {
            Some(round) if is_here(&round.producer) => Self::of_round(replay, round, step),
            _ if producer.is_some() && !replay.is_stop(step) => just(producer),
            _ => {
                // Between rounds, the view looks to where XLA acts next.
                let next = replay.rounds.partition_point(|round| round.start < step);
                let next = replay.rounds[next..].iter().map(|round| round.producer).find(is_here);
                just(next.or(result(timeline, computation, step)))
            }
        }
    }

    /// The producer and a group of consumers, or for a step that prices a neighbour, that neighbour.
    fn of_round(replay: &Replay, round: &Round, step: Time) -> Self {
        // The groups are counted from the end, so that the round's own group has its last consumer.
        let consumers: Vec<_> = replay.consumers(round).collect();
        let later_steps = round.fused.saturating_sub(step) as usize;
        let group = consumers.rchunks(CONSUMERS).nth(later_steps / CONSUMERS).unwrap_or_default();
        let of_round = Vec::from_iter(group.iter().copied().chain([round.producer]));
        let (span, more_consumers) = ((round.start, round.end), consumers.len() - group.len());
        match replay.effect(step).producer() {
            Some(priced) if round.fused < step && step < round.end => {
                // The step stays in its round's picture if that has the neighbour.
                if contents::neighbourhood(replay, &of_round, round.start, WIDE).contains(&priced) {
                    Self { nodes: vec![priced], around: of_round, span, more_consumers: 0 }
                } else {
                    Self::just(Some(priced), step)
                }
            }
            _ => Self { nodes: of_round.clone(), around: of_round, span, more_consumers },
        }
    }
}

fn result(timeline: &Timeline, computation: CompId, step: Time) -> Option<NodeId> {
    let root = timeline.program.computations[computation].root.map(|root| timeline.holder(root, step));
    root.or_else(|| timeline.nodes(computation, step).last())
}

/// In a later stage, the node that comes from the most nodes of the stage before. The first such node wins a tie.
fn most_merged(compilation: &Compilation, timeline: &Timeline, computation: CompId) -> Option<NodeId> {
    let lineage = compilation.lineage_into(timeline.stage)?;
    let nodes = timeline.nodes(computation, 0).filter(|&node| timeline.is_fusion(node, 0));
    nodes.min_by_key(|&node| std::cmp::Reverse(lineage.sources(node).len().min(CONSUMERS)))
}

impl Transition {
    /// What fuses between an earlier pane and the view's, if those are no more than a round or a stage apart.
    pub fn between(session: &Session, view: &ViewState, side: Side, old: &Pane) -> Option<Self> {
        let (compilation, new) = (session.side(side), view.pane(side));
        let is_backwards = new.cursor < old.cursor;
        let (early, late) = if is_backwards { (&new, old) } else { (old, &new) };
        if early.cursor == late.cursor
            || late.cursor > compilation.stop_from(early.cursor, 1, new.focus)
            || new.inside.is_some()
        {
            return None;
        }
        // The rounds that a focus passes over change nothing in its picture.
        let early = Pane { cursor: early.cursor.max(compilation.stop_from(late.cursor, -1, None)), ..*early };
        let late = Pane { inside: None, focus: new.focus, chosen_extent: new.chosen_extent, ..*late };
        let display = |pane: &Pane, centres| Display::new(session, view, side, pane, centres, false);
        let (stage, timeline) = (late.stage(compilation), late.stage(compilation).timeline());
        let key = |node| Key::Node(timeline.stage, node);
        if early.cursor.stage == late.cursor.stage {
            let (replay, steps) = (stage.replay()?, early.cursor.step + 1..=late.cursor.step);
            let copy = |step| match replay.effect(step) {
                Effect::Fused { producer, consumer } => Some((key(producer), key(consumer))),
                _ => None,
            };
            let copies: Vec<_> = steps.filter_map(copy).collect();
            if copies.is_empty() {
                return None;
            }
            let round = replay.round_at(late.cursor.step)?;
            let computation = Some(replay.program.instructions[round.producer].computation);
            let fusing = Pane { computation, centre: None, ..late };
            let last_copy = late.cursor.step.min(round.fused);
            let after = display(&fusing, Centres::of_round(replay, round, last_copy));
            return Some(Self {
                before: Display { step: early.cursor.step, ..after.clone() },
                after,
                copies,
                renamed: HashMap::default(),
                is_backwards,
            });
        }
        let (lineage, centres) = (compilation.lineage_into(timeline.stage)?, Centres::of(compilation, &late));
        let mut earlier = late;
        earlier.go_to(compilation, early.cursor);
        let sources = centres.nodes.iter().flat_map(|&node| lineage.sources(node)).map(|link| link.node);
        let mut sources = Centres::just(sources.take(CONSUMERS + 1), early.cursor.step);
        if sources.nodes.is_empty() {
            sources = Centres::of(compilation, &earlier);
        }
        // One source of each box moves to its place and becomes it. Any others are copied into it.
        let (mut copies, mut renamed) = (Vec::new(), HashMap::default());
        for node in timeline.nodes(late.computation?, 0) {
            let sources = lineage.sources(node).iter().map(|link| Key::Node(early.cursor.stage, link.node));
            let main = sources.clone().filter(|source| !renamed.contains_key(source)).max();
            renamed.extend(main.map(|main| (main, key(node))));
            copies.extend(sources.filter(|&source| Some(source) != main).map(|source| (source, key(node))));
        }
        for (source, _) in &mut copies {
            *source = *renamed.get(source).unwrap_or(source);
        }
        let before = Display::new(session, view, side, &earlier, sources, true);
        Some(Self { before, after: display(&late, centres), copies, renamed, is_backwards })
    }
}
