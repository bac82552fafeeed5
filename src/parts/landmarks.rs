//! Finds the ops that tell what a part does, such as a matrix product or a softmax.

use super::wording::{LANDMARKS, LIBRARY_CALL, MATMUL, SIGMOID, SOFTMAX};
use crate::program::{Family, NodeId, Program};

/// An index of [`LANDMARKS`].
pub type Landmark = Option<u8>;

/// Finds landmarks, and remembers them for each opcode and each fusion's body.
pub struct Landmarks<'a> {
    program: &'a Program,
    of_opcodes: Vec<Option<Landmark>>,
    of_bodies: Vec<Option<Landmark>>,
}

impl<'a> Landmarks<'a> {
    pub fn new(program: &'a Program) -> Self {
        let of_bodies = vec![None; program.computations.len()];
        Self { program, of_opcodes: vec![None; program.strings.count()], of_bodies }
    }

    pub fn of(&mut self, node: NodeId) -> Landmark {
        let Some(body) = self.program.fusion_body(node) else { return self.of_plain(node) };
        if self.of_bodies[usize::from(body)].is_none() {
            let members = self.program.computations[body].instructions.iter();
            self.of_bodies[usize::from(body)] =
                Some(members.filter_map(|&member| self.of_plain(member)).min());
        }
        self.of_bodies[usize::from(body)].flatten()
    }

    fn of_plain(&mut self, node: NodeId) -> Landmark {
        let program = self.program;
        let (instruction, opcode) = (&program.instructions[node], short_opcode(program, node));
        let find = |count: usize, fits: &dyn Fn(&str) -> bool| {
            (0..count as u8).find(|&index| LANDMARKS[usize::from(index)].1.split_whitespace().any(fits))
        };
        if instruction.family == Family::Library && program.fusion_body(node).is_none() {
            let name = program.target(node).unwrap_or(opcode).to_ascii_lowercase();
            let known = find(usize::from(MATMUL) + 1, &|word| name.contains(word))
                .or_else(|| find(LANDMARKS.len(), &|word| word == name));
            return known.or(Some(LIBRARY_CALL));
        }
        if opcode == "exponential" {
            // XLA spells a sigmoid with `exp(-x)`, and a softmax with `exp(x - max)`, which may be fused by now.
            let sources = std::iter::successors(Some(node), |&it| program.operands(it).first().copied());
            let mut opcodes = sources.skip(1).take(4).map(|source| short_opcode(program, source));
            return match opcodes.find(|opcode| !matches!(*opcode, "convert" | "bitcast"))? {
                "negate" => Some(SIGMOID),
                "subtract" | "fusion" => Some(SOFTMAX),
                _ => None,
            };
        }
        let by_opcode = || find(LANDMARKS.len(), &|word| word == opcode.trim_end_matches("-start"));
        *self.of_opcodes[instruction.opcode.index()].get_or_insert_with(by_opcode)
    }
}

/// Without its dialect.
pub fn short_opcode(program: &Program, node: NodeId) -> &str {
    program.opcode(node).rsplit('.').next().unwrap_or_default()
}
