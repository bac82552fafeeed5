//! The page's side.

use std::cell::RefCell;

use futures::channel::mpsc::{UnboundedReceiver, unbounded};
use futures::future::RemoteHandle;
use futures::{FutureExt, StreamExt};
use gloo::events::{EventListener, EventListenerOptions};
use js_sys::Array;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, MessageEvent, Url};
use yew::Callback;

use super::{decode, encode};
use crate::compilation::{Reply, Task};
use crate::export::page::Part;
use crate::report::files::{OUT_OF_MEMORY, UNAVAILABLE};
use crate::ui::{assets, browser};

/// Starts the module that the first message brings. Its `main` then takes over the messages. One that can't be
/// received, for lack of memory, must reach the page as a crash, or the page would wait for ever.
const BOOT: &[u8] = b"
onmessage = event => wasm_bindgen.initSync({ module: event.data });
onmessageerror = reportError;";

thread_local! {
    /// The address of the page's own script, with [`BOOT`] after it.
    static SCRIPT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// A worker that is starting, or has started. Dropping it ends it.
pub type Starting = RemoteHandle<Result<Worker, String>>;

/// A running worker. Dropping it ends it.
pub struct Worker {
    worker: web_sys::Worker,
    /// `None` stands for a crash.
    messages: UnboundedReceiver<Option<JsValue>>,
    _listeners: [EventListener; 3],
}

async fn script() -> Option<String> {
    if SCRIPT.with_borrow(Option::is_none) {
        let script = [&assets::load(Part::Script).await?, BOOT].concat();
        SCRIPT.set(Url::create_object_url_with_blob(&browser::blob(&script, "text/javascript")).ok());
    }
    SCRIPT.with_borrow(Clone::clone)
}

impl Worker {
    pub fn start() -> Starting {
        let (work, starting) =
            async { Self::new().await.ok_or_else(|| UNAVAILABLE.to_owned()) }.remote_handle();
        wasm_bindgen_futures::spawn_local(work);
        starting
    }

    async fn new() -> Option<Self> {
        let worker = web_sys::Worker::new(&script().await?).ok()?;
        // The page and all workers share the compiled code, and what the browser has learnt about making it fast.
        worker.post_message(&wasm_bindgen::module()).ok()?;
        let (sender, messages) = unbounded();
        let listen = |kind| {
            let (sender, options) = (sender.clone(), EventListenerOptions::enable_prevent_default());
            EventListener::new_with_options(&worker, kind, options, move |event| {
                event.prevent_default();
                let message = if kind == "message" { event.dyn_ref() } else { None };
                let _ = sender.unbounded_send(message.map(MessageEvent::data));
            })
        };
        let mut worker =
            Self { _listeners: ["message", "messageerror", "error"].map(listen), worker, messages };
        let _greeting = worker.messages.next().await??;
        Some(worker)
    }

    /// Has a task done, and passes on each reply up to the last.
    pub async fn ask(
        &mut self,
        task: &Task,
        files: &[(String, Blob)],
        answer: &Callback<Reply>,
    ) -> Result<(), &'static str> {
        let names: Vec<_> = files.iter().map(|(name, _)| name.as_str()).collect();
        let blobs: Array = files.iter().map(|(_, blob)| blob).collect();
        let request = Array::of3(&encode(task, 0), &encode(&names, 0), &blobs);
        self.worker.post_message(&request).expect("bytes and files can be posted");
        loop {
            let reply: Reply = self.messages.next().await.flatten().and_then(decode).ok_or(OUT_OF_MEMORY)?;
            let is_last = matches!(reply, Reply::Scanned(_) | Reply::Done(_));
            if matches!(reply, Reply::Opened(..)) {
                // Decoding a large module and drawing it each take long enough for a task of their own.
                gloo::timers::future::TimeoutFuture::new(0).await;
            }
            answer.emit(reply);
            if is_last {
                return Ok(());
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
