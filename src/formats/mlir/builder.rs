//! Turns one module into a program.

use foldhash::{HashMap, HashSet};

use super::attributes::expand;
use super::globals::Globals;
use super::locations::Locations;
use super::syntax::Aliases;
use super::tree::{Op, Region};
use super::{Names, UNNAMED, needs_first, types};
use crate::program::{CompId, Instruction, NodeId, Note, Program, Role, ShapeId, ShapeKind, Span};
use crate::units;

pub struct Builder<'a> {
    pub program: Program,
    pub aliases: &'a Aliases<'a>,
    pub locations: Locations<'a>,
    pub globals: Globals<'a>,
    /// The globals whose declarations have been added.
    pub declared: HashSet<u32>,
    /// Every symbol of the module, with its computation once it has one.
    pub symbols: HashMap<&'a str, Option<CompId>>,
    pub computation_names: Names,
    /// Edges that would close a cycle, which a graph region may have.
    pub cut_edges: usize,
    shapes: HashMap<&'a str, ShapeId>,
    tuples: HashMap<Vec<ShapeId>, ShapeId>,
}

impl<'a> Builder<'a> {
    /// The program of a module's functions, and of its other ops.
    pub fn build(functions: &'a [Op<'a>], declarations: &'a Region<'a>, aliases: &'a Aliases<'a>) -> Program {
        let symbols = functions.iter().chain(&declarations.ops).filter_map(Op::symbol);
        let mut builder = Self {
            program: Program::default(),
            aliases,
            locations: Locations::new(aliases),
            globals: Globals::default(),
            declared: HashSet::default(),
            symbols: symbols.map(|symbol| (symbol, None)).collect(),
            computation_names: Names::default(),
            cut_edges: 0,
            shapes: HashMap::default(),
            tuples: HashMap::default(),
        };
        builder.declare_globals(&declarations.ops);
        let entry = builder.add_functions(functions);
        let module = (!declarations.ops.is_empty()).then(|| builder.outermost(declarations, UNNAMED, true));
        builder.program.entry = entry.or(module);
        builder.make_names_unique(module);
        if builder.cut_edges > 0 {
            let remark = ("Edges left out to break cycles".to_owned(), units::count(builder.cut_edges));
            builder.program.annotations.header.push(remark);
        }
        builder.program
    }

    /// Adds callees before their callers, as in HLO, and gives the entry: `main`, or else the largest public one.
    fn add_functions(&mut self, functions: &'a [Op<'a>]) -> Option<CompId> {
        let indices: HashMap<_, _> = functions.iter().map(Op::symbol).zip(0..).collect();
        let callees = |function: &'a Op| {
            let mut callees = Vec::new();
            function.walk(&mut |op| {
                callees.extend(op.symbols.iter().filter_map(|&symbol| indices.get(&Some(symbol))))
            });
            callees
        };
        let mut best = None;
        for index in needs_first(&functions.iter().map(callees).collect::<Vec<_>>()) {
            let function = &functions[index];
            let (Some(name), Some(body)) = (function.symbol(), function.regions.first()) else { continue };
            let computation = self.outermost(body, name, function.short_name() == "subgraph");
            let is_repeated = self.symbols.insert(name, Some(computation)).flatten().is_some();
            if is_repeated && let Some(root) = self.program.computations[computation].root {
                self.report(root, format!("ends a second function that is named @{name}"));
                continue;
            }
            let is_public =
                function.attribute("sym_visibility").is_none_or(|visibility| visibility == "\"public\"");
            best = best.max(Some((name == "main", is_public, body.ops.len(), computation)));
        }
        best.map(|(.., computation)| computation)
    }

    /// The declarations and the entry choose first, so their names stay as they are.
    fn make_names_unique(&mut self, module: Option<CompId>) {
        let (program, mut names) = (&mut self.program, Names::default());
        let first = [module, program.entry.filter(|&entry| Some(entry) != module)];
        let others = program.computations.keys().filter(|&id| !first.contains(&Some(id)));
        for computation in first.into_iter().flatten().chain(others) {
            for &node in &program.computations[computation].instructions {
                let name = &mut program.instructions[node].name;
                *name = program.strings.intern(&names.unique(&program.strings[*name]));
            }
        }
    }

    pub fn shape(&mut self, type_text: &'a str) -> ShapeId {
        /// A type's text is looked up at every use, so it is cut off here. Its shape is then unknown.
        const LONGEST: usize = 4 << 10;
        let type_text = &type_text[..type_text.floor_char_boundary(LONGEST)];
        *self.shapes.entry(type_text).or_insert_with(|| {
            let text = expand(type_text, self.aliases);
            let kind = types::shape(&text, &mut self.program.strings);
            let text = self.program.strings.intern(&text);
            self.program.add_shape(text, kind)
        })
    }

    /// The shape of several values together, or of one alone.
    pub fn tuple(&mut self, parts: Vec<ShapeId>) -> ShapeId {
        /// The parts that a tuple's text spells out.
        const SPELLED: usize = 16;
        if let [only] = parts[..] {
            return only;
        }
        let program = &mut self.program;
        *self.tuples.entry(parts).or_insert_with_key(|parts| {
            let texts = parts.iter().take(SPELLED).map(|&part| &program.strings[program.shapes[part].text]);
            let texts: Vec<_> = texts.chain((parts.len() > SPELLED).then_some("...")).collect();
            let text = program.strings.intern(&format!("({})", texts.join(", ")));
            program.add_shape(text, ShapeKind::Tuple(parts.clone()))
        })
    }

    /// Adds an instruction, which gets its name, opcode, operands and text here.
    pub fn push(
        &mut self,
        [name, opcode, text]: [&str; 3],
        operands: &[NodeId],
        rest: Instruction,
    ) -> NodeId {
        let program = &mut self.program;
        program.annotations.notes.push(Note { text: program.strings.intern(text), role: Role::Plain });
        let instruction = Instruction {
            name: program.strings.intern(name),
            opcode: program.strings.intern(opcode),
            operands: Span::append(&mut program.operands, operands.iter().copied()),
            ..rest
        };
        program.push(instruction)
    }

    pub fn report(&mut self, node: NodeId, problem: String) {
        self.program.annotations.problems.push((node, problem));
    }
}
