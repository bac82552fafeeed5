//! Forms of a file that must give the clean file's result.

use fusionscope::compilation::Compilation;
use fusionscope::program::Step;
use fusionscope::report::summary::Summary;
use regex_lite::Regex;
use serde_json::{Value, json};

use crate::support::drops::{Dropped, Named, example, example_files, gzip, named, run, tar, zip, zstd};

/// A summary without the file's name, which is all that may differ.
fn unnamed(mut summary: Value) -> Value {
    summary.as_object_mut().unwrap().remove("file").unwrap();
    summary
}

#[track_caller]
fn assert_alike(clean: &[Named], variants: impl IntoIterator<Item = Named>) {
    let (expected, printed) = (Dropped::new(clean).clean(0), run(&["summary", "--json"], clean).output);
    assert!(printed.starts_with("{\"module\":\"jit_"));
    let parsed = |output: &str| unnamed(serde_json::from_str(output).unwrap());
    let summary = |compilation: &Compilation| unnamed(json!(Summary::of(compilation)));
    for variant in variants {
        let (name, files) = (variant.0.clone(), [variant]);
        assert!(!clean.contains(&files[0]), "{name} is no variant");
        let dropped = Dropped::new(&files);
        let compilation = dropped.clean(0);
        assert_eq!(dropped.catalog.modules.len(), 1, "{name}");
        assert_eq!(summary(&compilation), summary(&expected), "{name}");
        assert!(compilation.first().program() == expected.first().program(), "{name}");
        assert_eq!(compilation.id, expected.id, "{name}");
        let run = run(&["summary", "--json"], &files);
        assert_eq!(
            (run.status, parsed(&run.output), run.errors.as_str()),
            (Some(0), parsed(&printed), ""),
            "{name}"
        );
    }
}

fn any_text(text: &str) -> Vec<Named> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| Vec::from_iter(windows.encode_utf16().flat_map(bytes));
    let (first, second) = text.as_bytes().split_at(text.len() / 2);
    let skippable_frame = [0x50, 0x2a, 0x4d, 0x18, 2, 0, 0, 0, 7, 7].to_vec();
    vec![
        named("crlf.txt", text.replace('\n', "\r\n")),
        named("bom.txt", format!("\u{feff}{text}")),
        named("powershell.txt", utf16(u16::to_le_bytes)),
        named("big-endian.txt.gz", gzip(&utf16(u16::to_be_bytes))),
        named("no-extension", text),
        named("wrong.zip", text),
        named("模型 копия (1).pb", text),
        named("lone.gz", gzip(text.as_bytes())),
        named("twice.gz", gzip(&gzip(text.as_bytes()))),
        named("members.gz", [gzip(first), gzip(second)].concat()),
        named("lone.zst", zstd(text.as_bytes())),
        named("frames.zst", [skippable_frame.clone(), zstd(first), skippable_frame, zstd(second)].concat()),
    ]
}

fn replaced(text: &str, pattern: &str, with: &str) -> String {
    let changed = Regex::new(pattern).unwrap().replace_all(text, with);
    assert!(changed != text, "{pattern} changes nothing");
    changed.into_owned()
}

#[test]
fn a_dump_in_any_encoding_name_or_compression() {
    let dump = example("layer-norm", "dump.txt");
    assert_alike(&[named("dump.txt", &*dump)], any_text(&dump));
}

#[test]
fn a_module_in_any_encoding_name_or_compression_or_in_a_fence() {
    let module = example("loop", "before.hlo");
    let fenced = named("issue.md", format!("It is slow here:\n\n```hlo\n{module}\n```\n\nAny idea?\n"));
    let second = named("second.md", format!("```python\nimport jax\n```\nIt gives:\n```\n{module}\n```"));
    let logged = named("out.log", format!("WARNING: no GPU found\n{module}\n{{\n}}\n$ exit\n"));
    let unbreakable = named("chat.txt", module.replace("\n  ", "\n\u{a0}\u{a0}"));
    let tildes = named("tildes.md", format!("See\n~~~\n{module}\n~~~\n"));
    assert_alike(
        &[named("before.hlo", &*module)],
        any_text(&module).into_iter().chain([fenced, second, tildes, logged, unbreakable]),
    );
}

#[test]
fn a_dump_in_any_spelling_of_protobuf_text() {
    let dump = example("loop", "dump.txt");
    let (steps, module) = dump.split_at(dump.find("hlo_module_before_fusion").unwrap());
    let variants = [
        ("one-line", dump.replace('\n', " ")),
        ("comments", format!("# From a bug report\n{}", dump.replace(" {\n", " { # a comment\n"))),
        ("brackets", steps.replace(" {\n", " <\n").replace("}\n", ">\n") + module),
        (
            "lists",
            replaced(&dump, r#"consumer_names: (".*")\s+consumer_names: (".*")"#, "consumer_names: [$1, $2]"),
        ),
        ("split", replaced(&dump, r#"_name: "(..)"#, r#"_name: "$1" ""#)),
        (
            "reordered",
            format!("{module}{}", replaced(steps, r"(us_fused: .*)\n(.*us_unfused: .*)", "$2\n$1")),
        ),
        ("debug", format!("goo.gle/debugonly   \n{dump}")),
        (
            "newer",
            dump.replace("fusion_steps {\n", "fusion_steps {\n  cost { kind: NEW_KIND cycles: [1, 2] }\n"),
        ),
    ];
    assert_alike(&[named("dump.txt", &*dump)], variants.map(|(name, text)| named(name, text)));
}

#[test]
fn a_folder_in_any_archive() {
    let mut files = example_files("loop", "runs/第 1/xla dump/");
    files.push(named("__MACOSX/runs/第 1/xla dump/._dump.txt", example("attention", "dump.txt")));
    files.push(named("runs/.DS_Store", [0, 0, 0, 1]));
    let gzipped: Vec<_> = files.iter().map(|(name, bytes)| (format!("{name}.gz"), gzip(bytes))).collect();
    let backslashed: Vec<_> =
        files.iter().map(|(name, bytes)| (name.replace('/', "\\"), bytes.clone())).collect();
    let archives = [
        named("a.zip", zip(&files)),
        named("windows.zip", zip(&backslashed)),
        named("gzipped-files.zip", zip(&gzipped)),
        named("a.tar", tar(&files)),
        named("gzipped-files.tar", tar(&gzipped)),
        named("a.tgz", gzip(&tar(&files))),
        named("padded.tgz", [gzip(&tar(&files)), vec![0; 999]].concat()),
        named("padded.tar.zst", [zstd(&tar(&files)), vec![0; 999]].concat()),
        named("a.tar.zst", zstd(&tar(&files))),
        named("artifact.zip", zip(&[named("a.tar.gz", gzip(&tar(&files)))])),
    ];
    assert_alike(&example_files("loop", ""), archives);
}

#[test]
fn opcodes_types_reasons_and_costs_from_a_newer_xla() {
    let dump =
        example("attention", "dump.txt").replace(" exponential(", " softplus(").replace("pred[", "f3e1m1[");
    let dump = replaced(&dump, r#"reason: ".*""#, r#"reason: "the moon is full""#);
    let dump = Regex::new("us_fused: .*").unwrap().replace(&dump, "us_fused: inf").into_owned();
    let files = [named(
        "dump.txt",
        Regex::new("us_unfused: .*").unwrap().replace(&dump, "us_unfused: nan").into_owned(),
    )];
    let replay = Dropped::new(&files).clean(0).replay().unwrap().clone();
    assert!(replay.log.steps.iter().any(|step| {
        matches!(step, Step::Update { us_fused, us_unfused, .. } if us_fused.is_infinite() && us_unfused.is_nan())
    }));
    assert!(replay.program.instructions.keys().any(|node| {
        replay.program.shape_label(replay.program.instructions[node].shape).starts_with("f3e1m1")
    }));
    let run = run(&["summary", "--json"], &files);
    assert!(
        run.status == Some(0) && run.output.contains("softplus") && run.output.contains("the moon is full"),
        "{run:?}"
    );
}

#[test]
fn different_dumps_have_different_ids() {
    let id = |text: String| Dropped::new(&[named("dump.txt", text)]).clean(0).id;
    let dump = example("attention", "dump.txt");
    let clean = id(dump.clone());
    assert_eq!(clean, Dropped::new(&example_files("attention", "")).clean(0).id);
    assert_ne!(clean, id(dump.replacen("us_fused: ", "us_fused: 1", 1)));
    assert_ne!(clean, id(example("loop", "dump.txt")));
}
