//! MLIR text: its graph, its globals, and its faults.

use fusionscope::compilation::Compilation;
use fusionscope::program::{Family, Kind, NodeId};
use fusionscope::replay::Timeline;
use fusionscope::report::describe::{
    edge_label, headline, instruction_text, module_sections, node_sections, problems,
};
use fusionscope::view::graph::{Display, EdgeKind, Key};
use fusionscope::view::{Session, ViewState};

use super::{assert_shows, node, one, open, operand_names, own, own_bytes};

/// How the graph of the entry draws an edge.
fn edge_kind(timeline: &Timeline, producer: NodeId, consumer: NodeId) -> EdgeKind {
    let session = Session::new(Compilation::of_module("file", timeline.program.clone()));
    let view = ViewState::opening(&session);
    let edges =
        Display::of(&session, &view, view.active).graphs[0].operands(Key::Node(timeline.stage, consumer), 0);
    edges.iter().find(|edge| edge.from.node() == producer).unwrap().kind
}

/// Every instruction's opcode, shape, literal and operands' opcodes. Names differ between the two forms.
fn outline(timeline: &Timeline) -> Vec<String> {
    let program = &timeline.program;
    let line = |node| {
        let operands: Vec<_> = program.operands(node).iter().map(|operand| operand.0).collect();
        let instruction = &program.instructions[node];
        let (shape, literal) =
            (program.shape_label(instruction.shape), &program.strings[instruction.literal]);
        format!("{} {shape} {literal} {operands:?} {:?}", program.opcode(node), program.calls(node).len())
    };
    program.instructions.keys().map(line).collect()
}

#[test]
fn the_custom_and_the_generic_form_give_one_graph() {
    for (custom, generic) in [
        ("mlir/kv_decoder.mlir", "kv_decoder.generic.mlir"),
        ("jax_forms.source.mlir", "jax_forms.generic.mlir"),
    ] {
        let (custom, generic) = (own(custom), own(generic));
        assert_eq!(problems(&custom), [""; 0]);
        assert!(custom.program.instructions.len() > 100);
        assert_eq!(outline(&custom), outline(&generic));
    }
}

#[test]
fn line_ends_a_byte_order_mark_and_a_fence_change_nothing() {
    let text = String::from_utf8(own_bytes("mlir/kv_decoder.mlir")).unwrap();
    for variant in [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}{text}"),
        format!("See:\n```mlir\n{text}\n```\n"),
    ] {
        assert!(one(variant) == one(&text));
    }
}

#[test]
fn globals_have_readers_and_writers() {
    let timeline = own("mlir/kv_decoder.mlir");
    let program = &timeline.program;
    assert_eq!(
        (program.name.as_str(), program.computation_name(program.entry.unwrap())),
        ("decoder", "decode")
    );
    let globals = module_sections(&timeline);
    assert_shows(&globals, &["16 KiB | @wq f32[64,64] constant | wq in decode | none"]);
    let fields = ["Mutability: mutable", "Visibility: private", "Initial value: dense<0> : tensor<i32>"];
    assert_shows(&node_sections(&timeline, node(&timeline, "@position")), &fields);
    assert_shows(&node_sections(&timeline, node(&timeline, "wq")), &["Initial value: extern"]);
}

#[test]
fn a_load_after_a_store_reads_what_was_stored() {
    let timeline = one("
        ml_program.global mutable @g : i32
        func.func @main() -> i32 {
          %old = ml_program.global_load @g : i32
          ml_program.global_store @g = %old : i32
          %new = ml_program.global_load @g : i32
          return %new : i32
        }");
    let chain = ["@g.found", "old", "global_store", "@g.stored", "new"].map(|name| node(&timeline, name));
    let edge = |pair: &[_]| {
        assert_eq!(timeline.program.operands(pair[1]), [pair[0]]);
        (edge_kind(&timeline, pair[0], pair[1]), edge_label(&timeline, pair[0], pair[1]))
    };
    let (load, store) = ((EdgeKind::State, Some("load")), (EdgeKind::State, Some("store")));
    assert_eq!(Vec::from_iter(chain.windows(2).map(edge)), [load, (EdgeKind::Data, None), store, load]);
    assert_eq!(headline(&timeline, chain[2]).unwrap(), "store @g");
}

#[test]
fn a_subgraph_has_tokens_and_uses_before_definitions() {
    let timeline = one("
        ml_program.global mutable @g : i32
        ml_program.subgraph @main() -> i32 {
          %done = ml_program.global_store_graph @g = %value ordering(%read -> !ml_program.token) : i32
          %value, %read = ml_program.global_load_graph @g ordering(() -> !ml_program.token) : i32
          ml_program.output %value : i32
        }");
    assert_eq!(problems(&timeline), [""; 0]);
    let store = node(&timeline, "done");
    assert_eq!(operand_names(&timeline, store), ["value#0", "value#1"]);
    let kinds = timeline.operands(store, 0).map(|operand| edge_kind(&timeline, operand, store));
    assert_eq!(Vec::from_iter(kinds), [EdgeKind::Data, EdgeKind::Token]);
}

#[test]
fn broken_rules_are_reported_while_the_file_opens() {
    let timeline = one("
        ml_program.global @fixed(1 : i32) : i32
        ml_program.global @empty : i32
        ml_program.global mutable @free : i32
        func.func @f(%x: i32) {
          ml_program.global_store @fixed = %x : i32
          %a = ml_program.global_load @missing : i32
          %b = ml_program.global_load_const @free : i32
          %c = ml_program.global_load @free : f32
          %d = arith.addi %e, %nowhere : i32
          %e = call @absent() : () -> i32
          return
        }");
    assert_eq!(
        problems(&timeline),
        [
            "nowhere in f stands for %nowhere, which is used but never defined.",
            "global_store in f stores to @fixed, which is immutable.",
            "a in f names the global @missing, which the module doesn't declare.",
            "b in f loads @free as a constant, but it is mutable.",
            "c in f has the type f32[], but its global has i32[].",
            "e in f calls @absent, which the module doesn't declare.",
            "d in f uses a value above its definition, which only a subgraph allows.",
            "@empty in module is immutable, but has no value.",
        ]
    );
    assert_eq!(module_sections(&timeline)[0].title, "Problems");
}

#[test]
fn regions_capture_outer_values() {
    let timeline = one("
        func.func @main(%n: index, %x: tensor<4xf32>) -> tensor<4xf32> {
          %sum = scf.for %i = %n to %n step %n iter_args(%acc = %x) -> (tensor<4xf32>) {
            %0 = linalg.add ins(%acc, %x : tensor<4xf32>, tensor<4xf32>) outs(%acc : tensor<4xf32>) -> tensor<4xf32>
            scf.yield %0 : tensor<4xf32>
          }
          return %sum : tensor<4xf32>
        }");
    let (program, sum) = (&timeline.program, node(&timeline, "sum"));
    assert_eq!(problems(&timeline), [""; 0]);
    assert_eq!(program.instructions[sum].kind, Kind::ControlFlow);
    assert_eq!(operand_names(&timeline, sum), ["n", "n", "n", "x", "x"]);
    assert_eq!(program.computation_name(program.calls(sum)[0].computation), "main/sum.body");
    assert_eq!(operand_names(&timeline, node(&timeline, "add.0")), ["acc", "x_2", "acc"]);
    assert_eq!(["acc", "x_2"].map(|name| program.shape(node(&timeline, name)).bytes), [Some(16); 2]);
}

#[test]
fn locations_become_origins() {
    let timeline = one(r#"
        func.func @main(%x: tensor<f32>) -> tensor<f32> {
          %0 = stablehlo.tanh %x : tensor<f32> loc(#op)
          %1 = stablehlo.sine %0 : tensor<f32> loc("sine.4_tm0"("sine.4"))
          return %1 : tensor<f32> loc(#endless)
        }
        #inner = loc("layer"("model.py":12:4 to :20))
        #op = loc("tanh:"("jit(f)/tanh"(callsite(#inner at "train"("main.py":3:0)))))
        #endless = loc(callsite(#endless at #endless))"#);
    let program = &timeline.program;
    let [tanh, sine] = ["tanh.0", "sine.1"].map(|name| &program.instructions[node(&timeline, name)]);
    assert_eq!([tanh, sine].map(|op| &program.strings[op.origin.op_name]), ["jit(f)/tanh", "sine.4"]);
    let stack = program
        .stack(tanh.origin.frame)
        .map(|it| (&program.strings[it.function], &program.strings[it.file], it.line));
    assert_eq!(Vec::from_iter(stack), [("layer", "model.py", 12), ("train", "main.py", 3)]);
    assert_eq!(tanh.family, Family::Elementwise);
}

#[test]
fn weights_are_not_kept() {
    let weights = ["0.123456"; 40].join(", ");
    let timeline = one(format!(
        "#w = dense<[{weights}]> : tensor<40xf32>
         ml_program.global @g(dense<[{weights}]> : tensor<40xf32>) : tensor<40xf32>
         ml_program.global @h(#w) : tensor<40xf32>
         func.func @main() {{
           %big = stablehlo.constant dense<[{weights}]> : tensor<40xf32>
           %small = stablehlo.constant dense<2.5> : tensor<f32>
           return
         }}"
    ));
    let program = &timeline.program;
    assert!(program.strings.iter().all(|(_, text)| !text.contains("0.123456")));
    assert_eq!(
        instruction_text(&timeline, node(&timeline, "big")),
        "%big = stablehlo.constant dense<...> : tensor<40xf32>"
    );
    assert_eq!(&program.strings[program.instructions[node(&timeline, "small")].literal], "2.5");
}

#[test]
fn a_first_line_may_be_very_long() {
    let text = format!(
        "#w = dense<\"0x{}\"> : tensor<50000xi8>\nml_program.global @g(#w) : tensor<50000xi8>",
        "00".repeat(50_000)
    );
    assert_eq!(one(text).program.annotations.globals.len(), 1);
}

#[test]
fn each_module_has_its_own_symbols() {
    let module = "module {\n ml_program.global mutable @g : i32\n}\n";
    let user = "module @user {\n func.func @f() {\n %0 = ml_program.global_load @g : i32\n return\n }\n}\n";
    let modules = open(format!("{module}{user}// -----\n{module}")).unwrap();
    let found: Vec<_> = modules.iter().map(|it| (it.program.name.as_str(), problems(it).len())).collect();
    assert_eq!(found, [("module", 0), ("user", 1), ("module_2", 0)]);
}

#[test]
fn cycles_are_cut_and_long_chains_need_no_stack() {
    let link = |index: usize| format!("%{index} = test.step %{} : i32\n", (index + 1) % 100_000);
    let timeline =
        one(format!("ml_program.subgraph @main() {{\n{}}}", String::from_iter((0..100_000).map(link))));
    assert_eq!(timeline.program.operands.len(), 99_999);
    assert_shows(&module_sections(&timeline), &["Edges left out to break cycles: 1"]);
    let recursive = one("func.func @f() {\n call @f() : () -> ()\n return\n}");
    assert!(recursive.program.calls.is_empty() && problems(&recursive).is_empty());
}

#[test]
fn faults_are_named() {
    for (content, message) in [
        (&b"ML\xefR\x0bMLIR22"[..], "it is MLIR bytecode. Turn it into text"),
        (b"module {\n func.func @f() {\n return\n", "it is cut off at line 4"),
        (b"module {\n %0 = a.b (%x] : i32\n}\n", "line 2, column 14: expected a matching bracket, found `]`"),
        (b"module {\n a.b \"open\n}\n", "line 2, column 6: this string is not closed"),
        (b"module {\n}\n}\nmodule {\n}\n", "line 3, column 1: expected an op"),
        ("module {\n".repeat(100).as_bytes(), "64 levels of nesting"),
    ] {
        let error = open(content).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn other_text_is_not_taken_for_mlir() {
    use fusionscope::formats::Format;
    for text in [
        "notes.txt is empty",
        "module foo\n",
        "%struct.A = type { i32 }",
        "#retries = 3\n",
        "os.path.join(a)",
    ] {
        assert_eq!(Format::of(text.as_bytes()), None, "{text}");
    }
}

#[test]
fn what_is_defined_twice_or_not_at_all_is_reported() {
    let timeline = one("
        func.func @main(%x: i32) -> i32 {
          %0 = a.first %x : i32
          %1 = a.user %0 : i32
          %2:2 = a.pair %x : i32, i32
          %0 = a.second %x : i32
          %3 = a.beyond %2#7 : i32
          return %1 : i32
        }
        func.func @main() {
          return
        }
        ml_program.global mutable @g : i32
        ml_program.global mutable @g : f32");
    let found = problems(&timeline);
    let wanted =
        ["defines %0 a second time", "%2#7", "second function that is named @main", "@g a second time"];
    assert!(found.len() == 4 && found.iter().zip(wanted).all(|(it, words)| it.contains(words)), "{found:?}");
    assert_eq!(operand_names(&timeline, node(&timeline, "user.1")), ["first.0"]);
}

#[test]
fn a_stack_of_any_depth_keeps_its_innermost_frames_and_leaves_others_whole() {
    let alias = |index: usize| {
        let frame = format!("#f{index} = loc(\"f{index}\"(\"m.py\":{index}:1))");
        format!("{frame}\n#c{index} = loc(callsite(#f{index} at #c{}))\n", index - 1)
    };
    let aliases: String = (1..=20_000).map(alias).collect();
    let timeline = one(format!(
        "func.func @main(%x: i32) {{
          %deep = a.b %x : i32 loc(\"jit(f)/tanh\"(#c20000))
          %shallow = a.b %x : i32 loc(\"jit(f)/sin\"(#c3))
        }}
        #c0 = loc(#c0)\n{aliases}"
    ));
    let program = &timeline.program;
    let lines = |name| {
        let frames = program.stack(program.instructions[node(&timeline, name)].origin.frame);
        Vec::from_iter(frames.map(|frame| frame.line))
    };
    assert_eq!(lines("deep"), Vec::from_iter((19_873..=20_000).rev()));
    assert_eq!(lines("shallow"), [3, 2, 1]);
}
