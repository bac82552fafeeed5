//! What users do on this page, and waits for what follows.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use thirtyfour::Key;

use super::{Options, Page, eventually};

/// The inspector's title.
pub const TITLE: &str = "[aria-label=Details] section:first-of-type h2";

impl Page {
    /// Chromium at a link that opens something, with reduced motion so that nothing is on its way anywhere.
    pub fn at(fragment: &str) -> Self {
        let page = Self::blank(Options::default());
        page.prefer("reduce", "light");
        page.follow(fragment);
        page
    }

    /// Loads the site afresh at a link, and waits for what it opens.
    #[track_caller]
    pub fn follow(&self, fragment: &str) {
        self.load(fragment);
        self.wait_until_opened(1);
    }

    pub fn prefer(&self, motion: &str, scheme: &str) {
        let feature = |name: &str, value: &str| json!({"name": name, "value": value});
        let features = [feature("prefers-reduced-motion", motion), feature("prefers-color-scheme", scheme)];
        self.cdp("Emulation.setEmulatedMedia", json!({"features": features}));
    }

    /// Writes a file that goes when the page does.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.scratch(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// The scrubber's value.
    pub fn step(&self) -> u32 {
        self.number("+document.querySelector('input[type=range][aria-label=Step]').value") as u32
    }

    /// Waits until the scrubber and the address both have this step.
    #[track_caller]
    pub fn wait_for_step(&self, step: u32) {
        self.wait_for_key("step", &step.to_string());
        assert_eq!(self.step(), step);
    }

    /// Waits until the address has a key with this value, or lacks it if the value is empty.
    #[track_caller]
    pub fn wait_for_key(&self, key: &str, value: &str) {
        self.wait(&format!("(new URLSearchParams(location.hash.slice(1)).get({key:?}) ?? '') === {value:?}"));
    }

    pub fn fragment(&self) -> String {
        self.eval("location.hash").as_str().unwrap().to_owned()
    }

    /// Waits until the window's title names this module.
    #[track_caller]
    pub fn wait_for_module(&self, name: &str) {
        self.wait_for_text("title", &format!("{name} ·"));
    }

    /// Waits until the inspector is about exactly this.
    #[track_caller]
    pub fn wait_for_title(&self, title: &str) {
        eventually(|| match self.text(TITLE) {
            shown if shown == title => Ok(()),
            shown => Err(format!("{shown} is not {title}")),
        });
    }

    /// Types in the search box, over what it holds, and gives the results.
    pub fn search(&self, query: &str) -> Vec<String> {
        self.press("/");
        self.press(query);
        self.wait(&format!(
            "document.querySelector('[role=listbox]')?.ariaLabel == 'Results for ' + {query:?}"
        ));
        self.texts("[role=option]")
    }

    /// Selects the first result of a search.
    pub fn select(&self, query: &str) {
        assert!(!self.search(query).is_empty(), "nothing matches {query}");
        self.press(Key::Enter);
    }

    /// Clicks the first link in the panel that starts with some text.
    #[track_caller]
    pub fn click_link(&self, text: &str) {
        self.click_path(&format!("//*[@aria-label = 'Details']//button[starts-with(., {text:?})]"));
    }

    /// Compares what is open with a file.
    pub fn compare_with(&self, path: &Path) {
        self.click("Compare");
        self.wait("document.querySelector('dialog[open]')");
        self.open(&[path]);
    }

    /// Saves the page with these boxes ticked.
    pub fn save_page(&self, ticked: &[&str]) -> PathBuf {
        self.click("Share");
        ticked.iter().for_each(|label| self.click(label));
        let path = self.download(|| self.click("Save as HTML"));
        self.click("Close");
        path
    }

    /// Saves a picture or a table from the open dialog for sharing.
    pub fn export(&self, what: &str, format: &str) -> PathBuf {
        let button = format!("//dialog//dt[. = {what:?}]/following-sibling::dd[1]/button[. = {format:?}]");
        self.download(|| self.click_path(&button))
    }

    pub fn allow_clipboard(&self) {
        let permissions = ["clipboardReadWrite", "clipboardSanitizedWrite"];
        self.cdp("Browser.grantPermissions", json!({"permissions": permissions}));
    }

    /// Clicks a button that copies, and gives what it has put on the clipboard.
    pub fn copy(&self, button: &str) -> String {
        self.allow_clipboard();
        self.eval("await navigator.clipboard.writeText('')");
        self.click(button);
        self.wait("await navigator.clipboard.readText()");
        self.eval("await navigator.clipboard.readText()").as_str().unwrap().to_owned()
    }

    /// The addresses that the page has asked for since the last call, its own blobs and data aside.
    pub fn requests(&self) -> Vec<String> {
        let events = self.events();
        let requests = events.iter().filter(|event| event["method"] == "Network.requestWillBeSent");
        let addresses = requests.map(|event| event["params"]["request"]["url"].as_str().unwrap().to_owned());
        addresses.filter(|address| !address.starts_with("blob:") && !address.starts_with("data:")).collect()
    }

    /// The texts in an SVG file, which must be well-formed and hold only shapes and text.
    pub fn svg_texts(&self, path: &Path) -> Vec<String> {
        let source = json!(fs::read_to_string(path).unwrap());
        let elements =
            format!("[...new DOMParser().parseFromString({source}, 'image/svg+xml').querySelectorAll('*')]");
        let elements = self.eval(&format!("{elements}.map(it => [it.localName, it.textContent])"));
        let elements: Vec<(String, String)> = serde_json::from_value(elements).unwrap();
        let allowed = ["svg", "g", "rect", "circle", "path", "polyline", "polygon", "text"];
        elements.iter().for_each(|(tag, text)| assert!(allowed.contains(&tag.as_str()), "<{tag}>{text}"));
        elements.into_iter().filter(|(tag, _)| tag == "text").map(|(_, text)| text).collect()
    }

    #[track_caller]
    pub fn wait_for_focus(&self, selector: &str) {
        self.wait(&format!("document.activeElement.matches({selector:?})"));
    }

    /// Presses Tab until the focus is on something that the selector finds and that holds some text.
    #[track_caller]
    pub fn tab_to(&self, selector: &str, text: &str) {
        let is_there = format!("(it => it.matches({selector:?}) && it.textContent.includes({text:?}))");
        let mut presses = (0..80).inspect(|_| self.press(Key::Tab));
        assert!(
            presses.any(|_| self.eval(&format!("{is_there}(document.activeElement)")) == true),
            "{selector}"
        );
    }
}
