//! A module's text: its header, its stack frames, and its computations in the order of its schedule.

use std::fmt::Write;

use foldhash::HashMap;

use super::attributes::Line;
use super::text::{dictionary_or_quoted, joined, name, quoted};
use super::{File, dimensions, literal, shape};
use crate::formats::hlo::instruction::DROPPED_LITERAL;
use crate::formats::proto::messages::hlo::{Computation, Instruction, Module, StackFrameIndex, Triple};
use crate::formats::{Error, Result, wire};
use crate::limits;

/// A module's fields.
const COMPUTATIONS: u32 = 3;
const PAYLOADS: u32 = 22;
/// A computation's field.
const INSTRUCTIONS: u32 = 2;
/// An instruction's fields.
const SHAPE: u32 = 3;
const LITERAL: u32 = 8;

/// Names by id.
pub type Names = HashMap<i64, String>;

pub struct Printed {
    pub text: String,
    pub id: u64,
    pub is_scheduled: bool,
    /// Of all instructions.
    pub names: Names,
}

pub struct Printer<'a> {
    file: File<'a>,
    payloads: Vec<&'a [u8]>,
    /// Of the computations so far. XLA writes each after those that it calls, so one that is missing may be a cycle.
    computations: Names,
    /// Of the present computation's instructions so far, by [`local_id`].
    operands: HashMap<u32, Operand>,
    /// Most shapes repeat, so their texts are kept, by their bytes.
    shapes: HashMap<&'a [u8], String>,
    /// How much more text may be made. An id of one byte can stand for a long name or config.
    room: usize,
    printed: Printed,
}

struct Operand {
    name: String,
    /// The first letter of its shape, which is `p` for a predicate, and `f` or `b` for a float.
    initial: u8,
    /// Empty once it has been printed.
    line: String,
}

/// Later versions put the computation's id into the upper half of an instruction's, but not wherever they refer to it.
fn local_id(id: i64) -> u32 {
    id as u32
}

impl<'a> Printer<'a> {
    pub fn print(file: File<'a>, bytes: &'a [u8]) -> Result<Printed> {
        let module: Module = file.decode(bytes)?;
        let is_scheduled = module.schedule.is_some();
        let mut printer = Self {
            file,
            payloads: wire::all(bytes, PAYLOADS).collect(),
            computations: Names::default(),
            operands: HashMap::default(),
            shapes: HashMap::default(),
            room: limits::MODULE_BYTES,
            printed: Printed { text: header(&module), id: module.id, is_scheduled, names: Names::default() },
        };
        let sequences = module.schedule.unwrap_or_default().sequences.into_iter();
        let mut sequences: HashMap<_, _> =
            sequences.map(|it| (it.computation_id, it.instruction_ids.unwrap_or_default().values)).collect();
        for bytes in wire::all(bytes, COMPUTATIONS) {
            let computation: Computation = file.decode(bytes)?;
            if computation.id == module.entry_computation_id {
                printer.printed.text += "ENTRY ";
            }
            printer.computation(bytes, &computation, sequences.remove(&computation.id))?;
        }
        if !printer.computations.contains_key(&module.entry_computation_id) {
            return Err(file.error(bytes, "the entry computation is missing"));
        }
        Ok(printer.printed)
    }

    fn computation(
        &mut self,
        bytes: &'a [u8],
        computation: &Computation,
        sequence: Option<Vec<i64>>,
    ) -> Result<()> {
        let (file, computation_name) = (self.file, name(&computation.name));
        let fault =
            |problem: &str| file.error(bytes, &format!("`{}` {problem}", limits::clipped(&computation_name)));
        // Clearing the table would take as long as the largest computation so far.
        self.operands = HashMap::default();
        let mut ids = Vec::new();
        for bytes in wire::all(bytes, INSTRUCTIONS) {
            let instruction: Instruction = file.decode(bytes)?;
            let operand = self.instruction(bytes, &instruction)?;
            self.printed.names.insert(instruction.id, operand.name.clone());
            if self.operands.insert(local_id(instruction.id), operand).is_some() {
                return Err(fault("has two instructions with one id"));
            }
            ids.push(instruction.id);
        }
        if !self.operands.contains_key(&local_id(computation.root_id)) {
            return Err(fault("lacks its root"));
        }
        let (text, mut left) = (&mut self.printed.text, ids.len());
        let _ = writeln!(text, "%{computation_name} {{");
        for id in sequence.unwrap_or(ids).into_iter().map(local_id) {
            let line = self.operands.get_mut(&id).map(|it| std::mem::take(&mut it.line)).unwrap_or_default();
            if line.is_empty() {
                return Err(fault("has a schedule with an unknown or repeated instruction"));
            }
            text.extend([if id == local_id(computation.root_id) { "  ROOT " } else { "  " }, &line, "\n"]);
            left -= 1;
        }
        if left > 0 {
            return Err(fault("has an instruction that is not in its schedule"));
        }
        *text += "}\n\n";
        self.computations.insert(computation.id, computation_name);
        Ok(())
    }

    fn instruction(&mut self, bytes: &'a [u8], instruction: &Instruction) -> Result<Operand> {
        let own_name = name(&instruction.name);
        let shape = wire::all(bytes, SHAPE).next();
        let Some(shape) = shape.filter(|_| !own_name.is_empty() && !instruction.opcode.is_empty()) else {
            return Err(self.file.error(bytes, "an instruction lacks its name, shape or opcode"));
        };
        if !self.shapes.contains_key(shape) {
            self.shapes.insert(shape, shape::print(self.file, shape, 0)?);
        }
        let inside = match instruction.opcode.as_str() {
            "parameter" => instruction.parameter_number.to_string(),
            "constant" => {
                wire::all(bytes, LITERAL).next().and_then(literal::print).unwrap_or(DROPPED_LITERAL.into())
            }
            _ => self.references(bytes, &instruction.operand_ids, false)?,
        };
        let shape = &self.shapes[shape];
        let initial = shape.as_bytes()[0];
        let mut line = Line(format!("%{own_name} = {shape} {}({inside})", name(&instruction.opcode)));
        line.add_own(self.file, bytes, instruction)?;
        // Only floats have another order than the total one.
        if instruction.comparison_order == "TOTAL" && matches!(self.first_initial(instruction), b'f' | b'b') {
            line.add("order", &instruction.comparison_order);
        }
        self.add_calls(&mut line, bytes, instruction)?;
        line.add_frontend_attributes(instruction);
        if !instruction.control_predecessor_ids.is_empty() {
            let names = self.references(bytes, &instruction.control_predecessor_ids, false)?;
            line.add("control-predecessors", &format_args!("{{{names}}}"));
        }
        line.add_metadata(instruction);
        let config = self.backend_config(bytes, instruction)?;
        if !config.is_empty() {
            line.add("backend_config", &dictionary_or_quoted(config));
        }
        self.room = self.room.checked_sub(line.0.len()).ok_or_else(Error::module_too_large)?;
        Ok(Operand { name: own_name, initial, line: line.0 })
    }

    fn first_initial(&self, instruction: &Instruction) -> u8 {
        let first = instruction.operand_ids.first().and_then(|&id| self.operands.get(&local_id(id)));
        first.map_or(0, |operand| operand.initial)
    }

    fn add_calls(&self, line: &mut Line, bytes: &[u8], instruction: &Instruction) -> Result<()> {
        let mut add = |role: &str, ids: &[i64]| {
            let names = self.references(bytes, ids, true)?;
            let is_list = role.ends_with("computations") || ids.len() > 1;
            line.add(role, &if is_list { format!("{{{names}}}") } else { names });
            Ok(())
        };
        match (instruction.opcode.as_str(), &instruction.called_computation_ids[..]) {
            // Some versions repeat the start's computation in the rest of an asynchronous chain.
            (_, []) | ("async-update" | "async-done", _) => Ok(()),
            ("while", &[body, condition]) => add("condition", &[condition]).and(add("body", &[body])),
            ("select-and-scatter", &[select, scatter]) => {
                add("select", &[select]).and(add("scatter", &[scatter]))
            }
            ("conditional", &[on_true, on_false]) if self.first_initial(instruction) == b'p' => {
                add("true_computation", &[on_true]).and(add("false_computation", &[on_false]))
            }
            ("conditional", ids) => add("branch_computations", ids),
            ("custom-call", ids) => add("called_computations", ids),
            ("fusion" | "async-start", ids) => add("calls", ids),
            (_, ids) => add("to_apply", ids),
        }
    }

    /// The names of instructions or computations that the instruction in `bytes` refers to, as `%a, %b`.
    fn references(&self, bytes: &[u8], ids: &[i64], are_computations: bool) -> Result<String> {
        let mut text = String::new();
        for &id in ids {
            let (name, what) = if are_computations {
                (self.computations.get(&id), "computation")
            } else {
                (self.operands.get(&local_id(id)).map(|it| &it.name), "instruction")
            };
            let Some(name) = name else {
                let problem = format!(
                    "the {what} with id {id} is not defined before its use: it is missing, or in a cycle"
                );
                return Err(self.file.error(bytes, &problem));
            };
            text.extend([if text.is_empty() { "%" } else { ", %" }, name]);
            if text.len() > self.room {
                return Err(Error::module_too_large());
            }
        }
        Ok(text)
    }

    fn backend_config<'b>(&'b self, bytes: &[u8], instruction: &'b Instruction) -> Result<&'b [u8]> {
        let Some(payload) = &instruction.backend_config_payload else {
            return Ok(&instruction.backend_config);
        };
        let Some(id) = payload.id else { return Ok(&payload.value) };
        self.payloads
            .get(id as usize)
            .copied()
            .ok_or_else(|| self.file.error(bytes, "a backend config is missing"))
    }
}

fn header(module: &Module) -> String {
    let mut text = format!("HloModule {}", name(&module.name));
    if module.schedule.is_some() {
        text += ", is_scheduled=true";
    }
    if let Some(aliases) = module.input_output_alias.as_ref().filter(|it| !it.entries.is_empty()) {
        let _ =
            write!(text, ", input_output_alias={{ {} }}", joined(&aliases.entries, ", ", dimensions::alias));
    }
    text += "\n\n";
    if let Some(index) = &module.stack_frame_index {
        add_stack_frames(&mut text, index);
    }
    text
}

fn add_stack_frames(text: &mut String, index: &StackFrameIndex) {
    for (title, names) in [("FileNames", &index.file_names), ("FunctionNames", &index.function_names)] {
        let _ = writeln!(text, "{title}");
        for (id, name) in (1..).zip(names) {
            let _ = writeln!(text, "{id} {}", quoted(name.as_bytes()));
        }
    }
    *text += "FileLocations\n";
    for (id, Triple { first, second, third }) in (1..).zip(&index.file_locations) {
        let _ = writeln!(text, "{id} {{file_name_id={first} function_name_id={second} line={third}}}");
    }
    *text += "StackFrames\n";
    for (id, Triple { first, second, .. }) in (1..).zip(&index.stack_frames) {
        let _ = writeln!(text, "{id} {{file_location_id={first} parent_frame_id={second}}}");
    }
    *text += "\n";
}
