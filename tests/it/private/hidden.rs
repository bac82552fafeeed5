//! Directories and weights are left out, however they are spelled and wherever they stand.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE};
use fusionscope::export::{Consent, Rule};
use fusionscope::program::SourceText;
use fusionscope::view::Session;
use proptest::prelude::*;
use proptest::sample::select;
use serde::{Deserialize, Serialize};

use super::{WITH_DIRECTORIES, everything_exported, quoted, session};
use crate::support::drops::{Dropped, example, named};
use crate::support::scripted::dump_text;
use crate::support::{compilation, in_repository, seeded};

#[test]
fn the_reported_leaks_are_closed() {
    for (file, secrets) in [
        ("pallas.priority_fusion_dump.txt", &["someone", "secretproj", "expand_dims"][..]),
        ("paths-and-weights.hlo", &["someone", "alice", "pallasproj", "pallasname", "0.100666", "0.139666"]),
        ("paths-and-weights.mlir", &["someone", "nameloc", "0.100444", "0.139444", "0.100555", "0.139555"]),
        ("long-constants.mlir", &["31337.25", "51337.25", "12.00001"]),
    ] {
        let session = Session::new(compilation(&in_repository(&format!("tests/it/data/private/{file}.gz"))));
        let original = postcard::to_allocvec(&session.first).unwrap();
        let exported = everything_exported(&session, Consent::default());
        for secret in secrets {
            assert!(String::from_utf8_lossy(&original).contains(secret), "{file} has no {secret}");
            assert!(!exported.contains(secret), "{file} gives away {secret}");
        }
    }
}

#[test]
fn the_folder_of_the_input_is_left_out_of_names_and_messages() {
    let dump = example("layer-norm", "dump.txt");
    for folder in ["secret", "secret plan/run (2)", "secret=0.1,b=2", "/srv/secret.tar/x", "../secret"] {
        for name in ["dump", "dump.txt"] {
            // The dump is cut off, so that a message names it.
            let files = [
                named(&format!("{folder}/{name}"), &dump[..dump.len() - 20]),
                named(&format!("{folder}/before.hlo"), example("layer-norm", "before.hlo")),
                named(&format!("{folder}/after.hlo"), example("layer-norm", "after.hlo")),
            ];
            let session = Session::new(Dropped::new(&files).open(0).unwrap().0);
            assert!(session.first.before_file.is_some() && session.first.check.is_some());
            let exported = everything_exported(&session, Consent::default());
            assert!(!exported.contains("secret"), "{folder}");
            assert!(exported.contains(&format!("{name}: it is cut off at line")), "{folder}");
            assert!(everything_exported(&session, WITH_DIRECTORIES).contains(&files[0].0));
        }
    }
}

#[test]
fn a_type_that_the_rule_has_never_heard_of_is_covered() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Novel {
        One(Option<Box<str>>),
        Two(u8, String),
        Named { map: BTreeMap<String, (String, SourceText)> },
    }
    let all = |path: &str, code: &str| {
        let map = [(path.to_owned(), (path.to_owned(), SourceText(code.to_owned())))].into();
        vec![Novel::One(Some(path.into())), Novel::Two(7, path.to_owned()), Novel::Named { map }]
    };
    let session = session("HloModule m\nENTRY e { p = f32[] iota() }");
    assert_eq!(Rule::of(&session, Consent::default()).apply(&all("secret/a.py", "x = 1")), all("a.py", ""));
}

/// Text to hide, and the parts of it that must not come out.
#[derive(Clone, Debug)]
struct Secret {
    text: String,
    parts: Vec<String>,
    is_path: bool,
}

/// Each folder has a `Q` on both sides of any character that could be taken for the path's end.
fn path() -> impl Strategy<Value = Secret> {
    let roots = [
        "/home/",
        "/Users/",
        "~/",
        "../",
        r"C:\Users\",
        "D:/",
        r"\\server\",
        "file:///",
        "gs://",
        "$HOME/",
        "/unheard-of/",
        "",
    ];
    let folder = "[a-z]{0,3}QQ(( |-|\\.|é|,|=| \\(1\\) |')QQ)?";
    let files = ["model.py", "model.py:12", "kernel.cu", "run.ipynb", ""];
    let parts = (select(roots.to_vec()), prop::collection::vec(folder, 1..4), select(files.to_vec()));
    parts.prop_map(|(root, folders, file)| {
        // With neither a known root nor a file, a path can't be told from a name stack.
        let file = if file.is_empty() && matches!(root, "/unheard-of/" | "") { "a.py" } else { file };
        let separator = if root.contains('\\') { "\\" } else { "/" };
        let text = format!("{root}{}{separator}{file}", folders.join(separator));
        let text = text.trim_end_matches(separator).to_owned();
        Secret { text, parts: vec!["QQ".to_owned()], is_path: true }
    })
}

fn numbers() -> impl Strategy<Value = Secret> {
    let spellings: Vec<fn(u32) -> String> = vec![
        |it| it.to_string(),
        |it| format!("0.{it}"),
        |it| format!("-1.{it}e-03"),
        |it| format!("{it}.0f"),
        |it| format!("0x{it:08X}"),
        |it| format!("{it:08x}"),
    ];
    let items =
        ["N, ", "N ", "N\n", "[N],", "\"N\",", "N : i32, ", "v: N ", "{re=N, im=0}", "s32[] N, ", "(N|nan);"];
    let values = prop::collection::vec(10_000_000..99_999_999_u32, 20..40);
    (values, select(spellings), select(items.to_vec())).prop_map(|(values, spell, item)| {
        let parts = Vec::from_iter(values.into_iter().map(spell));
        let text = format!("[{}0]", String::from_iter(parts.iter().map(|part| item.replace('N', part))));
        // Words between numbers mark a list only once they have repeated.
        Secret { text, parts: parts[2..].to_vec(), is_path: false }
    })
}

fn blob() -> impl Strategy<Value = Secret> {
    fn each(bytes: &[u8], spell: fn(&u8) -> String) -> String {
        bytes.iter().map(spell).collect()
    }
    let spellings: Vec<fn(&[u8]) -> String> = vec![
        |it| BASE64_STANDARD.encode(it),
        |it| BASE64_URL_SAFE.encode(it),
        |it| it.chunks(57).map(|line| BASE64_STANDARD.encode(line) + "\n").collect(),
        |it| format!("0x{}", each(it, |byte| format!("{byte:02X}"))),
        |it| each(it, |byte| format!("{byte:02x} ")),
        |it| format!("b'{}'", each(it, |byte| format!("\\x{byte:02x}"))),
        |it| format!("\"{}\"", each(it, |byte| format!("\\{byte:02X}"))),
        |it| format!("\"{}\"", each(it, |byte| format!("\\{byte:03o}"))),
    ];
    // The escape of a backslash would be lost in the search for what is left.
    (prop::collection::vec(prop_oneof![0..0x5c_u8, 0x5d..=0xff_u8], 160..300), select(spellings)).prop_map(
        |(bytes, spell)| {
            let text = spell(&bytes);
            let pieces = text.split(['\\', '\n']).flat_map(|piece| piece.as_bytes().chunks_exact(12));
            let mut parts = Vec::from_iter(pieces.map(|piece| String::from_utf8_lossy(piece).into_owned()));
            if parts.is_empty() {
                parts.push(text.split('\\').skip(20).take(6).collect());
            }
            Secret { text, parts, is_path: false }
        },
    )
}

/// The text inside another.
fn wrapped(text: &str, wrapper: usize) -> String {
    match wrapper {
        0 => text.to_owned(),
        1 => format!("kernel at {text} was here"),
        2 => format!("jit(f)/call[source={text}]/mul"),
        3 => format!("{{n = 1 : i32, ir = {}}}", quoted(text)),
        4 => format!("{{\"config\":{{\"items\":[{}],\"n\":\"1\"}}}}", quoted(text).replace('/', r"\/")),
        _ => format!("loc(\"{}\")", text.replace('\\', r"\5C").replace('"', r"\22").replace('\n', r"\0A")),
    }
}

/// A session that has the text in one place.
fn placed(text: &str, place: usize) -> Session {
    let hlo = |attribute: String| {
        format!("HloModule m\nENTRY e {{ a = f32[9] iota(), {attribute}\n b = f32[9] abs(a) }}")
    };
    let mlir = |rest: String| format!("func.func @main() {{\n %0 = \"x.y\"() {rest}\n return\n}}");
    let file = match place {
        0 => hlo(format!("backend_config={}", quoted(text))),
        1 => hlo(format!("frontend_attributes={{note={}}}", quoted(text))),
        2 => hlo(format!("metadata={{op_name={}}}", quoted(text))),
        3 => hlo(format!("sharding={{replicated metadata={{source_file={}}}}}", quoted(text))),
        4 => mlir(format!(": () -> i32 loc({})", quoted(text))),
        _ => dump_text("m { a = f32[] iota()  b = f32[] abs(a) }", &["refuse a REASON"])
            .replace("\"REASON\"", &quoted(text)),
    };
    session(&file)
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn no_spelling_or_place_hides_a_secret(
        secret in prop_oneof![2 => path(), 1 => numbers(), 1 => blob()],
        wrappers in prop::collection::vec(0..6_usize, 0..3),
        place in 0..6_usize,
    ) {
        let text = wrappers.iter().fold(secret.text.clone(), |text, &wrapper| wrapped(&text, wrapper));
        let session = placed(&text, place);
        // Escapes multiply with the quotes around them, so parts are looked for without their backslashes.
        let found_in = |text: &str| {
            let text = String::from_iter(text.split('\\').map(|piece| piece.trim_start_matches("5C")));
            secret.parts.iter().find(|&part| text.contains(part)).cloned()
        };
        let original = postcard::to_allocvec(&session.first).unwrap();
        prop_assert!(found_in(&String::from_utf8_lossy(&original)).is_some(), "not in the session: {text}");
        prop_assert_eq!(found_in(&everything_exported(&session, Consent::default())), None, "{}", text);
        let with_directories = found_in(&everything_exported(&session, WITH_DIRECTORIES));
        prop_assert_eq!(with_directories.is_some(), secret.is_path, "{}", text);
    }

    #[test]
    fn any_text_passes_without_a_panic(text in r#"([-/\\"'`:;=.,~%(){}\[\] \n0-9xé]|\.py|f32|%2F|jit\(|\\22){0,200}"#) {
        let session = session("HloModule m\nENTRY e { p = f32[] iota() }");
        let rule = Rule::of(&session, Consent { source_text: true, directories: false });
        let texts = (text.clone(), SourceText(text));
        prop_assert_eq!(rule.apply(&texts), rule.apply(&texts));
    }
}
