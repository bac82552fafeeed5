//! Interned text.

use std::hash::{BuildHasher, Hasher};
use std::ops::Index;
use std::sync::OnceLock;

use bstr::ByteSlice;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use serde::de::{DeserializeSeed, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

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

/// A table in which equal strings are stored once, numbered in the order in which they came.
///
/// It is serialised as a list of strings. Each keeps its number on the way back, even if two have become equal.
#[derive(Clone, Debug)]
pub struct Strings {
    texts: Texts,
    /// Made at the first search, since most tables that are deserialised are only read.
    lookup: OnceLock<Lookup>,
}

/// Strings, one after another.
#[derive(Clone, Debug, Default, PartialEq)]
struct Texts {
    buffer: String,
    ends: Vec<usize>,
}

/// The first symbol of each text, by its hash.
#[derive(Clone, Debug)]
struct Lookup {
    hasher: RandomState,
    symbols: HashTable<Sym>,
}

impl Strings {
    pub fn intern(&mut self, text: &str) -> Sym {
        self.lookup();
        let lookup = self.lookup.get_mut().expect("it has just been made");
        match lookup.entry(&self.texts, text.as_bytes()) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => *place.insert(self.texts.push(text)).get(),
        }
    }

    /// Makes room for this many more strings.
    pub fn reserve(&mut self, count: usize) {
        self.lookup = Lookup::of(&self.texts, count).into();
    }

    /// Interns text that should be UTF-8; bytes that aren't become replacement characters.
    pub fn intern_bytes(&mut self, text: &[u8]) -> Sym {
        self.intern(&text.to_str_lossy())
    }

    pub fn find(&self, text: &str) -> Option<Sym> {
        let Lookup { hasher, symbols } = self.lookup();
        symbols.find(hash(hasher, text.as_bytes()), |&sym| self.texts.bytes(sym) == text.as_bytes()).copied()
    }

    pub fn count(&self) -> usize {
        self.texts.ends.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Sym, &str)> {
        (0..self.count() as u32).map(|index| (Sym(index), &self[Sym(index)]))
    }

    fn lookup(&self) -> &Lookup {
        self.lookup.get_or_init(|| Lookup::of(&self.texts, 0))
    }
}

impl Texts {
    fn push(&mut self, text: &str) -> Sym {
        self.buffer.push_str(text);
        self.ends.push(self.buffer.len());
        Sym(self.ends.len() as u32 - 1)
    }

    /// Empty for a symbol of another table that lies past the end of this one.
    #[inline]
    fn range(&self, sym: Sym) -> std::ops::Range<usize> {
        let Some(&end) = self.ends.get(sym.index()) else { return 0..0 };
        sym.index().checked_sub(1).map_or(0, |before| self.ends[before])..end
    }

    /// Unlike a slice of text, this needs no check that it starts and ends between characters.
    #[inline(always)]
    fn bytes(&self, sym: Sym) -> &[u8] {
        &self.buffer.as_bytes()[self.range(sym)]
    }
}

impl Lookup {
    fn of(texts: &Texts, room: usize) -> Self {
        let symbols = HashTable::with_capacity(texts.ends.len() + room);
        let mut lookup = Self { hasher: RandomState::default(), symbols };
        for sym in (0..texts.ends.len() as u32).map(Sym) {
            lookup.entry(texts, texts.bytes(sym)).or_insert(sym);
        }
        lookup
    }

    #[inline]
    fn entry(&mut self, texts: &Texts, text: &[u8]) -> Entry<'_, Sym> {
        let hash = |bytes: &[u8]| hash(&self.hasher, bytes);
        self.symbols.entry(hash(text), |&sym| texts.bytes(sym) == text, |&sym| hash(texts.bytes(sym)))
    }
}

/// `hash_one` would spend a further round on the length, which only keys of several parts need.
#[inline]
fn hash(hasher: &RandomState, bytes: &[u8]) -> u64 {
    let mut hasher = hasher.build_hasher();
    hasher.write(bytes);
    hasher.finish()
}

impl Default for Strings {
    fn default() -> Self {
        Self { texts: Texts { buffer: String::new(), ends: vec![0] }, lookup: OnceLock::new() }
    }
}

impl PartialEq for Strings {
    fn eq(&self, other: &Self) -> bool {
        self.texts == other.texts
    }
}

impl Index<Sym> for Strings {
    type Output = str;

    #[inline]
    fn index(&self, sym: Sym) -> &str {
        &self.texts.buffer[self.texts.range(sym)]
    }
}

impl Serialize for Strings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(|(_, text)| text))
    }
}

impl<'de> Deserialize<'de> for Strings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut texts = Texts::default();
        deserializer.deserialize_seq(&mut texts)?;
        Ok(Self { texts, lookup: OnceLock::new() })
    }
}

/// Appends a string or a list of them, without an allocation for each.
impl<'de> Visitor<'de> for &mut Texts {
    type Value = ();

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a list of strings")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while list.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.push(text);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Texts {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_that_have_become_equal_keep_their_numbers() {
        let bytes = postcard::to_allocvec(&["", "a", "é", "a", "b"][..]).unwrap();
        let mut strings: Strings = postcard::from_bytes(&bytes).unwrap();
        assert!(strings.lookup.get().is_none());
        assert_eq!([3, 4, 5].map(|index| &strings[Sym(index)]), ["a", "b", ""]);
        assert_eq!(postcard::to_allocvec(&strings).unwrap(), bytes);
        assert_eq!(["a", "b", "c", "", "c"].map(|text| strings.intern(text)), [1, 4, 5, 0, 5].map(Sym));
        assert_eq!(["é", "d"].map(|text| strings.find(text)), [Some(Sym(2)), None]);
    }
}
