//! Results as files.

pub mod page;
pub mod svg;
