//! Playing, stepping and seeking, and the chart.

use std::collections::HashSet;

use thirtyfour::Key;

use crate::inputs::{ATTENTION, ATTENTION_STEPS, LAYER_NORM, example, example_text, replay};
use harness::{CAPTION, CHART, GRAPH, Options, Page};

const ROWS: &str = "[aria-label=Decisions] button:has(b)";

/// Open a dump, play it, seek by the chart, look into a fusion, and pass it on.
fn main_job(options: Options) {
    let page = Page::blank(options);
    page.load("");
    page.opening(|| page.choose_file(&example(ATTENTION)));
    page.wait_for_text(CAPTION, "XLA logged 10 rounds in 49 steps");
    let [graph, chart] = [GRAPH, CHART].map(|canvas| page.picture(canvas));

    page.pick("Speed", "32×");
    page.click("Play");
    page.wait_for_step(ATTENTION_STEPS);
    page.wait_for_text(CAPTION, "Round 10 of 10");
    page.wait_for_text("footer button", "Play");
    page.wait_for_other_picture(GRAPH, graph);
    page.wait_for_other_picture(CHART, chart);

    page.select("fusion.7");
    page.wait_for_title("fusion.7");
    page.press(Key::Enter);
    page.wait_for_text("[aria-label=Graph]", "inside fusion.7");
    page.load_saved(&page.save_page(&[]));
    page.wait_for_text("[aria-label=Graph]", "inside fusion.7");

    let spots = page.spots(CHART);
    let point = spots.iter().max_by_key(|spot| spot.width).expect("the chart has no points");
    let step = point.line.rsplit(' ').next().unwrap().parse().unwrap();
    page.hover(point.centre);
    assert!(page.wait_for_text("[aria-label=Costs] .tooltip", &point.line).contains("As logged"));
    page.click_at(point.centre, 1);
    page.wait_for_step(step);
    let replay = replay(ATTENTION);
    assert!(replay.price(step).is_some(), "step {step} is no priority update");
    assert_eq!(replay.log.strings[replay.step(step).unwrap().producer()], *point.title);
}

#[test]
fn the_main_job_works_in_chromium() {
    main_job(Options::default());
}

#[test]
fn the_main_job_works_in_firefox() {
    main_job(Options { firefox: true, ..Options::default() });
}

#[test]
fn keys_buttons_and_the_scrubber_move_through_the_replay() {
    let (page, replay) = (Page::at("#example=attention&step=20"), replay(ATTENTION));
    let (priced, end_of) = (replay.visits[0].priced, |round: usize| replay.rounds[round - 1].end);
    page.wait_for_step(20);
    page.wait_for_text(CAPTION, "step 20 of 49");
    let moves = [
        (Key::Home.value(), "Start", 0),
        (Key::Right.value(), "Next round", priced),
        (Key::Right.value(), "Next round", end_of(1)),
        ('.', "Next step", end_of(1) + 1),
        (Key::End.value(), "End", ATTENTION_STEPS),
        (Key::Left.value(), "Previous round", end_of(9)),
        (',', "Previous step", end_of(9) - 1),
    ];
    for (key, _, step) in moves {
        page.press(key.to_string());
        page.wait_for_step(step);
    }
    for (_, button, step) in moves {
        page.click(button);
        page.wait_for_step(step);
    }
    page.wait_for_text(CAPTION, "Round 9 of 10");

    let on_scrubber = |fraction| page.point_on("[aria-label=Step]", fraction, 0.5);
    page.drag(on_scrubber(0.9), on_scrubber(0.25));
    page.wait_for_step(ATTENTION_STEPS / 4);
    page.eval("location.hash = 'example=attention&step=7'");
    page.wait_for_text(CAPTION, "step 7 of 49");
    page.follow("#example=attention&step=99999999999");
    page.wait_for_step(ATTENTION_STEPS);
}

#[test]
fn play_goes_on_until_it_is_paused() {
    let page = Page::at("#example=layer-norm");
    page.stop_clock();
    page.press(" ");
    page.film(CHART, 30);
    page.wait_for_text(CAPTION, "Round 1 of 18");
    page.click("Pause");
    let paused_at = page.step();
    page.film(CHART, 40);
    page.wait_for_step(paused_at);

    // A second is less than a round at 1×, and several at 8×.
    page.press(">>>");
    page.click("Play");
    page.film(CHART, 20);
    assert!(page.step() > replay(LAYER_NORM).rounds[4].end);
}

#[test]
fn a_round_is_animated_both_ways_unless_motion_is_reduced() {
    let start = replay(ATTENTION).rounds[2].start;
    let page = Page::blank(Options::default());
    page.resize((1024, 700), 1);
    page.follow(&format!("#example=attention&step={start}"));
    page.stop_clock();
    let pictures_after = |key: Key| {
        let before = page.picture(GRAPH);
        page.press(key);
        let film = page.film(GRAPH, 60);
        assert_ne!(film[59], before, "the graph did not change");
        assert_eq!(film[59], film[57], "the graph did not come to rest");
        film.into_iter().collect::<HashSet<_>>().len()
    };
    assert!(pictures_after(Key::Right) > 8);
    assert!(pictures_after(Key::Left) > 8);
    page.prefer("reduce", "light");
    assert_eq!(pictures_after(Key::Right), 1);
}

#[test]
fn the_chart_has_other_views_and_a_box_on_it_filters_the_list() {
    let page = Page::at("#example=attention&step=49");
    let updates_in_box = |right| {
        page.drag(page.point_on(CHART, 0.01, 0.01), page.point_on(CHART, right, 0.99));
        let tally = page.wait_for_text("[aria-label=Decisions] p", "in the box");
        let rows = page.texts(ROWS).len();
        page.click("Clear");
        (tally.split(' ').next().unwrap().parse::<usize>().unwrap(), rows)
    };
    assert_eq!(updates_in_box(0.99).0, example_text(ATTENTION).matches("update_priority").count());
    let (some, rows) = updates_in_box(0.6);
    assert!((1..28).contains(&some) && rows == some, "{some} updates in {rows} rows");

    let mut pictures = HashSet::from([page.picture(CHART)]);
    for (control, key, value) in [("By step", "chart", "steps"), ("As logged", "values", "logged")] {
        page.click(control);
        page.wait_for_key(key, value);
        assert!(pictures.insert(page.picture(CHART)), "{control} changes nothing");
    }
    page.select("broadcast_in_dim.1.0");
    assert!(pictures.insert(page.picture(CHART)), "the selection leaves no trace");
}

#[test]
fn the_list_fills_a_window_that_grows() {
    let page = Page::at("#example=transformer&step=3000");
    page.resize((1440, 2000), 1);
    page.wait(&format!(
        "(rows => rows[0].top < 150 && rows.at(-1).bottom > 1900)(
            [...document.querySelectorAll({ROWS:?})].map(it => it.getBoundingClientRect()))"
    ));
    page.wait("document.querySelector('nav [aria-current]')");
}

#[test]
fn the_list_filters_by_reason_and_a_row_goes_to_its_step() {
    let page = Page::at("#example=attention");
    page.click("Steps");
    page.click_path("//input[@aria-label = 'Filter the list']");
    page.press("the consumer is not");
    page.wait(&format!("document.querySelectorAll({ROWS:?}).length == 6"));
    page.click_path("(//nav//button[b])[6]");
    page.wait_for_step(48);
    page.wait_for_text(CAPTION, "the consumer is not fusible");
}

#[test]
fn the_charts_box_outlasts_a_switch_and_a_resize_and_escape_clears_it() {
    let page = Page::at("#example=attention&step=49");
    // Nothing else on this chart has the accent's colour, in which the box is outlined.
    let has_box = format!(
        "(canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data
            .some((red, at, all) => at % 4 == 0 && all[at + 2] - red > 60 && all[at + 2] - all[at + 1] > 40))
            (document.querySelector({CHART:?}))"
    );
    assert_eq!(page.eval(&has_box), false);
    page.drag(page.point_on(CHART, 0.01, 0.01), page.point_on(CHART, 0.6, 0.99));
    page.wait_for_text("[aria-label=Decisions] p", "in the box");
    page.hover((0, 0));
    let (rows, mut picture) = (page.texts(&format!("{ROWS} .number")), page.picture(CHART));
    let changes: [&dyn Fn(); 3] =
        [&|| page.click("By step"), &|| page.click("As logged"), &|| page.resize((1700, 1000), 1)];
    for change in changes {
        change();
        picture = page.wait_for_other_picture(CHART, picture);
        assert_eq!((page.eval(&has_box), &page.texts(&format!("{ROWS} .number"))), (true.into(), &rows));
    }
    page.press(Key::Escape);
    page.wait_for_key("box", "");
    page.wait(&format!("!{has_box}"));
    assert!(!page.text("[aria-label=Decisions]").contains("in the box"));
}
