//! What the passes after fusion change about a verdict, and the verdicts on the final module's nodes.

use super::{Outcome, Verdict};
use crate::compilation::{Compilation, Stage};
use crate::program::{Kind, NodeId};

/// How many users are looked at to tell whether all of them were merged.
const MOST_USERS: usize = 64;

impl<'a> Verdict<'a> {
    /// The verdict on the output of a final kernel that has this size. A merged kernel has one for each of its parts.
    pub fn of_output(compilation: &'a Compilation, kernel: NodeId, bytes: u64) -> Self {
        let verdict = Self {
            compilation,
            cursor: compilation.end(),
            producer: kernel,
            consumer: None,
            outcome: Outcome::NoLog,
            merged_into: None,
        };
        if compilation.end() > compilation.end_of_pass() {
            verdict.of_final(Some(bytes))
        } else {
            Self::of_node(compilation, compilation.end(), kernel)
        }
    }

    /// At the end of the pass, notes the final kernel that holds both the producer and the kernels that read it.
    pub(super) fn with_later_passes(self) -> Self {
        let (compilation, stage) = (self.compilation, self.compilation.after_pass());
        let (Some(lineage), true) =
            (compilation.lineage_into(compilation.last().id()), self.cursor == compilation.end_of_pass())
        else {
            return self;
        };
        if compilation.end() == self.cursor || !stage.is_kernel(self.producer, self.cursor.step) {
            return self;
        }
        let readers = readers(
            stage,
            self.consumer.map_or_else(
                || self.timeline().users(self.producer, self.cursor.step).collect(),
                |it| vec![it],
            ),
        );
        let holds_all = |&kernel: &NodeId| {
            readers.iter().all(|&it| lineage.successors(it).iter().any(|later| later.node == kernel))
        };
        let mut kernels = lineage.successors(self.producer).iter().map(|later| later.node);
        Self { merged_into: if readers.is_empty() { None } else { kernels.find(holds_all) }, ..self }
    }

    /// A final node has the verdict of the node that it comes from. Of several, that is the one whose value is still
    /// needed outside, has the size that is asked about, and is the largest.
    pub(super) fn of_final(self, bytes: Option<u64>) -> Self {
        let (compilation, after, last) =
            (self.compilation, self.compilation.end_of_pass(), self.compilation.last());
        let sources =
            compilation.follow_all(self.producer, last.id(), after.stage).into_iter().take(MOST_USERS);
        let rank = |verdict: &Self| {
            let size = verdict.timeline().program.shape(verdict.producer).bytes;
            (bytes.is_some() && size == bytes, verdict.merged_into.is_none(), size)
        };
        if let Some(verdict) =
            sources.map(|source| Self::of_node(compilation, after, source)).max_by_key(rank)
        {
            return verdict;
        }
        let outcome = match last.is_kernel(self.producer, 0) {
            false => Outcome::NoLog,
            true if last.only_copies(self.producer, 0) => Outcome::AddedCopy,
            true if has_untraced_neighbour(compilation, self.producer) => Outcome::UnknownOrigin,
            true => Outcome::New,
        };
        Self { outcome, ..self }
    }
}

/// The kernels among some users, and those that read through a user that is a bitcast or takes a part.
fn readers(stage: &Stage, mut users: Vec<NodeId>) -> Vec<NodeId> {
    let (timeline, end, mut next) = (stage.timeline(), stage.timeline().end(), 0);
    while let Some(&user) = users.get(next) {
        if users.len() > MOST_USERS {
            return Vec::new();
        }
        if !timeline.is_fusion(user, end)
            && matches!(timeline.program.kind(user), Kind::Bitcast | Kind::GetTupleElement)
        {
            users.extend(timeline.users(user, end).take(MOST_USERS));
        }
        next += 1;
    }
    users.retain(|&user| stage.is_kernel(user, end));
    users
}

/// Whether the pass left a kernel in the same computation that no final kernel is known to hold.
fn has_untraced_neighbour(compilation: &Compilation, kernel: NodeId) -> bool {
    let (after, last) = (compilation.after_pass(), compilation.last());
    let computation =
        compilation.follow_computation(last.program().computation_of(kernel), last.id(), after.id());
    compilation
        .untraced_kernels()
        .iter()
        .any(|&lost| computation.is_none_or(|it| after.program().computation_of(lost) == it))
}
