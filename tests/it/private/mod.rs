//! Nothing private leaves by default, and all else does.

mod commands;
mod hidden;
mod kept;

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fusionscope::compilation::Compilation;
use fusionscope::export::svg::Figure;
use fusionscope::export::{self, Consent, Data, page};
use fusionscope::picture::Theme;
use fusionscope::view::{Session, ViewState};

const WITH_DIRECTORIES: Consent = Consent { source_text: false, directories: true };

fn session(text: &str) -> Session {
    Session::new(Compilation::read("file", &mut text.as_bytes()).unwrap().remove(0))
}

/// The text in double quotes, as HLO and MLIR spell it.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"))
}

/// All that a saved page holds of the session, shown or not, and the text of the other exports.
fn everything_exported(session: &Session, consent: Consent) -> String {
    let view = ViewState::opening(session);
    let packed = BASE64_STANDARD.decode(page::encode(session, &view, consent)).unwrap();
    let mut saved = Vec::new();
    flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut saved).unwrap();
    let shared = export::shareable(session, consent);
    let mut texts = vec![String::from_utf8_lossy(&saved).into_owned(), export::summary(&shared)];
    texts.push(Figure::graph(&shared, &view).svg(&Theme::LIGHT));
    for data in [Data::Steps, Data::Findings] {
        texts.extend([data.csv(&shared.first), data.json(&shared.first)]);
    }
    texts.concat()
}
