//! Work on the page's main thread, from Chromium's trace.
//!
//! A frame's work is the wall time of all tasks on that thread, from the task that sends an event to the end of
//! the frame: handlers, timers, animation callbacks, garbage collection, style, layout, paint and the canvases'
//! rasterisation. The probe's own work and the tracing are in it too. A step or a round costs the worst of its
//! first three frames, so that its animation counts; other actions cost the sum of their first two, so that
//! nothing can be put off. The events are made by a script, and come one after the other without a rest.

use std::path::Path;

use fusionscope::replay::Time;
use fusionscope::view::Pane;
use serde_json::{Value, json};

use crate::Args;
use crate::cases::Dump;
use crate::opening::{probed, reload, time_drop, time_opening};
use crate::report::{Line, Target, median, quantile};
use harness::{Options, Page, eventually};

const FRAME: Target = Target::Under(16.0);
const STEP: Target = Target::Under(8.0);
const RESPONSE: Target = Target::Under(25.0);
const ACTIONS: usize = 40;
const FRAMES: usize = 200;

/// A browser that records a trace.
struct Traced {
    page: Page,
    /// The field of a task that is taken as its duration.
    clock: &'static str,
}

impl std::ops::Deref for Traced {
    type Target = Page;

    fn deref(&self) -> &Page {
        &self.page
    }
}

/// Starts with a dump or a folder open.
fn traced(path: &Path, args: &Args) -> Traced {
    let page = probed(Options { trace: true, ..Options::default() });
    time_opening(&page, path);
    Traced { page, clock: if args.cpu { "tdur" } else { "dur" } }
}

/// The trace since the last call. The driver doesn't hand it over on every request.
fn trace(page: &Page) -> Vec<Value> {
    let (fence, mut events) = (page.eval("performance.mark(`fence ${Math.random()}`).name"), Vec::new());
    eventually(|| {
        events.extend(page.events().into_iter().map(|mut event| event["params"].take()));
        events.iter().any(|event| event["name"] == fence).then_some(()).ok_or("the end of the trace".into())
    });
    events
}

/// Runs a script that sets the probe's marks, and gives the milliseconds of each task between each two marks.
fn tasks(page: &Traced, script: impl FnOnce()) -> Vec<Vec<f64>> {
    trace(page);
    script();
    let events = trace(page);
    let time = |event: &Value| event["ts"].as_f64().unwrap();
    let is_mark = |event: &&Value| event["name"].as_str().is_some_and(|name| name.starts_with("bench:"));
    let mut marks: Vec<_> = events.iter().filter(is_mark).collect();
    marks.sort_by(|a, b| time(a).total_cmp(&time(b)));
    assert!(marks.last().is_some_and(|mark| mark["name"] == "bench:end"), "the trace is incomplete");
    let is_main_task = |event: &&Value| {
        event["name"] == "RunTask" && ["pid", "tid"].iter().all(|id| event[id] == marks[0][id])
    };
    let mut parts = vec![Vec::new(); marks.len() - 1];
    for task in events.iter().filter(is_main_task) {
        let duration = |clock| task[clock].as_f64().unwrap_or_default();
        // A task belongs to the last mark that is set before it ends.
        let marks_before = marks.partition_point(|mark| time(mark) <= time(task) + duration("dur"));
        if let Some(part) = marks_before.checked_sub(1).and_then(|index| parts.get_mut(index)) {
            part.push(duration(page.clock) / 1e3);
        }
    }
    assert!(parts.iter().all(|part| !part.is_empty()), "the trace has a frame without a task");
    parts
}

/// Does a JavaScript `action` with `index` from 0 to `count`, and gives the work in each frame.
fn work(page: &Traced, count: usize, frames: usize, action: &str) -> Vec<f64> {
    let parts =
        tasks(page, || drop(page.eval(&format!("probe.repeat({count}, {frames}, index => {action})"))));
    assert_eq!(parts.len(), count * frames, "the trace is incomplete");
    parts.iter().map(|tasks| tasks.iter().sum()).collect()
}

fn largest(samples: &[f64]) -> f64 {
    samples.iter().copied().fold(0.0, f64::max)
}

/// The p95 of the cost of an action.
fn response(page: &Traced, what: &str, count: usize, action: &str) -> Line {
    let costs = work(page, count, 2, action).chunks(2).map(|frames| frames.iter().sum()).collect();
    Line::time(what, quantile(costs, 0.95)).target(RESPONSE)
}

/// Places from 0 up to `end`, evenly spread but in no order.
fn scattered(end: usize) -> impl Iterator<Item = usize> {
    const STRIDE: usize = 17;
    (0..ACTIONS).map(move |index| (index * STRIDE + 1) % ACTIONS * end / ACTIONS)
}

pub fn longest_task(dump: &Dump, args: &Args) -> Vec<Line> {
    let page = traced(&dump.text, args);
    let longest = median(args.runs, || {
        reload(&page);
        largest(&tasks(&page, || _ = time_drop(&page, &[&dump.text])).concat())
    });
    vec![Line::time("drop until fully read", longest)]
}

/// Forward and back, from four places in the replay: among the instructions, and in the model view if there is one.
pub fn step(dump: &Dump, args: &Args) -> Vec<Line> {
    const PLACES: Time = 4;
    let page = traced(&dump.text, args);
    let end = dump.replay().end();
    let line = |(what, view, forward, back): (&str, &str, &str, &str)| {
        let from = |place| {
            page.eval(&format!(
                "probe.repeat(1, 2, () => probe.follow('step={}{view}'))",
                end * place / PLACES
            ));
            let action = format!("probe.key(index % 5 < 4 ? {forward:?} : {back:?})");
            work(&page, ACTIONS / PLACES as usize, 3, &action).chunks(3).map(largest).collect::<Vec<_>>()
        };
        Line::time(what, quantile((0..PLACES).flat_map(from).collect(), 0.95)).target(STEP)
    };
    let mut moves = vec![("step", "", ".", ","), ("round", "", "ArrowRight", "ArrowLeft")];
    if Pane::has_model(dump.compilation()) {
        moves.push(("round in the model view", "&show=model", "ArrowRight", "ArrowLeft"));
    }
    moves.into_iter().filter(|_| end > 0).map(line).collect()
}

/// Seeks all over the replay; then, from its middle, goes to parts, and selects and searches for nodes all over the module.
pub fn seek(dump: &Dump, args: &Args) -> Vec<Line> {
    let (replay, page) = (dump.replay(), traced(&dump.text, args));
    let (program, middle) = (&replay.program, replay.end() / 2);
    let steps = json!(scattered(replay.end() as usize).collect::<Vec<_>>());
    let seek = format!("probe.seek({steps}[index])");
    let mut lines = vec![response(&page, "seek, in the opening view", ACTIONS, &seek)];

    // A part with children is a level of cards, and one without is a focus on its instructions.
    let tree = dump.compilation().parts();
    for (what, is_leaf) in [("change level, by a link", false), ("focus, by a link", true)] {
        let parts = Vec::from_iter(tree.parts().filter(|&part| tree[part].children.is_empty() == is_leaf));
        if !parts.is_empty() {
            let keys = json!(Vec::from_iter(scattered(parts.len()).map(|index| tree.key(parts[index]))));
            let focus = format!("probe.follow('step={middle}&show=model&part=' + {keys}[index])");
            lines.push(response(&page, what, ACTIONS, &focus));
        }
    }
    page.eval(&format!("probe.repeat(1, 2, () => probe.follow('step={middle}'))"));
    lines.push(response(&page, "seek, among the instructions", ACTIONS, &seek));

    let nodes: Vec<_> = program.instructions.keys().collect();
    let names: Vec<_> = scattered(nodes.len()).map(|index| program.name_of(nodes[index])).collect();
    let select = format!("probe.follow('step={middle}&node=' + encodeURIComponent({}[index]))", json!(names));
    lines.push(response(&page, "select, by a link", ACTIONS, &select));
    page.wait_for_text("[role=status]", "Selected");

    // The menu starts with the entry and the busiest computations.
    if page.texts("[aria-label=Computation] option").len() > 1 {
        lines.push(response(&page, "switch computation", ACTIONS, "probe.choose('Computation', index % 4)"));
    }
    let others = ["f", "fusion", "f32[", "not fusible", "layer", "no such thing", "/^add.*1$/", "/mul|div/"];
    let queries = json!([&names[others.len()..], &others].concat());
    page.press("/");
    lines.push(response(&page, "search", ACTIONS, &format!("probe.search({queries}[index])")));
    page.wait_for_text("header [role=status]", "result");
    lines
}

/// Late in the replay, so that the chart has its points: fitted to the window, and at life size.
pub fn whole_graph(dump: &Dump, args: &Args) -> Vec<Line> {
    let (replay, page) = (dump.replay(), traced(&dump.text, args));
    let busiest = replay.visits.iter().max_by_key(|visit| visit.end - visit.start);
    let Some(visit) = busiest else { return Vec::new() };
    let name = replay.program.computation_name(visit.computation);
    let line = |what: String, action: &str| {
        Line::time(what, quantile(work(&page, FRAMES, 1, action), 0.95)).target(FRAME)
    };
    let show = |step: Time, key: &str| {
        page.eval(&format!(
            "probe.follow('step={step}&show=whole&computation=' + encodeURIComponent({name:?}))"
        ));
        // The camera glides there.
        page.eval(&format!("probe.repeat(2, 30, () => probe.key({key:?}))"));
    };
    let mut lines = Vec::new();
    for (scale, key) in [("fitted", "f"), ("life size", "0")] {
        for (speed, option) in [("4×", 3), ("128×", -2)] {
            show(visit.end - (visit.end - visit.priced) / 4, key);
            page.eval(&format!("probe.choose('Speed', {option})"));
            lines.push(line(format!("play at {speed}, {scale}"), "probe.keepPlaying()"));
        }
        show(replay.end(), key);
        lines.push(line(format!("pan, {scale}"), "probe.wheel(index % 100 < 50 ? 30 : -30, false)"));
    }
    show(replay.end(), "f");
    lines.push(line("zoom, from fitted and back".into(), "probe.wheel(index < 100 ? -8 : 8, true)"));
    lines
}

/// Shows each table for the first time, and then sorts the kernels by one column after another.
pub fn tables(folder: &Path, args: &Args) -> Vec<Line> {
    let page = traced(folder, args);
    let show = |(name, key): (&str, char)| {
        let frames = work(&page, 1, 2, &format!("probe.key('{key}')"));
        page.wait(&format!("document.querySelector('[aria-label={name}] table')"));
        Line::time(format!("page: show {name} for the first time"), frames.iter().sum())
    };
    let mut lines = Vec::from([("Findings", '4'), ("Memory", '3'), ("Kernels", '2')].map(show));
    lines.push(response(&page, "page: sort a table", ACTIONS, "probe.sort(index)"));
    page.wait("document.querySelector('[aria-sort]')");
    lines
}
