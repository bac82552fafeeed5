//! The inside of a fusion as boxes and edges.

use foldhash::{HashMap, HashSet};

use super::Key;
use crate::program::NodeId;
use crate::replay::{Absorption, Body, Source, Time, Timeline};

#[derive(Default)]
pub struct Members {
    /// The fusion's operands, and then its members.
    pub keys: Vec<Key>,
    body: Body,
    operands: HashMap<Key, Vec<Key>>,
    users: HashMap<Key, Vec<Key>>,
}

impl Members {
    pub fn of(timeline: &Timeline, fusion: NodeId, step: Time) -> Self {
        let body = timeline.body(fusion, step);
        let key = |source| match source {
            Source::Member(index) => {
                Key::Member(body.members.len() as u32 - 1 - index, body.members[index as usize].instruction)
            }
            Source::Outside(node, _) => Key::Node(timeline.stage, node),
        };
        let mut members = Self::default();
        members.keys.extend(timeline.operands(fusion, step).map(|node| Key::Node(timeline.stage, node)));
        let mut seen = HashSet::default();
        for (member, index) in body.members.iter().zip(0..) {
            let consumer = key(Source::Member(index));
            members.keys.push(consumer);
            for producer in member.operands.iter().map(|&source| key(source)) {
                if seen.insert((producer, consumer)) {
                    members.operands.entry(consumer).or_default().push(producer);
                    members.users.entry(producer).or_default().push(consumer);
                }
            }
        }
        Self { body, ..members }
    }

    pub fn operands(&self, key: Key) -> &[Key] {
        self.operands.get(&key).map_or(&[], Vec::as_slice)
    }

    pub fn users(&self, key: Key) -> &[Key] {
        self.users.get(&key).map_or(&[], Vec::as_slice)
    }

    /// What brought the member with this number into the fusion, and whether its value leaves the fusion.
    pub fn history(&self, number: u32) -> (Option<Absorption>, bool) {
        let index = self.body.members.len() as u32 - 1 - number;
        (self.body.members[index as usize].joined, self.body.outputs.contains(&Source::Member(index)))
    }
}
