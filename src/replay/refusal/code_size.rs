//! XLA's estimate of how much code a fusion needs.

use foldhash::{HashMap, HashSet};

use crate::program::{NodeId, Program};
use crate::replay::{Body, Source, rules};

/// The most instructions, repeats included, that XLA lets one fusion emit.
const BUDGET: u64 = 10_000;

/// A value is emitted once for each set of indices at which it is needed.
pub struct Code {
    /// Of the members and the parameters. Counting stops past the budget.
    size: u64,
    /// How often each operand is emitted.
    operands: HashMap<NodeId, u64>,
}

impl Code {
    pub fn of(program: &Program, body: &Body, is_fusion: bool) -> Self {
        let mut code = Self { size: 0, operands: HashMap::default() };
        if !is_fusion {
            return Self { size: 1, ..code };
        }
        // Elementwise ops hand their indices down. Any other op starts new ones at its operand, as often as it is
        // emitted itself. So each value has the starts that reach it, and each start a count.
        let mut starts: HashMap<Source, HashSet<Source>> = HashMap::default();
        let mut counts: HashMap<Source, u64> = HashMap::default();
        if let Some(&root) = body.outputs.first() {
            starts.extend(body.outputs.iter().map(|&output| (output, HashSet::from_iter([root]))));
            counts.insert(root, 1);
        }
        for (index, member) in body.members.iter().enumerate().rev() {
            let own = starts.remove(&Source::Member(index as u32)).unwrap_or_default();
            let emitted: u64 = own.iter().map(|start| counts[start]).sum();
            code.size += emitted;
            if code.size > BUDGET {
                return code;
            }
            for &operand in &member.operands {
                if rules::keeps_indices(program, member.instruction) {
                    starts.entry(operand).or_default().extend(&own);
                } else if emitted > 0 {
                    starts.entry(operand).or_default().insert(operand);
                    *counts.entry(operand).or_default() += emitted;
                }
            }
        }
        for (source, own) in starts {
            if let Source::Outside(operand, _) = source {
                let emitted = own.iter().map(|start| counts[start]).sum();
                code.operands.insert(operand, emitted);
                code.size += emitted;
            }
        }
        code
    }

    /// Whether a user with this code would be over the budget with one of its operands inside it.
    pub fn is_too_large_with(&self, operand: NodeId, its_code: &Self) -> bool {
        let repeats = self.operands.get(&operand).copied().unwrap_or(1);
        its_code.size.saturating_mul(repeats).saturating_add(self.size) > BUDGET
    }
}
