//! The first decision that differs.

use fusionscope::lineage::Side;
use fusionscope::report::{Block, Piece, Target};
use serde_json::json;

use super::{assert_no_difference, report, sections};
use crate::support::scripted::{dump, dump_text, first_node, read};

const MODULE: &str = "ENTRY main {
  x = f32[256] parameter(0)
  a = f32[256] abs(x)
  b = f32[256] log(a)
  c = f32[256] sine(x)
  d = f32[256] tanh(c)
  ROOT t = (f32[256], f32[256]) tuple(b, d)
}";
const BOTH_FUSED: [&str; 4] = ["price a 1 3 b", "price c 1 3 d", "fuse a b f.1", "fuse c d f.2"];

#[test]
fn another_order_of_rounds_and_other_prices_are_no_difference() {
    let swapped = ["price c 1 9 d", "price a 2 3 b", "fuse c d f.1", "fuse a b f.2"];
    assert_no_difference(&dump(MODULE, &BOTH_FUSED), &dump(MODULE, &swapped));
}

#[test]
fn a_producer_that_is_not_worth_it_on_one_side_has_both_prices() {
    let kept = dump(MODULE, &["price a 1 3 b", "price c 5 3 d", "fuse a b f.1"]);
    let report = report(&dump(MODULE, &BOTH_FUSED), &kept);
    let side = |side: &str| {
        ["name", "verdict", "us_fused", "us_unfused"].map(|it| report["first_decision"][side][it].clone())
    };
    assert_eq!(
        json!([side("a"), side("b")]),
        json!([["c", "fused", 1.0, 3.0], ["c", "not_worth_it", 5.0, 3.0]])
    );
    assert_eq!([&report["differing_decisions"], &report["fusions"]["split"]], [1, 1]);
}

#[test]
fn the_earliest_of_two_is_shown_with_its_reason_and_links_to_each_side() {
    let (a, b) = (dump(MODULE, &["refuse c too big", "refuse a too small"]), dump(MODULE, &BOTH_FUSED));
    let report = report(&a, &b);
    assert_eq!(report["first_decision"]["a"]["reason"], "too small");
    assert_eq!(report["differing_decisions"], 2);

    let sections = sections(&a, &b);
    let Block::Fields(sides) = &sections[1].blocks[1] else { panic!("no sides in {:?}", sections[1]) };
    for ((_, story), (compilation, side)) in sides.iter().zip([(&a, Side::A), (&b, Side::B)]) {
        let Piece::Link(name, Target::Node(_, node), _) = &story.0[0] else { panic!("no link in {story}") };
        assert_eq!((name.as_str(), *node), ("a", first_node(compilation, "a")));
        assert!(story.0.iter().any(|piece| matches!(piece, Piece::Link(_, Target::Step(_), _))), "{story}");
        assert!(story.0.iter().all(|piece| !matches!(piece, Piece::Link(_, _, on) if *on != Some(side))));
    }
}

#[test]
fn an_edit_points_at_the_new_instruction() {
    let edited = dump(&MODULE.replace("sine", "cosine"), &BOTH_FUSED);
    let report = report(&dump(MODULE, &BOTH_FUSED), &edited);
    assert_eq!(report["first_decision"]["a"]["opcode"], "sine");
    assert_eq!(report["differing_decisions"], 0);
    assert_eq!(report["differences"][0]["ops"], json!({"cosine": 1, "sine": -1}));
}

#[test]
fn only_the_gpus_differing_fields_are_listed() {
    let on = |cores| {
        read(
            &dump_text(MODULE, &BOTH_FUSED)
                .replace("gpu_device_info {", &format!("gpu_device_info {{ core_count: {cores}")),
        )
    };
    assert_eq!(report(&on(108), &on(132))["device"], json!({"Cores": {"a": "108", "b": "132"}}));
}
