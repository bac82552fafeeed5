//! What is harmless survives the rule, so that a shared page is as useful as the original.

use std::path::Path;

use fusionscope::compilation::Compilation;
use fusionscope::export::{Consent, Rule, page, shareable};
use fusionscope::formats::backend_config::{self, Config};
use fusionscope::program::{NodeId, SourceText};
use fusionscope::view::{Link, Session, ViewState};

use super::{quoted, session};
use crate::support::drops::compilations;
use crate::support::scripted::dump_text;
use crate::support::{self, entries, in_repository};

fn module(instruction: &str) -> String {
    format!("HloModule m\nENTRY e {{ p = {instruction} }}")
}

fn strings(session: &Session) -> impl Iterator<Item = &str> {
    let programs = session.first.stages().map(|stage| &stage.program().strings);
    let log = session.first.replay().map(|replay| &replay.log.strings);
    programs.chain(log).flat_map(|strings| strings.iter()).map(|(_, text)| text)
}

#[track_caller]
fn assert_unchanged(text: &str) {
    let session = session(text);
    let shared = shareable(&session, Consent::default());
    assert_eq!(Vec::from_iter(strings(&shared)), Vec::from_iter(strings(&session)));
}

fn joined(count: usize, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(",")
}

#[test]
fn name_stacks_and_reasons_are_kept() {
    let deep = "StatefulPartitionedCall/model_1/EncoderBlock_11/MultiHeadDotProductAttention_0/query/Tensordot/MatMul";
    for name in [
        "jit(f)/layer_3/attention/mul",
        "/layer_3/attention/mul",
        "/encoder/layer.0/attention/self/MatMul",
        "jit(f)/transpose(jvp(data/embedder.attend))/bqhd,bkhd->bhqk/dot_general",
        "jit(f)/data/home/mul;/gt;while/body/closed_call",
        "jit(f)/reduce_sum[axes=(0, 1)]",
        "params['layer/0']['kernel']",
        deep,
    ] {
        assert_unchanged(&module(&format!("f32[] iota(), metadata={{op_name={}}}", quoted(name))));
    }
    let reason =
        r#"refuse a Reads and/or writes for HLO %a = f32[] iota(), metadata={op_name="while/body/iota"}"#;
    assert_unchanged(&dump_text("m { a = f32[] iota()  b = f32[] abs(a) }", &[reason]));
}

#[test]
fn shapes_devices_and_small_constants_are_kept_at_any_size() {
    let devices = joined(4096, |it| it.to_string());
    let shapes = |count, shape: &str| joined(count, |it| format!("/*index={it}*/{shape}"));
    for instruction in [
        format!("({}) parameter(0)", shapes(2000, "bf16[8,128]{1,0:T(8,128)(2,1)}")),
        format!("({}) parameter(0)", shapes(200, "c128[]")),
        format!("f32[] iota(), operand_layout_constraints={{{}}}", shapes(100, "f32[8,128]{1,0}")),
        format!("f32[] iota(), replica_groups={{{{{devices}}}}}, sharding={{devices=[4096]{devices}}}"),
        format!("f32[] iota(), source_target_pairs={{{}}}", joined(512, |it| format!("{{{it},{}}}", it + 1))),
        format!("s8[47] constant({{{}}})", joined(47, |_| "1".to_owned())),
        "f32[4] constant({0.100777, -1.5e-07, inf, 3})".to_owned(),
    ] {
        assert_unchanged(&module(&instruction));
    }
    let sharding = format!("mhlo.sharding = \"{{devices=[128,1]{}}}\"", joined(128, |it| it.to_string()));
    assert_unchanged(&format!(
        "func.func @main() {{\n %0 = \"x.y\"() {{{sharding}}} : () -> i32\n return\n}}"
    ));
}

#[test]
fn a_config_can_still_be_decoded_without_its_private_parts() {
    let config = format!(
        r#"{{"known_trip_count":{{"n":"32"}},"cache":"/home/ada/x","weights":[{}],"code":"{}"}}"#,
        joined(30, |it| format!("[\"{it}\",0.5]")),
        "x = y; ".repeat(200)
    );
    for spelling in [quoted(&config), config] {
        let session = session(&module(&format!("f32[] iota(), backend_config={spelling}")));
        let shared = shareable(&session, Consent::default());
        let decoded = backend_config::decode(shared.first.first().program(), NodeId(0));
        let Some(Config::Message { mut fields, .. }) = decoded else { panic!("{decoded:?}") };
        fields.sort();
        let field = |(key, value): &(String, String)| format!("{key}: {}", value.split(" #").next().unwrap());
        assert_eq!(
            Vec::from_iter(fields.iter().map(field)),
            ["cache: <omitted", "code: <omitted", "known trip count n: 32", "weights: <omitted"]
        );
    }
}

#[test]
fn source_lines_keep_their_divisions_and_lose_their_paths() {
    let session = session(&module("f32[] iota()"));
    let rule = Rule::of(&session, Consent { source_text: true, directories: false });
    let shared = |line: &str| rule.apply(&SourceText(line.to_owned())).0;
    for line in ["y = a/b/self.c + (x)/2 // n - 1./jnp.log(z) \\", "x /= n  # per token/step", "/ scale)"] {
        assert_eq!(shared(line), line);
    }
    assert_eq!(shared(r#"w = load("/home/ada/w.npz") / 2"#), r#"w = load("w.npz") / 2"#);
    assert_eq!(shared("w = load('/home/ada') / 2"), "w = load('<omitted #1>') / 2");
}

#[test]
fn names_that_the_rule_changes_stay_apart_and_stay_selected() {
    let [a, b] = ["0", "1"].map(|digit| format!("n{}", digit.repeat(100)));
    let text = format!("m {{ {a} = f32[] iota()  {b} = f32[] abs({a})  c = f32[] sine({b}) }}");
    let session = session(&dump_text(&text, &[&format!("fuse {b} c f"), &format!("fuse {a} f f")]));
    let view = ViewState::read(&session, &Link::parse(&format!("#step=0&node={b}")));
    let (restored, link) = page::decode(&page::encode(&session, &view, Consent::default())).unwrap();
    assert!(link.get("node").unwrap().starts_with("<omitted"));
    assert_eq!(ViewState::read(&restored, &link), view);
    assert_same_replay(&session, &restored);
}

/// A saved page replays its steps again, on the strings that the rule has left.
#[track_caller]
fn assert_same_replay(original: &Session, restored: &Session) {
    assert_eq!(strings(restored).count(), strings(original).count());
    assert_eq!(restored.first.stages().count(), original.first.stages().count());
    for (original, restored) in original.first.stages().zip(restored.first.stages()) {
        let (expected, mut timeline) = (original.timeline(), restored.timeline().clone());
        timeline.program.name.clone_from(&expected.program.name);
        timeline.program.strings = expected.program.strings.clone();
        assert!(timeline == *expected, "{} replays differently", expected.program.name);
    }
    let decisions = |session: &Session| {
        let replay = session.first.replay()?;
        let effects = Vec::from_iter((1..=replay.end()).map(|step| replay.effect(step)));
        Some((effects, replay.rounds.clone(), replay.visits.clone(), replay.contradictions.clone()))
    };
    assert!(decisions(restored) == decisions(original), "{} has other decisions", original.first.name());
}

/// Gives the strings that the rule has changed, apart from source files that have only lost their directories.
fn changes(compilation: Compilation) -> Vec<String> {
    let session = Session::new(compilation);
    let saved = page::encode(&session, &ViewState::opening(&session), Consent::default());
    let restored = page::decode(&saved).unwrap().0;
    assert_same_replay(&session, &restored);
    let is_kept = |old: &str, new: &str| {
        old == new || old.ends_with(".py") && new.starts_with(old.rsplit('/').next().unwrap())
    };
    let pairs = strings(&session).zip(strings(&restored));
    pairs.filter(|(old, new)| !is_kept(old, new)).map(|(old, _)| old.to_owned()).collect()
}

#[track_caller]
fn assert_only_directories_go(folder: &Path) {
    let all = compilations(folder);
    assert!(!all.is_empty(), "{}", folder.display());
    assert_eq!(Vec::from_iter(all.into_iter().flat_map(changes)), [""; 0], "{}", folder.display());
}

#[test]
fn the_examples_lose_only_directories() {
    for folder in entries(&in_repository("static/examples")) {
        assert_only_directories_go(&folder);
    }
    assert_only_directories_go(&in_repository("tests/it/formats/samples"));
}

#[test]
#[ignore = "needs the corpus"]
fn the_corpus_and_the_samples_of_formats_lose_only_directories() {
    for case in support::cases() {
        assert_only_directories_go(&case);
    }
    let formats = support::shared().join("formats");
    for folder in entries(&formats.join("cpu/passes")) {
        assert_only_directories_go(&folder);
    }
    let mut count = 0;
    for path in ["cpu", "mlir", "norm", "ttnn"].iter().flat_map(|it| entries(&formats.join(it))) {
        if path.extension().is_some_and(|it| ["hlo", "mlir", "ttnn", "txt"].iter().any(|known| it == *known))
        {
            for compilation in Compilation::read("file", &mut std::fs::File::open(&path).unwrap()).unwrap() {
                assert_eq!(changes(compilation), [""; 0], "{}", path.display());
                count += 1;
            }
        }
    }
    assert!(count > 50, "{count}");
}
