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

use super::{Consent, Rule};
use crate::analysis::compare::Comparison;
use crate::compilation::Packed;
use crate::view::{Link, Session, ViewState};

const STYLE: &str = concat!(
    include_str!("../../static/style/base.css"),
    include_str!("../../static/style/start.css"),
    include_str!("../../static/style/workbench.css"),
    include_str!("../../static/style/steps.css"),
    include_str!("../../static/style/graph.css"),
    include_str!("../../static/style/panels.css"),
    include_str!("../../static/style/centre.css"),
    include_str!("../../static/style/overlays.css"),
    include_str!("../../static/style/adaptations.css"),
);
/// Unpacks and starts the page. wasm-bindgen's script would work out its own address from `currentScript`, which
/// fails in a notebook, where the page is a frame without an address.
const BOOT: &str = r#"
Object.defineProperty(document, "currentScript", { value: null });
const unpack = async id => {
  const packed = await fetch(document.getElementById(id).href);
  return new Response(packed.body.pipeThrough(new DecompressionStream("gzip")));
};
Promise.all([unpack("script").then(it => it.text()), unpack("module").then(it => it.arrayBuffer())]).then(([text, module]) => {
  document.head.append(Object.assign(document.createElement("script"), { text }));
  wasm_bindgen({ module_or_path: module });
});
"#;

/// One of the files that Trunk builds: wasm-bindgen's script and the WebAssembly module. Page and worker share them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Script,
    Module,
}

impl Part {
    pub const ALL: [Self; 2] = [Self::Script, Self::Module];

    /// The id of the element that has its address.
    pub fn id(self) -> &'static str {
        ["script", "module"][self as usize]
    }
}

/// The built page: each [`Part`] in order, gzipped.
#[derive(Default)]
pub struct Viewer(pub [Vec<u8>; 2]);

/// What a saved page holds.
#[derive(Serialize, Deserialize)]
struct Saved {
    first: Packed,
    second: Option<(Packed, Comparison)>,
    link: Link,
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("writing to memory doesn't fail")
}

pub fn gunzip(packed: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    GzDecoder::new(packed).read_to_end(&mut bytes).ok().map(|_| bytes)
}

/// A session and a view, as the text of a page's `saved` element. All of it passes through the [`Rule`].
pub fn encode(session: &Session, view: &ViewState, consent: Consent) -> String {
    let second = session
        .second
        .as_ref()
        .map(|(second, comparison)| (Packed::new(second), Comparison::clone(comparison)));
    let mut link = Link::default();
    view.write(session, &mut link);
    let saved = Saved { first: Packed::new(&session.first), second, link };
    BASE64_STANDARD.encode(gzip(&Rule::of(session, consent).to_bytes(&saved)))
}

/// The reverse of [`encode`]. `None` if the text is damaged.
pub fn decode(text: &str) -> Option<(Session, Link)> {
    let saved: Saved = postcard::from_bytes(&gunzip(&BASE64_STANDARD.decode(text.trim()).ok()?)?).ok()?;
    let second = match saved.second {
        Some((packed, comparison)) => Some((packed.unpack()?.into(), comparison.into())),
        None => None,
    };
    Some((Session { first: saved.first.unpack()?.into(), second }, saved.link))
}

impl Viewer {
    /// The whole HTML file, perhaps with a session from [`encode`]. Nothing in it is the user's text as such.
    pub fn page(&self, saved: Option<&str>) -> String {
        let scripts = [BOOT.into(), gunzip(&self.0[Part::Script as usize]).unwrap_or_default()];
        let hashes = scripts
            .map(|script| format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(script))))
            .join(" ");
        let link = |part: Part| {
            let content = BASE64_STANDARD.encode(&self.0[part as usize]);
            format!("<a id=\"{}\" hidden href=\"data:application/gzip;base64,{content}\"></a>\n", part.id())
        };
        let saved = saved.map(|saved| format!("<script id=\"saved\" type=\"text/plain\">{saved}</script>\n"));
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
