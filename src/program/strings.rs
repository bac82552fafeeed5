//! Interned text.

use std::ops::Index;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use string_interner::{DefaultStringInterner, DefaultSymbol, Symbol};

/// A string in a [`Strings`] table. The default is the empty string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Sym(u32);

impl Sym {
    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// A position below [`Strings::count`], for tables with an entry per string.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A table in which equal strings are stored once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strings(DefaultStringInterner);

impl Default for Strings {
    fn default() -> Self {
        Self([""].into_iter().collect())
    }
}

impl Strings {
    pub fn intern(&mut self, text: &str) -> Sym {
        Sym(self.0.get_or_intern(text).to_usize() as u32)
    }

    /// Interns text that should be UTF-8; bytes that aren't become replacement characters.
    pub fn intern_bytes(&mut self, text: &[u8]) -> Sym {
        self.intern(&text.to_str_lossy())
    }

    pub fn find(&self, text: &str) -> Option<Sym> {
        self.0.get(text).map(|symbol| Sym(symbol.to_usize() as u32))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Sym, &str)> {
        self.0.iter().map(|(symbol, text)| (Sym(symbol.to_usize() as u32), text))
    }
}

impl Index<Sym> for Strings {
    type Output = str;

    fn index(&self, sym: Sym) -> &str {
        DefaultSymbol::try_from_usize(sym.index())
            .and_then(|symbol| self.0.resolve(symbol))
            .unwrap_or_default()
    }
}
