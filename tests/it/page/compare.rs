//! A comparison knows its sides.

use fusionscope::lineage::Side;
use fusionscope::report::{Block, Piece, Target, compare};
use fusionscope::view::{Action, Dialog, Event};

use super::driver::Driver;
use super::files::{TWO, xla_folder};
use crate::support::drops::{self, Named, example_files};

fn compare_with(page: &mut Driver, files: &[Named]) {
    page.finish(Event::ShowDialog(Some(Dialog::Compare)));
    page.drop_files(files);
}

fn names(page: &Driver) -> [&str; 2] {
    Side::BOTH.map(|side| page.session().side(side).name())
}

#[test]
fn a_folder_is_paired_by_name_and_has_its_own_menu() {
    let mut page = Driver::with(&xla_folder("old/", &TWO, &["dump.txt"]));
    let [small, large] = TWO.map(|(_, name)| page.module(name));
    page.finish(Event::OpenModule { side: Side::A, files_of: Side::A, module: small });
    compare_with(&mut page, &xla_folder("new/", &TWO, &["dump.txt"]));
    let comparison = page.session().comparison().unwrap();
    assert!(names(&page) == ["jit_causal_attention"; 2] && comparison.is_same());
    assert_eq!([&comparison.labels.a, &comparison.labels.b], ["old", "new"]);

    page.finish(Event::OpenModule { side: Side::B, files_of: Side::B, module: large });
    assert_eq!(names(&page), ["jit_causal_attention", "jit_recurrent"]);
    page.finish(Event::OpenModule { side: Side::A, files_of: Side::A, module: large });
    assert!(names(&page) == ["jit_recurrent"; 2] && page.session().second.is_some());
}

#[test]
fn a_folder_without_the_name_says_so() {
    let mut page = Driver::with(&example_files("layer-norm", ""));
    compare_with(&mut page, &xla_folder("", &TWO, &["dump.txt"]));
    assert!(page.problems().contains("B has no module") && page.session().second.is_some());
}

#[test]
fn a_link_to_a_comparison_asks_for_each_side_in_turn() {
    let (a, b) = (example_files("attention", "a/"), example_files("loop", "b/"));
    let mut page = Driver::with(&a);
    compare_with(&mut page, &b);
    let mut other = Driver::at(page.address());
    other.drop_files(&a);
    other.drop_files(&b);
    assert_eq!((other.address(), names(&other)), (page.address(), names(&page)));
}

#[test]
fn a_step_link_of_b_makes_b_active() {
    // B refuses what A fuses.
    let module = "m { x = f32[9] parameter(0)  a = f32[9] abs(x)  ROOT b = f32[9] negate(a) }";
    let dump = |steps| [("dump.txt".to_owned(), crate::support::scripted::dump_text(module, steps).into())];
    let mut page = Driver::with(&dump(&["price a 1 2 b", "fuse a b fusion"]));
    compare_with(&mut page, &dump(&["price a 3 2 b"]));
    page.finish(Action::Activate(Side::A));
    let sections = compare::sections(page.session().comparison().unwrap(), page.session().both());
    let Block::Fields(stories) = &sections[1].blocks[1] else { panic!("{sections:?}") };
    let link = stories[1].1.0.iter().find_map(|piece| match *piece {
        Piece::Link(_, target @ Target::Step(_), side) => Some(Action::follow(target, side)),
        _ => None,
    });
    page.finish(link.unwrap());
    assert_eq!((page.state.view.active, page.state.view.active_pane().cursor.step), (Side::B, 1));
}

#[test]
fn a_link_to_other_files_ends_the_comparison_and_leaves_the_first_side_active() {
    let mut page = Driver::with(&example_files("attention", ""));
    compare_with(&mut page, &example_files("transformer", ""));
    page.finish(Action::Activate(Side::B));
    page.go_to("#file=other.txt&id=0123456789abcdef&step=3");
    assert!(page.session().second.is_none() && page.state.question.is_some());
    assert_eq!(page.state.view.active, Side::A);
}

#[test]
fn two_modules_in_one_paste_are_compared_in_one_step() {
    let [before, after] = ["before.hlo", "after.hlo"].map(|file| drops::example("attention", file));
    let mut page =
        Driver::with(&[drops::named("pasted text", format!("Before:\n{before}\nAfter:\n{after}"))]);
    page.finish(page.state.pair_to_compare().expect("the paste has two modules"));
    let sizes = Side::BOTH.map(|side| page.session().side(side).first().program().instructions.len());
    assert_eq!(sizes, [before, after].map(|text| text.lines().filter(|line| line.contains(" = ")).count()));
    assert!(page.state.pair_to_compare().is_none());
    assert!(Driver::with(&drops::example_files("attention", "")).state.pair_to_compare().is_none());
}
