use fusionscope::analysis::search::search;
use fusionscope::analysis::verdict::Verdict;
use fusionscope::compilation::Compilation;
use fusionscope::replay::Time;
use fusionscope::report::explanation::Explanation;
use fusionscope::report::{self, Piece, Section, Target};

use super::{dump, lines, node, read, xla_case};
use crate::support::drops::{Dropped, named};

pub const MODULE: &str = r#"HloModule sample
sum { l = f32[] parameter(0)  r = f32[] parameter(1)  ROOT plus = f32[] add(l, r) }
inner { p = f32[4] parameter(0)  q = f32[4] sine(p)  ROOT s = f32[4] cosine(q) }
orphan { o = f32[4] parameter(0)  lost = f32[4] sine(o)  ROOT end = f32[4] cosine(lost) }
ENTRY main {
  x = f32[4] parameter(0)
  zero = f32[] constant(0)
  table = f32[4] constant({1, 2, 3, 4})
  a = f32[4] negate(x)
  view = f32[2,2] bitcast(a)
  gemm = f32[4] custom-call(view), custom_call_target="__cublas$gemm"
  b = f32[4] add(a, table)
  c = f32[4] abs(a)
  costly = f32[4] tanh(b)
  shared = f32[4] multiply(costly, c)
  total = f32[] reduce(shared, zero), dimensions={0}, to_apply=sum
  old = f32[4] fusion(gemm), kind=kLoop, calls=inner
  ROOT all = (f32[4], f32[], f32[4], f32[]) tuple(shared, total, old, zero)
}"#;

pub const STEPS: [&str; 12] = [
    "price a 2 10 view b c",
    "price b 4 9 costly",
    "price c 1 6 shared",
    "price costly 7 4 shared",
    "refuse shared the consumer is not fusible",
    "refuse gemm a reason from the future",
    "fuse a b fusion",
    "fuse a c fusion.1",
    "price fusion 4 9 costly",
    "price fusion.1 1 3 shared",
    "fuse fusion costly fusion.2",
    "price fusion.2 7 4 shared",
];

/// The verdict on `name`, or on the edge `producer>consumer`, as `label: prose`.
fn says(compilation: &Compilation, subject: &str, time: Time) -> String {
    let cursor = compilation.cursor_at(time);
    let verdict = match subject.split_once('>') {
        Some((from, to)) => {
            Verdict::of_edge(compilation, cursor, node(compilation, from), node(compilation, to))
        }
        None => Verdict::of_node(compilation, cursor, node(compilation, subject)),
    };
    let label = if verdict.reason().is_some() { verdict.key() } else { verdict.brief() };
    format!("{label}: {}", verdict.prose())
}

fn queue(compilation: &Compilation, time: Time) -> Vec<Section> {
    report::queue::sections(compilation, compilation.cursor_at(time))
}

fn explanation<'a>(compilation: &'a Compilation, name: &str) -> Explanation<'a> {
    Explanation { compilation, cursor: compilation.end(), node: node(compilation, name), user: None }
}

#[track_caller]
fn check(compilation: &Compilation, cases: &[(&str, Time, &str)]) {
    for &(subject, time, expected) in cases {
        let found = says(compilation, subject, time);
        assert!(found.contains(expected), "{subject} at {time}:\n{found}\nlacks:\n{expected}");
    }
}

#[test]
fn a_producer_goes_from_unpriced_to_fused() {
    let cases = [
        ("a", 0, "not priced yet: Not priced yet. XLA comes to it at step 1."),
        (
            "a",
            6,
            "waiting: Waiting: number 1 of 3 in the queue (inferred). At step 1 XLA estimated that fusing it into both users saves 8 µs (10 → 2).",
        ),
        ("c", 6, "number 2 of 3 in the queue, tied with 1 other"),
        ("a>b", 7, "fused: Fused into fusion in round 1."),
        ("a>c", 7, "being fused: "),
        ("b", 8, "not priced yet: Not priced yet. XLA comes to it at step 9."),
        ("a", 8, "kept for bitcast: Fused into fusion and fusion.1 in round 1. It is also kept"),
        ("a>view", 12, "Its user view stays in place for gemm (__cublas$gemm)."),
        (
            "b",
            12,
            "fused: Fused into fusion.2 in round 2. At step 9 XLA estimated that fusing it saves 5 µs (9 → 4).",
        ),
        ("a>b", 12, "It is now in fusion.2."),
        (
            "costly",
            12,
            "not worth it: Not worth it. At step 12 XLA estimated that fusing it loses 3 µs (4 → 7).",
        ),
    ];
    check(&dump(MODULE, &STEPS), &cases);
}

#[test]
fn what_the_pass_never_prices_says_why() {
    let cases = [
        ("x>a", 0, "never a candidate: Never a candidate: a parameter is an input"),
        // The edge has passed from `b` to the fusion that took it.
        ("table>b", 12, "XLA fuses only constants of one element"),
        ("all", 12, "it is its computation's result"),
        ("plus", 12, "the pass doesn't enter the computation that total calls"),
        ("lost", 12, "nothing calls its computation"),
        ("q>s", 0, "already fused: Part of old since before this pass."),
        (
            "view",
            12,
            "left in place: A bitcast left in place. It moves no data, and XLA logs no reason. gemm (__cublas$gemm) can't be part of a fusion (inferred).",
        ),
        ("zero>total", 3, "waiting: Waiting. XLA fuses scalar constants last"),
        ("zero>total", 12, "fused: Fused into total after step 12 (inferred)."),
        ("zero>all", 12, "It is a result (inferred)."),
        ("old", 12, "unexplained: "),
        ("x>total", 12, "no such edge: total doesn't read x."),
    ];
    check(&dump(MODULE, &STEPS), &cases);
}

#[test]
fn a_refusal_names_its_blocker_and_links_to_its_step() {
    let compilation = dump(MODULE, &STEPS);
    let cases = [
        ("shared", 12, "refused: Refused at step 5: “the consumer is not fusible”. A user can't"),
        ("shared>all", 12, "in memory anyway. It is a result (inferred)."),
        ("shared>total", 12, "It is a result (inferred). XLA fuses a producer into all its users or none"),
    ];
    check(&compilation, &cases);
    let unknown =
        "refused: Refused at step 6: “a reason from the future”. Blocked by old (fusion) (inferred).";
    assert_eq!(says(&compilation, "gemm", 12), unknown);
    let prose = explanation(&compilation, "shared").verdict().prose();
    assert!(prose.0.contains(&Piece::Link("step 5".into(), Target::Step(5), None)));
}

#[test]
fn the_blocker_is_picked_by_the_reason() {
    let module = "sum { l = f32[] parameter(0)  r = f32[] parameter(1)  ROOT plus = f32[] add(l, r) }
    ENTRY main {
      x = f32[64,64] parameter(0)
      z = f32[] parameter(1)
      i = s32[64,1] parameter(2)
      rows = f32[64] reduce(x, z), dimensions={1}, to_apply=sum
      total = f32[] reduce(rows, z), dimensions={0}, to_apply=sum
      spread = f32[64] scatter(rows, i, rows), to_apply=sum
      ROOT plain = f32[64] negate(rows)
    }";
    let blockers = |reason: &str| {
        let compilation = dump(module, &[&format!("refuse rows {reason}")]);
        let blockers = explanation(&compilation, "rows").verdict().blockers();
        blockers.iter().map(|&it| compilation.first().timeline().name(it, 1).to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(blockers("both the producer and the consumer contain a reduce"), ["total"]);
    assert_eq!(blockers("do not fuse into the in-place operand of scatter"), ["spread"]);
    assert_eq!(blockers("the fusion would result in an overly large code duplication"), [""; 0]);
}

#[test]
fn bitcasts_and_extra_outputs_have_no_price() {
    let module = "ENTRY main {
      x = f32[4] parameter(0)
      view = f32[4] bitcast(x)
      a = f32[4] negate(view)
      b = f32[4] sine(a)
      ROOT c = f32[4] add(a, b)
    }";
    let cases = [
        ("view", 0, "waiting: Waiting. A bitcast needs no price, and this one is fused in round 1."),
        ("view", 1, "Fused into fusion in round 1. Bitcasts cost nothing"),
        ("a>c", 2, "Fused into fusion.1 in round 2. Its other users read it as an extra output"),
    ];
    check(&dump(module, &["fuse view a fusion", "fuse fusion b fusion.1"]), &cases);
}

#[test]
fn without_a_log_no_decision_is_claimed() {
    let still = read(MODULE);
    assert_eq!(says(&still, "a>b", 0), "no log: This file holds no fusion decisions.");
    assert_eq!(says(&still, "q", 0), "already fused: Part of old.");
    assert!(lines(&queue(&still, 0), "Queue")[0].contains("no queue"));
    let body = "body { in = f32[4] parameter(0)  k = f32[4] parameter(1)  b.1 = f32[4] add(in, k)  costly.1 = f32[4] tanh(b.1) }";
    let after = (MODULE.replace("ENTRY", &format!("{body} ENTRY")).replace("b = f32[4] add(a, table)", ""))
        .replace("costly = f32[4] tanh(b)", "both = f32[4] fusion(a, table), kind=kLoop, calls=body")
        .replace("(costly, c)", "(both, c)");
    let pair = Dropped::new(&[named("before.hlo", MODULE), named("after.hlo", after)]).clean(0);
    assert_eq!([says(&pair, "b", 0), says(&pair, "b>costly", 0)], ["fused: Fused into both (inferred)."; 2]);
    let kept = "no log: Not fused away by the pass, which keeps no log";
    check(&pair, &[("a", 0, kept), ("a>b", 0, kept), ("costly", 0, kept)]);
}

#[test]
fn the_queue_shows_the_next_pick_its_margin_and_ties() {
    let compilation = dump(MODULE, &STEPS);
    let next = [
        "a is fused in round 1, for an estimated saving of 8 µs.",
        "Second is b with 5 µs, 3 µs behind, tied with 1 other (inferred).",
    ];
    assert_eq!(lines(&queue(&compilation, 6), "Next"), next);
    // Before the prices are in, the pick is still judged against the queue that it was picked from.
    assert_eq!(lines(&queue(&compilation, 1), "Next"), next);
    let rows = [
        "3 producers waiting (inferred).",
        "1 | 8 µs | a · step 1",
        "2 | 5 µs | b · step 2",
        "2 | 5 µs | c · step 3",
    ];
    assert_eq!(lines(&queue(&compilation, 6), "Queue"), rows);
    assert_eq!(lines(&queue(&compilation, 12), "Next"), ["No rounds are left."]);

    let tied = dump(MODULE, &[STEPS[1], STEPS[2], "fuse c shared fusion"]);
    assert!(lines(&queue(&tied, 2), "Next")[1].starts_with("It ties with b (inferred)."));
    assert_eq!(lines(&queue(&tied, 2), "Queue")[1..], ["1 | 5 µs | c · step 2", "1 | 5 µs | b · step 1"]);
    let odd = dump(MODULE, &[STEPS[0], STEPS[2], "fuse c shared fusion"]);
    assert!(lines(&queue(&odd, 2), "Next")[1].starts_with("a was ahead by 3 µs"));
}

#[test]
fn an_explanation_has_facts_users_members_and_text() {
    let compilation = dump(MODULE, &STEPS);
    let sections = |compilation, name| explanation(compilation, name).sections();
    let users = [
        "all (tuple) | blocks it (inferred): it is a result",
        "total (fusion) | blocked by another: it is a result",
    ];
    assert_eq!(lines(&sections(&compilation, "shared"), "Users"), users);
    let grown = sections(&compilation, "costly");
    assert_eq!(
        lines(&grown, "Members"),
        ["1 | costly (tanh) f32[4]", "1 | b (add) f32[4]", "1 | a (negate) f32[4]"]
    );
    assert_eq!(lines(&grown, "Text of its root"), ["costly = f32[4] tanh(b)"]);
    let still = read(MODULE);
    let old = sections(&still, "old");
    assert_eq!(lines(&old, "old")[..2], ["Op: fusion · kLoop", "Shape: f32[4] · 16 B"]);
    assert_eq!(lines(&old, "Users"), ["all (tuple)"]);
}

#[test]
fn the_pass_skips_the_host_and_visits_other_streams() {
    let host = xla_case("host_loop");
    check(
        &host,
        &[(
            "sin.1.0",
            host.end().step,
            "never a candidate: Never a candidate: its computation runs on the host",
        )],
    );
    let stream = xla_case("other_stream");
    check(
        &stream,
        &[("constant.2.0", 0, "waiting: "), ("constant.2.0", stream.end().step, "fused: Fused into fusion ")],
    );
}

#[test]
fn an_op_names_every_fusion_that_holds_a_copy() {
    let module = "ENTRY main {
      x = f32[4] parameter(0)
      a = f32[4] negate(x)
      b = f32[4] abs(a)
      c = f32[4] sine(b)
      d = f32[4] cosine(b)
      ROOT all = (f32[4], f32[4]) tuple(c, d)
    }";
    let compilation = dump(module, &["fuse a b fusion", "fuse fusion c fusion.1", "fuse fusion d fusion.2"]);
    let cases = [
        ("a", 2, "It is now in fusion and fusion.1."),
        ("a", 3, "It is now in fusion.1 and fusion.2."),
        ("a>b", 3, "It is now in fusion.1 and fusion.2."),
    ];
    check(&compilation, &cases);
    assert!(!says(&compilation, "a", 1).contains("now in"));
    let hit = search(&compilation, "a", 1).unwrap().hits.remove(0);
    assert_eq!(
        report::search::describe(&compilation, &hit),
        "negate f32[4] · ends up in fusion.1 and fusion.2"
    );
    let verdict = &serde_json::to_value(explanation(&compilation, "a").json()).unwrap()["verdict"];
    assert_eq!(verdict["now_in"], "fusion.2");
    assert_eq!(verdict["now_in_all"], serde_json::json!(["fusion.1", "fusion.2"]));
}
