//! Companions of the project's own examples.

use fusionscope::analysis::Block;
use fusionscope::document::Document;
use fusionscope::export::{Consent, shareable};
use fusionscope::program::Frame;
use fusionscope::view::Session;
use regex_lite::Regex;

use super::differences;
use crate::support::drops::{Dropped, example, example_files, named, run};
use crate::support::scripted::dump_text;

fn dump_alone(name: &str) -> Document {
    Dropped::new(&[named("dump.txt", example(name, "dump.txt"))]).clean(0)
}

fn join(document: &mut Document, name: &str, text: impl Into<Vec<u8>>) -> bool {
    Dropped::new(&[named(name, text)]).join_later(document)
}

fn report(document: &Document) -> String {
    let lines = |block| match block {
        Block::Fields(fields) => fields.iter().map(|(label, value)| format!("{label}: {value}\n")).collect(),
        Block::List(items) => items.iter().map(|item| format!("- {item}\n")).collect(),
        _ => String::new(),
    };
    document
        .companions
        .sections(&document.timeline, true)
        .into_iter()
        .flat_map(|it| it.blocks)
        .map(lines)
        .collect()
}

#[test]
fn each_example_matches_and_gains_real_names_and_kinds() {
    for name in ["attention", "layer-norm", "loop", "transformer"] {
        let document = Dropped::new(&example_files(name, "")).clean(0);
        assert!(report(&document).contains("matches XLA's output"), "{name}: {}", report(&document));
        let (timeline, end, after) =
            (&document.timeline, document.timeline.end(), example(name, "after.hlo"));
        let nodes = timeline.program.instructions.keys();
        for node in nodes.filter(|&node| timeline.exists(node, end) && timeline.is_fusion(node, end)) {
            assert!(after.contains(&format!("%{} = ", timeline.name(node, end))));
            assert!(timeline.fusion_kind(node, end).is_some() && !timeline.is_unnamed_fusion(node, end));
        }
    }
}

#[test]
fn a_tampered_module_after_the_pass_differs() {
    let after = example("loop", "after.hlo");
    for (pattern, with, words) in [
        (r" tanh\(", " sine(", "1 sine in XLA's output, 0 in the replay"),
        (r"(while\(%while\.8\.0\)[^$]*fusion\()%while\.9#1", "${1}%while.9#2", "has other operands"),
        (r"tuple\(%while\.14#0, %while\.9#2\)", "tuple(%while.14#0, %h.1)", "tuple.5.0 has other operands"),
        (r"ROOT (%tuple\.5\.0 .*)", "$1\n  ROOT %extra = f32[] constant(1)", "has another root"),
        (r"(ROOT %tuple\.5\.0)", "%extra = f32[64,256]{1,0} abs(%h.1)\n  $1", "Only XLA's output has extra."),
        (r"%tuple\.5\.0 =", "%result =", "XLA's output lacks tuple.5.0."),
        (r" add\(", " minimum(", "is minimum in XLA's output, and add in the replay"),
        (r"(param_\d.*\n.*= f32\[\] constant\()", "${1}7", "not their shapes, constants or wiring"),
    ] {
        let mut files = example_files("loop", "");
        files[0].1 = Regex::new(pattern).unwrap().replace(&after, with).as_bytes().to_vec();
        let document = Dropped::new(&files).clean(0);
        assert!(differences(&document).concat().contains(words), "{pattern}: {:?}", differences(&document));
        assert!(report(&document).contains(words) && !report(&document).contains("matches XLA's output"));
        let run = run(&["summary"], &files);
        assert!(run.status == Some(1) && run.output.contains(words), "{run:?}");
    }
}

#[test]
fn companions_dropped_later_join_under_any_name_and_in_any_order() {
    let mut document = dump_alone("loop");
    assert!(report(&document).contains("Add ….before_priority-fusion.txt for op names"));
    assert!(join(&mut document, "before", example("loop", "after.hlo")));
    assert!(differences(&document).is_empty() && document.companions.before.is_none());
    assert!(join(&mut document, "x", example("loop", "before.hlo")));
    assert!(document.timeline.program == Dropped::new(&example_files("loop", "")).clean(0).timeline.program);

    let joined = document.clone();
    assert!(join(&mut document, "the same again", example("loop", "before.hlo")));
    assert!(document == joined);
}

#[test]
fn files_of_another_module_or_compilation_are_not_joined() {
    let mut document = dump_alone("loop");
    for file in ["before.hlo", "after.hlo"] {
        let text = example("loop", file);
        let renumbered = Regex::new(r"\.(\d+\.\d)").unwrap().replace_all(&text, ".9$1").into_owned();
        for other in [example("attention", file), text.replace("[64,256]", "[32,256]"), renumbered] {
            assert!(!join(&mut document, file, &*other), "{file}");
            let files = [named("dump.txt", example("loop", "dump.txt")), named(file, other)];
            let (_, messages) = Dropped::new(&files).open(0).unwrap();
            assert!(messages[0].starts_with(&format!("{file}: it is not joined")), "{messages:?}");
        }
    }
    assert!(!Dropped::new(&example_files("loop", "")).join_later(&mut document));
    assert!(document == dump_alone("loop"));
}

#[test]
fn source_files_supply_only_the_lines_that_frames_name() {
    let before = example("layer-norm", "before.hlo").replace("\"models.py\"", "\"/home/me/net/models.py\"");
    let numbered = |word: &str| (1..1000).map(|line| format!("    {word} {line}\r\n")).collect::<String>();
    let mut document = dump_alone("layer-norm");
    assert!(!join(&mut document, "models.py", numbered("early")));
    assert!(join(&mut document, "before.hlo", before));
    assert!(!join(&mut document, "other.py", numbered("other")));
    let files = [named("old/models.py", numbered("old")), named("src/net/models.py", numbered("code"))];
    assert!(Dropped::new(&files).join_later(&mut document));

    let (program, path) = (&document.timeline.program, "/home/me/net/models.py");
    let lines: Vec<_> =
        program.frames.iter().filter(|it| &program.strings[it.file] == path).map(|it| it.line).collect();
    assert!(lines.len() > 3);
    for line in 0..1000 {
        let expected = lines.contains(&line).then(|| format!("code {line}"));
        assert_eq!(document.companions.source_line(path, line), expected.as_deref());
    }
    let shared = shareable(&Session::new(document), Consent { source_text: false, directories: true });
    assert_eq!(shared.first.document.companions.source_line(path, lines[0]), None);
}

#[test]
fn a_renamed_kernel_leads_to_its_fusion_in_both_spellings() {
    let mut document = Dropped::new(&example_files("transformer", "")).clean(0);
    let last = example("transformer", "after.hlo").replacen(", ", ", is_scheduled=true, ", 1);
    assert!(join(&mut document, "final.hlo", last.replace("%fusion.", "%loop_add_fusion.")));
    let (timeline, companions) = (&document.timeline, &document.companions);
    let renamed: Vec<_> =
        companions.kernel_names().filter_map(|name| Some((name, name.strip_prefix("loop_add_")?))).collect();
    assert!(renamed.len() > 100);
    for (name, original) in renamed {
        let (kernel, fusion) = (companions.find_kernel(name).unwrap(), timeline.find(original).unwrap());
        assert_eq!((&kernel.fusions[..], kernel.ambiguous), (&[fusion][..], false), "{name}");
        assert_eq!(companions.find_kernel(&name.replace('.', "_")).as_ref(), Some(&kernel));
        assert_eq!(companions.kernels_of(fusion), [name]);
        assert_eq!(
            kernel.prose(timeline).to_string(),
            format!("The kernel {name} comes from {original} (inferred).")
        );
    }
    assert_eq!(companions.find_kernel("loop_add_fusion.99999"), None);
}

#[test]
fn a_kernel_that_several_fusions_fit_is_ambiguous() {
    let entry = |rest| format!("ENTRY e {{ p = f32[2] parameter(0) {rest} }}");
    let dump =
        format!("hlo_module_before_fusion: 'HloModule m {}'", entry("a = f32[2] abs(p) b = f32[2] abs(a)"));
    let last = format!(
        "HloModule m, is_scheduled=true f {{ q = f32[2] parameter(0) c = f32[2] abs(q) }} {}",
        entry("wrapped_abs = f32[2] fusion(p), calls=f")
    );
    let document = Dropped::new(&[named("dump.txt", dump), named("final.hlo", last)]).clean(0);
    let prose = document.companions.find_kernel("wrapped_abs").unwrap().prose(&document.timeline).to_string();
    assert!(prose.contains("ambiguous") && prose.contains("a and b"), "{prose}");
}

#[test]
fn a_shared_document_has_its_source_lines_and_no_directory() {
    let paths = ["/home/secret/a/models.py", r"C:\\secret\\b\\models.py"];
    let before = example("layer-norm", "before.hlo")
        .replacen("\"models.py\"", &format!("\"{}\"\n99 \"{}\"", paths[0], paths[1]), 1)
        .replacen("file_name_id=1 ", "file_name_id=99 ", 4)
        .replacen("parameter(0)", &format!(r#"parameter(0), backend_config="loc(\"{}\":3)""#, paths[0]), 1);
    let sources =
        ["a", "b"].map(|it| named(&format!("secret/{it}/models.py"), format!("in {it}\n").repeat(999)));
    let mut with_dump = example_files("layer-norm", "secret/");
    with_dump[1].1 = before.clone().into();
    with_dump.push(named(
        "secret/final.hlo",
        example("layer-norm", "after.hlo").replacen(", ", ", is_scheduled=true, ", 1),
    ));
    let broken_pair =
        vec![named("secret/before.hlo", before), named("secret/after.hlo", "HloModule jit_norm_gelu, ?")];
    for files in [with_dump, broken_pair] {
        let mut document = Dropped::new(&[&files[..], &sources].concat()).open(0).unwrap().0;
        let is_secret = |document: &Document| {
            String::from_utf8_lossy(&postcard::to_allocvec(document).unwrap()).contains("secret")
        };
        let lines = |Document { timeline, companions, .. }: &Document| {
            let line = |it: &Frame| {
                companions.source_line(&timeline.program.strings[it.file], it.line).map(str::to_owned)
            };
            Vec::from_iter(timeline.program.frames.iter().map(line))
        };
        let (expected, fingerprint) = (lines(&document), document.fingerprint());
        assert!(
            is_secret(&document) && ["in a", "in b"].iter().all(|&it| expected.contains(&Some(it.into())))
        );
        let consent = Consent { source_text: true, directories: false };
        document = shareable(&Session::new(document), consent).first.document.clone();
        assert!(!is_secret(&document));
        assert_eq!((lines(&document), document.fingerprint()), (expected, fingerprint));
    }
}

#[test]
fn another_part_of_a_nested_tuple_is_a_difference() {
    let module = |outer: u32, rest: &str| {
        format!(
            "ENTRY main {{ p = ((f32[2], f32[2]), (f32[2], f32[2])) parameter(0)
               outer = (f32[2], f32[2]) get-tuple-element(p), index={outer}
               inner = f32[2] get-tuple-element(outer), index=1 {rest} }}"
        )
    };
    let dump = dump_text(&module(0, "a = f32[2] abs(inner)  b = f32[2] sine(a)"), &["fuse a b fusion"]);
    let body = "body { q = f32[2] parameter(0)  a.1 = f32[2] abs(q)  b.1 = f32[2] sine(a.1) }";
    let matches = |outer| {
        let after =
            format!("{body} {}", module(outer, "fusion = f32[2] fusion(inner), kind=kLoop, calls=body"));
        let document = Dropped::new(&[named("dump.txt", &*dump), named("after.hlo", after)]).clean(0);
        document.companions.verification.unwrap().matches()
    };
    assert_eq!([matches(0), matches(1)], [true, false]);
}
