//! Whole modules as people copy them: in logs, reports and strings. Each must give the clean module's program.

use fusionscope::program::Program;
use proptest::prelude::*;
use proptest::sample::select;

use super::assert_refused;
use crate::support::drops::{Dropped, example, named, run, unzipped};
use crate::support::exercise::TARGETS;
use crate::support::{entries, in_repository, seeded, shared};

/// `#` stands for a number that changes from line to line, and `@` for a word that does.
const PREFIXES: [&str; 22] = [
    "",
    "    ",
    "\t",
    "> ",
    "> > ",
    "| ",
    "// ",
    "+",
    "E       ",
    "#\t",
    "# | ",
    "#: ",
    "[rank#]: ",
    "[1,#]<stdout>:",
    "I0104 10:11:#.#   # @.cc:#] ",
    "2027-01-04 10:11:#.#: I external/xla/@.cc:#] ",
    "2027-01-04T10:11:#.#Z ",
    "Jan # 10:11:# @ python[#]: ",
    "@:2027-01-04 10:11:#,#:jax._src.@:#: ",
    "(Worker pid=#, ip=10.0.0.#) ",
    "time=#.# level=@ msg=",
    "logs/run.txt:#:",
];
const OUTPUT: [&str; 12] = [
    "WARNING: An NVIDIA GPU may be present (falling back to cpu",
    "step 0 loss = 2.31",
    "{\"step\": 1, \"shape\": \"f32[8,4]\"}",
    "Traceback (most recent call last):\n  File \"train.py\", line 3, in <module>\n    y = f(x)",
    "jax.errors.JaxRuntimeError: it's broken",
    "options {\n  seed: 1\n}",
    " 10%|█  | 1/10\r 20%|██ | 2/10",
    "Compiling HloModule jit_f took 3 s",
    "train.py finished, thanks @someone",
    "# Results",
    "$ exit",
    "Loading...",
];

#[derive(Clone, Copy, Debug)]
enum Wrapping {
    None,
    Fence,
    Colours,
    /// As a web page shows colours.
    LostColours,
    Python,
    TripleQuotes,
    Json,
    PythonInJson,
    JsonLog,
    Notebook,
    Windows,
}

#[derive(Clone, Copy, Debug)]
enum Prefixed {
    AllLines,
    FirstLine,
    /// The selection started at the module's first letter.
    LaterLines,
}

fn prefixed(text: &str, pattern: &str, lines: Prefixed) -> String {
    let mut out = String::new();
    for (index, line) in text.lines().enumerate() {
        let has_prefix = match lines {
            Prefixed::AllLines => true,
            Prefixed::FirstLine => index == 0,
            Prefixed::LaterLines => index > 0,
        };
        let (number, word) = ((index * 37 % 1013).to_string(), ["INFO", "gpu_compiler", "a-b"][index % 3]);
        let prefix =
            if has_prefix { pattern.replace('#', &number).replace('@', word) } else { String::new() };
        out.extend([&prefix, line, "\n"]);
    }
    out
}

fn wrapped(text: &str, wrapping: Wrapping) -> String {
    let json = |text: &str| serde_json::to_string(text).unwrap();
    let python = format!(
        "'{}'",
        text.replace('\\', "\\\\").replace('\'', "\\'").replace('\n', "\\n").replace('\t', "\\t")
    );
    let each_line = |wrap: &dyn Fn(&str) -> String| String::from_iter(text.split_inclusive('\n').map(wrap));
    match wrapping {
        Wrapping::None => text.to_owned(),
        Wrapping::Fence => format!("```text\n{text}```\n"),
        Wrapping::Colours => {
            each_line(&|line| format!("\x1b[1;32m{}\x1b[0m", line.replace(" = ", "\x1b[m = \x1b[36m")))
        }
        Wrapping::LostColours => format!("\u{fffd}[32m{text}\u{fffd}[0m\n"),
        Wrapping::Python => format!("Out[3]: {python}\n"),
        Wrapping::TripleQuotes => format!("text = \"\"\"{}\"\"\"\n", text.trim_end()),
        Wrapping::Json => format!("{{\"message\": {}, \"level\": 1}}\n", json(text.trim_end())),
        Wrapping::PythonInJson => json(&python) + "\n",
        Wrapping::JsonLog => each_line(&|line| format!("{{\"log\":{},\"stream\":\"stdout\"}}\n", json(line))),
        Wrapping::Notebook => {
            format!("\"text\": [\n{}]\n", each_line(&|line| format!("   {},\n", json(line))))
        }
        Wrapping::Windows => text.replace('\n', "\r\n"),
    }
}

/// The programs of a paste that opens without any message.
#[track_caller]
fn programs(text: &str) -> Vec<Program> {
    let dropped = Dropped::new(&[named("pasted text", text)]);
    assert_eq!(dropped.catalog.problems, [""; 0]);
    (0..dropped.labels().len()).map(|module| dropped.clean(module).first().program().clone()).collect()
}

fn samples() -> Vec<String> {
    let mlir = |name| unzipped(&in_repository(&format!("tests/it/formats/samples/{name}.mlir.gz")));
    let mut samples = vec![
        example("loop", "after.hlo"),
        example("attention", "before.hlo"),
        example("cpu", "block.onednn.hlo"),
        example("mlir", "kv_decoder.mlir"),
    ];
    samples
        .extend(["jax_forms.source", "jax_forms.generic"].map(|name| String::from_utf8(mlir(name)).unwrap()));
    samples
}

fn any_paste() -> impl Strategy<Value = (usize, &'static str, Prefixed, Wrapping, &'static str)> {
    use Wrapping::*;
    let wrappings = vec![
        None,
        Fence,
        Colours,
        LostColours,
        Python,
        TripleQuotes,
        Json,
        PythonInJson,
        JsonLog,
        Notebook,
        Windows,
    ];
    let lines = vec![Prefixed::AllLines, Prefixed::AllLines, Prefixed::FirstLine, Prefixed::LaterLines];
    (0..6usize, select(&PREFIXES[..]), select(lines), select(wrappings), select(&OUTPUT[..]))
}

#[test]
fn modules_give_the_clean_result_however_they_are_pasted() {
    let samples = samples();
    let clean = Vec::from_iter(samples.iter().map(|text| programs(text)));
    let first_output = prop::collection::vec(select(&OUTPUT[..]), 0..3);
    proptest!(seeded(500), |(first in first_output, pastes in prop::collection::vec(any_paste(), 1..3))| {
        let (mut text, mut expected) = (String::from_iter(first.iter().flat_map(|it| [it, "\n"])), Vec::new());
        for (sample, prefix, lines, wrapping, output) in pastes {
            // Without a prefix on the first line, these would be comments in a clean file.
            let lines = if prefix == "// " { Prefixed::AllLines } else { lines };
            text.extend([&wrapped(&prefixed(&samples[sample], prefix, lines), wrapping), output, "\n"]);
            expected.extend(&clean[sample]);
        }
        prop_assert!(programs(&text).iter().eq(expected));
    });
}

#[test]
fn a_module_is_found_after_a_long_log_and_without_its_first_line() {
    let module = example("loop", "after.hlo");
    let log = OUTPUT.join("\n").replace("HloModule", "module").repeat(999);
    assert!(programs(&format!("{log}\n{module}{log}")) == programs(&module));
    let headless = module.split_once('\n').unwrap().1;
    for text in
        [headless.to_owned(), format!("{log}\n{}{log}", prefixed(headless, "[#] ", Prefixed::AllLines))]
    {
        let [program] = programs(&text).try_into().unwrap();
        assert!([Program { name: "jit_recurrent".into(), ..program }] == programs(&module)[..]);
    }
}

#[test]
fn rarer_forms_give_the_clean_result_or_their_cause() {
    let module = "HloModule m\nENTRY e {\n  a = f32[] iota()\n  ROOT b = f32[] abs(a)\n}\n";
    for text in [
        "('HloModule m\\n'\n 'ENTRY e {\\n'\n '  a = f32[] '\n 'iota()\\n'\n '  ROOT b = f32[] abs(a)\\n'\n '}\\n')".into(),
        format!("[32m{module}[0m"),
        format!("<pre>{}</pre>", module.trim_end()),
        format!("```{}```", module.trim_end()),
        format!("xla_bridge.py:9: warning\n{}{module}", "step\n".repeat(20_000)),
        module.replace("  ROOT", "W0104 10:11:25.3 a.cc:1] slow\n  ROOT"),
    ] {
        assert!(programs(&text)[0].instructions == programs(module)[0].instructions, "{text}");
    }
    let mlir = "module {\n  sdy.mesh @m = <[]>\n  func.func @main() {\n    %0 = a.b : i32 loc(#l)\n  }\n}\n#l = loc(\"x\")\n";
    assert!(programs(mlir.split_once('\n').unwrap().1) == programs(mlir));
    let mixed = String::from_iter(module.lines().map(|line| format!("[0] {line}\n[1] {line}\n")));
    assert_refused(&[named("a.log", mixed)], &["the lines of several modules are mixed"]);
}

#[test]
fn modules_in_one_file_are_all_listed_and_told_apart() {
    let (small, large) = (example("loop", "before.hlo"), example("transformer", "before.hlo"));
    let alike = ["jit_recurrent (1 of 2)", "jit_recurrent (2 of 2)"];
    let headless = |op| format!("main {{\n a = f32[] iota()\n b = f32[] {op}(a)\n}}\n");
    let mlir = "module @f {\n func.func @main() {\n return\n }\n}\n";
    for (text, labels) in [
        (small.repeat(2), alike),
        (format!("Old:\n```\n{small}```\nNew:\n~~~\n{small}~~~"), alike),
        (format!("{large}{small}"), ["jit_train_step", "jit_recurrent"]),
        (format!("{small}{mlir}"), ["jit_recurrent", "f"]),
        (format!("{mlir}compiled:\n{mlir}"), ["f (1 of 2)", "f (2 of 2)"]),
        (format!("{}// -----\n{}", headless("abs"), headless("sine").replace("main", "g")), ["main", "g"]),
    ] {
        let files = [named("a.txt", text)];
        assert_eq!(Dropped::new(&files).labels(), labels);
        assert_eq!(run(&["summary", "--json"], &files).output.lines().count(), 2);
        assert_eq!(run(&["findings", "--module", labels[1]], &files).errors, "");
    }
    let logs = Dropped::new(&[named("a.log", small.repeat(2)), named("b.log", format!("x\n{small}{small}"))]);
    assert!(logs.labels().contains(&"jit_recurrent (b, 2 of 2)"), "{:?}", logs.labels());
}

#[test]
fn mlir_modules_that_follow_one_another_keep_their_own_locations() {
    let first = samples().remove(4);
    let second = first.replace("jit:", "pjit:");
    assert!(
        first != second
            && programs(&[&*first, &second].concat()) == [programs(&first), programs(&second)].concat()
    );
}

#[test]
fn a_damaged_module_does_not_hide_the_others_and_has_the_files_line() {
    let module = |last| format!("HloModule m\n\nENTRY e {{\n  a = f32[] iota()\n  {last}\n}}\n");
    let (good, bad) = (module("b = f32[] abs(a)"), module("b = f32[] abs(c)"));
    let log = prefixed(&format!("first\n{good}{bad}{}", &good[..good.len() - 2]), "[x] ", Prefixed::AllLines);
    let run = run(&["summary", "--json"], &[named("a.log", log)]);
    assert_eq!((run.status, run.output.lines().count()), (Some(2), 1), "{run:?}");
    assert!(
        run.errors.contains("line 12, column 21: the operand `c`")
            && run.errors.contains("cut off at line 18"),
        "{run:?}"
    );
    for stray in ["@@@ what is this", "b f32[] abs(a)", "}\n  b = f32[] abs(a)"] {
        assert_refused(&[named("a.hlo", module(stray))], &["a.hlo: line"]);
        assert_refused(&[named("a.md", format!("See\n```\n{}```", module(stray)))], &["a.md: line"]);
    }
    assert_refused(&[named("a.log", format!("log\n{}", module("b f32[] abs(a)")))], &["a.log: line 6"]);
}

#[test]
fn what_is_left_out_of_a_paste_is_counted() {
    let module = example("loop", "after.hlo");
    let interrupted = module.replacen("\n  ROOT", "\nW0104 another thread says: hello\n  ROOT", 2);
    let text = format!("log\n{interrupted}Failed to compile %a = f32[] abs(%b)\n");
    let [mut program] = programs(&text).try_into().unwrap();
    let remarks = std::mem::take(&mut program.annotations.header);
    assert!([program] == programs(&module)[..]);
    let counts = Vec::from_iter(remarks.iter().map(|(label, count)| (&label[..9], count.as_str())));
    assert_eq!(counts, [("Lines of ", "2"), ("Fragments", "1")]);

    let quoted = Dropped::new(&[named("-", format!("```\n{}```", example("loop", "dump.txt")))]);
    assert!(quoted.labels() == ["jit_recurrent"] && quoted.catalog.problems[0].contains("a dump's steps"));
}

#[test]
fn a_paste_without_a_graph_is_named_and_sends_nobody_to_a_file() {
    for (text, cause) in [
        ("step 0 loss 2.31\n", "no HLO or MLIR was found"),
        ("{ lambda ; a:f32[8]. let b:f32[8] = sin a in (b,) }", "it is a jaxpr"),
        ("BufferAssignment:\nallocation 0: size 4\n", "it is a buffer assignment"),
        ("log\nRESOURCE_EXHAUSTED: Out of memory while trying to allocate 8 bytes.", "running out of memory"),
    ] {
        for name in ["pasted text", "-"] {
            let message = Dropped::new(&[named(name, text)]).open(0).unwrap_err();
            assert!(
                message.contains(cause) && message.contains("--xla_dump_to") && !message.contains("file"),
                "{message}"
            );
        }
    }
}

#[test]
fn shuffled_and_cut_lines_give_an_error_or_a_valid_program() {
    let seed = |name| std::fs::read_to_string(in_repository(&format!("tests/fuzzed/hlo/{name}"))).unwrap();
    let text = ["seed", "seed-pasted", "seed-fragment", "../mlir/seed"].map(seed).concat()
        + "```\n// -----\n…\n\x1b[é\n";
    let lines = Vec::from_iter(text.lines().map(str::to_owned));
    let (_, target) = TARGETS.into_iter().find(|it| it.0 == "files").unwrap();
    let opened = std::cell::Cell::new(0);
    let piece = (0..lines.len(), 1..6usize, 0..900usize, select(&PREFIXES[..4]));
    proptest!(seeded(2000), |(pieces in prop::collection::vec(piece, 1..6))| {
        let mut file = b"@@@-\n".to_vec();
        for (first, count, bytes, prefix) in pieces {
            let piece = prefixed(&lines[first..lines.len().min(first + count)].join("\n"), prefix, Prefixed::AllLines);
            file.extend(piece.bytes().take(bytes));
        }
        opened.set(opened.get() + target(&file));
    });
    assert!(opened.get() > 100);
}

#[test]
#[ignore = "needs the corpus"]
fn pastes_from_bug_reports_give_the_clean_result() {
    let text = |path: &str| std::fs::read_to_string(shared().join("faults").join(path)).unwrap();
    let both = text("pasted/two-modules-back-to-back.txt");
    let (lowered, compiled) = both.split_at(both.rfind("HloModule").unwrap());
    let clean = [lowered, compiled].map(|text| fusionscope::formats::hlo::parse(text).unwrap());
    for name in ["ansi-colours", "indented", "log-prefix-on-every-line", "module-then-output", "python-repr"]
    {
        assert!(programs(&text(&format!("pasted/{name}.txt"))) == clean[1..], "{name}");
    }
    assert!(programs(&both) == clean && programs(&text("pasted/two-modules-in-a-log.txt")) == clean);
    assert!(programs(&text("pasted/no-module-line.hlo"))[0].instructions == clean[1].instructions);
    let mlir = text("pasted/warning-then-mlir.txt");
    assert!(programs(&mlir) == programs(mlir.split_once('\n').unwrap().1));
    let sizes = |path| Vec::from_iter(programs(&text(path)).iter().map(|it| it.instructions.len()));
    assert_eq!([sizes("pasted/old-and-new.md"), sizes("xla/two-modules.hlo")], [[5, 6], [2, 2]]);
    assert_eq!(sizes("xla/layout-without-entry.hlo"), [2]);
}

#[test]
#[ignore = "needs the corpus"]
fn typed_modules_keep_their_graph_in_a_log() {
    let mut paths = [entries(&shared().join("hlo-tests")), entries(&shared().join("formats/mlir"))].concat();
    paths.retain(|path| path.extension().is_some_and(|it| it == "hlo" || it == "mlir"));
    assert!(paths.len() > 100);
    let graphs = |text: &str| {
        Vec::from_iter(
            programs(text).into_iter().map(|it| (it.instructions.len(), it.operands, it.attributes.len())),
        )
    };
    for (path, prefix) in paths.iter().zip(PREFIXES.iter().filter(|it| !it.starts_with('/')).cycle()) {
        let text = std::fs::read_to_string(path).unwrap();
        eprintln!("{} {prefix}", path.display());
        let log = format!("a log\n{}goes on\n", prefixed(&text, prefix, Prefixed::AllLines));
        assert!(graphs(&log) == graphs(&text));
    }
}
