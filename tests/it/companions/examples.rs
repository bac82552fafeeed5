//! Companions of the project's own examples.

use fusionscope::compilation::Compilation;
use fusionscope::export::{Consent, shareable};
use fusionscope::program::Frame;
use fusionscope::report::overview;
use fusionscope::view::Session;
use regex_lite::Regex;

use super::differences;
use crate::support::drops::{Dropped, example, example_files, matches_xla, named, run};
use crate::support::lines_of;
use crate::support::scripted::dump_text;

fn dump_alone(name: &str) -> Compilation {
    Dropped::new(&[named("dump.txt", example(name, "dump.txt"))]).clean(0)
}

fn join(compilation: &mut Compilation, name: &str, text: impl Into<Vec<u8>>) -> bool {
    Dropped::new(&[named(name, text)]).join_later(compilation).is_ok()
}

fn report(compilation: &Compilation) -> String {
    overview::companions(compilation, true).iter().flat_map(lines_of).collect::<Vec<_>>().join("\n")
}

#[test]
fn each_example_matches_and_gains_real_names_and_kinds() {
    for name in ["attention", "layer-norm", "loop", "transformer"] {
        let compilation = Dropped::new(&example_files(name, "")).clean(0);
        assert!(report(&compilation).contains("matches XLA's output"), "{name}: {}", report(&compilation));
        let (timeline, end, after) =
            (compilation.first().timeline(), compilation.end_of_pass().step, example(name, "after.hlo"));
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
        let compilation = Dropped::new(&files).clean(0);
        assert!(
            differences(&compilation).concat().contains(words),
            "{pattern}: {:?}",
            differences(&compilation)
        );
        assert!(
            report(&compilation).contains(words) && !report(&compilation).contains("matches XLA's output")
        );
        let run = run(&["summary"], &files);
        assert!(run.status == Some(1) && run.output.contains(words), "{run:?}");
    }
}

#[test]
fn companions_dropped_later_join_under_any_name_and_in_any_order() {
    let mut compilation = dump_alone("loop");
    assert!(report(&compilation).contains("Add ….before_priority-fusion.txt for op names"));
    assert!(join(&mut compilation, "before", example("loop", "after.hlo")));
    assert!(differences(&compilation).is_empty() && compilation.before_file.is_none());
    assert!(join(&mut compilation, "x", example("loop", "before.hlo")));
    assert!(
        compilation.first().program() == Dropped::new(&example_files("loop", "")).clean(0).first().program()
    );
}

#[test]
fn a_companion_never_replaces_one_that_is_joined() {
    let mut compilation = Dropped::new(&example_files("loop", "")).clean(0);
    let joined = compilation.clone();
    for file in ["before.hlo", "after.hlo"] {
        for name in [&format!("other/{file}"), "renamed"] {
            let messages = Dropped::new(&[named(name, example("loop", file))]).join_later(&mut compilation);
            let expected =
                format!("{name}: it is not joined, because {file} is joined in its place already.");
            assert_eq!(messages, Err(vec![expected]));
        }
    }
    assert!(compilation == joined);
}

#[test]
fn files_of_another_module_or_compilation_are_not_joined() {
    let mut compilation = dump_alone("loop");
    for file in ["before.hlo", "after.hlo"] {
        let text = example("loop", file);
        let renumbered = Regex::new(r"\.(\d+\.\d)").unwrap().replace_all(&text, ".9$1").into_owned();
        for other in [example("attention", file), text.replace("[64,256]", "[32,256]"), renumbered] {
            assert!(!join(&mut compilation, file, &*other), "{file}");
            let files = [named("dump.txt", example("loop", "dump.txt")), named(file, other)];
            let (_, messages) = Dropped::new(&files).open(0).unwrap();
            assert!(messages[0].starts_with(&format!("{file}: it is not joined")), "{messages:?}");
        }
    }
    assert!(compilation == dump_alone("loop"));
}

#[test]
fn source_files_supply_only_the_lines_that_frames_name() {
    let before = example("layer-norm", "before.hlo").replace("\"models.py\"", "\"/home/me/net/models.py\"");
    let numbered = |word: &str| (1..1000).map(|line| format!("    {word} {line}\r\n")).collect::<String>();
    let mut compilation = dump_alone("layer-norm");
    assert!(!join(&mut compilation, "models.py", numbered("early")));
    assert!(join(&mut compilation, "before.hlo", before));
    assert!(!join(&mut compilation, "other.py", numbered("other")));
    let files = [named("old/models.py", numbered("old")), named("src/net/models.py", numbered("code"))];
    assert!(Dropped::new(&files).join_later(&mut compilation).is_ok());

    let (program, path) = (compilation.first().program(), "/home/me/net/models.py");
    let lines: Vec<_> =
        program.frames.iter().filter(|it| &program.strings[it.file] == path).map(|it| it.line).collect();
    assert!(lines.len() > 3);
    for line in 0..1000 {
        let expected = lines.contains(&line).then(|| format!("code {line}"));
        assert_eq!(compilation.source_line(path, line), expected.as_deref());
    }
    let shared = shareable(&Session::new(compilation), Consent { source_text: false, directories: true });
    assert_eq!(shared.first.source_line(path, lines[0]), None);
}

#[test]
fn a_shared_compilation_has_its_source_lines_and_no_directory() {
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
        let mut compilation = Dropped::new(&[&files[..], &sources].concat()).open(0).unwrap().0;
        let is_secret = |compilation: &Compilation| {
            String::from_utf8_lossy(&postcard::to_allocvec(compilation).unwrap()).contains("secret")
        };
        let lines = |compilation: &Compilation| {
            let program = compilation.first().program();
            let line =
                |it: &Frame| compilation.source_line(&program.strings[it.file], it.line).map(str::to_owned);
            Vec::from_iter(program.frames.iter().map(line))
        };
        let (expected, id) = (lines(&compilation), compilation.id);
        assert!(
            is_secret(&compilation) && ["in a", "in b"].iter().all(|&it| expected.contains(&Some(it.into())))
        );
        let consent = Consent { source_text: true, directories: false };
        compilation = Compilation::clone(&shareable(&Session::new(compilation), consent).first);
        assert!(!is_secret(&compilation));
        assert_eq!((lines(&compilation), compilation.id), (expected, id));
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
        let compilation = Dropped::new(&[named("dump.txt", &*dump), named("after.hlo", after)]).clean(0);
        matches_xla(&compilation).unwrap()
    };
    assert_eq!([matches(0), matches(1)], [true, false]);
}
