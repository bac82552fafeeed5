//! The last phase of the pass, which XLA doesn't log: scalar constants are copied into their users.

use typed_index_collections::TiVec;

use super::graph::Graph;
use super::{Cause, NEVER, Time, TooLarge, Visit, rules};
use crate::program::{CompId, FusionKind, Kind, Log, NodeId, Program, Sym};

/// Fuses the constants with the last step of their computation, or at the end if it has no steps.
///
/// Of a log that is cut off, only the computations that XLA has left are known to be finished.
pub fn fuse_constants(
    program: &Program,
    graph: &mut Graph,
    visits: &[Visit],
    log: &Log,
) -> Result<(), TooLarge> {
    // A dead computation without steps is the body of a fusion that an earlier pass removed, which XLA skips.
    let visited = rules::visited_computations(program).into_iter().zip(program.live_computations());
    let mut times: TiVec<CompId, _> = visited
        .map(|(visited, live)| (visited && live && !log.is_partial).then_some(log.steps.len() as Time))
        .collect();
    for visit in &visits[..visits.len().saturating_sub(log.is_partial.into())] {
        times[visit.computation] = Some(visit.end);
    }
    for (computation, time) in program.computations.iter().zip(times) {
        let Some(time) = time else { continue };
        for &constant in &computation.instructions {
            if !program.is_scalar_constant(constant) || graph.endings[constant].gone_at != NEVER {
                continue;
            }
            // The releases that don't print a custom fusion's kind give it no constants, even if it is Triton's.
            let takes_it = |&user: &NodeId| {
                rules::is_fusible(program, user)
                    && program.kind(user) != Kind::Fusion(FusionKind::Custom)
                    && rules::scattered_operand(program, user) != Some(constant)
            };
            let users: Vec<_> = graph.users(constant).filter(takes_it).collect();
            for &user in &users {
                graph.fuse(constant, user, time, Cause::Constant, Sym::default())?;
            }
            // XLA leaves it in the module, dead.
            if !users.is_empty() && !graph.has_users(constant) && !program.is_root(constant) {
                graph.remove(constant, time);
            }
        }
    }
    Ok(())
}
