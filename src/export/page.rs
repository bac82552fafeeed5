//! One HTML file that holds the viewer, and perhaps a session, and opens from `file://`.
//!
//! A saved session is only ever read by the viewer that is saved with it, so its encoding needs no version.

use std::io::{Read, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::analysis::compare::{Comparison, Side};
use crate::document::Document;
use crate::view::{Link, Session, ViewState};

const STYLE: &str = include_str!("../../static/style.css");
const BOOT: &str = r#"wasm_bindgen({module_or_path:fetch(document.getElementById("wasm").href).then(r=>new Response(r.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer())})"#;

/// The built page.
pub struct Viewer {
    /// wasm-bindgen's script.
    pub glue: String,
    pub gzipped_wasm: Vec<u8>,
}

/// What a saved page opens with.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    pub first: Document,
    pub second: Option<(Document, Comparison)>,
    pub fragment: String,
}

/// What the user agrees to hand on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Consent {
    pub source_text: bool,
    pub directories: bool,
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::new(4));
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("writing to memory doesn't fail")
}

impl Saved {
    fn encode(&self) -> String {
        BASE64_STANDARD.encode(gzip(&postcard::to_allocvec(self).expect("a session has only plain data")))
    }

    /// Reads the text of a page's `saved` element. `None` if it is damaged.
    pub fn decode(text: &str) -> Option<Self> {
        let mut bytes = Vec::new();
        GzDecoder::new(&BASE64_STANDARD.decode(text.trim()).ok()?[..]).read_to_end(&mut bytes).ok()?;
        postcard::from_bytes(&bytes).ok()
    }
}

fn redacted(mut document: Document, consent: Consent) -> Document {
    if !consent.source_text {
        document.companions.forget_source_text();
    }
    if !consent.directories {
        document.forget_directories();
    }
    document
}

impl Viewer {
    /// A page that opens on this view of a session.
    pub fn page_of(&self, session: &Session, view: &ViewState, consent: Consent) -> String {
        let document = |side| redacted(session.subject(side).document.clone(), consent);
        let second = session.comparison().map(|comparison| (document(Side::B), comparison.clone()));
        let mut link = Link::default();
        view.write(session, &mut link);
        self.page(Some(&Saved { first: document(Side::A), second, fragment: link.to_string() }))
    }

    /// The whole HTML file. Nothing in it is the user's text: the session is in base64.
    pub fn page(&self, saved: Option<&Saved>) -> String {
        let hash = |script: &str| format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(script)));
        let (glue, wasm) = (&self.glue, BASE64_STANDARD.encode(&self.gzipped_wasm));
        let saved = saved
            .map(|saved| format!("<script id=\"saved\" type=\"text/plain\">{}</script>\n", saved.encode()));
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; \
             script-src 'wasm-unsafe-eval' {} {}; worker-src blob:; connect-src data: https: http:; \
             style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>fusionscope</title>\n<link rel=\"icon\" href=\"data:image/svg+xml;base64,{}\">\n\
             <style>{STYLE}</style>\n</head>\n<body>\n<div id=\"app\"></div>\n\
             <a id=\"wasm\" hidden href=\"data:application/gzip;base64,{wasm}\"></a>\n\
             {}<script id=\"glue\">{glue}</script>\n<script>{BOOT}</script>\n</body>\n</html>\n",
            hash(glue),
            hash(BOOT),
            BASE64_STANDARD.encode(include_bytes!("../../static/icon.svg")),
            saved.unwrap_or_default(),
        )
    }
}
