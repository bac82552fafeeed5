//! Getting files from the user or the web, and having the worker open them.

mod choose;
mod examples;
mod job;
mod origin;

use std::rc::Rc;

pub use self::choose::{chosen, dropped, pick};
pub use self::examples::EXAMPLES;
pub use self::job::{Event, Goal, Job, Shelf, Status};
pub use self::origin::{Origin, foreign_host};

/// Files with their relative paths.
pub type Files = Rc<[(String, web_sys::Blob)]>;
