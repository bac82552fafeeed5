//! Where in the model a kernel is said to be.

use fusionscope::compilation::{Compilation, Place};
use fusionscope::report::stage;

use crate::support::scripted::node;

fn place(module: &str, name: &str) -> String {
    let compilation = Compilation::read("m.hlo", &mut module.as_bytes()).unwrap().remove(0);
    stage::place(&compilation.place(compilation.end(), node(compilation.last().timeline(), name)))
}

/// A fusion of a chain of ops, each with its name stack.
fn chain(ops: &[(&str, &str)]) -> String {
    let mut body = "n0 = f32[8,8] parameter(0)".to_owned();
    for (before, (op, stack)) in ops.iter().enumerate() {
        let op = op.replace('X', &format!("n{before}"));
        body += &format!("\n n{} = f32[8,8] {op}, metadata={{op_name=\"jit(f)/{stack}/op\"}}", before + 1);
    }
    format!(
        "HloModule m\n body {{ {body} }}\n ENTRY e {{ x = f32[8,8] parameter(0)\n k = f32[8,8] fusion(x), kind=kLoop, calls=body }}"
    )
}

#[test]
fn a_product_decides_the_place_of_its_kernel() {
    let mut ops = vec![("multiply(X, X)", "transpose(jvp(norm))"); 9];
    ops.push(("dot(X, X), lhs_contracting_dims={1}, rhs_contracting_dims={0}", "jvp(dense)"));
    assert_eq!(place(&chain(&ops), "k"), "dense");
}

#[test]
fn a_kernel_with_ops_of_both_passes_is_in_the_backward_one() {
    let ops =
        [("tanh(X)", "jvp(gelu)"), ("multiply(X, X)", "transpose(jvp(gelu))"), ("add(X, X)", "jvp(gelu)")];
    assert_eq!(place(&chain(&ops), "k"), "gelu, backward");
}

#[test]
fn a_loop_body_that_was_traced_for_another_layer_is_in_its_own() {
    let module = r#"HloModule m
        test { p = f32[8] parameter(0)  ROOT go = pred[] constant(true) }
        cell { y = f32[8] parameter(0)  ROOT work = f32[8] sine(y), metadata={op_name="jit(f)/rnn_0/while/body/gate_2/sin"} }
        ENTRY e { x = f32[8] parameter(0)
          ROOT w = f32[8] while(x), condition=test, body=cell, metadata={op_name="jit(f)/rnn_1/f.<locals>.step/while"} }"#;
    assert_eq!([place(module, "work"), place(module, "w")], ["rnn_1/gate_2", "rnn_1"]);
}

#[test]
fn only_the_innermost_method_of_a_module_is_named() {
    let shown = |scope: &str| stage::place(&Place { scope: scope.to_owned(), ..Place::default() });
    assert_eq!(shown("layer/Op_0/Op_0.apply/Op_0.dot"), "layer/Op_0.dot");
    assert_eq!(shown("h/h.3/h.N/mlp"), "h/h.3/h.N/mlp");
}
