//! A file's text stays text in whatever the program prints or writes.

use crate::support::drops::{example, folder_of, named, run_in, run_on};
use crate::support::scripted::dump_text;

/// As protobuf text: a change of title, colour and direction, and a line that could pass for ours.
const HOSTILE: &str = r"\033]0;title\007\033[31m\302\233\342\200\256\342\200\217\r\nForged";

#[test]
fn escapes_and_line_ends_in_names_reasons_and_paths_are_made_visible() {
    let dump = example("attention", "dump.txt")
        .replace("the consumer is not fusible", HOSTILE)
        .replace("fusion.7", &format!("fusion.7{HOSTILE}"));
    let before = example("attention", "before.hlo").replace("models.py", HOSTILE);
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in [named("dump\x1b[2J.txt", dump), named("before.hlo", before)] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let (path, out) = (folder.path().to_str().unwrap(), tempfile::tempdir().unwrap());
    let assert_harmless = |what: &str, text: &str| {
        let acts = |it: char| it.is_control() && it != '\n' || "\u{202e}\u{200f}".contains(it);
        assert!(text.contains("Forged") && !text.contains(acts), "{what}: {text:?}");
    };
    let commands: [(&[&str], &str); 7] = [
        (&["summary"], path),
        (&["summary", "--json"], path),
        (&["findings"], path),
        (&["findings", "--json"], path),
        (&["explain", path], "convert_element_type.3.0"),
        (&["explain", "--json", path], "convert_element_type.3.0"),
        (&["diff", path], &format!("{path}/before.hlo")),
    ];
    for (arguments, last) in commands {
        let run = run_on(arguments, last.as_ref());
        let text = [run.output, run.errors].concat();
        assert_harmless(&arguments.join(" "), &text);
        assert!(text.lines().all(|line| !line.trim_start().starts_with("Forged")), "{text}");
    }
    assert_harmless("CSV", &run_on(&["findings", "--csv"], path.as_ref()).output);
    for name in ["steps.csv", "steps.json", "report.md"] {
        let file = out.path().join(name);
        assert_eq!(run_on(&["export", path, "-o"], &file).status, Some(0));
        assert_harmless(name, &std::fs::read_to_string(file).unwrap());
    }
}

#[test]
fn columns_line_up_under_wide_and_combining_characters() {
    let module = "ENTRY e {
        x = f32[4] parameter(0)
        p = f32[4] negate(x)
        a = f32[4] add(p, x)
        b = f32[4] add(p, x)
        c = f32[4] add(p, x)
        ROOT all = (f32[4], f32[4], f32[4]) tuple(a, b, c)
    }";
    let steps = ["fuse p a 注意力层", "fuse p b ACCENTtage", "fuse p c plain"];
    let folder = folder_of(&[named("dump.txt", dump_text(module, &steps).replace("ACCENT", "e\u{301}"))]);
    let output = run_in(&folder, "explain dump.txt x").output;
    // Each of the four Chinese characters takes two columns, and the accent takes none.
    let expected = [
        "  User               Edge",
        "  注意力层 (fusion)  never a candidate",
        "  e\u{301}tage (fusion)     never a candidate",
        "  plain (fusion)     never a candidate",
    ];
    assert!(output.contains(&expected.join("\n")), "{output}");
}
