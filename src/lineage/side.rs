//! The two sides of a comparison.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// A is the baseline, and B is what it became.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    #[default]
    A,
    B,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::A, Self::B];

    pub fn other(self) -> Self {
        match self {
            Self::A => Self::B,
            Self::B => Self::A,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::A => "A",
            Self::B => "B",
        }
    }
}

/// A value for each side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Both<T> {
    pub a: T,
    pub b: T,
}

impl<T> Both<T> {
    /// Nothing, unless each side has a value.
    pub fn try_from_fn(mut value: impl FnMut(Side) -> Option<T>) -> Option<Self> {
        Some(Self { a: value(Side::A)?, b: value(Side::B)? })
    }

    pub fn from_fn(mut value: impl FnMut(Side) -> T) -> Self {
        Self { a: value(Side::A), b: value(Side::B) }
    }
}

impl Both<u64> {
    /// B less A.
    pub fn growth(self) -> i64 {
        let signed = |value| i64::try_from(value).unwrap_or(i64::MAX);
        signed(self.b) - signed(self.a)
    }
}

impl<T> Index<Side> for Both<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::A => &self.a,
            Side::B => &self.b,
        }
    }
}

impl<T> IndexMut<Side> for Both<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::A => &mut self.a,
            Side::B => &mut self.b,
        }
    }
}
