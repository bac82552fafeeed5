//! Results as files.

mod markdown;
pub mod page;
mod session;
pub mod svg;
mod tables;

pub use markdown::{bug_report, markdown};
pub use session::summary;
pub use tables::Data;
