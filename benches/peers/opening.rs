//! Opening files in the page: time, memory and size.
//!
//! An opening lasts from the time stamp of a real `drop` event to the mark `fusionscope:opened`, which the page
//! sets after the frame with the graph and the chart. The browser is not polled meanwhile. The drop
//! comes a second after a pointer move, at which the page starts its worker. A cold opening has no
//! such move, and lasts from `dragenter`, so it includes that. A saved page's opening starts with its navigation,
//! and so includes starting the viewer.

use std::path::Path;

use serde_json::json;

use crate::cases::{Dump, megabytes};
use crate::commands;
use crate::report::{Line, Target, Unit, median, medians};
use harness::{Options, Page, entries, site};

/// What counts as no growth, given the noise.
const FLAT: Target = Target::Ratio(1.1);

/// Chromium, with `probe.js` in every page.
pub fn probed(options: Options) -> Page {
    let page = Page::blank(options);
    page.instrument(include_str!("probe.js"));
    page
}

/// Loads the page afresh, moves the pointer over it, and waits a second.
pub fn reload(page: &Page) {
    page.load("");
    page.eval("probe.approach()");
}

/// Drops files, and gives the milliseconds until they are on screen, and until they are fully read.
pub fn time_drop(page: &Page, paths: &[impl AsRef<Path>]) -> [f64; 2] {
    time_from("drop", page, paths)
}

fn time_from(event: &str, page: &Page, paths: &[impl AsRef<Path>]) -> [f64; 2] {
    page.eval(&format!("probe.expect({event:?})"));
    page.drop_files(paths);
    serde_json::from_value(page.eval("probe.opening")).unwrap()
}

/// The milliseconds that a fresh page takes to show a file.
pub fn time_opening(page: &Page, path: &Path) -> f64 {
    reload(page);
    time_drop(page, &[path])[0]
}

pub fn open(dump: &Dump, runs: u8) -> Vec<Line> {
    let page = probed(Options::default());
    let [protoc, approached, cold] = medians(runs, || {
        let (peer, approached) =
            (commands::protoc("--encode", &dump.text, None), time_opening(&page, &dump.text));
        page.load("");
        [peer.milliseconds, approached, time_from("dragenter", &page, &[&dump.text])[0]]
    });
    let target = dump.is_large().then_some(Target::Ratio(0.25));
    let lines = [("a second after a pointer move", approached), ("cold, straight after the load", cold)];
    lines.map(|(what, time)| Line::time(what, time).beside(protoc).target(target)).into()
}

pub fn variants(dump: &Dump, runs: u8) -> Vec<Line> {
    let (page, forms) = (probed(Options::default()), [&dump.text, &dump.binary(), &dump.gzipped()]);
    let in_page = medians(runs, || forms.map(|path| time_opening(&page, path)));
    let summary = medians(runs, || forms.map(|path| commands::ours("summary", path, &[]).milliseconds));
    let lines = |(place, [text, binary, gzipped]): (&str, [f64; 3])| {
        [("binary", binary), ("gzipped", gzipped)]
            .map(|(form, time)| Line::time(format!("{place}, {form}"), time).beside(text))
    };
    [("page", in_page), ("`summary`", summary)].into_iter().flat_map(lines).collect()
}

/// Of page and worker. WebAssembly memory never shrinks, so its size at the end is its peak.
pub fn wasm_megabytes(page: &Page) -> f64 {
    let [own, worker] = ["probe.pageMemory()", "probe.workerMemory"].map(|bytes| page.number(bytes) / 1e6);
    assert!(worker > 0.0, "no worker reported its memory");
    own + worker
}

pub fn memory(dump: &Dump) -> Vec<Line> {
    let page = probed(Options::default());
    time_opening(&page, &dump.text);
    vec![Line::new("page and worker", wasm_megabytes(&page), Unit::Megabytes).target(Target::Under(400.0))]
}

/// The page holds two modules for a moment when it opens the next, so its memory settles by the third.
pub fn ten_opens(dump: &Dump) -> Vec<Line> {
    let page = probed(Options::default());
    reload(&page);
    let [third, tenth] = [3, 7].map(|more| {
        (0..more).for_each(|_| page.open(&[&dump.text]));
        page.cdp("HeapProfiler.collectGarbage", json!({}));
        let heap = page.cdp("Runtime.getHeapUsage", json!({}));
        let heaps =
            ["usedSize", "embedderHeapUsedSize", "backingStorageSize"].map(|it| heap[it].as_f64().unwrap());
        (page.number("probe.pageMemory() + probe.liveWorkerMemory()") + heaps.iter().sum::<f64>()) / 1e6
    });
    vec![Line::new("wasm, live workers and script heap", tenth, Unit::Megabytes).beside(third).target(FLAT)]
}

pub fn compare(dump: &Dump, runs: u8) -> Line {
    let page = probed(Options::default());
    let [first, second] = medians(runs, || {
        let first = time_opening(&page, &dump.text);
        page.click("Compare");
        page.eval("probe.approach()");
        let [second, _] = time_drop(&page, &[&dump.text]);
        page.wait_for_text("header", "Stop comparing");
        [first, second]
    });
    Line::time("page: its second copy, beside the first", second).beside(first).target(Target::Adds(1000.0))
}

pub fn saved(dump: &Dump, runs: u8) -> Vec<Line> {
    let page = probed(Options::default());
    let of_dump = median(runs, || time_opening(&page, &dump.text));
    page.click("Share");
    let file = page.download(|| page.click("Save as HTML"));
    let of_file = median(runs, || {
        page.run(page.driver.goto(format!("file://{}", file.display())));
        let time = page.number("probe.marked('fusionscope:opened', 0)");
        page.run(page.driver.goto("about:blank"));
        time
    });
    // The target is for dumps of about 100 MB.
    let size_target = (megabytes(&dump.text) < 150.0).then_some(Target::Under(5.0));
    vec![
        Line::new("size", megabytes(&file), Unit::Megabytes).target(size_target),
        Line::time("opening from `file://`", of_file)
            .beside(of_dump)
            .target(dump.is_large().then_some(Target::Ratio(1.0))),
    ]
}

/// At brotli's best setting. The examples are the site's only folder.
pub fn download() -> Vec<Line> {
    let packed = tempfile::NamedTempFile::new().unwrap();
    let kilobytes = entries(&site()).into_iter().filter(|path| path.is_file()).map(|file| {
        commands::run("brotli", &["--best"], Some(&file), Some(packed.path()));
        megabytes(packed.path()) * 1e3
    });
    vec![Line::new("all files", kilobytes.sum(), Unit::Kilobytes).target(Target::Under(1000.0))]
}
