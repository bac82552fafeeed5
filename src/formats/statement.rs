//! What a line of HLO or MLIR starts, as far as that line alone shows it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Hlo,
    Mlir,
}

/// The start of a part of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statement<'a> {
    pub language: Language,
    pub part: Part,
    /// Of an HLO computation or instruction, without its `%`, or of an MLIR alias.
    pub name: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// `HloModule`, or MLIR's `module`.
    Header,
    /// The title of a stack-frame table, or an MLIR alias.
    Table,
    Entry,
    /// An HLO computation with a signature, or an MLIR function.
    Computation,
    /// A name and a brace, which many other texts have too. It is a computation if an instruction follows.
    Block,
    /// An MLIR op that declares a symbol. Prose can look the same, so it only counts at the start or after other code.
    Declaration,
    Instruction,
}
