//! The worker that reads, replays and compares, so that the page never waits.
//!
//! Each job gets a new worker: ending one cancels its job, and is the only way to give WebAssembly memory back.

mod blob_file;
mod client;
mod server;

use serde::{Deserialize, Serialize};

pub use self::client::{Starting, Worker};
pub use self::server::serve;
use crate::analysis::compare::Comparison;
use crate::document::{Catalog, Document, Progress};

/// A hash of the sources. A worker's first message is its own, so a page never works with another build's.
pub const BUILD: &str = env!("FUSIONSCOPE_BUILD");

/// A request is posted as an array: this task, the files' names, the files, and for some tasks a document.
#[derive(Serialize, Deserialize)]
pub enum Task {
    /// Answered by `Scanned`.
    Scan,
    /// Answered by `Opened`, then `Joined` if there are companions, then `Done`.
    Open(Catalog, usize),
    /// Tries the files as companions of the document. Answered by `Joined` if any is, then `Done`.
    JoinLater(Catalog),
    /// Opens a module and compares the document with it. Answered by `Compared`, then `Done`.
    Compare(Catalog, usize),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Progress(Progress),
    Scanned(Catalog),
    Opened(Box<Document>),
    Joined(Box<Document>),
    Compared(Box<Document>, Box<Comparison>),
    /// With any messages for the user.
    Done(Vec<String>),
}

/// The allocator would otherwise ask for memory in a thousand small steps. Pages that stay untouched are free.
pub fn reserve_heap() {
    drop(std::hint::black_box(buffer(64 << 20)));
}

/// An empty buffer, with that much room if memory allows.
fn buffer(room: usize) -> Vec<u8> {
    let mut buffer = Vec::new();
    let _ = buffer.try_reserve(room);
    buffer
}

fn encode(value: &impl Serialize, room: usize) -> js_sys::Uint8Array {
    postcard::to_extend(value, buffer(room)).expect("messages hold only plain data").as_slice().into()
}

fn decode<T: serde::de::DeserializeOwned>(bytes: wasm_bindgen::JsValue) -> T {
    postcard::from_bytes(&js_sys::Uint8Array::from(bytes).to_vec()).expect("page and worker are of one build")
}
