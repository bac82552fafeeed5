//! The page's side.

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, unbounded};
use gloo::events::{EventListener, EventListenerOptions};
use js_sys::Array;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MessageEvent, Url};

use super::{Reply, Task, decode, encode};
use crate::document::Document;
use crate::ui::browser;
use crate::ui::files::Files;

/// Starts the module that the first message brings. Its `main` then takes over the messages.
const BOOT: &str = "\nonmessage = event => wasm_bindgen.initSync({ module: event.data });";
const CRASHED: &str = "The reader stopped, most likely because the browser ran out of memory. \
                       Close other tabs and try again, or use the command line.";

/// wasm-bindgen's script, as this page was loaded with it.
#[derive(PartialEq)]
pub struct Glue {
    pub text: String,
    /// Whether the page is one HTML file, without a site around it.
    pub is_inline: bool,
    worker_address: String,
}

impl Glue {
    pub async fn load() -> Option<Self> {
        let script = gloo::utils::document().get_element_by_id("glue")?;
        let text = match script.get_attribute("src") {
            Some(address) => String::from_utf8(browser::fetch_own(&address).await?).ok()?,
            None => script.text_content()?,
        };
        let worker_script = browser::blob(format!("{text}{BOOT}").as_bytes(), "text/javascript");
        let worker_address = Url::create_object_url_with_blob(&worker_script).ok()?;
        Some(Self { text, is_inline: !script.has_attribute("src"), worker_address })
    }
}

/// A running worker. Dropping it ends it.
pub struct Worker {
    worker: web_sys::Worker,
    /// `None` stands for a crash.
    replies: UnboundedReceiver<Option<JsValue>>,
    _listeners: [EventListener; 2],
}

impl Worker {
    pub fn new(glue: &Glue) -> Option<Self> {
        let worker = web_sys::Worker::new(&glue.worker_address).ok()?;
        worker.post_message(&wasm_bindgen::module()).ok()?;
        let (sender, replies) = unbounded();
        let listen = |kind| {
            let sender = sender.clone();
            EventListener::new_with_options(
                &worker,
                kind,
                EventListenerOptions::enable_prevent_default(),
                move |event| {
                    event.prevent_default();
                    let _ = sender.unbounded_send(event.dyn_ref().map(MessageEvent::data));
                },
            )
        };
        Some(Self { _listeners: [listen("message"), listen("error")], worker, replies })
    }

    pub fn ask(&self, task: &Task, files: &Files, document: Option<&Document>) {
        let names: Vec<_> = files.iter().map(|(name, _)| name.clone()).collect();
        let blobs: Array = files.iter().map(|(_, blob)| blob).collect();
        let document = document.map_or(JsValue::NULL, |document| encode(document).into());
        let request = Array::of4(&encode(task), &encode(&names), &blobs, &document);
        self.worker.post_message(&request).expect("bytes and files can be posted");
    }

    pub async fn reply(&mut self) -> Result<Reply, String> {
        self.replies.next().await.flatten().map(decode).ok_or_else(|| CRASHED.to_owned())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
