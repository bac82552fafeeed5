//! Keeps the view in the address bar and the browser's history.

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use gloo::utils::{history, window};
use wasm_bindgen::JsValue;

use super::browser;
use crate::view::{Entry, Link};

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

#[derive(Default)]
pub struct Address {
    last_change: f64,
    last_write: f64,
    postponed: Option<(Rc<dyn Fn()>, Timeout)>,
}

impl Address {
    pub fn show(&mut self, link: &Link, entry: Entry) {
        let (now, fragment) = (browser::now(), link.to_string());
        let rested = now - std::mem::replace(&mut self.last_change, now);
        let ends_burst = entry == Entry::New || entry == Entry::Stepping && rested > BURST_MS;
        // Back must lead to the view that was left, and not to one on the way there.
        if let Some((write, _)) = self.postponed.take()
            && ends_burst
        {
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
        if is_new_entry || rested >= REST_MS.into() || now - self.last_write >= LONGEST_WAIT_MS {
            self.last_write = now;
            write();
        } else {
            self.postponed = Some((Rc::new(write.clone()), Timeout::new(REST_MS, write)));
        }
    }

    /// Drops a write that is still to come, since the user has gone elsewhere.
    pub fn forget(&mut self) {
        self.postponed = None;
    }
}
