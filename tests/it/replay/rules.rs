//! One test for each rule in `docs/replay.md`.

use fusionscope::compilation::Compilation;
use fusionscope::replay::{Replay, RoundKind, Source, Timeline};
use fusionscope::report::summary::Summary;

use crate::support::in_repository;
use crate::support::scripted::{dump, dump_text, node, replay};

/// `a` feeds `b` and `c`, which meet in `d`.
const DIAMOND: &str = "ENTRY main {
  x = f32[8] parameter(0)
  a = f32[8] exponential(x)
  b = f32[8] negate(a)
  c = f32[8] abs(a)
  ROOT d = f32[8] add(b, c)
}";

/// Each node of the entry as `name(operands){ops}`.
fn state(timeline: &Timeline, time: u32) -> Vec<String> {
    let describe = |node| {
        let operands: Vec<_> = timeline.operands(node, time).map(|it| timeline.name(it, time)).collect();
        let ops = timeline.ops(node, time).into_iter().flat_map(|(opcode, count)| vec![opcode; count]);
        let ops = if timeline.is_fusion(node, time) {
            format!("{{{}}}", ops.collect::<Vec<_>>().join(" "))
        } else {
            String::new()
        };
        format!("{}({}){ops}", timeline.name(node, time), operands.join(" "))
    };
    timeline.nodes(timeline.program.entry.unwrap(), time).map(describe).collect()
}

fn kinds(replay: &Replay) -> Vec<RoundKind> {
    replay.rounds.iter().map(|round| round.kind).collect()
}

fn open(module: &str, steps: &[&str]) -> Result<Replay, String> {
    let opened = Compilation::read("test", &mut dump_text(module, steps).as_bytes());
    opened.map(|opened| opened[0].replay().unwrap().clone()).map_err(|failure| failure.to_string())
}

#[test]
fn a_producer_is_copied_into_each_user_and_goes_with_the_last() {
    let steps = [
        "price a 1 5 b c",
        "fuse a b f1",
        "fuse a c f2",
        "price f1 1 3 d",
        "price f2 1 2 d",
        "fuse f1 d f3",
        "fuse f2 f3 f3",
    ];
    let timeline = replay(DIAMOND, &steps);
    assert_eq!(state(&timeline, 2), ["x()", "a(x)", "f1(x){exponential negate}", "c(a)", "d(f1 c)"]);
    assert_eq!(
        state(&timeline, 3),
        ["x()", "f1(x){exponential negate}", "f2(x){abs exponential}", "d(f1 f2)"]
    );
    assert_eq!(state(&timeline, 7), ["x()", "f3(x){abs add exponential exponential negate}"]);
    let spans: Vec<_> = timeline.rounds.iter().map(|round| (round.start, round.fused, round.end)).collect();
    assert_eq!(spans, [(1, 3, 5), (5, 6, 6), (6, 7, 7)]);
    assert_eq!(kinds(&timeline), [RoundKind::TopOfQueue; 3]);

    let body = timeline.body(node(&timeline, "d"), 7);
    let wiring: Vec<_> = body
        .members
        .iter()
        .map(|it| (timeline.program.name_of(it.instruction), it.operands.clone()))
        .collect();
    let (x, member) = (Source::Outside(node(&timeline, "x"), node(&timeline, "x")), Source::Member);
    let expected = [
        ("a", vec![x]),
        ("c", vec![member(0)]),
        ("a", vec![x]),
        ("b", vec![member(2)]),
        ("d", vec![member(3), member(1)]),
    ];
    assert_eq!(wiring, expected);
}

#[test]
fn an_update_is_a_change_only_for_a_queued_operand_of_the_last_fusion() {
    let steps = [
        "price a 4 5 b c",
        "price b 1 9 d",
        "price c 6 5 d",
        "fuse b d f",
        "price a 3 -1 f c",
        "price c 2 4 f",
    ];
    let timeline = replay(DIAMOND, &steps);
    let totals = |step| timeline.price(step).map(|it| (it.us_fused, it.us_unfused, it.incremental));
    assert_eq!(totals(5), Some((7.0, 4.0, true)));
    assert_eq!(totals(6), Some((2.0, 4.0, false)), "c had left the queue");
    let queued = |time| timeline.queue(time).map(|(node, ..)| timeline.name(node, time)).collect::<Vec<_>>();
    assert_eq!((queued(3), queued(4), queued(6)), (vec!["a", "b"], vec!["a"], vec!["c"]));
}

#[test]
fn a_pick_below_the_top_is_unexplained_and_a_tie_is_not() {
    let kind = |priority| {
        kinds(&replay(DIAMOND, &["price b 0 1000 d", &format!("price c 0 {priority} d"), "fuse c d f"]))[0]
    };
    assert_eq!([kind("999.99"), kind("999.9")], [RoundKind::TopOfQueue, RoundKind::Unexplained]);
    assert_eq!(
        kinds(&replay(DIAMOND, &["price c 0 1 d", "refuse c no", "fuse c d f"])),
        [RoundKind::Unexplained]
    );
}

#[test]
fn a_bitcast_user_keeps_its_producer() {
    let module = DIAMOND.replace("abs(a)", "bitcast(a)");
    let timeline = replay(&module, &["price a 1 2 b c", "fuse a b f1", "fuse c d f2"]);
    assert_eq!(state(&timeline, 3), ["x()", "a(x)", "f1(x){exponential negate}", "f2(f1 a){add bitcast}"]);
    assert_eq!(kinds(&timeline), [RoundKind::TopOfQueue, RoundKind::Bitcast]);
    assert_eq!(timeline.queue(3).count(), 0);
}

#[test]
fn a_producer_that_keeps_other_users_becomes_an_extra_output() {
    let timeline = replay(DIAMOND, &["fuse a c f"]);
    assert_eq!(state(&timeline, 1), ["x()", "b(f)", "f(x){abs exponential}", "d(b f)"]);
    assert_eq!(kinds(&timeline), [RoundKind::MultiOutput]);
    assert_eq!(timeline.body(node(&timeline, "f"), 1).outputs, [Source::Member(1), Source::Member(0)]);
}

#[test]
fn scalar_constants_go_last_into_fusible_users_only() {
    let module = "sum { p = f32[] parameter(0)  one = f32[] constant(1)  ROOT s = f32[] add(p, one) }
        ENTRY main {
          k = f32[] constant(2)  i = s32[1] constant({0})  big = f32[2] constant({1, 2})
          wide = f32[2] broadcast(k)  both = f32[2] add(wide, big)  call = f32[] custom-call(k)
          ROOT put = f32[] scatter(k, i, call), to_apply=sum
        }";
    let compilation = dump(module, &["refuse call the producer is not fusible"]);
    let timeline = compilation.first().timeline();
    assert!(timeline.program.instructions.keys().all(|node| !timeline.is_fusion(node, 0)));
    let expected = [
        "k()",
        "big()",
        "wide(){broadcast constant}",
        "both(wide big)",
        "call(k)",
        "put(k call){constant scatter}",
    ];
    assert_eq!(state(timeline, 1), expected);
    let summary = Summary::of(&compilation);
    let names: Vec<_> =
        summary.computations.iter().flat_map(|it| &it.fusions).map(|it| it.name.as_str()).collect();
    assert_eq!(names, ["fusion of wide", "fusion of put"], "the reducer is left alone");
}

#[test]
fn steps_that_contradict_the_graph_are_reported() {
    let problem = |steps: &[&str]| {
        open(DIAMOND, steps).unwrap().contradictions.iter().map(ToString::to_string).collect::<Vec<_>>()
    };
    assert_eq!(problem(&["refuse ghost why"]), ["step 1: its producer ghost is not in the graph"]);
    assert_eq!(problem(&["fuse a d f"]), ["step 1: a is not an operand of d"]);
    assert_eq!(problem(&["fuse b d f", "fuse b f f"]), ["step 2: its producer b was fused away at step 1"]);
    assert_eq!(problem(&["fuse b d c"]), ["step 1: its fusion's name c is taken"]);
    assert_eq!(
        problem(&["price a 1 2 b d"]),
        ["step 1: XLA lists 2 users of a (b, …), but the graph has others (b, c)"]
    );
    // An extra output of `f` for `c` would be a cycle.
    assert_eq!(problem(&["fuse b d f", "fuse a f f"]), ["step 2: a was not fused into its user c"]);
}

#[test]
fn a_fusion_that_doubles_at_every_level_is_refused() {
    let (mut module, mut steps) = ("ENTRY main {\n n0 = f32[] iota()\n".to_owned(), Vec::new());
    for level in 0..40 {
        let next = level + 1;
        module += &format!(
            "l{level} = f32[] abs(n{level})\n r{level} = f32[] sine(n{level})\n n{next} = f32[] add(l{level}, r{level})\n"
        );
        let pairs = [
            ('n', level, 'l', level),
            ('n', level, 'r', level),
            ('l', level, 'n', next),
            ('r', level, 'n', next),
        ];
        steps.extend(pairs.map(|(producer, from, consumer, to)| {
            format!("fuse {producer}{from} {consumer}{to} {consumer}{to}")
        }));
    }
    let refusal = open(&(module + "}"), &steps.iter().map(String::as_str).collect::<Vec<_>>()).unwrap_err();
    assert_eq!(refusal, "test: step 72 makes a fusion past the limit of 1,000,000 members.");
}

#[test]
fn a_chain_of_half_a_million_nodes_fuses_without_recursion() {
    const LENGTH: usize = 500_000;
    let chain: String = (1..=LENGTH).map(|index| format!("n{index} = f32[] abs(n{})\n", index - 1)).collect();
    let steps: Vec<_> = (1..LENGTH).map(|index| format!("fuse n{index} n{0} n{0}", index + 1)).collect();
    let timeline = replay(
        &format!("main {{ n0 = f32[] parameter(0)\n{chain}}}"),
        &steps.iter().map(String::as_str).collect::<Vec<_>>(),
    );
    let last = timeline.holder(node(&timeline, "n1"), timeline.end());
    assert_eq!(timeline.body(last, timeline.end()).members.len(), LENGTH);
}

#[test]
fn the_examples_keep_their_summaries() {
    for example in ["layer-norm", "attention", "loop"] {
        let file = std::fs::File::open(in_repository(&format!("static/examples/{example}/dump.txt.gz")));
        let opened = Compilation::read("dump.txt.gz", &mut file.unwrap()).unwrap();
        insta::assert_snapshot!(example, serde_json::to_string_pretty(&Summary::of(&opened[0])).unwrap());
    }
}

#[test]
fn a_constant_that_is_inherited_and_fused_in_one_step_has_a_holder() {
    let module = "m { k = f32[] constant(1)  b = f32[4] broadcast(k)  c = f32[4] abs(b) }";
    let timeline = replay(module, &["fuse b c f"]);
    assert_eq!(timeline.holder(node(&timeline, "k"), 1), node(&timeline, "f"));
}
