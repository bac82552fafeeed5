//! Name stacks, such as `jit(step)/transpose(jvp(layer_3))/attention/mul`, which XLA keeps as `op_name`.

use serde::{Deserialize, Serialize};

/// Parts of a name stack that JAX adds for control flow and transformations.
const ADDED_BY_JAX: [&str; 13] = [
    "while",
    "body",
    "cond",
    "body_pred",
    "scan",
    "checkpoint",
    "remat",
    "rematted_computation",
    "closed_call",
    "core_call",
    "shard_map",
    "custom_jvp_call",
    "custom_vjp_call",
];

/// What a name stack says about an op, in terms that don't depend on the version of JAX.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope<'a> {
    /// The scopes that the user named, outermost first: `layer_3` and `attention`.
    pub names: Vec<&'a str>,
    /// The outermost jitted function: `step`.
    pub function: Option<&'a str>,
    pub phase: Phase,
    /// The op's own name: `mul`.
    pub primitive: &'a str,
}

/// Where in a training step an op is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Phase {
    /// It is not differentiated, like an optimiser's update or all of inference.
    #[default]
    Plain,
    Forward,
    /// Forward work that the backward pass does again.
    Rematerialised,
    Backward,
}

impl<'a> Scope<'a> {
    /// An `op_name` without a slash is an argument's or an instruction's name, and has no scope.
    pub fn parse(op_name: &'a str) -> Self {
        // XLA joins the names of merged ops with `;`, and old JAX appends the op's parameters in brackets.
        let first = &op_name[..memchr::memchr2(b';', b'[', op_name.as_bytes()).unwrap_or(op_name.len())];
        let (stack, primitive) = first.rsplit_once('/').unwrap_or(("", first));
        let mut scope = Self { primitive, ..Self::default() };
        // XLA puts the name of an inlined call, such as `call.12`, before the callee's own stack.
        for part in stack.split('/').skip_while(|part| instruction_stem(part).is_some()) {
            let (wrappers, inside) = part.rsplit_once('(').unwrap_or(("", part));
            let name = inside.trim_end_matches(')');
            if name == "rematted_computation" {
                scope.phase = Phase::Rematerialised;
            } else if wrappers.contains("transpose") && scope.phase != Phase::Rematerialised {
                scope.phase = Phase::Backward;
            } else if wrappers.contains("jvp") {
                scope.phase = scope.phase.max(Phase::Forward);
            }
            if wrappers.ends_with("jit") {
                scope.function = scope.function.or(Some(name).filter(|name| !name.is_empty()));
            } else if wrappers.ends_with("jvp") && scope.names.first() == Some(&name) {
                // The backward pass of a custom derivative states the stack a second time.
                scope.names.truncate(1);
            } else if !is_added(name) {
                scope.names.push(name);
            }
        }
        scope
    }

    /// Layers can share one traced loop body, whose ops then all have the number of one layer. This gives them the
    /// numbers in the names of the loop that runs them.
    pub fn adopt_numbers(&mut self, callers: &[&'a str]) {
        for (own, &callers) in self.names.iter_mut().zip(callers) {
            if without_number(own) != without_number(callers) {
                break;
            }
            *own = callers;
        }
    }

    /// Such as `layer_3/attention`. An op outside every named scope goes under its outermost jitted function.
    pub fn label(&self) -> Option<String> {
        if self.names.is_empty() { self.function.map(str::to_owned) } else { Some(self.names.join("/")) }
    }
}

/// `layer_` for `layer_3`.
pub fn without_number(name: &str) -> &str {
    name.trim_end_matches(|it: char| it.is_ascii_digit())
}

/// What precedes the number in a name such as `call.12`. A user's scope can look the same, as GPT-2's `h.3` does.
fn instruction_stem(part: &str) -> Option<&str> {
    part.rsplit_once('.').filter(|(_, suffix)| suffix.parse::<u32>().is_ok()).map(|(stem, _)| stem)
}

fn is_added(part: &str) -> bool {
    let is_call = instruction_stem(part).is_some_and(|stem| stem == "call" || ADDED_BY_JAX.contains(&stem));
    let is_branch = part.starts_with("branch_") && part.ends_with("_fun");
    let is_einsum = part.contains("->");
    // `fori_loop` adds the qualified name of its body, as in `train.<locals>.step`.
    part.is_empty()
        || part.contains(".<locals>.")
        || is_call
        || is_branch
        || is_einsum
        || ADDED_BY_JAX.contains(&part)
}
