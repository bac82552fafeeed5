//! Why XLA's cost model finds a producer not worth fusing. The log has only two times, so all of this is inferred.
//!
//! We price the producer, its users and each fused pair as that model does. The baseline is a fusion in which the users
//! share the producer's work and do it as well as it did. What a pair takes beyond that is put down to [`Cause`]s.

mod cycles;
mod launch;
mod pair;
mod time;
mod work;

use self::launch::Launch;
use self::pair::{Side, append, fuse};
use self::time::Gpu;
use super::verdict::{Outcome, Verdict};
use crate::program::NodeId;
use crate::replay::{Replay, Time};

/// XLA's price for launching a kernel, in µs. Fusing a producer saves one launch.
const LAUNCH_MICROS: f64 = 1.0;
/// Our loss accounts for XLA's if neither is more than this many times the other.
const AGREEMENT: f64 = 2.0;
/// The most members that we look at for the producer's copies. Real producers need a small part of that.
const MOST_COPIED_MEMBERS: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Its arithmetic is done more than once.
    Recomputed,
    /// Its operands are read more than once.
    ReadAgain,
    /// A transpose that had its own emitter loses it, or spoils the reads of the other side.
    Uncoalesced,
    /// It holds a concatenate, and each read of that has to find its part.
    Concatenate,
    /// Its work moves into a kernel that has too few threads to keep the GPU busy.
    FewThreads,
}

impl Cause {
    pub const ALL: [Self; 5] =
        [Self::Recomputed, Self::ReadAgain, Self::Uncoalesced, Self::Concatenate, Self::FewThreads];
}

pub struct Loss {
    /// The state that XLA judged.
    pub time: Time,
    pub users: Vec<UserLoss>,
    /// How much slower fusing is, in µs: by XLA's log, and by our model.
    pub logged: f64,
    pub modelled: f64,
    /// The costliest concatenate among the producer's members.
    pub concatenate: Option<NodeId>,
    /// Whether a Triton fusion takes part. XLA prices those by their tiles, which we don't know.
    pub has_triton: bool,
}

/// What fusing the producer into one user would do.
pub struct UserLoss {
    pub user: NodeId,
    /// How many times the user would compute each element of the producer, on average.
    pub computations: f64,
    /// Its part of what the users would read for the producer beyond what the producer reads now.
    pub bytes_read_again: f64,
    /// The bytes whose reads are coalesced now and would not be, and the transpose that is to blame.
    pub uncoalesced: Option<(f64, NodeId)>,
    /// How many blocks of threads the fused kernel would have.
    pub blocks: f64,
    /// What each of [`Cause::ALL`] adds, in µs.
    pub micros: [f64; 5],
}

impl Verdict<'_> {
    /// `None` unless the producer is not worth fusing, and the dump describes its GPU.
    pub fn loss(&self) -> Option<Loss> {
        let Outcome::NotWorthIt { step, .. } = self.outcome else { return None };
        Loss::at(self.replay()?, step)
    }

    /// Why the producer is still apart from its users, if that is a loss that we can account for.
    pub fn main_cause(&self) -> Option<Cause> {
        if self.merged_into.is_some() { None } else { self.loss()?.main_cause() }
    }
}

impl Loss {
    /// For a step that priced a producer.
    pub fn at(replay: &Replay, step: Time) -> Option<Self> {
        let (gpu, logged) = (Gpu::of(replay.log.device.as_ref()?)?, -replay.price(step)?.priority());
        // The state after the step can have the constants fused already.
        let (node, time) = (replay.effect(step).producer()?, step - 1);
        let side = |node| Side::new(replay, &gpu, node, time, replay.is_triton(node, time));
        let producer = side(node)?;
        let mut users: Vec<_> = replay.users(node, time).map(side).collect::<Option<_>>()?;
        if users.len() * (producer.body.members.len() + producer.work.reads.len()) > MOST_COPIED_MEMBERS {
            return None;
        }
        let mut loss = Self {
            time,
            users: Vec::new(),
            logged,
            modelled: -LAUNCH_MICROS - producer.micros(&gpu),
            concatenate: producer.work.concatenate,
            has_triton: users.iter().chain([&producer]).any(|it| it.work.is_tiled),
        };
        // With a Triton fusion on one side, Triton compiles the other side too.
        let tiled = |node| Side::new(replay, &gpu, node, time, true);
        let tiled_producer = if loss.has_triton { tiled(node) } else { None };
        let apart: f64 = users.iter().map(|user| user.micros(&gpu)).sum();
        if producer.work.is_tiled {
            for user in &mut users {
                *user = tiled(user.node)?;
            }
        }
        let all_uses: f64 = users.iter().map(|user| user.work.uses(node)).sum();
        let mut fused = producer.body.clone();
        for user in &users {
            let producer = if user.work.is_tiled { tiled_producer.as_ref()? } else { &producer };
            fused.members.truncate(producer.body.members.len());
            append(&mut fused, &user.body, node, *producer.body.outputs.first()?);
            let launch = Launch::of(replay, &gpu, &fused, &[&producer.work, &user.work]);
            let (micros, own) = fuse(&gpu, producer, user, launch, all_uses);
            loss.modelled += micros;
            loss.users.push(own);
        }
        loss.modelled -= apart;
        Some(loss)
    }

    /// What a cause adds over all users, in µs.
    pub fn micros(&self, cause: Cause) -> f64 {
        self.users.iter().map(|user| user.micros[cause as usize]).sum()
    }

    /// The cause that adds the most. `None` if the causes don't account for the logged loss.
    pub fn main_cause(&self) -> Option<Cause> {
        let cause = Cause::ALL.into_iter().max_by(|&a, &b| self.micros(a).total_cmp(&self.micros(b)))?;
        let agrees = (1.0 / AGREEMENT..=AGREEMENT).contains(&(self.modelled / self.logged));
        (agrees && self.modelled > 0.0 && self.saving() >= 0.0).then_some(cause)
    }

    /// What fusing would save if it were not for the causes, in µs: a launch, a write and the reads of that.
    pub fn saving(&self) -> f64 {
        self.users.iter().map(UserLoss::added).sum::<f64>() - self.modelled
    }

    /// The user in which a cause adds the most.
    pub fn worst_user(&self, cause: Cause) -> Option<&UserLoss> {
        self.users.iter().max_by(|a, b| a.micros[cause as usize].total_cmp(&b.micros[cause as usize]))
    }

    pub fn computations(&self) -> f64 {
        self.users.iter().map(|user| user.computations).sum()
    }
}

impl UserLoss {
    /// What all causes add, in µs.
    pub fn added(&self) -> f64 {
        self.micros.iter().sum()
    }
}
