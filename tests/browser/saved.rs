//! Pages in one file, from the page and from the command line.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::compare::SECOND_GRAPH;
use crate::inputs::{ATTENTION, ATTENTION_STEPS, LAYER_NORM, MATCHES, example, example_text, fusionscope};
use harness::{CAPTION, DETAILS, GRAPH, Options, Page};

const DIRECTORY: &str = "unannounced-project";
const STATEMENT: &str = "secret_recipe()";

fn logging_page() -> Page {
    Page::blank(Options { log_requests: true, ..Options::default() })
}

/// Opens a saved page, which must ask for nothing but itself.
fn open_offline(page: &Page, path: &Path) {
    page.requests();
    page.load_saved(path);
    assert_eq!(page.requests(), [format!("file://{}", path.display())]);
}

/// A dump with its module and source, where `DIRECTORY` is in the folder's name and in the source's path.
fn private_folder(page: &Page) -> PathBuf {
    let before =
        example_text("attention/before.hlo.gz").replace("models.py", &format!("/{DIRECTORY}/models.py"));
    page.write(&format!("{DIRECTORY}/before.hlo"), before);
    page.write(&format!("{DIRECTORY}/dump.txt"), example_text(ATTENTION));
    page.write(&format!("{DIRECTORY}/models.py"), format!("{STATEMENT}\n").repeat(30));
    page.scratch(DIRECTORY)
}

/// Whether a saved page holds source text and directory names anywhere, whether or not it shows them.
fn gives_away(path: &Path) -> [bool; 2] {
    let mut bytes = fs::read(path).unwrap();
    let html = String::from_utf8(bytes.clone()).unwrap();
    let element = html.split_once("id=\"saved\"").unwrap().1;
    let gzipped = BASE64_STANDARD.decode(element.split(['>', '<']).nth(1).unwrap()).unwrap();
    flate2::read::GzDecoder::new(&gzipped[..]).read_to_end(&mut bytes).unwrap();
    [STATEMENT, DIRECTORY].map(|text| memchr::memmem::find(&bytes, text.as_bytes()).is_some())
}

#[test]
fn a_saved_page_opens_offline_on_its_view_and_is_a_whole_viewer() {
    let page = logging_page();
    page.follow("#example=attention&step=49&node=fusion.7");
    open_offline(&page, &page.save_page(&[]));
    page.wait_for_title("fusion.7");
    page.wait_for_step(ATTENTION_STEPS);
    page.spot(GRAPH, "fusion.7");

    page.open(&harness::entries(&example("layer-norm")));
    page.wait_for_text(DETAILS, MATCHES);
    open_offline(&page, &page.save_page(&[]));
    page.wait_for_module("jit_norm_gelu");
}

#[test]
fn a_saved_comparison_has_both_sides() {
    let page = logging_page();
    page.follow("#example=attention");
    page.compare_with(&example("attention/before.hlo.gz"));
    let details = page.wait_for_text(DETAILS, "B launches 10 kernels more than A");
    open_offline(&page, &page.save_page(&[]));
    assert_eq!(page.text(DETAILS), details);
    assert!(!page.spots(SECOND_GRAPH).is_empty());
}

#[test]
fn source_text_and_directory_names_go_in_only_when_ticked() {
    let page = Page::start();
    page.open(&[private_folder(&page)]);
    page.click("End");
    page.select("fusion.7");
    assert!(page.wait_for_text(DETAILS, STATEMENT).contains(DIRECTORY));
    let choices: [&[&str]; 3] = [&[], &["With source text"], &["With directory names"]];
    let files = choices.map(|ticked| page.save_page(ticked));
    assert_eq!(files.each_ref().map(|file| gives_away(file)), [[false, false], [true, false], [false, true]]);

    page.load_saved(&files[1]);
    page.wait_for_text(DETAILS, STATEMENT);
}

#[test]
fn the_choice_about_directories_holds_for_every_export() {
    let page = Page::start();
    let folder = private_folder(&page);
    // The only text that a picture of the graph can have a path in is XLA's.
    let dump = example_text(ATTENTION).replace("the consumer is not fusible", &format!("/{DIRECTORY}/a.py"));
    fs::write(folder.join("dump.txt"), dump).unwrap();
    page.open(&[folder]);
    page.click("End");
    page.click("Share");
    for is_ticked in [false, true] {
        let files = [
            ("Graph", "SVG"),
            ("Steps", "CSV"),
            ("Steps", "JSON"),
            ("Findings", "CSV"),
            ("Findings", "JSON"),
        ];
        let saved = files.map(|(what, format)| fs::read_to_string(page.export(what, format)).unwrap());
        for text in saved.into_iter().chain([page.copy("Copy a Markdown summary")]) {
            assert_eq!(text.contains(DIRECTORY), is_ticked, "{text}");
        }
        page.click("With directory names");
    }
}

#[test]
fn a_saved_pages_link_has_no_path_and_restores_the_view() {
    let page = Page::at("#example=attention");
    let saved = page.save_page(&[]);
    page.load_saved(&saved);
    page.click("End");
    page.select("fusion.7");
    page.click("Share");
    let link = page.copy("Copy a link to this view");
    assert!(link.starts_with("jit_causal_attention.html#") && !link.contains('/'), "{link}");

    let elsewhere = page.write("received/jit_causal_attention.html", fs::read(saved).unwrap());
    page.load_saved(&elsewhere.with_file_name(link));
    page.wait_for_title("fusion.7");
    page.wait_for_step(ATTENTION_STEPS);
}

#[test]
fn the_command_line_exports_a_page() {
    let page = logging_page();
    let (folder, file) = (private_folder(&page), page.scratch("exported.html"));
    let export = |args: &[&str]| fusionscope("export", &folder, |it| it.arg("-o").arg(&file).args(args));
    export(&["--with-source", "--with-directories"]);
    assert_eq!(gives_away(&file), [true, true]);
    export(&["--step", "30"]);
    assert_eq!(gives_away(&file), [false, false]);
    open_offline(&page, &file);
    page.wait_for_text(CAPTION, "step 30 of 49");

    export(&["--compare", example("attention/before.hlo.gz").to_str().unwrap()]);
    open_offline(&page, &file);
    page.wait_for_text(DETAILS, "B launches 10 kernels more than A");
}

#[cfg(unix)]
#[test]
fn the_command_line_hands_a_page_to_the_browser() {
    use std::os::unix::fs::PermissionsExt;

    let page = logging_page();
    let script = page.write("browser", "#!/bin/sh\necho \"$1\" >\"$0.argument\"\n");
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    fusionscope("open", &example(LAYER_NORM), |it| it.env("BROWSER", script).env("TMPDIR", page.scratch("")));
    let argument = harness::eventually(|| {
        let line = fs::read_to_string(page.scratch("browser.argument")).unwrap_or_default();
        line.strip_suffix('\n').map(PathBuf::from).ok_or("a call of the browser".into())
    });
    open_offline(&page, &argument);
    page.wait_for_text(CAPTION, "18 rounds in 107 steps");
}
