//! The site in a browser of its own, and ways to read it and to wait for it.

use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::browser::{Browser, Options};
use super::{Point, Server, eventually, site};

pub const ALERT: &str = "[role=alert]";
pub const CAPTION: &str = "footer .caption";
pub const CHART: &str = "[aria-label=Costs] canvas";
pub const DETAILS: &str = "[aria-label=Details]";
pub const GRAPH: &str = "[aria-label=Graph] canvas[role=application]";
pub const PROGRESS: &str = "[role=status]:has(progress)";
pub const QUESTION: &str = "[role=status].request";

const VIEWPORT: (u32, u32) = (1440, 900);
const OPENINGS: &str = "performance.getEntriesByName('fusionscope:opened').length";
const IS_READY: &str = "performance.getEntriesByType('mark')
    .findLast(mark => mark.name.startsWith('fusionscope:')).name == 'fusionscope:ready'";
/// Firefox's driver has no log, so there the page collects its own errors.
const COLLECT_ERRORS: &str = "window.errors ??= (
    console.error = message => errors.push(String(message)),
    addEventListener('error', event => errors.push(event.message)),
    addEventListener('unhandledrejection', event => errors.push(String(event.reason))),
    addEventListener('securitypolicyviolation', event => errors.push(event.violatedDirective)),
    [])";

/// Dropping it ends the browser, and panics if there is an error on the console that nobody took.
pub struct Page {
    browser: Browser,
    pub server: Server,
    is_firefox: bool,
    scratch: TempDir,
}

impl Deref for Page {
    type Target = Browser;

    fn deref(&self) -> &Browser {
        &self.browser
    }
}

impl Page {
    /// A browser that shows nothing yet.
    pub fn blank(options: Options) -> Self {
        let (server, scratch) = (Server::start(&site(), &[]), TempDir::new().unwrap());
        let downloads = scratch.path().join("downloads");
        fs::create_dir(&downloads).unwrap();
        let browser = Browser::start(options, scratch.path(), &downloads);
        let page = Self { browser, server, is_firefox: options.firefox, scratch };
        page.resize(VIEWPORT, 1);
        page
    }

    /// Chromium on the start screen.
    pub fn start() -> Self {
        let page = Self::blank(Options::default());
        page.load("");
        page
    }

    /// Sets the viewport's size and pixel density; in Firefox, only the window's size.
    pub fn resize(&self, (width, height): (u32, u32), density: u32) {
        if self.is_firefox {
            return self.run(self.driver.set_window_rect(0, 0, width, height));
        }
        let metrics =
            json!({"width": width, "height": height, "deviceScaleFactor": density, "mobile": false});
        self.cdp("Emulation.setDeviceMetricsOverride", metrics);
    }

    /// Runs a script in every page from now on, before the page's own.
    pub fn instrument(&self, script: &str) {
        self.cdp("Page.addScriptToEvaluateOnNewDocument", json!({"source": script}));
    }

    /// Loads the site afresh, with a fragment or none.
    pub fn load(&self, fragment: &str) {
        self.visit(&self.server.url(fragment));
    }

    /// Loads a saved page, and waits until it is on screen.
    pub fn load_saved(&self, path: &Path) {
        self.visit(&format!("file://{}", path.display()));
        self.wait_until_opened(1);
    }

    /// Loads a viewer afresh, and waits until it has started.
    pub fn visit(&self, url: &str) {
        // Otherwise an address that differs only in its fragment loads nothing.
        self.run(self.driver.goto("about:blank"));
        self.run(self.driver.goto(url));
        if self.is_firefox {
            self.eval(COLLECT_ERRORS);
        }
        self.wait("document.querySelector('main')");
    }

    /// Drops files, and waits until they are on screen and fully read.
    #[track_caller]
    pub fn open(&self, paths: &[impl AsRef<Path>]) {
        self.opening(|| self.drop_files(paths));
    }

    /// Does something that opens a module or a comparison, and waits until that is on screen and fully read.
    #[track_caller]
    pub fn opening(&self, action: impl FnOnce()) {
        let before = self.number(OPENINGS) as usize;
        action();
        self.wait_until_opened(before + 1);
    }

    /// Waits until the page has opened this many modules since it was loaded, and reads no more.
    #[track_caller]
    pub fn wait_until_opened(&self, count: usize) {
        self.wait(&format!("{OPENINGS} >= {count} && {IS_READY} && !document.querySelector('progress')"));
    }

    /// Waits until a JavaScript expression is truthy.
    #[track_caller]
    pub fn wait(&self, condition: &str) {
        eventually(|| match self.eval(&format!("({condition}) ? null : location.hash")) {
            Value::Null => Ok(()),
            fragment => Err(format!("{condition}, at {fragment}, with the alert {:?}", self.text(ALERT))),
        });
    }

    /// Waits until the elements that a CSS selector finds hold some text, and gives all their text.
    #[track_caller]
    pub fn wait_for_text(&self, selector: &str, wanted: &str) -> String {
        eventually(|| match self.text(selector) {
            text if text.contains(wanted) => Ok(text),
            text => Err(format!("{selector} has no {wanted:?}, but {text:?}")),
        })
    }

    #[track_caller]
    pub fn number(&self, expression: &str) -> f64 {
        self.eval(expression).as_f64().unwrap_or_else(|| panic!("{expression} is no number"))
    }

    /// The text of each element that a CSS selector finds.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let texts = format!("[...document.querySelectorAll({selector:?})].map(it => it.textContent)");
        serde_json::from_value(self.eval(&texts)).unwrap()
    }

    pub fn text(&self, selector: &str) -> String {
        self.texts(selector).join("\n")
    }

    /// A place on an element, given in fractions of its width and height.
    pub fn point_on(&self, selector: &str, x: f64, y: f64) -> Point {
        let area =
            self.eval(&format!("document.querySelector({selector:?}).getBoundingClientRect().toJSON()"));
        let get = |key: &str| area[key].as_f64().unwrap();
        ((get("x") + x * get("width")) as i64, (get("y") + y * get("height")) as i64)
    }

    /// A path in a folder that goes when the page does.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Does something that saves one file, and gives the file. Each goes in a folder of its own.
    #[track_caller]
    pub fn download(&self, action: impl FnOnce()) -> PathBuf {
        action();
        let is_whole = |path: &PathBuf| {
            let name = path.file_name().unwrap().to_string_lossy();
            let is_partial =
                name.starts_with('.') || name.ends_with(".crdownload") || name.ends_with(".part");
            !is_partial && path.metadata().is_ok_and(|file| file.len() > 0)
        };
        let path = eventually(|| {
            let mut files = fs::read_dir(self.scratch("downloads")).unwrap().map(|file| file.unwrap().path());
            files.find(is_whole).ok_or_else(|| format!("a download, with the alert {:?}", self.text(ALERT)))
        });
        let kept = TempDir::new_in(&self.scratch).unwrap().keep().join(path.file_name().unwrap());
        fs::rename(path, &kept).unwrap();
        kept
    }

    /// The errors on the console since the last call.
    pub fn take_errors(&self) -> Vec<String> {
        if self.is_firefox {
            return serde_json::from_value(self.eval("errors.splice(0)")).unwrap();
        }
        self.run(self.driver.get_log("browser")).into_iter().map(|entry| entry.message).collect()
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.take_errors(), [""; 0], "there are errors on the console");
        } else if let Ok(log) = self.attempt(self.driver.get_log("browser")) {
            log.iter().for_each(|entry| eprintln!("console: {}", entry.message));
        }
    }
}
