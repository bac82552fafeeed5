//! Nothing leaves the browser, only the page's own scripts run, and text stays text.

use serde_json::json;

use crate::inputs::{ATTENTION, example, example_text};
use harness::{ALERT, CAPTION, DETAILS, Options, Page, Server, site};

const NAME: &str = "=1<u>&lt;";
const REASON: &str = "=SUM(A1)</script><u onclick='ran=1'>no</u><script>ran=1</script>";
const PATH: &str = "<img src=x onerror=ran=1><u>.py";
const FILE: &str = "<u>&amp;.txt";

#[test]
fn the_page_asks_only_for_its_own_files() {
    let page = Page::blank(Options { log_requests: true, ..Options::default() });
    page.follow("#example=attention");
    page.open(&[example("loop")]);
    page.press("234.1");
    page.compare_with(&example("loop/before.hlo.gz"));
    page.save_page(&[]);

    let (own, requests) = (page.server.url(""), page.requests());
    assert!(requests.contains(&format!("{own}examples/{ATTENTION}")), "{requests:?}");
    assert!(requests.iter().all(|address| address.starts_with(&own)), "{requests:?}");
    // The server also hears from the workers.
    for request in page.server.requests() {
        assert!(!request.path.starts_with('/') && site().join(&request.path).exists(), "{request:?}");
    }
}

#[test]
fn the_policy_blocks_injected_scripts_on_the_site_and_in_a_saved_page() {
    let page = Page::at("#example=attention");
    let other = Server::start(page.write("other/script.js", "ran = 1").parent().unwrap(), &[]);
    let inject = format!(
        "(window.blocked = 0, addEventListener('securitypolicyviolation', () => blocked++),
          document.body.append(...[{{text: 'ran = 1'}}, {{src: {:?}}}].map(it => Object.assign(document.createElement('script'), it))),
          document.body.insertAdjacentHTML('beforeend', '<i onclick=\"ran = 1\"></i>'), document.body.lastChild.click())",
        other.url("script.js")
    );
    let check = || {
        page.eval(&inject);
        page.wait("blocked >= 3 || window.ran");
        assert_eq!(page.eval("'ran' in window"), false);
        let errors = page.take_errors();
        assert!(errors.iter().all(|error| error.contains("Content Security Policy")), "{errors:?}");
    };
    check();
    page.load_saved(&page.save_page(&[]));
    check();
    assert!(other.requests().is_empty());
}

/// Goes wherever the user's text shows, and checks that it is all there and has made no element.
fn assert_shown_as_text(page: &Page) {
    let shows = |selector: &str, text: &str| {
        page.wait_for_text(selector, text);
        assert_eq!(
            page.eval("[document.querySelectorAll('u, img').length, 'ran' in window]"),
            json!([0, false])
        );
    };
    shows(CAPTION, REASON);
    shows("[aria-label=Decisions]", NAME);
    page.search("SUM(A1)");
    shows("[role=listbox]", NAME);
    page.press(thirtyfour::Key::Enter);
    [NAME, REASON, PATH].iter().for_each(|text| shows(DETAILS, text));
    page.click("Findings");
    [NAME, REASON, PATH].iter().for_each(|text| shows(DETAILS, text));
    page.click("Source");
    page.click("Source line");
    shows(DETAILS, PATH);
    page.click("Inspect");
}

#[test]
fn markup_and_formulas_in_names_reasons_and_paths_stay_text() {
    let page = Page::start();
    page.drop_files(&[page.write(FILE, "")]);
    page.wait_for_text(ALERT, FILE);
    let dump =
        example_text(ATTENTION).replace("fusion.7", NAME).replace("the consumer is not fusible", REASON);
    let before = example_text("attention/before.hlo.gz").replace("models.py", PATH);
    page.open(&[page.write(FILE, dump), page.write("before.hlo", before)]);
    page.click("End");
    page.click("Previous step");
    assert_shown_as_text(&page);

    page.click("Share");
    assert!(page.svg_texts(&page.export("Graph", "SVG")).contains(&NAME.to_owned()));
    page.svg_texts(&page.export("Chart", "SVG"));
    for table in ["Steps", "Findings"] {
        let rows: Vec<_> = csv::Reader::from_path(page.export(table, "CSV"))
            .unwrap()
            .records()
            .map(Result::unwrap)
            .collect();
        assert!(rows.iter().flatten().any(|field| field.ends_with(REASON)));
        assert!(rows.iter().flatten().all(|field| !field.starts_with('=')));
    }
    page.click("Close");
    page.load_saved(&page.save_page(&["With directory names"]));
    assert_shown_as_text(&page);
}
