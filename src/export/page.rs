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
/// Unpacks and starts the page.
const BOOT: &str = r#"
const unpack = async id => {
  const packed = await fetch(document.getElementById(id).href);
  return new Response(packed.body.pipeThrough(new DecompressionStream("gzip")));
};
Promise.all([unpack("script").then(it => it.text()), unpack("module").then(it => it.arrayBuffer())]).then(([text, module]) => {
  document.head.append(Object.assign(document.createElement("script"), { text }));
  wasm_bindgen({ module_or_path: module });
});
"#;

/// One of the files that Trunk builds: wasm-bindgen's script and the WebAssembly module, for page and worker.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Script,
    Module,
    WorkerScript,
    WorkerModule,
}

impl Part {
    pub const ALL: [Self; 4] = [Self::Script, Self::Module, Self::WorkerScript, Self::WorkerModule];

    /// The id of the element that has its address.
    pub fn id(self) -> &'static str {
        ["script", "module", "worker-script", "worker-module"][self as usize]
    }

    /// How its file's name ends.
    pub fn suffix(self) -> &'static str {
        if matches!(self, Self::Script | Self::WorkerScript) { ".js" } else { "_bg.wasm" }
    }
}

/// The built page: each [`Part`] in order, gzipped.
#[derive(Default)]
pub struct Viewer(pub [Vec<u8>; 4]);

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

pub fn gunzip(packed: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    GzDecoder::new(packed).read_to_end(&mut bytes).ok().map(|_| bytes)
}

impl Saved {
    fn encode(&self) -> String {
        BASE64_STANDARD.encode(gzip(&postcard::to_allocvec(self).expect("a session has only plain data")))
    }

    /// Reads the text of a page's `saved` element. `None` if it is damaged.
    pub fn decode(text: &str) -> Option<Self> {
        postcard::from_bytes(&gunzip(&BASE64_STANDARD.decode(text.trim()).ok()?)?).ok()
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
        let scripts = [BOOT.into(), gunzip(&self.0[Part::Script as usize]).unwrap_or_default()];
        let hashes = scripts
            .map(|script| format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(script))))
            .join(" ");
        let link = |part: Part| {
            let content = BASE64_STANDARD.encode(&self.0[part as usize]);
            format!("<a id=\"{}\" hidden href=\"data:application/gzip;base64,{content}\"></a>\n", part.id())
        };
        let saved = saved
            .map(|saved| format!("<script id=\"saved\" type=\"text/plain\">{}</script>\n", saved.encode()));
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; \
             script-src 'wasm-unsafe-eval' {hashes}; worker-src blob:; connect-src data: https: http:; \
             style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>fusionscope</title>\n<link rel=\"icon\" href=\"data:image/svg+xml;base64,{}\">\n\
             <style>{STYLE}</style>\n</head>\n<body>\n<div id=\"app\"></div>\n\
             {}{}<script>{BOOT}</script>\n</body>\n</html>\n",
            BASE64_STANDARD.encode(include_bytes!("../../static/icon.svg")),
            Part::ALL.map(link).concat(),
            saved.unwrap_or_default(),
        )
    }
}
