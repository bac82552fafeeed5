//! What all answers for scripts share.

use serde::{Serialize, Serializer};

use super::files::caveats;
use crate::compilation::{Compilation, Place};
use crate::program::Phase;

/// Which module an answer is about, and how far it can be trusted.
#[derive(Serialize)]
pub struct Heading<'a> {
    pub module: &'a str,
    pub file: &'a str,
    pub stage: &'static str,
    partial: bool,
    caveats: Vec<String>,
}

impl<'a> Heading<'a> {
    pub fn of(compilation: &'a Compilation) -> Self {
        let module = &compilation.first().program().name;
        Self {
            module,
            file: compilation.file(),
            stage: super::stage::key(compilation, compilation.last()),
            partial: compilation.is_partial(),
            caveats: caveats(compilation),
        }
    }
}

/// One of XLA's times, which have 32 bits. Written as such, 0.1 doesn't become 0.10000000149011612.
#[derive(Clone, Copy)]
pub struct Micros(pub f64);

impl Serialize for Micros {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let time = self.0 as f32;
        // JSON has no `inf`, `-inf` or `NaN`.
        if time.is_finite() { serializer.serialize_f32(time) } else { serializer.collect_str(&time) }
    }
}

/// A text that the file may leave out.
pub fn stated(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

#[derive(Serialize)]
pub struct PlaceJson {
    pub scope: Option<String>,
    pub phase: Option<&'static str>,
    pub source: Option<String>,
}

impl PlaceJson {
    /// It has only what the node itself states.
    pub fn of(place: &Place) -> Self {
        let place = if place.is_borrowed { &Place::default() } else { place };
        let phase = match place.phase {
            Phase::Plain => None,
            Phase::Forward => Some("forward"),
            Phase::Rematerialised => Some("recomputed"),
            Phase::Backward => Some("backward"),
        };
        Self {
            scope: stated(&place.scope).map(str::to_owned),
            phase,
            source: stated(&place.line).map(str::to_owned),
        }
    }
}

/// Writes a total as its bare number.
pub fn value<S: serde::Serializer>(total: &crate::program::Total, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(total.value)
}
