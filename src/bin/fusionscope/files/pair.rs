//! Two modules to compare, where both are in one input, as in a paste.

use fusionscope::compilation::Compilation;
use fusionscope::lineage::{Both, Side};
use fusionscope::report::files as words;

use super::{Input, with_graph};
use crate::Result;

impl Input {
    /// The modules with these names or labels. The two modules of one text need none: the earlier is A.
    pub fn open_pair(&self, names: Both<Option<&str>>) -> Result<Both<Compilation>> {
        let (catalog, mut chosen) = (&self.catalog, Both::default());
        match catalog.modules.len() {
            // The scan has said why.
            0 => return Err("".into()),
            1 => return Err(self.about("it has only one module. Name a second path to compare it with.")),
            _ => {}
        }
        for side in Side::BOTH {
            chosen[side] = names[side].map(|name| self.only_module_called(name)).transpose()?;
        }
        let is_pair = catalog.is_pair();
        let (a, b) = match (chosen.a, chosen.b) {
            (Some(a), Some(b)) => (a, b),
            (Some(a), None) if is_pair => (a, 1 - a),
            (None, Some(b)) if is_pair => (1 - b, b),
            (None, None) if is_pair => (0, 1),
            _ => {
                return Err(self.about(&format!(
                    "which of its modules to compare isn't clear. Name a second path, or choose with --module for A \
                     and --module-b for B from: {}",
                    words::listed(catalog.modules.iter().map(|module| module.label.as_str()))
                )));
            }
        };
        let open = |index| with_graph(self.open_module(Some(index))?.1);
        Ok(Both { a: open(a)?, b: open(b)? })
    }

    fn only_module_called(&self, name: &str) -> Result<usize> {
        match self.catalog.modules.iter().position(|module| module.label == name) {
            Some(index) => Ok(index),
            None => self.catalog.counterpart(name, None).map_err(|doubt| self.ask_to_choose(&doubt, name)),
        }
    }
}
