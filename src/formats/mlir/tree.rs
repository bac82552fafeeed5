//! Ops and regions, the same for the custom and the generic form.

use foldhash::HashSet;

/// One use of a value: `%x#1` is the name `%x` and the index 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use<'a> {
    pub name: &'a str,
    pub index: usize,
}

#[derive(Default)]
pub struct Op<'a> {
    /// With its dialect.
    pub name: &'a str,
    /// Each name on the left of `=`, and how many results it stands for.
    pub results: Vec<(&'a str, usize)>,
    /// As many as could be told from the text.
    pub result_types: Vec<&'a str>,
    /// Every type after the last colon.
    pub signature: Vec<&'a str>,
    pub operands: Vec<Use<'a>>,
    pub attributes: Vec<(&'a str, String)>,
    /// The symbols that it mentions, without `@`.
    pub symbols: Vec<&'a str>,
    pub location: &'a str,
    pub regions: Vec<Region<'a>>,
    /// On one line, without regions, locations and large constants.
    pub text: String,
}

#[derive(Default)]
pub struct Region<'a> {
    pub arguments: Vec<Argument<'a>>,
    pub ops: Vec<Op<'a>>,
    /// Whether it has several blocks, whose order need not be that of execution.
    pub has_branches: bool,
    /// The values that it reads and doesn't define, each once.
    pub captured: Vec<Use<'a>>,
}

#[derive(Clone, Copy, Default)]
pub struct Argument<'a> {
    pub name: &'a str,
    pub type_text: &'a str,
    pub location: &'a str,
}

impl<'a> Op<'a> {
    /// The name without its dialect.
    pub fn short_name(&self) -> &'a str {
        self.name.split_once('.').map_or(self.name, |(_, short)| short)
    }

    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| attribute.0 == key).map(|attribute| attribute.1.as_str())
    }

    /// The symbol that it defines, if it is a module, a function or a global.
    pub fn symbol(&self) -> Option<&str> {
        self.attribute("sym_name").map(|name| name.trim_matches('"')).or(self.symbols.first().copied())
    }

    pub fn result_count(&self) -> usize {
        self.results.iter().fold(0, |sum, &(_, count)| sum.saturating_add(count))
    }

    /// Its operands, and then what its regions read from outside.
    pub fn uses(&self) -> impl Iterator<Item = Use<'a>> {
        self.operands.iter().chain(self.regions.iter().flat_map(|region| &region.captured)).copied()
    }

    /// Calls `visit` with this op and every op inside it.
    pub fn walk<'b>(&'b self, visit: &mut dyn FnMut(&'b Self)) {
        visit(self);
        for op in self.regions.iter().flat_map(|region| &region.ops) {
            op.walk(visit);
        }
    }
}

impl Region<'_> {
    /// Fills in `captured`, once the region has all its arguments and ops.
    pub fn close(&mut self) {
        let results = self.ops.iter().flat_map(|op| &op.results).map(|result| result.0);
        let defined: HashSet<_> =
            self.arguments.iter().map(|argument| argument.name).chain(results).collect();
        let mut seen = HashSet::default();
        let uses = self.ops.iter().flat_map(Op::uses);
        self.captured = uses.filter(|used| !defined.contains(used.name) && seen.insert(*used)).collect();
    }
}
