//! Work that is slow, is cancelled or breaks down.

use std::fmt::Write;

use fusionscope::export::page::gzip;

use crate::files::dump_folder;
use crate::inputs::{ATTENTION, LAYER_NORM, example};
use harness::{ALERT, CAPTION, Options, PROGRESS, Page, Server};

/// Holds back the listing of dropped folders until `release()` is called. The readers' class has no global name.
const HOLD_FOLDERS: &str = "
    const { webkitGetAsEntry } = DataTransferItem.prototype;
    const released = new Promise(done => window.release = done);
    DataTransferItem.prototype.webkitGetAsEntry = function () {
        const entry = webkitGetAsEntry.call(this), reader = entry.createReader?.();
        entry.createReader = () => ({
            readEntries: (...callbacks) => released.then(() => reader.readEntries(...callbacks)),
        });
        return entry;
    };";

#[test]
fn reading_and_downloading_show_progress_and_can_be_cancelled() {
    let page = Page::at("#example=attention&step=30");
    let step = format!(
        "fusion_steps {{ producer_ineligible {{ producer_name: \"a\" reason: {:?} }} }}\n",
        "no ".repeat(99)
    );
    // Gzip's members can be repeated: these unpack to 4 GB.
    let endless = gzip(step.repeat(3000).as_bytes()).repeat(3600);
    page.drop_files(&[page.write("endless.txt.gz", endless)]);
    page.wait_for_text(PROGRESS, "endless.txt.gz");
    page.wait_for_text(PROGRESS, " of ");
    page.click("Next step");
    page.wait_for_step(31);
    page.click("Cancel");
    page.wait("!document.querySelector('progress')");
    page.wait_for_module("jit_causal_attention");

    page.eval(&format!("location.hash = 'url={}'", Server::STALLED));
    page.wait_for_text(PROGRESS, "Downloading");
    page.click("Cancel");
    page.open(&[example(LAYER_NORM)]);
    page.wait_for_module("jit_norm_gelu");
    assert_eq!(page.text(ALERT), "");
}

#[test]
fn a_worker_that_cannot_start_gives_a_message() {
    let page = Page::blank(Options::default());
    page.instrument(
        "Worker.prototype.postMessage = function () {
            setTimeout(() => this.dispatchEvent(new MessageEvent('messageerror')));
        }",
    );
    page.load("");
    page.drop_files(&[example(ATTENTION)]);
    page.wait_for_text(ALERT, "could not load its reader");
}

#[test]
fn a_slow_folder_shows_progress_can_be_cancelled_and_loses_to_a_later_drop() {
    let page = Page::blank(Options::default());
    page.instrument(&format!("{{{HOLD_FOLDERS}}}"));
    page.load("");
    let folder = dump_folder(&page);
    let drop_folder = || {
        page.drop_files(&[&folder]);
        assert!(page.wait_for_text(PROGRESS, "Listing the files").contains("xla dump"));
    };
    drop_folder();
    page.click("Cancel");
    page.wait("!document.querySelector('progress')");
    drop_folder();
    page.open(&[example(LAYER_NORM)]);

    // The listings that were held back end before one that starts later.
    page.eval("release()");
    page.write("sources/models.py", "code()\n");
    page.drop_files(&[page.scratch("sources")]);
    page.wait_for_text(ALERT, "models.py");
    page.wait_for_module("jit_norm_gelu");
    assert_eq!(page.number("performance.getEntriesByName('fusionscope:opened').length"), 1.0);
}

/// Chromium with 16 MiB for each WebAssembly memory.
fn with_little_memory() -> Page {
    let page = Page::blank(Options { flags: &["--js-flags=--wasm-max-mem-pages=256"], ..Options::default() });
    page.load("");
    page
}

/// A module that is one chain of instructions.
fn chain(length: usize) -> String {
    let mut module = "HloModule chain\nENTRY main {\n  n0 = f32[8] parameter(0)\n".to_owned();
    for index in 1..length {
        writeln!(module, "  n{index} = f32[8] negate(n{})", index - 1).unwrap();
    }
    module + "}\n"
}

#[track_caller]
fn assert_blames_memory(page: &Page) {
    assert!(page.wait_for_text(ALERT, "ran out of memory").contains("The file itself may be fine"));
    assert!(page.text(ALERT).contains("chain.hlo") && page.text(PROGRESS).is_empty());
}

#[test]
fn a_worker_that_runs_out_of_memory_gives_a_message_and_the_next_file_opens() {
    let page = with_little_memory();
    page.drop_files(&[page.write("chain.hlo", chain(150_000))]);
    assert_blames_memory(&page);
    page.open(&[example(ATTENTION)]);
    page.wait_for_text(CAPTION, "10 rounds in 49 steps");
    assert_eq!(page.text(ALERT), "");
}

#[test]
fn a_file_that_is_larger_than_the_memory_is_not_blamed() {
    let page = with_little_memory();
    page.drop_files(&[page.write("chain.hlo", chain(400_000))]);
    assert_blames_memory(&page);
}

#[test]
fn a_page_that_runs_out_of_memory_says_so() {
    let page = with_little_memory();
    page.open(&[page.write("chain.hlo", chain(16_000))]);
    page.load("");
    page.open(&[example(ATTENTION)]);
    // What is grown from outside is of no use to the page's allocator.
    page.eval(
        "(memory => memory.grow(256 - memory.buffer.byteLength / 65536))(wasm_bindgen.initSync().memory)",
    );
    page.drop_files(&[page.scratch("chain.hlo")]);
    assert_blames_memory(&page);
    page.wait_for_module("jit_causal_attention");

    // Here the page has no way to go on.
    page.eval(
        "(input => (input.value = 'x'.repeat(2e7), input.dispatchEvent(new Event('input', { bubbles: true })), input.value = ''))
            (document.querySelector('nav input'))",
    );
    page.wait_for_text(ALERT, "stopped, because the browser ran out of memory");
    assert!(!page.take_errors().is_empty());
}
