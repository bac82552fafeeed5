//! `ml_program`'s globals as nodes of the graph.
//!
//! One node for a global would close a cycle from its load to its store. So a computation has a `state` node
//! for the content that it finds, and another after each store, which later loads read.

use foldhash::HashMap;

use super::attributes::expand;
use super::builder::Builder;
use super::tree::Op;
use super::types::TOKEN;
use crate::program::{CompId, Family, Global, Instruction, NodeId, Role, ShapeId};

const GLOBAL: &str = "ml_program.global";

/// The index and the shape of each of the module's globals.
pub type Globals<'a> = HashMap<&'a str, (u32, ShapeId)>;

/// For each global, the `state` node that a load in one computation would read now.
pub type States = HashMap<u32, NodeId>;

impl<'a> Builder<'a> {
    /// Lists the globals first, since a function can come before those that it uses.
    pub fn declare_globals(&mut self, ops: &'a [Op<'a>]) {
        for op in ops.iter().filter(|op| op.name == GLOBAL) {
            let Some(name) = op.symbol().filter(|name| !self.globals.contains_key(name)) else { continue };
            let shape = self.shape(op.attribute("type").unwrap_or_default());
            let initial = expand(op.attribute("value").unwrap_or_default(), self.aliases);
            let (strings, globals) = (&mut self.program.strings, &mut self.program.annotations.globals);
            self.globals.insert(name, (globals.len() as u32, shape));
            globals.push(Global {
                declaration: NodeId::default(),
                is_mutable: op.attribute("is_mutable").is_some(),
                visibility: strings
                    .intern(op.attribute("sym_visibility").map_or("public", |text| text.trim_matches('"'))),
                initial: strings.intern(if initial.starts_with("#ml_program.extern") {
                    "extern"
                } else {
                    &initial
                }),
                loads: Vec::new(),
                stores: Vec::new(),
            });
        }
    }

    /// The `state` node that an op loads from, if it loads a known global.
    pub fn state_read_by(&mut self, op: &Op, computation: CompId, states: &mut States) -> Option<NodeId> {
        if !op.name.starts_with("ml_program.global_load") {
            return None;
        }
        let name = op.symbol()?;
        let &(index, _) = self.globals.get(name)?;
        Some(*states.entry(index).or_insert_with(|| self.add_state(name, None, computation)))
    }

    /// Records what an op that has just been added does with a global, and reports what it must not do.
    pub fn note_access(&mut self, op: &'a Op<'a>, node: NodeId, states: &mut States) {
        let (Some(action), Some(name)) = (op.name.strip_prefix(GLOBAL), op.symbol()) else { return };
        let Some(&(index, shape)) = self.globals.get(name) else {
            // `@outer::@inner` reaches into another module.
            if op.symbols.len() <= 1 {
                self.report(node, format!("names the global @{name}, which the module doesn't declare"));
            }
            return;
        };
        let annotations = &mut self.program.annotations;
        let global = &mut annotations.globals[index as usize];
        let (role, fault) = if action.starts_with("_load") {
            global.loads.push(node);
            let is_wrong = global.is_mutable && action == "_load_const";
            (Role::Load(index), is_wrong.then(|| format!("loads @{name} as a constant, but it is mutable")))
        } else if action.starts_with("_store") {
            global.stores.push(node);
            (
                Role::Store(index),
                (!global.is_mutable).then(|| format!("stores to @{name}, which is immutable")),
            )
        } else if !self.declared.insert(index) {
            return self.report(node, format!("declares @{name} a second time"));
        } else {
            global.declaration = node;
            let is_wrong = !global.is_mutable && global.initial.is_empty();
            (Role::State(index), is_wrong.then(|| "is immutable, but has no value".to_owned()))
        };
        annotations.notes[node].role = role;
        annotations.problems.extend(fault.map(|fault| (node, fault)));
        self.check_type(op, node, shape);
        if role == Role::Store(index) {
            let state = self.add_state(name, Some(node), self.program.computation_of(node));
            // In a graph, only tokens say which store a load follows.
            if action == "_store" {
                states.insert(index, state);
            }
        }
    }

    fn check_type(&mut self, op: &'a Op<'a>, node: NodeId, declared: ShapeId) {
        let Some(written) = op.signature.iter().find(|&&text| text != TOKEN) else { return };
        let shapes = [self.shape(written), declared];
        let [written, declared] = shapes.map(|shape| &self.program.strings[self.program.shapes[shape].text]);
        if written.replace(' ', "") != declared.replace(' ', "") {
            let [written, declared] = shapes.map(|shape| self.program.shape_label(shape));
            self.report(node, format!("has the type {written}, but its global has {declared}"));
        }
    }

    fn add_state(&mut self, name: &str, store: Option<NodeId>, computation: CompId) -> NodeId {
        let (index, shape) = self.globals.get(name).copied().unwrap_or_default();
        let (suffix, moment) =
            if store.is_some() { ("stored", "after the store") } else { ("found", "as it is found") };
        let family = if store.is_some() { Family::Other } else { Family::Input };
        let state = Instruction { family, shape, computation, ..Instruction::default() };
        let text = format!("// the content of @{name} {moment}");
        let node = self.push([&format!("@{name}.{suffix}"), "state", &text], store.as_slice(), state);
        self.program.annotations.notes[node].role = Role::State(index);
        node
    }
}
