//! A saved page gives back the session that went in.

use crate::support;

use crate::support::drops::documents;
use crate::support::{in_repository, scripted};
use fusionscope::document::Document;
use fusionscope::export::{Consent, page};
use fusionscope::program::{Step, Users};
use fusionscope::replay::Stage;
use fusionscope::view::{Link, Session, ViewState};

/// Gives the stage of what was checked.
fn check(mut document: Document) -> Stage {
    let session = Session::new(document.clone());
    let view = ViewState::read(&session, &Link::parse("#step=1&panel=findings"));
    let text = page::encode(&session, &view, Consent { source_text: true, directories: true });
    let (restored, link) = page::decode(&text).unwrap();
    assert_eq!(ViewState::read(&restored, &link), view);
    let stage = document.timeline.stage;
    for step in document.timeline.log.steps.iter_mut().filter(|_| stage == Stage::Replayed) {
        if let Step::Update { users, .. } = step {
            *users = Users::unchecked(users.count);
        }
    }
    assert!(restored.first.document == document, "{} came back changed", document.file);
    assert!(page::decode(&text[..text.len() - 8]).is_none());
    stage
}

#[test]
fn every_kind_of_timeline_comes_back_whole() {
    let examples = support::entries(&in_repository("static/examples"));
    let mut all: Vec<_> = examples.iter().flat_map(|folder| documents(folder)).collect();
    let wrong = scripted::dump_text(
        "m { a = f32[] iota()  b = f32[] abs(a) }",
        &["price a 1 2 c", "refuse ghost why"],
    );
    for text in [&wrong[..], &wrong[..wrong.len() - 9]] {
        all.extend(Document::read("written", &mut text.as_bytes()).unwrap());
    }
    let stages: Vec<_> = all.into_iter().map(check).collect();
    assert!(
        [Stage::Replayed, Stage::Still, Stage::LogOnly, Stage::Matched].iter().all(|it| stages.contains(it))
    );
}

#[test]
#[ignore = "needs the corpus"]
fn every_case_comes_back_whole() {
    for case in support::cases() {
        assert_eq!(documents(&case).into_iter().map(check).collect::<Vec<_>>(), [Stage::Replayed]);
    }
}

/// The strings of the program and of the log, as a saved page holds them by default.
fn saved_strings(text: &str) -> [Vec<String>; 2] {
    let session = Session::new(Document::read("file", &mut text.as_bytes()).unwrap().remove(0));
    let saved = page::encode(&session, &ViewState::opening(&session), Consent::default());
    let restored = page::decode(&saved).unwrap().0;
    let timeline = restored.first.timeline();
    [&timeline.program.strings, &timeline.log.strings].map(|it| it.iter().map(|it| it.1.to_owned()).collect())
}

#[test]
fn a_path_that_a_reason_quotes_is_not_saved() {
    let step = "refuse a Failed for HLO %a, metadata={source_file=\"/home/ada/secret/model.py\"}";
    let text = scripted::dump_text("m { a = f32[] iota()  b = f32[] abs(a) }", &[step]);
    assert_eq!(saved_strings(&text)[1], ["", "a", "Failed for HLO %a, metadata={source_file=\"model.py\"}"]);
}

#[test]
fn a_path_that_no_frame_has_is_not_saved() {
    for text in [
        r#"HloModule m FileNames 1 "secret/b.cc" ENTRY e { p = f32[] iota() }"#,
        r#"HloModule m FileNames 1 "a.py" FileLocations 1 {file_name_id=1} StackFrames 1 {file_location_id=1}
           ENTRY e { p = f32[] iota(), metadata={stack_frame_id=1 source_file="secret/b.cc"} }"#,
        "func.func @main() {\n return loc(fused[\"a.py\":1:1, \"secret/b.cc\":2:2])\n}",
    ] {
        let [strings, _] = saved_strings(text);
        assert!(strings.contains(&"b.cc".to_owned()) && !strings.concat().contains("secret"), "{strings:?}");
    }
}

#[test]
fn the_site_and_a_saved_page_have_every_style_sheet() {
    let (site, saved) =
        (std::fs::read_to_string(in_repository("index.html")).unwrap(), page::Viewer::default().page(None));
    for path in support::entries(&in_repository("static/style")) {
        let is_linked = site.contains(&format!("style/{}", path.file_name().unwrap().display()));
        assert!(is_linked && saved.contains(&std::fs::read_to_string(&path).unwrap()), "{}", path.display());
    }
}
