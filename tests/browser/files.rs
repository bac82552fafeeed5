//! Getting files into the page, and what happens when that goes wrong.

use std::fs::{self, File};
use std::io::Write as _;
use std::path::PathBuf;

use serde_json::json;
use thirtyfour::Key;

use crate::inputs::{ATTENTION, ATTENTION_STEPS, LAYER_NORM, MATCHES, example, example_text};
use harness::{ALERT, CAPTION, DETAILS, GRAPH, Page};

/// Two modules under XLA's own file names, and a file that is neither.
pub fn dump_folder(page: &Page) -> PathBuf {
    let kinds = [
        ("dump.txt.gz", "priority_fusion_dump"),
        ("before.hlo.gz", "0000.fusion.after_sort-iota-fusion.before_priority-fusion"),
        ("after.hlo.gz", "0001.fusion.after_priority-fusion.before_cse"),
    ];
    for (folder, module) in [("attention", "0001.jit_causal_attention"), ("loop", "0002.jit_recurrent")] {
        for (file, kind) in kinds {
            page.write(
                &format!("xla dump/module_{module}.{kind}.txt"),
                example_text(&format!("{folder}/{file}")),
            );
        }
    }
    page.write("xla dump/module_0001.jit_causal_attention.debug_options", "xla_dump_to: \"xla dump\"\n");
    page.scratch("xla dump")
}

#[test]
fn example_buttons_drops_and_the_file_input_open_dumps() {
    let page = Page::start();
    page.wait_for_text("code", "--xla_dump_hlo_pass_re=priority-fusion");
    let buttons = [
        ("Layer norm", "jit_norm_gelu"),
        ("Attention", "jit_causal_attention"),
        ("Loops", "jit_recurrent"),
        ("Transformer step", "jit_train_step"),
    ];
    for (button, module) in buttons {
        page.load("");
        page.opening(|| page.click(button));
        page.wait_for_module(module);
        assert!(page.wait_for_text(DETAILS, MATCHES).contains("NVIDIA H100"));
    }
    page.open(&[example(LAYER_NORM)]);
    page.wait_for_text(CAPTION, "XLA logged 18 rounds in 107 steps");
    let windows_text = format!("\u{feff}{}", example_text(ATTENTION).replace('\n', "\r\n"));
    page.opening(|| page.choose_file(&page.write("注意 dump", windows_text)));
    page.wait_for_text(CAPTION, "XLA logged 10 rounds in 49 steps");
    page.open(&[example("loop/before.hlo.gz")]);
    page.wait_for_text(CAPTION, "no fusion steps");
    assert_eq!(page.text(ALERT), "");
}

#[test]
fn bad_input_is_named_and_leaves_what_was_open() {
    let page = Page::at("#example=attention&step=30");
    let (fragment, picture, gzipped) =
        (page.fragment(), page.picture(GRAPH), fs::read(example(LAYER_NORM)).unwrap());
    let files: [(&str, &[u8], &str); 4] = [
        ("empty.txt", b"", "it is empty"),
        ("letter.txt", b"Dear XLA,\n", "It starts with Dear XLA"),
        ("broken.txt", b"fusion_steps {\n  fusion {\n    fusion_name: }\n  }\n}\n", "line 3"),
        ("half.gz", &gzipped[..40], "cut off"),
    ];
    for (name, content, cause) in files {
        page.drop_files(&[page.write(name, content)]);
        let alert = page.wait_for_text(ALERT, name);
        assert!(alert.contains(cause), "{alert}");
        assert_eq!((page.fragment(), page.picture(GRAPH)), (fragment.clone(), picture));
    }
    page.write("no dump/notes.txt", "Nothing here.");
    page.write("no dump/more notes.txt", "Nor here.");
    page.drop_files(&[page.scratch("no dump")]);
    page.wait_for_text(ALERT, "--xla_dump_hlo_pass_re");
    page.click("Dismiss");
    page.wait(&format!("!document.querySelector({ALERT:?})"));

    page.open(&[page.scratch("half.gz"), example(LAYER_NORM)]);
    page.wait_for_module("jit_norm_gelu");
    page.wait_for_text(ALERT, "half.gz");
}

#[test]
fn a_cut_off_dump_shows_its_steps_and_replays_once_its_module_comes() {
    let (page, text) = (Page::start(), example_text(ATTENTION));
    page.open(&[page.write("killed.txt", &text[..text.find("hlo_module_before_fusion").unwrap() + 200])]);
    assert!(page.wait_for_text(ALERT, "killed.txt: it is cut off").contains("after 49 steps"));
    page.click("End");
    page.wait_for_text(CAPTION, "without a graph");
    page.wait_for_step(ATTENTION_STEPS);

    page.drop_files(&[example("attention/before.hlo.gz")]);
    page.wait_for_text(ALERT, "replayed on the module before the pass");
    page.click("End");
    page.wait_for_text(CAPTION, "Round 10 of 10");
    page.spot(GRAPH, "fusion.7");
}

#[test]
fn a_folder_and_a_zip_list_their_modules_with_most_work_first() {
    let page = Page::start();
    let (folder, zip_path) = (dump_folder(&page), page.scratch("dump.zip"));
    let mut zip = zip::ZipWriter::new(File::create(&zip_path).unwrap());
    for path in harness::entries(&folder) {
        let name = format!("run/dump/{}", path.file_name().unwrap().display());
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&fs::read(path).unwrap()).unwrap();
    }
    zip.finish().unwrap();

    for path in [folder, zip_path] {
        page.open(&[path]);
        page.wait_for_module("jit_recurrent");
        page.wait_for_text(DETAILS, MATCHES);
        let modules = page.texts("[aria-label=Module] option");
        let starts = ["jit_recurrent · 201 steps", "jit_causal_attention · 49 steps"];
        assert!(
            modules.len() == 2 && modules.iter().zip(starts).all(|(it, start)| it.starts_with(start)),
            "{modules:?}"
        );

        page.opening(|| page.pick("Module", "jit_causal_attention"));
        page.wait_for_text(CAPTION, "10 rounds in 49 steps");
        page.wait_for_text(DETAILS, MATCHES);
        page.wait_for_key("module", "jit_causal_attention");
        page.opening(|| page.run(page.driver.back()));
        page.wait_for_module("jit_recurrent");
        assert_eq!(page.text(ALERT), "");
    }
}

#[test]
fn later_companions_join_the_open_dump_and_a_tampered_one_does_not_match() {
    let page = Page::start();
    page.open(&[example(ATTENTION)]);
    page.click("End");
    assert!(!page.text(DETAILS).contains(MATCHES));
    page.drop_files(&[example("attention/before.hlo.gz")]);
    page.wait_for_text(DETAILS, "source lines for 26 of 36 ops");
    page.drop_files(&[example("attention/after.hlo.gz")]);
    page.wait_for_text(DETAILS, MATCHES);
    page.wait_for_step(ATTENTION_STEPS);

    let tampered = example_text("attention/after.hlo.gz").replace(" exponential(", " tanh(");
    page.open(&[example(ATTENTION), page.write("after.hlo", tampered)]);
    let details = page.wait_for_text(DETAILS, "differs from XLA's output");
    assert!(details.contains("Differences") && !details.contains(MATCHES), "{details}");

    page.open(&[example("layer-norm/before.hlo.gz")]);
    page.wait_for_module("jit_norm_gelu");
}

#[test]
fn an_empty_folder_gets_a_message() {
    let page = Page::start();
    fs::create_dir(page.scratch("nothing")).unwrap();
    page.drop_files(&[page.scratch("nothing")]);
    page.wait_for_text(ALERT, "There are no files in what was dropped");
}

#[test]
fn a_module_of_another_compilation_is_offered_and_leaves_the_dump_open() {
    let page = Page::start();
    page.open(&[example(ATTENTION)]);
    page.click("End");
    page.wait_for_step(ATTENTION_STEPS);
    let (fragment, other) = (page.fragment(), example_text("attention/before.hlo.gz").replace("[8,", "[6,"));
    page.drop_files(&[page.write("other.hlo", other)]);
    assert!(page.wait_for_text(ALERT, "another compilation").contains("other.hlo"));
    page.wait_for_text(CAPTION, "Round 10 of 10");
    assert_eq!(page.fragment(), fragment);

    page.opening(|| page.click("Open other.hlo instead"));
    page.wait_for_text(CAPTION, "no fusion steps");
    assert_eq!(page.text(ALERT), "");
}

#[test]
fn the_open_button_picks_a_folder() {
    let page = Page::at("#example=layer-norm");
    // The browser's own picker is out of a driver's reach.
    page.eval("void (HTMLInputElement.prototype.click = function () { window.picker = this })");
    page.click("Open");
    page.click("Choose a folder");
    page.wait("window.picker?.webkitdirectory");
    let picker = page.cdp("Runtime.evaluate", json!({"expression": "picker"}))["result"]["objectId"].take();
    let choice = json!({"objectId": picker, "files": [dump_folder(&page)]});
    page.opening(|| drop(page.cdp("DOM.setFileInputFiles", choice)));
    page.wait_for_module("jit_recurrent");
    page.wait_for_text(DETAILS, MATCHES);
    assert_eq!((page.texts("[aria-label=Module] option").len(), page.texts("dialog").len()), (2, 0));
}

#[test]
fn the_warning_about_a_cut_off_dump_stays_and_goes_into_a_saved_page() {
    let (page, text) = (Page::start(), example_text(ATTENTION));
    let files = [page.write("killed.txt", &text[..3000]), example("attention/before.hlo.gz")];
    page.open(&files);
    page.drop_files(&[page.write("empty.txt", "")]);
    page.click("Dismiss");
    page.press(Key::Escape + Key::End + "4");
    page.wait_for_key("panel", "findings");
    let warning = page.wait_for_text(ALERT, "killed.txt: it is cut off");
    assert!(warning.contains("not the end of the pass") && !warning.contains("empty.txt"), "{warning}");
    page.load_saved(&page.save_page(&[]));
    page.wait_for_text(ALERT, &warning);
}
