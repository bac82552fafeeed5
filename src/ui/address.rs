//! Keeps the view in the address bar and the browser's history.

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use gloo::utils::{history, window};
use wasm_bindgen::JsValue;

use super::browser;
use super::files::{Origin, Shelf};
use crate::analysis::compare::Side;
use crate::document::Document;
use crate::program::file_name;
use crate::view::Link;

/// Changes in quicker succession, such as play or scrubbing, share one entry of the history.
const BURST_MS: f64 = 350.0;
/// Browsers refuse a page that rewrites its address more often, so quicker changes wait for a rest this long.
const REST_MS: u32 = 120;
/// How long they wait at most. A write costs the browser a fifth of a frame.
const LONGEST_WAIT_MS: f64 = 1000.0;

fn current_fragment() -> String {
    window().location().hash().unwrap_or_default()
}

pub fn current() -> Link {
    Link::parse(&current_fragment())
}

/// Lets Back return to this view after the next one has taken its address.
pub fn keep_in_history() {
    let _ = history().push_state(&JsValue::NULL, "");
}

/// What a link calls a local file's content.
pub fn id(document: &Document) -> String {
    format!("{:016x}", document.fingerprint())
}

/// Adds the keys that say what is open. A local file is known by its name, without folders, and its content.
pub fn identify(link: &mut Link, side: Side, shelf: &Shelf, document: &Document) {
    let mut add = |key: &str, value: &str| link.add(&Link::key(side, key), Some(value));
    match &shelf.origin {
        Origin::Example(example) => add("example", example.id),
        Origin::Web(address) => add("url", address),
        Origin::Local(_) => {
            add("file", file_name(&document.file));
            add("id", &id(document));
        }
    }
    if shelf.catalog.modules.len() > 1 {
        add("module", &shelf.catalog.modules[shelf.module].label);
    }
}

#[derive(Default)]
pub struct Address {
    last_change: f64,
    last_write: f64,
    postponed: Option<(Rc<dyn Fn()>, Timeout)>,
}

impl Address {
    /// Shows a link. Unless it `continues` the last change, it gets its own entry in the history.
    pub fn show(&mut self, link: &Link, continues: bool) {
        let (now, fragment) = (browser::now(), link.to_string());
        let rested = now - std::mem::replace(&mut self.last_change, now);
        let ends_burst = !continues && rested > BURST_MS;
        // Back must lead to the view that was left, and not to one on the way there.
        if let Some((write, _)) = self.postponed.take().filter(|_| ends_burst) {
            write();
        }
        let shown = current_fragment();
        let is_new_entry = ends_burst && Link::parse(&shown) != *link;
        let write = move || {
            // Back or Forward can come while a write waits, and before the page hears of it.
            if current_fragment() != shown {
                return;
            }
            let write = if is_new_entry {
                web_sys::History::push_state_with_url
            } else {
                web_sys::History::replace_state_with_url
            };
            let _ = write(&history(), &JsValue::NULL, "", Some(&fragment));
        };
        if rested >= REST_MS.into() || now - self.last_write >= LONGEST_WAIT_MS {
            self.last_write = now;
            write();
        } else {
            self.postponed = Some((Rc::new(write.clone()), Timeout::new(REST_MS, write)));
        }
    }

    /// Makes the next change a new entry, however soon it comes.
    pub fn end_burst(&mut self) {
        self.last_change = f64::NEG_INFINITY;
    }

    /// Drops a write that is still to come, since the user has gone elsewhere.
    pub fn forget(&mut self) {
        self.postponed = None;
    }
}
