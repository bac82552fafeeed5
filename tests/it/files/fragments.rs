//! Parts of modules, as bug reports quote them.

use fusionscope::compilation::{Compilation, Kernel};
use fusionscope::program::Role;
use fusionscope::report::summary::Summary;

use super::assert_refused;
use crate::support::drops::{Dropped, example, example_files, named, run};
use crate::support::exercise::check_valid;
use crate::support::shared;

const BODY: &str = "body {\n  p = f32[8] parameter(0)\n  ROOT e = f32[8] exponential(p)\n}\n";

/// A text that opens as one graph, which is labelled as partial.
#[track_caller]
fn fragment(text: &str) -> Compilation {
    let dropped = Dropped::new(&[named("pasted text", text)]);
    assert_eq!((dropped.labels().len(), &dropped.catalog.problems[..]), (1, &[][..]), "{text}");
    let (compilation, messages) = dropped.open(0).unwrap();
    assert!(messages.len() == 1 && messages[0].contains("partial"), "{text}");
    assert!(Summary::of(&compilation).problems[0].contains("partial"));
    check_valid(&compilation);
    compilation
}

/// The entry as `name(operands)` with `>callee`, and with `?` before each stand-in.
fn outline(compilation: &Compilation) -> String {
    let program = compilation.first().program();
    let mark = |node| if program.annotations.role(node) == Role::StandIn { "?" } else { "" };
    let mut words = Vec::new();
    for &node in &program.computations[program.entry.unwrap()].instructions {
        let mut word = format!("{}{}", mark(node), program.name_of(node));
        let operands = Vec::from_iter(program.operands(node).iter().map(|&it| program.name_of(it)));
        if !operands.is_empty() {
            word += format!("({})", operands.join(",")).as_str();
        }
        for call in program.calls(node) {
            let root = program.computations[call.computation].root.unwrap();
            word.extend([">", mark(root), program.computation_name(call.computation)]);
        }
        words.push(word);
    }
    words.join(" ")
}

#[test]
fn a_fragment_opens_as_the_graph_that_is_there() {
    let entry = "ENTRY main {\n  x = f32[8] parameter(0)\n  f = f32[8] fusion(x), calls=body\n";
    for (text, expected) in [
        ("%a = f32[8] add(f32[8] %x, f32[8] %x)".to_owned(), "?x a(x,x)"),
        ("E0104 a.cc:1] Failed for %a = f32[8] abs(%x), which is odd".into(), "?x a(x)"),
        ("The op `a = f32[8] fusion(x), calls=gone` is slow.".into(), "?x a(x)>?gone"),
        ("b = f32[8] abs(a)\nand its input:\na = f32[8] abs(x)".into(), "?x a(x) b(a)"),
        (format!("HLO: f = f32[8] fusion(x), calls=body\nCalled HLO:\n{BODY}"), "?x f(x)>body"),
        (format!("{entry}}}"), "x f(x)>?body"),
        (format!("{entry}}}\nwhich calls\n{BODY}"), "x f(x)>body"),
        (format!("{BODY}{entry}"), "x f(x)>body"),
        (format!("  ROOT z = f32[] abs(y)\n}}\n{BODY}{entry}}}"), "x f(x)>body"),
        (format!("HloModule m\n...\n{entry}}}"), "x f(x)>?body"),
        (
            format!("HloModule m\n{BODY}{entry}  <9 lines omitted>\n  ROOT r = f32[8] abs(y)\n}}"),
            "x f(x)>body ?y r(y)",
        ),
        (format!("HloModule m\n{BODY}{entry}  // ...\n"), "x f(x)>body"),
        (format!("HloModule m\nbody {{\n  p = f32[8] parameter(0)\n…\n{entry}}}"), "x f(x)>body"),
        (
            "a = f32[8] add(x, ...), ..., metadata={...}\nb = f32[8] abs(a), metadata={op_name=\"j...\n"
                .into(),
            "?x a(x) b(a)",
        ),
        ("%0 = stablehlo.abs %arg0 : tensor<8xf32>".into(), "?arg0 abs.0(arg0)"),
        (
            "module @m {\n  func.func @main() {\n    ...\n    %1 = a.abs %0 : i32\n    ...\n".into(),
            "?capture.0 abs.1(capture.0)",
        ),
    ] {
        assert_eq!(outline(&fragment(&text)), expected, "{text}");
    }
}

#[test]
fn stand_ins_are_no_kernels_and_values_without_a_user_still_are() {
    let compilation = fragment(&format!(
        "a = f32[8] fusion(x), calls=body\nb = bf16[4] fusion(s8[3] y, a), calls=gone\nc = f32[2] iota()\n{BODY}"
    ));
    let stage = compilation.first();
    let row = |Kernel { node, traffic, .. }: &Kernel| {
        (stage.program().name_of(*node), traffic.read(), traffic.written)
    };
    let found = stage.kernels().iter().map(row);
    assert_eq!(Vec::from_iter(found), [("a", 32, 32), ("b", 35, 8), ("c", 0, 8)]);
}

#[test]
fn faults_are_not_taken_for_fragments() {
    for (text, words) in [
        ("a = f32[] abs(b)\nb = f32[] abs(a)", "cycle"),
        ("m {\n a = f32[] abs(b)\n b = f32[] abs(a)\n}", "cycle"),
        ("m {\n a = f32[] call(), to_apply=m\n}", "calls itself"),
        ("ENTRY m {\n a = f32[] abs(gone)\n}", "`gone` is not defined"),
        ("log\nHloModule m\nENTRY m {\n a = f32[] fusion(), calls=gone\n}\n...", "`gone` is not defined"),
    ] {
        assert_refused(&[named("a.txt", text)], &[words]);
    }
}

#[test]
fn a_file_of_xlas_is_cut_off_wherever_it_ends() {
    let text = example("layer-norm", "after.hlo");
    let first = text.find("entry_computation_layout").unwrap();
    for end in (first..text.rfind('}').unwrap()).step_by(3) {
        // Dead computations follow the entry, and nothing shows that one is missing as a whole.
        if text[..end].contains("ENTRY") && text[..end].trim_end().ends_with("\n}") {
            continue;
        }
        let message = Dropped::new(&[named("a.txt", &text[..end])]).open(0).map(drop).unwrap_err();
        assert!(message.contains("it is cut off at line"), "{end}: {message}");
    }
}

#[test]
fn a_fragment_is_no_companion_and_the_program_calls_it_partial() {
    let mut files = example_files("loop", "");
    files[0].1 = example("loop", "after.hlo").replacen("\n  ROOT", "\n  ...\n  ROOT", 1).into();
    let (compilation, messages) = Dropped::new(&files).open(0).unwrap();
    assert!(compilation.check.is_none() && messages[0].contains("only a part of a module"));
    let run = run(&["summary", "--json"], &files[..1]);
    assert!(
        run.status == Some(0) && run.errors.contains("partial") && run.output.contains("partial"),
        "{run:?}"
    );
}

#[test]
#[ignore = "needs the corpus"]
fn fragments_from_bug_reports() {
    let text = |name| std::fs::read_to_string(shared().join(format!("faults/fragments/{name}.txt"))).unwrap();
    for (name, expected) in [
        ("body-then-loose", "x fusion.7(x)>fused_scale all-gather.2(fusion.7)"),
        ("elided-lines", "x fusion.7(x)>fused_scale copy.3(fusion.7)"),
        (
            "loose-tpu",
            "?ids convert.4(ids) fusion.3(convert.4)>?fused_computation.3 ?table \
             fusion.1(table,fusion.3)>?fused_computation.1",
        ),
        ("nsys-tooltip", "?x loop_convert_fusion(x)>fused_scale"),
        ("one-body-missing-reducer", "a sq(a,a) z r(sq,z)>?region_0.9"),
    ] {
        assert_eq!(outline(&fragment(&text(name))), expected);
    }
    assert_refused(&[named("oom.txt", text("gpu-oom"))], &["running out of memory", "--xla_dump_to"]);
}
