//! MLIR text, in custom or generic form. Each module with ops of its own becomes a program.
//!
//! A function or a region is a computation. HLO's conventions fill the gaps: an argument is a `parameter`, one
//! of several results is a `get-tuple-element`, and a value that a region reads from outside is a `capture`
//! there and a further operand of the region's op.

mod attributes;
mod builder;
mod dialects;
mod forms;
mod globals;
pub mod lines;
mod locations;
mod regions;
mod syntax;
mod tokens;
mod tree;
mod types;

use foldhash::HashMap;

use self::builder::Builder;
use self::syntax::Aliases;
pub use self::syntax::starts_module;
use self::tree::{Op, Region};
use super::{Result, collective};
use crate::limits::clipped;
use crate::lists;
use crate::program::{Fragment, Program};

/// The first bytes of MLIR's binary form.
pub const BYTECODE_MAGIC: &[u8] = b"ML\xefR";

/// What to tell somebody who has it.
pub const BYTECODE_ADVICE: &str = "it is MLIR bytecode. Turn it into text with your compiler's opt tool, as in \
    `iree-opt model.mlirbc -o model.mlir`, or with `stablehlo-translate --deserialize` for a portable artifact.";

/// Reads every module of a text.
pub fn parse(text: &str) -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    for part in syntax::parse(text)? {
        add_programs(part.ops, &Outer::default(), &part.aliases, &mut programs);
    }
    if programs.is_empty() {
        programs.push(Program { name: UNNAMED.to_owned(), ..Program::default() });
    }
    let mut names = Names::default();
    for program in &mut programs {
        program.name = names.unique(&program.name);
    }
    Ok(programs)
}

/// Reads a text that may be only a part of a module: loose ops, or one from which lines were left out.
pub fn parse_quoted(text: &str, is_shortened: bool) -> Result<Vec<Program>> {
    let mut programs = parse(text)?;
    if !is_shortened && !text.trim_start().starts_with('%') {
        return Ok(programs);
    }
    for program in &mut programs {
        // The builder has made a `capture` for each value that is never defined.
        let problems = std::mem::take(&mut program.annotations.problems);
        let (undefined, others): (Vec<_>, _) =
            problems.into_iter().partition(|it| program.opcode(it.0) == "capture");
        program.annotations.problems = others;
        if is_shortened || !undefined.is_empty() {
            program.annotations.fragment =
                Some(Fragment { stand_ins: undefined.iter().map(|it| it.0).collect() });
        }
    }
    Ok(programs)
}

/// The name of a module that has none, and of the computation that holds a module's declarations.
const UNNAMED: &str = "module";

/// What a module takes over from those around it.
#[derive(Default)]
struct Outer<'a> {
    name: Option<&'a str>,
    meshes: Option<&'a str>,
}

fn add_programs<'a>(ops: Vec<Op<'a>>, outer: &Outer, aliases: &Aliases<'a>, programs: &mut Vec<Program>) {
    let (modules, own): (Vec<_>, Vec<_>) = ops.into_iter().partition(dialects::is_module);
    if !own.is_empty() {
        let mesh = mesh(&own, outer);
        let (functions, ops): (Vec<_>, Vec<_>) = own.into_iter().partition(dialects::is_function);
        let mut declarations = Region { ops, ..Region::default() };
        declarations.close();
        let mut program = Builder::build(&functions, &declarations, aliases);
        program.name = outer.name.unwrap_or(UNNAMED).to_owned();
        program.annotations.mesh = mesh;
        programs.push(program);
    }
    for mut module in modules {
        let ops = module.regions.drain(..).flat_map(|region| region.ops).collect();
        let name = module.symbol().or(outer.name).map(clipped);
        let inner =
            Outer { name, meshes: module.attribute("ttcore.meshes").or(module.attribute("tt.meshes")) };
        add_programs(ops, &inner, aliases, programs);
    }
}

/// The axes of the first device mesh that the module declares or opens.
fn mesh(ops: &[Op], outer: &Outer) -> Vec<(String, u32)> {
    let (mut named, mut shape) = (None, outer.meshes.and_then(|meshes| Some(meshes.split_once('=')?.1)));
    for op in ops {
        op.walk(&mut |op| match op.name {
            // JAX declares an empty mesh before the real one.
            "sdy.mesh" => {
                named = named
                    .filter(|axes: &&str| !axes.is_empty())
                    .or_else(|| Some(op.text.split_once('[')?.1.split_once(']')?.0))
            }
            "ttnn.get_device" => shape = shape.or_else(|| op.attribute("mesh_shape")),
            _ => {}
        });
    }
    match shape {
        Some(shape) => {
            collective::numbered_axes(collective::numbers(shape.split('>').next().unwrap_or_default()))
        }
        None => collective::named_axes(named.unwrap_or_default()),
    }
}

/// Hands out names that differ, since MLIR's are only unique within a region.
#[derive(Default)]
struct Names {
    /// For each name given out, the last number that was tried after it.
    taken: HashMap<String, u32>,
}

impl Names {
    fn unique(&mut self, stem: &str) -> String {
        let mut name = stem.to_owned();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(stem.to_owned()).or_default();
            *number += 1;
            name = format!("{stem}_{number}");
        }
        self.taken.insert(name.clone(), 1);
        name
    }
}

/// The items in an order in which each follows what it needs, and otherwise as given. Cycles are cut.
fn needs_first(needs: &[Vec<usize>]) -> impl Iterator<Item = usize> + use<> {
    let needed = |item: u32| needs[item as usize].iter().map(|&needed| needed as u32);
    lists::post_order(needs.len(), &mut (0..needs.len() as u32), needed).into_iter().map(|item| item as usize)
}
