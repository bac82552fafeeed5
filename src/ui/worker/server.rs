//! The worker's side.

use std::cell::Cell;

use js_sys::{Array, Date};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use super::blob_file::BlobFile;
use super::{BUILD, Reply, Task, decode, encode, reserve_heap};
use crate::analysis::compare::Comparison;
use crate::document::{Catalog, Document, Progress};
use crate::input::File;

/// The page draws each report, and shares the processor with us.
const PROGRESS_INTERVAL_MS: f64 = 100.0;

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

/// Answers requests from now on.
pub fn serve() {
    reserve_heap();
    let listener =
        Closure::<dyn Fn(MessageEvent)>::new(|event: MessageEvent| answer(event.data().unchecked_into()));
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    scope().post_message(&BUILD.into()).expect("text can be posted");
}

fn send(reply: &Reply) {
    /// Enough for most documents, which would be copied again and again while a buffer grew.
    const ROOM: usize = 24 << 20;
    let bytes = encode(reply, ROOM);
    scope().post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer())).expect("bytes can be posted");
}

fn answer(request: Array) {
    let (names, blobs): (Vec<String>, Array) = (decode(request.get(1)), request.get(2).unchecked_into());
    let files: Vec<_> = names
        .into_iter()
        .zip(blobs)
        .map(|(name, blob)| BlobFile { name, blob: blob.unchecked_into() })
        .collect();
    let files: Vec<&dyn File> = files.iter().map(|file| file as _).collect();
    let last_report = Cell::new(Date::now());
    let progress = |progress: Progress| {
        if Date::now() - last_report.get() >= PROGRESS_INTERVAL_MS {
            last_report.set(Date::now());
            send(&Reply::Progress(progress));
        }
    };
    let open_document = || decode::<Document>(request.get(3));
    send(&match decode(request.get(0)) {
        Task::Scan => Reply::Scanned(Catalog::scan(&files, &progress)),
        Task::Open(catalog, module) => Reply::Done(open(&catalog, &files, module, None, &progress)),
        Task::Compare(catalog, module) => {
            Reply::Done(open(&catalog, &files, module, Some(open_document()), &progress))
        }
        Task::JoinLater(catalog) => {
            let mut document = open_document();
            let problems = catalog.join_later(&files, &mut document, &progress);
            if problems.is_some() {
                send(&Reply::Joined(document.into()));
            }
            Reply::Done(problems.unwrap_or_default())
        }
    });
}

/// Sends a module, alone or compared with `first`, and gives the problems.
fn open(
    catalog: &Catalog,
    files: &[&dyn File],
    module: usize,
    first: Option<Document>,
    progress: &dyn Fn(Progress),
) -> Vec<String> {
    let mut document = match catalog.open(files, module, progress) {
        Ok(document) => Box::new(document),
        Err(failure) => return vec![failure.to_string()],
    };
    if first.is_none() {
        // The first picture doesn't wait for the companions.
        let reply = Reply::Opened(document);
        send(&reply);
        match reply {
            Reply::Opened(sent) if catalog.has_companions(module) => document = sent,
            _ => return Vec::new(),
        }
    }
    let problems = catalog.join(files, module, &mut document, progress);
    send(&match first {
        Some(first) => {
            let comparison = Comparison::new(&first.timeline, &document.timeline);
            Reply::Compared(document, comparison.into())
        }
        None => Reply::Joined(document),
    });
    problems
}
