//! Which module of a second set of files is to be compared with a module of the first.

use super::Catalog;
use crate::lists::Arrange;

/// Why no module is the clear counterpart.
#[derive(Clone, Debug, PartialEq)]
pub enum Doubt {
    /// None has the name.
    Missing,
    /// Several have it. These are their labels.
    Several(Vec<String>),
}

impl Catalog {
    /// The modules of one name, in the order in which XLA compiled them. Dumps go before any other kind.
    pub fn namesakes(&self, name: &str) -> Vec<usize> {
        let mut found: Vec<_> =
            (0..self.modules.len()).filter(|&index| self.modules[index].name == name).collect();
        let has_dump = found.iter().any(|&index| self.modules[index].is_dump);
        found.retain(|&index| self.modules[index].is_dump == has_dump);
        // XLA numbers its files as it compiles. That order holds from run to run, and the order by work doesn't.
        found.arrange_by_key(|&index| {
            (self.file_of(index).len(), self.file_of(index), self.modules[index].files.part)
        });
        found
    }

    /// The module to hold against one with this name, which is `first` among its own files if that is known.
    ///
    /// Several of one name are paired in order, but only if both sets have equally many.
    pub fn counterpart(&self, name: &str, first: Option<(&Self, usize)>) -> Result<usize, Doubt> {
        let own = self.namesakes(name);
        let by_order = first.and_then(|(catalog, module)| {
            let others = catalog.namesakes(name);
            let place = others.iter().position(|&other| other == module)?;
            (others.len() == own.len()).then(|| own[place])
        });
        match (&own[..], by_order) {
            _ if self.modules.len() == 1 => Ok(0),
            ([], _) => Err(Doubt::Missing),
            (&[module], _) | (_, Some(module)) => Ok(module),
            _ => Err(Doubt::Several(own.iter().map(|&index| self.modules[index].label.clone()).collect())),
        }
    }
}
