//! A timeline reduced to what it was made from, for saving. That packs to a third of the size.

use serde::{Deserialize, Serialize};

use super::{Contradiction, MatchedFusion, Stage, Timeline, TooLarge};
use crate::program::{FusionKind, Log, NodeId, Program, Step, Sym, Users};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    program: Program,
    log: Log,
    stage: Stage,
    /// These stand in for the digests of users, which don't compress, and differ between platforms.
    contradictions: Vec<Contradiction>,
    /// Producer, consumer and name, in order.
    matched: Vec<(NodeId, NodeId, Sym)>,
    confirmed: Vec<(NodeId, Sym, FusionKind)>,
}

impl From<Timeline> for Recipe {
    fn from(timeline: Timeline) -> Self {
        let (end, nodes) = (timeline.end(), timeline.program.instructions.keys());
        let mut matched = Vec::new();
        let mut confirmed = Vec::new();
        for node in nodes {
            let absorptions = timeline.absorptions(node, end);
            if timeline.stage == Stage::Matched {
                matched.extend(absorptions.iter().map(|it| (it.order, (it.producer, node, it.name))));
            }
            let name = absorptions.first().map(|first| first.name).unwrap_or_default();
            confirmed.extend(timeline.confirmed_kind(node).map(|kind| (node, name, kind)));
        }
        let mut in_order = vec![Default::default(); matched.len()];
        matched.into_iter().for_each(|(order, fusion)| in_order[order as usize] = fusion);

        let Timeline { program, mut log, stage, contradictions, .. } = timeline;
        for step in log.steps.iter_mut().filter(|_| stage == Stage::Replayed) {
            if let Step::Update { users, .. } = step {
                *users = Users::unchecked(users.count);
            }
        }
        Self { program, log, stage, contradictions, matched: in_order, confirmed }
    }
}

impl TryFrom<Recipe> for Timeline {
    type Error = TooLarge;

    fn try_from(recipe: Recipe) -> Result<Self, TooLarge> {
        let Recipe { program, log, stage, contradictions, matched, confirmed } = recipe;
        let mut timeline = match stage {
            Stage::Replayed => Self::replay(program, log)?,
            Stage::Still => Self::still(program),
            Stage::LogOnly => Self::without_module(log),
            Stage::Matched => {
                let fusion = |(producer, consumer, name)| MatchedFusion {
                    producer,
                    consumer,
                    name: &log.strings[name],
                };
                Self::matched(program, &matched.into_iter().map(fusion).collect::<Vec<_>>())?
            }
        };
        timeline.contradictions = contradictions;
        for (node, name, kind) in confirmed {
            let name = timeline.log.strings[name].to_owned();
            timeline.confirm(node, &name, kind);
        }
        Ok(timeline)
    }
}
