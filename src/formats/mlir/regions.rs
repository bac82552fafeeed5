//! Turns a region into a computation.

use foldhash::HashMap;

use super::attributes::{expand, literal};
use super::builder::Builder;
use super::globals::States;
use super::tree::{Argument, Op, Region, Use};
use super::{dialects, needs_first};
use crate::limits::clipped;
use crate::program::{
    Attribute, Call, CompId, Computation, Family, Instruction, Kind, NodeId, ShapeId, Span,
};

/// What a region takes over from the op that holds it.
struct Context<'a> {
    function: &'a str,
    /// Whether a value may be used above its definition.
    is_graph: bool,
    /// The shapes of the captured values; `None` where there is no region around it to define them.
    captured: Option<Vec<ShapeId>>,
}

/// The values of one region.
#[derive(Default)]
struct Scope<'a> {
    computation: CompId,
    /// For each name of results, the index of its op and of its first result there.
    results: HashMap<&'a str, (usize, usize)>,
    /// The shapes of arguments and captured values.
    given: HashMap<Use<'a>, ShapeId>,
    /// The node of each op that has been added.
    added: Vec<Option<NodeId>>,
    values: HashMap<Use<'a>, NodeId>,
    states: States,
}

impl<'a> Builder<'a> {
    /// Adds the body of a function, or a module's declarations.
    pub fn outermost(&mut self, region: &'a Region<'a>, name: &str, is_graph: bool) -> CompId {
        let function = clipped(name);
        self.region(region, name, Context { function, is_graph, captured: None })
    }

    fn region(&mut self, region: &'a Region<'a>, name: &str, context: Context) -> CompId {
        let mut scope = self.scope(region, &context);
        let calls: Vec<_> = region.ops.iter().map(|op| self.calls(op, region, &scope, &context)).collect();
        let name = self.program.strings.intern(&self.computation_names.unique(name));
        scope.computation =
            self.program.computations.push_and_get_key(Computation { name, ..Default::default() });
        self.add_parameters(region, &mut scope, context.captured.is_some());

        let producers =
            |op: &Op| op.uses().filter_map(|used| Some(scope.results.get(used.name)?.0)).collect();
        let needs: Vec<Vec<usize>> = region.ops.iter().map(producers).collect();
        for index in needs_first(&needs) {
            let node = self.add_op(&region.ops[index], &calls[index], region, &mut scope);
            scope.added[index] = Some(node);
            self.check_values(region, index, node, &scope);
            let is_ordered = !context.is_graph && !region.has_branches;
            if is_ordered && needs[index].iter().any(|&producer| producer >= index) {
                self.report(
                    node,
                    "uses a value above its definition, which only a subgraph allows".to_owned(),
                );
            }
        }
        self.program.computations[scope.computation].root = scope.added.last().copied().flatten();
        scope.computation
    }

    /// Reports the names that an op defines again, and the results that it uses but that don't exist.
    fn check_values(&mut self, region: &Region, index: usize, node: NodeId, scope: &Scope) {
        let op = &region.ops[index];
        for &(name, _) in &op.results {
            if scope.results[name].0 != index || scope.given.contains_key(&Use { name, index: 0 }) {
                self.report(node, format!("defines {name} a second time"));
            }
        }
        for used in op.operands.iter().filter(|used| used.index > 0) {
            let Some(&(producer, first)) = scope.results.get(used.name) else { continue };
            if first.saturating_add(used.index) >= region.ops[producer].result_count() {
                self.report(
                    node,
                    format!("uses {}#{}, which is past the last result", used.name, used.index),
                );
            }
        }
    }

    fn scope(&mut self, region: &'a Region<'a>, context: &Context) -> Scope<'a> {
        let mut scope = Scope { added: vec![None; region.ops.len()], ..Scope::default() };
        for argument in &region.arguments {
            scope.given.insert(Use { name: argument.name, index: 0 }, self.shape(argument.type_text));
        }
        scope.given.extend(region.captured.iter().copied().zip(context.captured.iter().flatten().copied()));
        for (index, op) in region.ops.iter().enumerate() {
            let mut first = 0usize;
            for &(name, count) in &op.results {
                scope.results.entry(name).or_insert((index, first));
                first = first.saturating_add(count);
            }
        }
        scope
    }

    fn shape_of(&mut self, used: Use<'a>, region: &'a Region<'a>, scope: &Scope<'a>) -> ShapeId {
        let result = scope.results.get(used.name);
        let written =
            result.and_then(|&(op, first)| region.ops[op].result_types.get(first.checked_add(used.index)?));
        scope.given.get(&used).copied().unwrap_or_else(|| self.shape(written.copied().unwrap_or_default()))
    }

    /// Adds an op's regions, and gives them and the functions that it names.
    fn calls(
        &mut self,
        op: &'a Op<'a>,
        around: &'a Region<'a>,
        scope: &Scope<'a>,
        context: &Context,
    ) -> Vec<Call> {
        let (mut calls, stem) = (Vec::new(), stem(op));
        for (index, region) in op.regions.iter().enumerate() {
            let role = dialects::region_role(op, index);
            let captured = region.captured.iter().map(|&used| self.shape_of(used, around, scope)).collect();
            let name = format!("{}/{}.{role}", context.function, clipped(&stem));
            // Only its dialect knows whether an op's region is a graph.
            let inner = Context { function: context.function, is_graph: true, captured: Some(captured) };
            calls.push(Call {
                computation: self.region(region, &name, inner),
                role: self.program.strings.intern(role),
            });
        }
        let role = self.program.strings.intern("callee");
        let callees = op.symbols.iter().filter_map(|symbol| *self.symbols.get(symbol)?);
        calls.extend(callees.map(|computation| Call { role, computation }));
        calls
    }

    fn add_parameters(&mut self, region: &'a Region<'a>, scope: &mut Scope<'a>, can_capture: bool) {
        let declared = region.arguments.iter().map(|&argument| (argument, 0, "parameter"));
        let captured = region
            .captured
            .iter()
            .map(|used| (Argument { name: used.name, ..Default::default() }, used.index, "capture"));
        for (number, (argument, index, opcode)) in (0..).zip(declared.chain(captured)) {
            let used = Use { name: argument.name, index };
            let parameter = Instruction {
                kind: Kind::Parameter(number),
                family: Family::Input,
                shape: self.shape_of(used, region, scope),
                computation: scope.computation,
                origin: self.locations.origin(argument.location, &mut self.program),
                ..Instruction::default()
            };
            let written = if index == 0 { used.name.to_owned() } else { format!("{}#{index}", used.name) };
            let text = format!("{written}: {}", self.program.shape_label(parameter.shape));
            let node = self.push([&value_name(opcode, &written), opcode, &text], &[], parameter);
            scope.values.insert(used, node);
            if opcode == "capture" && !can_capture {
                self.report(node, format!("stands for {written}, which is used but never defined"));
            }
        }
    }

    /// The node for a value. `None` if its op has not been added, which only a cycle causes.
    fn value(&mut self, used: Use<'a>, region: &'a Region<'a>, scope: &mut Scope<'a>) -> Option<NodeId> {
        if let Some(&known) = scope.values.get(&used) {
            return Some(known);
        }
        let &(op, first) = scope.results.get(used.name)?;
        let whole = scope.added[op]?;
        if matches!(region.ops[op].results[..], [(_, 1)]) {
            return Some(whole);
        }
        let index = first.saturating_add(used.index).to_string();
        let element = Instruction {
            kind: Kind::GetTupleElement,
            shape: self.shape_of(used, region, scope),
            computation: scope.computation,
            attributes: self.attributes(&mut [("index", index.as_str())].into_iter()),
            origin: self.program.instructions[whole].origin,
            ..Instruction::default()
        };
        let name = format!("{}#{index}", clipped(self.program.name_of(whole)));
        let text = format!("{}#{}: {}", used.name, used.index, self.program.shape_label(element.shape));
        let node = self.push([&name, "get-tuple-element", &text], &[whole], element);
        scope.values.insert(used, node);
        Some(node)
    }

    fn add_op(
        &mut self,
        op: &'a Op<'a>,
        calls: &[Call],
        region: &'a Region<'a>,
        scope: &mut Scope<'a>,
    ) -> NodeId {
        let mut operands: Vec<_> = op.uses().filter_map(|used| self.value(used, region, scope)).collect();
        self.cut_edges += op.uses().count() - operands.len();
        operands.extend(self.state_read_by(op, scope.computation, &mut scope.states));
        let kind = dialects::kind(op);
        let value = if kind == Kind::Constant { op.attribute("value") } else { None };
        let value = value.map(|value| expand(value, self.aliases));
        let attributes = op.attributes.iter().filter(|attribute| value.is_none() || attribute.0 != "value");
        let instruction = Instruction {
            kind,
            family: dialects::family(op),
            shape: self.result_shape(op, &operands),
            computation: scope.computation,
            calls: Span::append(&mut self.program.calls, calls.iter().copied()),
            attributes: self.attributes(&mut attributes.map(|(key, value)| (*key, value.as_str()))),
            literal: self.program.strings.intern(literal(&value.unwrap_or_default())),
            origin: self.locations.origin(op.location, &mut self.program),
            ..Instruction::default()
        };
        let node = self.push([&stem(op), op.name, &op.text], &operands, instruction);
        self.program.annotations.notes[node].role = dialects::role(op);
        if let ("func.call" | "ttcore.load_cached", [callee]) = (op.name, &op.symbols[..])
            && !self.symbols.contains_key(callee)
        {
            self.report(node, format!("calls @{callee}, which the module doesn't declare"));
        }
        self.note_access(op, node, &mut scope.states);
        node
    }

    fn result_shape(&mut self, op: &'a Op<'a>, operands: &[NodeId]) -> ShapeId {
        let parts = match op.attribute("type") {
            Some(declared) if op.short_name() == "global" => vec![self.shape(declared)],
            _ if op.results.is_empty() && dialects::kind(op) == Kind::Tuple => {
                operands.iter().map(|&operand| self.program.instructions[operand].shape).collect()
            }
            _ if op.result_types.len() < op.result_count() => vec![self.shape("")],
            _ => op.result_types.iter().take(op.result_count()).map(|text| self.shape(text)).collect(),
        };
        self.tuple(parts)
    }

    fn attributes(&mut self, attributes: &mut dyn Iterator<Item = (&str, &str)>) -> Span {
        let strings = &mut self.program.strings;
        let attribute = |(key, value)| Attribute {
            key: strings.intern(key),
            value: strings.intern(&expand(value, self.aliases)),
        };
        Span::append(&mut self.program.attributes, attributes.map(attribute))
    }
}

/// An op's name before it is made unique: `add.3` for `%3 = stablehlo.add`, and `@weights` for a declaration.
fn stem(op: &Op) -> String {
    match (op.results.first(), op.symbol()) {
        (Some(result), _) => value_name(op.short_name(), result.0),
        (None, Some(symbol)) if dialects::is_declaration(op) => {
            format!("@{symbol}")
        }
        (None, _) => op.short_name().to_owned(),
    }
}

/// A value that has only a number takes its op's name as well.
fn value_name(op: &str, value: &str) -> String {
    match value.trim_start_matches('%') {
        named if named.starts_with(|first: char| !first.is_ascii_digit()) => named.to_owned(),
        number => format!("{op}.{number}"),
    }
}
