//! The sentence about why fusing a producer would be slower.

use super::Wording;
use crate::analysis::loss::{Cause, Loss};
use crate::report::Prose;
use crate::units::{amount, bytes, micros, plural};

impl Cause {
    /// Its name in JSON and CSV, which scripts rely on.
    pub fn key(self) -> &'static str {
        self.names().1
    }

    pub fn label(self) -> &'static str {
        self.names().0
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Recomputed => ("recomputation", "recomputed"),
            Self::ReadAgain => ("repeated reads", "read_again"),
            Self::Uncoalesced => ("lost coalescing", "uncoalesced"),
            Self::Concatenate => ("a concatenate", "concatenate"),
            Self::FewThreads => ("too few threads", "few_threads"),
        }
    }
}

impl Wording<'_> {
    /// Nothing if the dump doesn't describe its GPU.
    pub fn cause_of_loss(&self) -> Prose {
        let Some(loss) = self.verdict.loss() else { return Prose::default() };
        let Some(cause) = loss.main_cause() else { return unaccounted(&loss) };
        let opening = format!(" The main cause is {}, at {}", cause.label(), micros(loss.micros(cause)));
        Prose::new(opening).inferred().then(self.mechanism(&loss, cause).unwrap_or_default()).text(".")
    }

    fn mechanism(&self, loss: &Loss, cause: Cause) -> Option<Prose> {
        let (worst, opening) = (loss.worst_user(cause)?, Prose::new(": "));
        let user = Prose::default().node(self.replay, worst.user, loss.time);
        let member = |node| Prose::default().node(self.replay, node, 0);
        let repeats = match loss.users.len() {
            1 => user.clone(),
            2 => Prose::new("its two users together"),
            users => Prose::new(format!("its {} together", plural(users, "user"))),
        };
        let repeats = repeats.text(format!(" would compute it {} times", amount(loss.computations())));
        Some(match cause {
            Cause::Recomputed => opening.then(repeats),
            Cause::ReadAgain => {
                let again: f64 = loss.users.iter().map(|user| user.bytes_read_again).sum();
                opening.then(repeats).text(format!(", and read {} more for that", bytes(again as u64)))
            }
            Cause::Concatenate => opening
                .then(repeats)
                .text(", and each time pick among the parts of ")
                .then(member(loss.concatenate?)),
            Cause::Uncoalesced => {
                let (size, transpose) = worst.uncoalesced?;
                let prose = opening.text("in one kernel with ").then(user).text(", ").then(member(transpose));
                prose.text(format!(
                    " would not get the transpose emitter, so {} would be read uncoalesced",
                    bytes(size as u64)
                ))
            }
            Cause::FewThreads => {
                let blocks = plural(worst.blocks as usize, "block");
                opening
                    .text("one kernel with ")
                    .then(user)
                    .text(format!(" would do its work on only {blocks} of threads"))
            }
        })
    }
}

fn unaccounted(loss: &Loss) -> Prose {
    let ours = if loss.modelled > 0.0 { "a loss" } else { "a saving" };
    let prose = Prose::new(format!(
        " No cause that we know accounts for that, since they come to {ours} of {}",
        micros(loss.modelled.abs())
    ));
    let tiles = if loss.has_triton {
        " XLA prices a Triton fusion by tiles that the dump doesn't state."
    } else {
        ""
    };
    prose.inferred().text(".").text(tiles)
}
