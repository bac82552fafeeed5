//! How often each computation runs in one run of the program.

use serde::{Deserialize, Serialize};
use typed_index_collections::TiVec;

use super::{CompId, Kind, NodeId, Program};
use crate::lists::post_order;

/// A number of runs, in which a branch, or a loop whose trip count is unknown, weighs once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Runs {
    pub weight: u64,
    pub certainty: Certainty,
}

/// The most certain first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Certainty {
    #[default]
    Stated,
    /// We read a trip count from the loop's counter, since old dumps leave XLA's own out.
    Inferred,
    /// It depends on the data.
    Unknown,
}

impl Runs {
    pub const ONCE: Self = Self { weight: 1, certainty: Certainty::Stated };
    const UNKNOWN: Self = Self { weight: 1, certainty: Certainty::Unknown };

    pub fn known(self) -> Option<u64> {
        (self.certainty != Certainty::Unknown).then_some(self.weight)
    }

    /// An amount for one run, as the amount for all.
    pub fn times(self, amount: u64) -> Total {
        Total { value: amount.saturating_mul(self.weight), certainty: self.certainty }
    }
}

/// An amount for one run of the program. It is as certain as the least certain count that went into it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Total {
    pub value: u64,
    pub certainty: Certainty,
}

impl std::ops::Add for Total {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { value: self.value.saturating_add(other.value), certainty: self.certainty.max(other.certainty) }
    }
}

impl std::iter::Sum for Total {
    fn sum<I: Iterator<Item = Self>>(totals: I) -> Self {
        totals.fold(Self::default(), |sum, total| sum + total)
    }
}

impl Program {
    /// How often a loop runs its body.
    pub fn trip_count(&self, node: NodeId) -> Runs {
        let Some(config) = self.attribute(node, "backend_config") else {
            // In the final module, XLA has stated every count that it relies on.
            let counted = if self.is_scheduled { None } else { self.count_trips(node) };
            return counted.map_or(Runs::UNKNOWN, |weight| Runs { weight, certainty: Certainty::Inferred });
        };
        let stated = config.split_once("known_trip_count").and_then(|(_, rest)| {
            let digits = rest.split('}').next()?.trim_matches(|it: char| !it.is_ascii_digit());
            // A protobuf leaves out a count of zero.
            if digits.is_empty() { Some(0) } else { digits.parse().ok() }
        });
        stated.map_or(Runs::UNKNOWN, |weight| Runs { weight, ..Runs::ONCE })
    }

    /// The computation that a node calls in a role, such as a loop's `body`.
    pub fn callee(&self, node: NodeId, role: &str) -> Option<CompId> {
        Some(self.calls(node).iter().find(|call| &self.strings[call.role] == role)?.computation)
    }

    /// The trips of a loop whose counter starts at a constant, grows by a constant, and stays below a constant.
    fn count_trips(&self, node: NodeId) -> Option<u64> {
        let root = |role| self.computations[self.callee(node, role)?].root;
        let constant = |node: NodeId| self.strings[self.instructions[node].literal].parse::<i64>().ok();
        let slot = |node| {
            self.selection(node).filter(|&(tuple, _)| self.kind(tuple) == Kind::Parameter(0)).map(|it| it.1)
        };
        let part = |tuple, index| {
            if self.kind(tuple) == Kind::Tuple { self.operands(tuple).get(index).copied() } else { None }
        };
        let test = root("condition")?;
        let (&[counter, limit], Some("LT")) = (self.operands(test), self.attribute(test, "direction")) else {
            return None;
        };
        let (index, next) = (slot(counter)?, part(root("body")?, slot(counter)?)?);
        let (&[previous, step], "add") = (self.operands(next), self.opcode(next)) else { return None };
        let (start, step) = (constant(part(*self.operands(node).first()?, index)?)?, constant(step)?);
        let distance = constant(limit)?.checked_sub(start)?.max(0) as u64;
        (slot(previous) == Some(index) && step > 0).then(|| distance.div_ceil(step as u64))
    }

    /// How often one run of a node runs a computation that it calls.
    pub fn runs_of_call(&self, node: NodeId, computation: CompId) -> Runs {
        if self.callee(node, "condition") == Some(computation) {
            // The runtime counts the trips itself if it knows their number, and never runs the condition.
            let trips = self.trip_count(node);
            return Runs { weight: u64::from(trips.known().is_none()), ..trips };
        }
        match self.kind(node) {
            Kind::ControlFlow if self.callee(node, "body").is_some() => self.trip_count(node),
            Kind::ControlFlow => Runs::UNKNOWN,
            _ => Runs::ONCE,
        }
    }

    /// `None` for a computation that isn't launched, such as a fusion's body or a reducer.
    pub fn runs(&self) -> TiVec<CompId, Option<Runs>> {
        let mut runs: TiVec<CompId, _> = vec![None; self.computations.len()].into();
        let Some(entry) = self.entry else { return runs };
        let calls = |computation: CompId| {
            let callers =
                self.computations[computation].instructions.iter().filter(|&&node| self.runs_its_body(node));
            callers.flat_map(|&node| self.calls(node).iter().map(move |call| (node, call.computation)))
        };
        runs[entry] = Some(Runs::ONCE);
        for computation in
            post_order(runs.len(), &mut std::iter::once(entry.0), |id| calls(CompId(id)).map(|call| call.1.0))
                .into_iter()
                .rev()
        {
            let outer = runs[CompId(computation)].unwrap_or(Runs::ONCE);
            for (node, callee) in calls(CompId(computation)) {
                let (each, others) = (
                    self.runs_of_call(node, callee),
                    runs[callee].unwrap_or(Runs { weight: 0, ..Runs::ONCE }),
                );
                let weight = others.weight.saturating_add(outer.times(each.weight).value);
                runs[callee] = Some(Runs {
                    weight,
                    certainty: outer.certainty.max(each.certainty).max(others.certainty),
                });
            }
        }
        runs
    }
}
