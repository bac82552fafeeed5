//! A saved page gives back the session that went in.

use std::collections::BTreeSet;

use fusionscope::compilation::{Compilation, Stage};
use fusionscope::export::{Consent, page};
use fusionscope::program::{Step, Users};
use fusionscope::view::{Link, Session, ViewState};

use crate::support::drops::{Dropped, compilations, example, example_files, named};
use crate::support::{self, in_repository, scripted};

/// The stage as a page keeps it, which is without the digests of users.
fn as_saved(stage: &Stage) -> Stage {
    let Some(mut replay) = stage.replay().filter(|replay| replay.program.entry.is_some()).cloned() else {
        return stage.clone();
    };
    for step in &mut replay.log.steps {
        if let Step::Update { users, .. } = step {
            *users = Users::unchecked(users.count);
        }
    }
    Stage::of_pass(&stage.file, replay)
}

/// Gives the kind of what was checked.
fn check(compilation: Compilation) -> &'static str {
    let session = Session::new(compilation);
    let view = ViewState::read(&session, &Link::parse("#step=1&panel=findings"));
    let text = page::encode(&session, &view, Consent { source_text: true, directories: true });
    let (restored, link) = page::decode(&text).unwrap();
    assert_eq!(ViewState::read(&restored, &link), view);
    assert!(page::decode(&text[..text.len() - 8]).is_none());

    let (old, new) = (&*session.first, &*restored.first);
    assert!(old.stages().map(as_saved).eq(new.stages().cloned()), "{} came back changed", old.file());
    assert!(old.stages().all(|stage| old.lineage_into(stage.id()) == new.lineage_into(stage.id())));
    assert_eq!((old.id, old.cut_off, old.lists_set_aside), (new.id, new.cut_off, new.lists_set_aside));
    assert!(
        (&old.before_file, &old.check, &old.source_lines)
            == (&new.before_file, &new.check, &new.source_lines)
    );
    match old.replay() {
        _ if old.has_pass() && old.final_stage().is_some() => "with its final module",
        Some(_) if old.has_graph() => "replay",
        Some(_) => "steps alone",
        None if old.has_pass() => "pair",
        None => "module",
    }
}

#[test]
fn every_kind_of_compilation_comes_back_whole() {
    let examples = support::entries(&in_repository("static/examples"));
    let mut all: Vec<_> = examples.iter().flat_map(|folder| compilations(folder)).collect();
    let wrong = scripted::dump_text(
        "m { a = f32[] iota()  b = f32[] abs(a) }",
        &["price a 1 2 c", "refuse ghost why"],
    );
    for text in [&wrong[..], &wrong[..wrong.len() - 9]] {
        all.extend(Compilation::read("written", &mut text.as_bytes()).unwrap());
    }
    let last = named("final.hlo", example("loop", "after.hlo").replacen(", ", ", is_scheduled=true, ", 1));
    all.push(Dropped::new(&[example_files("loop", ""), vec![last]].concat()).clean(0));
    let kinds = BTreeSet::from_iter(all.into_iter().map(check));
    assert_eq!(kinds, ["module", "pair", "replay", "steps alone", "with its final module"].into());
}

#[test]
#[ignore = "needs the corpus"]
fn every_case_comes_back_whole() {
    for case in support::cases() {
        assert_eq!(compilations(&case).into_iter().map(check).collect::<Vec<_>>(), ["replay"]);
    }
}

/// The strings of the program and of the log, as a saved page holds them by default.
fn saved_strings(text: &str) -> [Vec<String>; 2] {
    let session = Session::new(Compilation::read("file", &mut text.as_bytes()).unwrap().remove(0));
    let saved = page::encode(&session, &ViewState::opening(&session), Consent::default());
    let restored = page::decode(&saved).unwrap().0;
    let log = restored.first.replay().map(|replay| replay.log.clone()).unwrap_or_default();
    [&restored.first.first().program().strings, &log.strings]
        .map(|it| it.iter().map(|it| it.1.to_owned()).collect())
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
