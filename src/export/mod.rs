//! Results as files.

mod controls;
mod filtered;
mod markdown;
pub mod page;
mod private;
pub mod svg;
mod tables;

pub use controls::harmless;
pub use markdown::{markdown, summary};
pub use private::{Consent, Rule, shareable};
pub use tables::Data;
