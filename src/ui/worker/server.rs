//! The worker's side.

use std::cell::Cell;

use js_sys::{Array, Date};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use super::blob_file::{BlobFile, Blobs};
use super::{decode, encode};
use crate::compilation::{Reply, Task};
use crate::input::File;

/// The page draws each report, and shares the processor with us.
const PROGRESS_INTERVAL_MS: f64 = 100.0;

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

/// Answers requests from now on.
pub fn serve() {
    let listener =
        Closure::<dyn Fn(MessageEvent)>::new(|event: MessageEvent| answer(event.data().unchecked_into()));
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    scope().post_message(&"ready".into()).expect("text can be posted");
}

fn send(reply: &Reply) {
    /// Enough for most documents, which would be copied again and again while a buffer grew.
    const ROOM: usize = 24 << 20;
    let bytes = encode(reply, ROOM);
    scope().post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer())).expect("bytes can be posted");
}

/// A request is an array: the task, the files' names, and the files.
fn answer(request: Array) {
    let (Some(task), Some(names)) = (decode::<Task>(request.get(0)), decode::<Vec<String>>(request.get(1)))
    else {
        wasm_bindgen::throw_str("out of memory");
    };
    let blobs =
        &Blobs::new(request.get(2).unchecked_into::<Array>().iter().map(JsCast::unchecked_into).collect());
    let files =
        Vec::from_iter(names.into_iter().zip(0..).map(|(name, index)| BlobFile { name, blobs, index }));
    let files: Vec<&dyn File> = files.iter().map(|file| file as _).collect();
    let last_report = Cell::new(Date::now());
    task.run(&files, &|reply| {
        if matches!(reply, Reply::Progress(_)) && Date::now() - last_report.get() < PROGRESS_INTERVAL_MS {
            return;
        }
        send(reply);
        last_report.set(Date::now());
    });
}
