//! One instruction: `ROOT name = shape opcode(operands), key=value, …`.

use super::{Parser, opcodes};
use crate::formats::backend_config::custom_kind;
use crate::formats::{Error, Result};
use crate::program::{
    Attribute, Call, CompId, Family, FusionKind, Instruction, Kind, NodeId, ShapeKind, Span, Sym,
};
use crate::{limits, units};

pub(super) const DROPPED_LITERAL: &str = "{...}";

fn names_computations(key: &str) -> bool {
    matches!(
        key,
        "calls"
            | "to_apply"
            | "body"
            | "condition"
            | "true_computation"
            | "false_computation"
            | "branch_computations"
            | "called_computations"
            | "select"
            | "scatter"
    )
}

impl Parser<'_> {
    /// Reads an instruction from its name on.
    #[inline(never)]
    pub(super) fn instruction(&mut self, computation: CompId) -> Result<NodeId> {
        self.cursor.peek();
        let start = self.cursor.at;
        let name = self.cursor.name("an instruction's name or `}`")?;
        self.cursor.expect(b'=')?;
        let mut instruction = self.operation(computation)?;
        instruction.name = self.program.strings.intern(name);
        self.attributes(&mut instruction)?;
        let sym = instruction.name;
        let node = self.program.push(instruction);
        match self.nodes.insert(computation, sym, node) {
            None => Ok(node),
            Some(other) if self.is_stand_in(other) => Err(self
                .cursor
                .error_at(start, format!("`{name}` is used above its definition, as in a cycle"))),
            Some(_) => Err(self.cursor.error_at(start, format!("two instructions are named `{name}`"))),
        }
    }

    /// Reads `shape opcode(operands)`.
    fn operation(&mut self, computation: CompId) -> Result<Instruction> {
        let shape = if self.at_shape() { self.shape()? } else { self.unstated_shape() };
        let opcode = self.cursor.name("an opcode")?;
        if self.cursor.peek() != Some(b'(') {
            return Err(self.cursor.expected("`(`"));
        }
        let mut instruction = Instruction {
            opcode: self.program.strings.intern(opcode),
            family: opcodes::family(opcode),
            shape,
            computation,
            ..Instruction::default()
        };
        instruction.kind = match opcode {
            "parameter" => Kind::Parameter(self.parameter_number()?),
            "constant" => Kind::Constant,
            "bitcast" => Kind::Bitcast,
            "tuple" => Kind::Tuple,
            "get-tuple-element" => Kind::GetTupleElement,
            "fusion" => Kind::Fusion(FusionKind::Loop),
            "while" | "conditional" => Kind::ControlFlow,
            _ => Kind::Other,
        };
        match instruction.kind {
            Kind::Parameter(_) => {}
            Kind::Constant => instruction.literal = self.constant()?,
            _ => instruction.operands = self.operands(computation)?,
        }
        Ok(instruction)
    }

    fn parameter_number(&mut self) -> Result<u32> {
        self.cursor.expect(b'(')?;
        let number = self.cursor.number()?;
        self.cursor.expect(b')')?;
        Ok(number)
    }

    fn constant(&mut self) -> Result<Sym> {
        let start = self.cursor.at + 1;
        self.cursor.skip_group()?;
        let text = self.cursor.since(start);
        Ok(self.literal(text.strip_suffix(')').unwrap_or(text)))
    }

    fn literal(&mut self, text: &str) -> Sym {
        self.program.strings.intern(if text.len() > limits::LITERAL_BYTES { DROPPED_LITERAL } else { text })
    }

    fn operands(&mut self, computation: CompId) -> Result<Span> {
        self.cursor.expect(b'(')?;
        let first = self.pending_operands.len();
        self.list(b')', |parser| {
            if !parser.eat_dots() {
                let operand = parser.operand(computation)?;
                parser.pending_operands.push(operand);
            }
            Ok(())
        })?;
        Ok(Span::append(&mut self.program.operands, self.pending_operands.drain(first..)))
    }

    /// Reads `name`, `shape name`, `name#2`, or an operation written in place.
    fn operand(&mut self, computation: CompId) -> Result<NodeId> {
        let start = self.cursor.at;
        if self.at_shape() {
            self.skip_shape()?;
        }
        let name = self.cursor.name("an operand")?;
        if self.cursor.here() == Some(b'(') {
            self.cursor.at = start;
            let mut inline = self.nested(|parser| parser.operation(computation))?;
            inline.name = self.program.strings.intern(&format!("{name}@{}", self.program.instructions.len()));
            return Ok(self.program.push(inline));
        }
        let known = self.program.strings.find(name).and_then(|name| self.nodes.get(computation, name));
        let mut node = match known {
            Some(node) => node,
            None if self.fragment.is_some() => self.missing_operand(computation, name, start)?,
            None => {
                let problem = format!(
                    "the operand `{name}` is not defined above its use: it is missing, or in a cycle"
                );
                self.cursor.peek().ok_or_else(|| self.cursor.expected("`)`"))?;
                return Err(self.cursor.error_at(self.cursor.at.saturating_sub(name.len()), problem));
            }
        };
        for _ in 0..limits::NESTING {
            if self.cursor.here() != Some(b'#') {
                break;
            }
            self.cursor.at += 1;
            let index = self.cursor.number()?;
            node = self.tuple_element(node, index);
        }
        Ok(node)
    }

    /// The `get-tuple-element` that newer XLA folds into an operand, as in `%x#0`. It takes that as its name.
    fn tuple_element(&mut self, tuple: NodeId, index: usize) -> NodeId {
        let computation = self.program.computation_of(tuple);
        let name = self.program.strings.intern(&format!("{}#{index}", self.program.name_of(tuple)));
        if let Some(known) = self.nodes.get(computation, name) {
            return known;
        }
        let part = match &self.program.shape(tuple).kind {
            ShapeKind::Tuple(parts) => parts.get(index).copied(),
            _ => None,
        };
        let shape = part.unwrap_or_else(|| self.unstated_shape());
        let program = &mut self.program;
        let index = Attribute {
            key: program.strings.intern("index"),
            value: program.strings.intern(&index.to_string()),
        };
        let instruction = Instruction {
            name,
            opcode: program.strings.intern("get-tuple-element"),
            kind: Kind::GetTupleElement,
            shape,
            computation,
            operands: Span::append(&mut program.operands, [tuple]),
            attributes: Span::append(&mut program.attributes, [index]),
            ..Instruction::default()
        };
        let node = program.push(instruction);
        self.nodes.insert(computation, name, node);
        node
    }

    fn attributes(&mut self, instruction: &mut Instruction) -> Result<()> {
        let (first, mut calls) = (self.pending_attributes.len(), Vec::new());
        while self.eat_attribute_comma() {
            let name = self.cursor.name("an attribute's name")?;
            self.cursor.expect(b'=')?;
            if name == "metadata" {
                instruction.origin = self.origin()?;
                continue;
            }
            let key = self.program.strings.intern(name);
            let value = if names_computations(name) {
                self.called(instruction, key, &mut calls)?
            } else {
                let text = self.cursor.value()?;
                if name == "literal" {
                    self.custom_call_literal(text)?
                } else {
                    self.program.strings.intern(text)
                }
            };
            self.pending_attributes.push(Attribute { key, value });
        }
        instruction.attributes =
            Span::append(&mut self.program.attributes, self.pending_attributes.drain(first..));
        instruction.calls = Span::append(&mut self.program.calls, calls);
        if matches!(instruction.kind, Kind::Fusion(_)) {
            self.classify_fusion(instruction)?;
        }
        Ok(())
    }

    /// A custom call's literal is its shape, a space, and then its value; a tuple's is all in one bracket.
    fn custom_call_literal(&mut self, first: &str) -> Result<Sym> {
        let start = self.cursor.at - first.len();
        if !first.starts_with('(') {
            self.cursor.value()?;
        }
        Ok(self.literal(self.cursor.since(start)))
    }

    /// Reads `name`, `{name, name}` or `{ instructions }`, and gives the attribute's text.
    fn called(&mut self, caller: &Instruction, role: Sym, calls: &mut Vec<Call>) -> Result<Sym> {
        let is_inline = self.cursor.peek() == Some(b'{')
            && self.cursor.ahead(|cursor| {
                cursor.eat(b'{');
                cursor.word();
                !matches!(cursor.peek(), Some(b',' | b'}'))
            });
        if is_inline {
            let name = format!("{}@{}", &self.program.strings[role], self.program.computations.len());
            let computation = self.nested(|parser| parser.body(&name))?;
            calls.push(Call { role, computation });
            return Ok(self.program.computations[computation].name);
        }
        let start = self.cursor.at;
        let mut one = |parser: &mut Self| {
            let name = parser.cursor.name("a computation's name")?;
            let computation = match parser.computations.get(name) {
                Some(&computation) => computation,
                None if parser.fragment.is_some() => parser.missing_callee(name, caller)?,
                None => {
                    let problem = format!(
                        "the computation `{name}` is not defined above its use; a line of `...` marks a part \
                         that was left out on purpose"
                    );
                    return Err(parser.cursor.error_at(parser.cursor.at, problem));
                }
            };
            calls.push(Call { role, computation });
            Ok(())
        };
        if self.cursor.eat(b'{') { self.list(b'}', one) } else { one(self) }?;
        Ok(self.program.strings.intern(self.cursor.since(start)))
    }

    /// Gives a fusion its kind, and the family of its heaviest member.
    fn classify_fusion(&mut self, fusion: &mut Instruction) -> Result<()> {
        let program = &self.program;
        let attributes = fusion.attributes.of(&program.attributes);
        let value = |key| attributes.iter().find(|it| &program.strings[it.key] == key).map(|it| it.value);
        fusion.kind = Kind::Fusion(match &program.strings[value("kind").unwrap_or_default()] {
            "kInput" => FusionKind::Input,
            "kOutput" => FusionKind::Output,
            "kCustom" => {
                let config = value("backend_config").unwrap_or_default();
                *self.custom_kinds.entry(config).or_insert_with(|| custom_kind(&program.strings[config]))
            }
            _ => FusionKind::Loop,
        });
        if let Some(call) = fusion.calls.of(&program.calls).first() {
            let members = program.computations[call.computation].instructions.iter();
            // A text can give many fusions one body.
            self.members += members.len() as u64;
            if self.members > limits::ALL_MEMBERS {
                let most = units::count(limits::ALL_MEMBERS as usize);
                return Err(Error::Limit(format!("{most} members in all fusions")));
            }
            fusion.family = *self.body_families.entry(call.computation).or_insert_with(|| {
                members.map(|&member| program.family(member)).fold(Family::Other, Family::heavier)
            });
        }
        Ok(())
    }
}
