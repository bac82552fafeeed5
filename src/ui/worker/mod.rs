//! The worker that reads, replays and compares, so that the page never waits.
//!
//! Each job gets a new worker: ending one cancels its job, and is the only way to give WebAssembly memory back.

mod blob_file;
mod client;
mod server;

use serde::Serialize;

pub use self::client::{Starting, Worker};
pub use self::server::serve;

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

/// `None` if there is no memory for the value. Finding that out later would end the page.
fn decode<T: serde::de::DeserializeOwned>(bytes: wasm_bindgen::JsValue) -> Option<T> {
    /// A value takes about this many times the bytes of its message, while it is made and first shown.
    const GROWTH: usize = 4;
    let bytes = js_sys::Uint8Array::from(bytes);
    let mut room = Vec::<u8>::new();
    room.try_reserve((bytes.length() as usize).saturating_mul(GROWTH)).ok()?;
    drop(std::hint::black_box(room));
    Some(postcard::from_bytes(&bytes.to_vec()).expect("page and worker are of one build"))
}
