//! Results as files.

mod controls;
mod markdown;
pub mod page;
mod private;
mod session;
pub mod svg;
mod tables;

pub use controls::harmless;
pub use markdown::{bug_report, markdown};
pub use private::{Consent, Rule, shareable};
pub use session::summary;
pub use tables::Data;
