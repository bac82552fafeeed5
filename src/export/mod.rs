//! Results as files.

mod markdown;
pub mod page;
pub mod svg;
mod tables;

pub use markdown::{bug_report, markdown};
pub use tables::Data;
