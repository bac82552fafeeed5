//! The real dumps and samples, in the page.

use crate::inputs::MATCHES;
use harness::{ALERT, CAPTION, DETAILS, Page};
use harness::{cases, file_of, json, shared};

#[test]
#[ignore = "needs the corpus"]
fn every_case_opens_with_its_companions_and_matches_xlas_output() {
    let page = Page::start();
    page.prefer("reduce", "light");
    for case in cases() {
        println!("{}", case.display());
        page.open(&[&case]);
        assert_eq!(page.text(ALERT), "");
        page.wait_for_text(DETAILS, MATCHES);
        let expected = json(&case.join("expected.json"));
        let steps: u64 = expected["steps"].as_object().unwrap().values().map(|it| it.as_u64().unwrap()).sum();
        if steps == 0 {
            page.wait_for_text(CAPTION, "XLA had nothing to fuse");
        } else {
            page.click("End");
            page.wait_for_step(steps as u32);
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_whole_dump_folder_opens_and_a_profilers_name_leads_to_its_fusion() {
    let page = Page::start();
    page.open(&[shared().join("corpus/whole-dump-dir")]);
    assert_eq!(page.texts("[aria-label=Module] option").len(), 3);
    page.wait_for_module("jit_train_step");
    for module in ["jit_norm_gelu", "jit_train_step", "jit_recurrent"] {
        page.opening(|| page.pick("Module", module));
        page.wait_for_module(module);
        assert!(page.wait_for_text(DETAILS, MATCHES).contains("traced to the replay"));
        assert_eq!(page.text(ALERT), "");
    }
    page.select("loop_add_fusion");
    page.wait_for_title("loop_add_fusion");
    page.wait_for_text(DETAILS, "Before the later passes it was fusion.22");
    page.click_link("fusion.22");
    page.wait_for_text(DETAILS, "Ends in the final kernel");
}

#[test]
#[ignore = "needs the corpus"]
fn every_sample_of_the_other_formats_opens() {
    let endings = [".hlo", ".hlo.gz", ".mlir", ".ttnn", "dump.txt", "descriptor.pb", "descriptor.txtpb"];
    let paths = walkdir::WalkDir::new(shared().join("formats")).into_iter().map(|it| it.unwrap().into_path());
    let samples: Vec<_> =
        paths.filter(|path| endings.iter().any(|it| path.to_string_lossy().ends_with(it))).collect();
    assert!(samples.len() >= 60, "the samples are incomplete");
    let page = Page::start();
    for sample in samples {
        println!("{}", sample.display());
        // Afresh, since one sample may be a companion of the last.
        page.load("");
        page.open(&[sample]);
        assert_eq!(page.text(ALERT), "");
        assert!(!page.texts("[aria-label=Legend] li").is_empty(), "the graph is empty");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn mixtrals_saved_page_is_under_five_megabytes() {
    let (page, case) = (Page::start(), shared().join("corpus/mixtral-8x7b-1x8"));
    page.open(&["dump", "before", "after"].map(|stem| file_of(&case, stem)));
    let caption = page.text(CAPTION);
    let saved = page.save_page(&[]);
    let size = saved.metadata().unwrap().len();
    page.load_saved(&saved);
    assert_eq!(page.text(CAPTION), caption);
    page.wait_for_text(DETAILS, MATCHES);
    assert!(size < 5_000_000, "it has {size} bytes");
}
