//! Small services of the browser.

use gloo::timers::callback::Timeout;
use gloo::utils::{document, window};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{
    AbortSignal, Blob, BlobPropertyBag, Element, HtmlAnchorElement, ReferrerPolicy, RequestCredentials,
    RequestInit, ResizeObserver, Response, Url,
};

/// Milliseconds since the page was opened.
pub fn now() -> f64 {
    window().performance().map_or(0.0, |performance| performance.now())
}

/// Calls back once what has been drawn so far is on screen.
pub fn after_paint(then: impl FnOnce() + 'static) {
    let in_frame = Closure::once_into_js(move || drop(Timeout::new(0, then).forget()));
    let _ = window().request_animation_frame(in_frame.unchecked_ref());
}

/// Sets a User Timing mark.
pub fn mark(name: &str) {
    if let Some(performance) = window().performance() {
        let _ = performance.mark(name);
    }
}

/// Records a User Timing measure from `start` until now.
pub fn measure(name: &str, start: f64) {
    #[wasm_bindgen]
    extern "C" {
        // web-sys has the form with options only among its unstable APIs.
        #[wasm_bindgen(js_namespace = performance, js_name = measure)]
        fn record(name: &str, options: &js_sys::Object);
    }
    let options = js_sys::Object::new();
    let _ = js_sys::Reflect::set(&options, &"start".into(), &start.into());
    record(name, &options);
}

pub fn prefers(media: &str) -> bool {
    window().match_media(media).ok().flatten().is_some_and(|query| query.matches())
}

/// How long a movement may take, in milliseconds.
pub fn motion_allowed() -> f64 {
    if prefers("(prefers-reduced-motion: reduce)") { 0.0 } else { f64::INFINITY }
}

pub fn create<T: JsCast>(tag: &str) -> T {
    document().create_element(tag).expect("the tag is valid").unchecked_into()
}

pub fn blob(bytes: &[u8], media_type: &str) -> Blob {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    Blob::new_with_u8_array_sequence_and_options(&Array::of1(&Uint8Array::from(bytes)), &options)
        .expect("bytes make a blob")
}

pub fn download(name: &str, content: &Blob) {
    /// The browser reads the address some time after the click.
    const KEEP_MS: u32 = 60_000;
    let Ok(address) = Url::create_object_url_with_blob(content) else { return };
    let link: HtmlAnchorElement = create("a");
    link.set_href(&address);
    link.set_download(name);
    link.click();
    Timeout::new(KEEP_MS, move || drop(Url::revoke_object_url(&address))).forget();
}

/// Says whether the browser allowed it. Only a secure page has a clipboard.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && clipboard.write_text(text).await.is_ok()
}

/// Why a download failed.
pub enum FetchError {
    /// Browsers don't tell a page whether it was the network or CORS.
    NoAnswer,
    Status(u16),
}

/// Downloads a file without cookies, credentials or referrer.
pub async fn fetch(address: &str, signal: Option<&AbortSignal>) -> Result<Blob, FetchError> {
    let options = RequestInit::new();
    options.set_credentials(RequestCredentials::Omit);
    options.set_referrer_policy(ReferrerPolicy::NoReferrer);
    options.set_signal(signal);
    let failed = |_| FetchError::NoAnswer;
    let response: Response =
        window().fetch_with_str_and_init(address, &options).await.map_err(failed)?.unchecked_into();
    if !response.ok() {
        return Err(FetchError::Status(response.status()));
    }
    Ok(response.blob().map_err(failed)?.await.map_err(failed)?.unchecked_into())
}

/// The bytes of one of the page's own files.
pub async fn fetch_own(address: &str) -> Option<Vec<u8>> {
    let response: Response = window().fetch_with_str(address).await.ok()?.unchecked_into();
    if !response.ok() {
        return None;
    }
    let buffer = response.array_buffer().ok()?.await.ok()?;
    Some(Uint8Array::new(&buffer).to_vec())
}

/// Calls back when an element changes size, until it is dropped.
pub struct SizeWatch(
    ResizeObserver,
    #[expect(dead_code, reason = "kept alive for the observer")] Closure<dyn Fn()>,
);

impl SizeWatch {
    pub fn new(element: &Element, changed: impl Fn() + 'static) -> Self {
        let changed = Closure::<dyn Fn()>::new(changed);
        let observer =
            ResizeObserver::new(changed.as_ref().unchecked_ref()).expect("browsers have ResizeObserver");
        observer.observe(element);
        Self(observer, changed)
    }
}

impl Drop for SizeWatch {
    fn drop(&mut self) {
        self.0.disconnect();
    }
}
