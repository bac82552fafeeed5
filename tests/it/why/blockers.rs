//! Who blocks a producer, and how that is said.

use fusionscope::analysis::verdict::Verdict;
use fusionscope::compilation::Compilation;
use fusionscope::replay::Refusal;

use super::{dump, node, xla, xla_case};
use crate::support::{compilation, entries, json, replay};

fn verdict<'a>(compilation: &'a Compilation, name: &str) -> Verdict<'a> {
    Verdict::of_node(compilation, compilation.end_of_pass(), node(compilation, name))
}

fn blockers(compilation: &Compilation, name: &str) -> Vec<String> {
    let verdict = verdict(compilation, name);
    verdict
        .blockers()
        .into_iter()
        .map(|user| verdict.timeline().name(user, verdict.cursor.step).to_owned())
        .collect()
}

/// The blockers of `p` in a module's entry, if `reason` is the only step.
fn blockers_for(reason: &str, entry: &str) -> Vec<String> {
    blockers(&dump(&module(entry), &[&format!("refuse p {reason}")]), "p")
}

const TRITON: &str =
    r#"kind=kCustom, calls=rows, backend_config={"fusion_backend_config":{"kind":"__triton"}}"#;

fn module(entry: &str) -> String {
    format!(
        "sum {{ l = f32[] parameter(0)  r = f32[] parameter(1)  ROOT plus = f32[] add(l, r) }}
        rows {{ in = f32[64,64] parameter(0)  ROOT out = f32[64,64] negate(in) }}
        ENTRY main {{ x = f32[64,64] parameter(0)  z = f32[] parameter(1)  i = s32[] parameter(2)  {entry} }}"
    )
}

#[test]
fn the_user_at_which_xla_stopped_is_always_named() {
    let cases = entries(&xla("blockers"));
    assert!(cases.len() >= 7);
    for case in cases {
        let replay = replay(&case.join("dump.txt.gz"));
        for (step, stopped_at) in json(&case.join("blockers.json")).as_object().unwrap() {
            let refusal = Refusal::at(&replay, step.parse().unwrap()).unwrap();
            let names: Vec<_> =
                refusal.blockers(&replay).into_iter().map(|user| replay.name(user, refusal.time())).collect();
            assert!(
                names.contains(&stopped_at.as_str().unwrap()),
                "{}: {refusal:?} {names:?}",
                case.display()
            );
        }
    }
}

#[test]
fn users_that_pass_the_rule_are_not_named() {
    let cases = [
        ("grown_triton", "fusion.9", "fusion.8"),
        ("sum_and_argmax", "fusion.2", "fusion.1"),
        ("two_scatters", "fusion.2", "fusion"),
        ("masked_softmax", "fusion.66", "fusion.65"),
    ];
    for (case, producer, blocker) in cases {
        let compilation = xla_case(case);
        assert_eq!(blockers(&compilation, producer), [blocker], "{case}");
        assert!(verdict(&compilation, producer).meaning().is_some(), "{case}");
    }
}

#[test]
fn each_reason_in_xlas_source_has_its_meaning_and_blames_a_sole_user() {
    let compilation = compilation(&xla("unknown-reasons.txt.gz"));
    for number in 0..27 {
        let (producer, user) = (format!("p{number}"), format!("p{}", number + 1));
        assert_eq!(blockers(&compilation, &producer), [if number == 26 { "y" } else { &user }]);
        let topic = match number {
            0 => "shared memory",
            1 => "8 reductions",
            2..8 => "in place",
            8 => "tiling",
            _ => "doesn't give to Triton",
        };
        assert!(verdict(&compilation, &producer).meaning().unwrap().contains(topic), "{producer}");
    }
}

#[test]
fn a_sole_user_is_the_blocker_whatever_the_reason() {
    let entry = "p = f32[64,64] negate(x)  view = f32[4096] bitcast(p)  ROOT y = f32[64,64] abs(p)";
    for reason in ["a reason from the future", "the producer is not fusible"] {
        assert_eq!(blockers_for(reason, entry), ["y"]);
    }
}

#[test]
fn an_in_place_refusal_says_whether_the_producer_is_the_buffer() {
    let rolled = xla_case("rolled_cache");
    let meaning = verdict(&rolled, "fusion").meaning().unwrap();
    assert!(
        meaning.starts_with("The producer is the buffer") && meaning.contains("two or more ops"),
        "{meaning}"
    );

    let entry = "y = f32[64,64] parameter(3)
        p = f32[8,64] slice(x), slice={[0:8], [0:64]}
        elsewhere = f32[64,64] dynamic-update-slice(y, p, i, i)
        ROOT same = f32[64,64] dynamic-update-slice(x, p, i, i)";
    let compilation = dump(&module(entry), &["refuse p DUS and slice index mismatch"]);
    assert_eq!(blockers(&compilation, "p"), ["same"]);
    assert!(verdict(&compilation, "p").meaning().unwrap().starts_with("The producer reads a buffer"));
}

#[test]
fn a_bitcast_from_pred_changes_the_width() {
    let compilation = compilation(&xla("pred-bitcast.txt"));
    let bytes = verdict(&compilation, "bytes");
    assert_eq!((bytes.key(), bytes.step()), ("refused", Some(2)));
    assert_eq!(blockers(&compilation, "less"), ["bytes"]);
}

#[test]
fn a_fused_multiply_add_is_fusible() {
    let entry = "p = f32[64,64] negate(x)  y = f32[64,64] fma(p, p, x)  ROOT sorted = f32[64,64] sort(p), to_apply=sum";
    assert_eq!(blockers_for("the consumer is not fusible", entry), ["sorted"]);
}

#[test]
fn a_reduce_keeps_its_emitter_only_behind_unary_ops() {
    let entry = |length: u32| {
        format!(
            "long = f32[64,{length}] parameter(3)
            p = f32[64] reduce(long, z), dimensions={{1}}, to_apply=sum
            unary = f32[64] negate(p)
            binary = f32[64] add(p, p)
            joined = f32[128] concatenate(p, p), dimensions={{0}}
            ROOT spread = f32[64,64] broadcast(p), dimensions={{0}}"
        )
    };
    let reason = "fusion into output of a reduce fusion would create a loop fusion";
    assert_eq!(blockers_for(reason, &entry(16384)), ["binary", "spread"]);
    // Several blocks of threads share a longer row, so nothing can follow the reduce.
    assert_eq!(blockers_for(reason, &entry(16385)), ["unary", "binary", "spread"]);
}

#[test]
fn triton_is_recognised_by_the_graph_whatever_its_words() {
    let entry = format!(
        "p = f32[64,64] fusion(x), {TRITON}
        plain = f32[64,64] abs(p)
        other = f32[64,64] fusion(p), {TRITON}
        ROOT flipped = f32[64,64] reverse(p), dimensions={{0}}"
    );
    let compilation = dump(&module(&entry), &["refuse p a reason from the future"]);
    assert_eq!(blockers(&compilation, "p"), ["flipped"]);
    assert_eq!(verdict(&compilation, "p").brief(), "op not in Triton");
}

#[test]
fn of_two_suspects_none_is_named_until_a_price_clears_one() {
    let entry = format!(
        "p = f32[64,64] fusion(x), {TRITON}
        a = f32[64,64] abs(p)
        q = f32[64,64] sine(x)
        ROOT b = f32[64,64] add(p, q)"
    );
    let refusal = "refuse p Failed to tile the fusion: No valid tilings found.";
    assert_eq!(blockers(&dump(&module(&entry), &["fuse q b fusion", refusal]), "p"), [""; 0]);
    let priced = dump(&module(&entry), &["price p 2 1 a b", "fuse q b fusion", refusal]);
    assert_eq!(blockers(&priced, "p"), ["fusion"]);
}

#[test]
fn nobody_is_guessed_where_any_fusion_may_be_tritons() {
    let entry = format!(
        "p = f32[64,64] reverse(x), dimensions={{0}}
        known = f32[64,64] fusion(p), {TRITON}
        q = f32[64,64] reverse(x), dimensions={{1}}
        ROOT hidden = f32[64,64] add(p, q)"
    );
    let steps = ["refuse p Unsupported opcode reverse", "refuse q Unsupported opcode reverse"];
    assert_eq!(blockers(&dump(&module(&entry), &steps[..1]), "p"), ["known"]);
    assert_eq!(blockers(&dump(&module(&entry), &steps), "p"), [""; 0]);
}

#[test]
fn a_tuple_is_told_as_where_it_leads() {
    let module = "test { s = (f32[4]) parameter(0)  ROOT go = pred[] constant(false) }
    body { t = (f32[4]) parameter(0)  old = f32[4] get-tuple-element(t), index=0  next = f32[4] sine(old)
           ROOT tuple.1 = (f32[4]) tuple(next) }
    arm { u = f32[4] parameter(0)  taken = f32[4] sine(u)  ROOT tuple.2 = (f32[4]) tuple(taken) }
    ENTRY main {
      x = f32[4] parameter(0)
      first = f32[4] negate(x)
      tuple.3 = (f32[4]) tuple(first)
      loop = (f32[4]) while(tuple.3), condition=test, body=body
      which = s32[] convert(x)
      given = f32[4] abs(x)
      choice = (f32[4]) conditional(which, given), branch_computations={arm}
      last = f32[4] cosine(x)
      tuple.4 = (f32[4]) tuple(last)
      ROOT tuple.5 = ((f32[4]), (f32[4]), (f32[4])) tuple(loop, choice, tuple.4)
    }";
    let cases = [
        ("next", "it is a loop body's result", "It is a loop body's result: see loop", "tuple.1"),
        ("taken", "it is a branch's result", "It is a branch's result: see choice", "tuple.2"),
        ("first", "it is a loop's input", "It is a loop's input: see loop", "tuple.3"),
        ("which", "it chooses a branch", "It chooses a branch: see choice", "choice"),
        ("given", "it is a branch's input", "It is a branch's input: see choice", "choice"),
        ("last", "it is a result", "It is a result (inferred).", "tuple.4"),
    ];
    for (name, brief, sentence, blocker) in cases {
        let compilation = dump(module, &[&format!("refuse {name} the consumer is not fusible")]);
        let prose = verdict(&compilation, name).prose().to_string();
        assert!(prose.contains(sentence) && !prose.contains("tuple"), "{prose}");
        assert_eq!(verdict(&compilation, name).brief(), brief);
        assert_eq!(blockers(&compilation, name), [blocker]);
    }
}
