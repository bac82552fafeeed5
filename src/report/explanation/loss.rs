//! What fusing a producer that is not worth it would do in each user. `docs/hints.md` lists the fields.

use serde::Serialize;

use crate::analysis::loss::{Cause, Loss, UserLoss};
use crate::analysis::verdict::Verdict;
use crate::lists::ranked;
use crate::replay::Timeline;
use crate::report::json::Micros;
use crate::report::phrases::{described, step_link};
use crate::report::{Block, Cell, Prose, Table};
use crate::units::{amount, micros};

/// A cause with less than this part of the largest one's time is not named.
const NEGLIGIBLE: f64 = 0.01;

pub fn blocks(verdict: &Verdict) -> Vec<Block> {
    let (Some(loss), timeline) = (verdict.loss(), verdict.timeline()) else { return Vec::new() };
    let mut note = Prose::new("For one run of ").node(timeline, verdict.producer, loss.time).text(" at ");
    note =
        note.then(step_link(loss.time + 1)).text(", counted as XLA's cost model counts").inferred().text(".");
    if let Some(concatenate) = loss.concatenate {
        note = note
            .text(" Each user would read through ")
            .then(described(timeline, &[concatenate], 0))
            .text(".");
    }
    // Times that don't add up to XLA's would mislead.
    let main_cause = loss.main_cause();
    if let Some(main_cause) = main_cause {
        let mut causes = ranked(Cause::ALL.to_vec(), |&cause| loss.micros(cause));
        causes.retain(|&cause| loss.micros(cause) >= NEGLIGIBLE * loss.micros(main_cause));
        let costs: Vec<_> =
            causes.iter().map(|&it| format!("{} for {}", micros(loss.micros(it)), it.label())).collect();
        note =
            note.text(format!(" Fusing would save {}, and add {}.", micros(loss.saving()), costs.join(", ")));
    }
    let size = |bytes: f64| if bytes >= 1.0 { Cell::bytes(bytes as u64) } else { Cell::Empty };
    let row = |user: &UserLoss| {
        vec![
            Cell::Text(Prose::default().node(timeline, user.user, loss.time)),
            Cell::text(format!("×{}", amount(user.computations))),
            size(user.bytes_read_again),
            size(user.uncoalesced.map_or(0.0, |it| it.0)),
            main_cause.map_or(Cell::Empty, |_| Cell::Micros(user.added())),
        ]
    };
    let rows = ranked(loss.users.iter().collect(), |user| user.added()).into_iter().map(row).collect();
    let table = Table::block(&["User", "Computes it", "Reads again", "Uncoalesced", "Adds"], rows);
    [Block::Paragraph(note)].into_iter().chain(table).collect()
}

#[derive(Serialize)]
pub struct LossJson<'a> {
    cause: Option<&'static str>,
    logged_us: Micros,
    modelled_us: Micros,
    concatenate: Option<&'a str>,
    users: Vec<UserJson<'a>>,
}

#[derive(Serialize)]
struct UserJson<'a> {
    name: &'a str,
    computations: f64,
    bytes_read_again: u64,
    bytes_uncoalesced: u64,
    blocks: u64,
    recomputed_us: Micros,
    read_again_us: Micros,
    uncoalesced_us: Micros,
    concatenate_us: Micros,
    few_threads_us: Micros,
}

impl<'a> LossJson<'a> {
    pub fn of(timeline: &'a Timeline, loss: &Loss) -> Self {
        let user = |user: &UserLoss| {
            let [recomputed_us, read_again_us, uncoalesced_us, concatenate_us, few_threads_us] =
                user.micros.map(Micros);
            UserJson {
                name: timeline.name(user.user, loss.time),
                computations: user.computations,
                bytes_read_again: user.bytes_read_again.round() as u64,
                bytes_uncoalesced: user.uncoalesced.map_or(0, |it| it.0.round() as u64),
                blocks: user.blocks as u64,
                recomputed_us,
                read_again_us,
                uncoalesced_us,
                concatenate_us,
                few_threads_us,
            }
        };
        Self {
            cause: loss.main_cause().map(Cause::key),
            logged_us: Micros(loss.logged),
            modelled_us: Micros(loss.modelled),
            concatenate: loss.concatenate.map(|node| timeline.program.name_of(node)),
            users: loss.users.iter().map(user).collect(),
        }
    }
}
