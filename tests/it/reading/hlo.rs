//! HLO text as XLA prints it and as people type it.

use fusionscope::formats::hlo::{parse, print_instruction};
use fusionscope::program::{Family, FusionKind, Kind, NodeId, Program};

fn root(program: &Program) -> NodeId {
    program.computations[program.entry.unwrap()].root.unwrap()
}

#[test]
fn shapes_have_labels_and_sizes() {
    let check = |shape: &str, label: &str, bytes| {
        let program = parse(&format!("m {{ p = {shape} parameter(0) }}")).unwrap();
        let id = program.instructions[root(&program)].shape;
        assert_eq!((program.shape_label(id).as_str(), program.shapes[id].bytes), (label, bytes));
    };
    check("bf16[8,<=64]{1,0:T(8,128)S(5)}", "bf16[8,64]", Some(2048));
    check("s4[3]", "s4[3]", Some(3));
    check("s4[3]{0:E(4)}", "s4[3]", Some(2));
    check("f8e4m3fn[2, ?]", "f8e4m3fn[2,?]", None);
    check("(pred[2], /*index=1*/(c128[], token[]))", "(pred[2], (c128[], token[]))", Some(18));
    check("b(f32[4])", "f32[4]", Some(16));
    check("novel[4]", "novel[4]", None);
    check("f64[4294967296,4294967296]", "f64[4294967296,4294967296]", None);
}

#[test]
fn instructions_print_as_they_were_read() {
    let check = |line: &str, expected: &str| {
        let program = parse(&format!(
            "f {{ q = f32[] parameter(0) }}\nm {{ t = (f32[2], s32[]) parameter(0)\n {line} }}"
        ))
        .unwrap();
        assert_eq!(print_instruction(&program, root(&program)), format!("ROOT {expected}"));
    };
    check("%a = s32[] add(s32[] %t#1, %t#1), metadata={op_name=\"x\"}", "a = s32[] add(t#1, t#1)");
    for same in [
        "a = f32[] novel-op(t), window={size=3 pad=1_1}, dim_labels=b01f_01io->b01f, note=\"a, \\\"b\\\" }\"",
        "a = f32[] all-reduce(t), replica_groups=mesh['x'=2] {'x'}, to_apply=f",
        "a = f32[] custom-call(t), literal=s32[1]{0} {7}, called_computations={f, f}, api_version=2",
    ] {
        check(same, same);
    }
    check(&format!("a = f32[99] constant({{{}1}})", "0.5, ".repeat(98)), "a = f32[99] constant({...})");
}

#[test]
fn a_fusion_gets_its_kind_and_its_heaviest_members_family() {
    let fusion = |attributes: &str| {
        let program = parse(&format!(
            "m {{ f = f32[] fusion(), {attributes}, calls={{ i = f32[] iota()  r = f32[] reduce(i) }} }}"
        ))
        .unwrap();
        let instruction = &program.instructions[root(&program)];
        (instruction.kind, instruction.family)
    };
    let custom = |kind| {
        fusion(&format!("kind=kCustom, backend_config={{\"fusion_backend_config\":{{\"kind\":\"{kind}\"}}}}"))
            .0
    };
    assert_eq!(fusion("kind=kInput"), (Kind::Fusion(FusionKind::Input), Family::Reduction));
    assert_eq!(
        [custom("__triton"), custom("__triton_gemm")],
        [FusionKind::Triton, FusionKind::Custom].map(Kind::Fusion)
    );
}

#[test]
fn source_stacks_are_read_in_both_forms() {
    let stack = |tables: &str, metadata: &str| {
        let program =
            parse(&format!("HloModule m\n{tables}\ne {{ p = f32[] parameter(0), metadata={{{metadata}}} }}"))
                .unwrap();
        let frames = program.stack(program.instructions[root(&program)].origin.frame);
        frames
            .map(|it| format!("{}:{} {}", &program.strings[it.file], it.line, &program.strings[it.function]))
            .collect::<Vec<_>>()
    };
    let tables = "FileNames\n1 \"a.py\"\nFunctionNames\n1 \"main\"\n2 \"f\"\nFileLocations\n\
        1 {file_name_id=1 function_name_id=1 line=9}\n2 {file_name_id=1 function_name_id=2 line=3}\nStackFrames\n\
        1 {file_location_id=1 parent_frame_id=1}\n2 {file_location_id=2 parent_frame_id=2}";
    assert_eq!(stack(tables, "stack_frame_id=2"), ["a.py:3 f", "a.py:9 main"]);
    assert_eq!(stack("", "source_file=\"b\\303\\251.py\" source_line=4"), ["bé.py:4 "]);
}

#[test]
fn faults_are_diagnosed() {
    let check = |text: &str, expected: &str| {
        let error = parse(text).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    };
    check(
        "m {\n a = f32[] abs(b)\n b = f32[] abs(a)\n}",
        "line 2, column 16: the operand `b` is not defined above its use: it is missing, or in a cycle",
    );
    check("m {\n a = f32[] iota()\n a = f32[] iota()\n}", "line 3, column 2: two instructions are named `a`");
    check("m { a = f32[] call(), to_apply=m }", "the computation `m` is not defined above its use");
    check("m {\n a = f32[] iota()\n b = f32[] abs(a", "cut off at line 3, column 17");
    check("HloModule m, entry_computation_layout={()->s32[]}\nf { a = f32[] iota() }\n", "cut off at line 3");
    check(&format!("m {{ a = {}{} iota() }}", "(".repeat(9999), ")".repeat(9999)), "64 levels of nesting");
    check(
        &"m { a = f32[] call(), to_apply={ a = f32[] call(), to_apply={"
            .replace("{ a", &"{ a = f32[] call(), to_apply=".repeat(999)),
        "64 levels of nesting",
    );
}
