//! A headless browser and its driver, behind calls that block and that panic on failure.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command};

use serde_json::{Value, json};
use thirtyfour::prelude::{WebDriver, WebDriverResult};
use tokio::runtime::Runtime;

use super::{PATIENCE, eventually};

const CHROMIUM_FLAGS: &[&str] = &[
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--screen-info={1920x1080}",
];

/// What the browser is started with.
#[derive(Clone, Copy, Default)]
pub struct Options {
    pub firefox: bool,
    /// More of Chromium's flags.
    pub flags: &'static [&'static str],
    /// Whether the `performance` log gets every request.
    pub log_requests: bool,
    /// Whether the `performance` log gets a trace of every task and User Timing mark.
    pub trace: bool,
}

/// Ends its process when dropped.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Browser {
    pub driver: WebDriver,
    runtime: Runtime,
    _driver_process: Process,
}

impl Browser {
    /// The browser keeps its profile and the driver's log in `scratch`.
    pub fn start(options: Options, scratch: &Path, downloads: &Path) -> Self {
        let (process, port) = start_driver(options, scratch);
        let capabilities = if options.firefox { firefox(downloads) } else { chromium(options, downloads) };
        let capabilities = capabilities.as_object().unwrap().clone();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let connection = WebDriver::new(format!("http://127.0.0.1:{port}"), capabilities);
        let driver = runtime.block_on(connection).expect("the browser did not start");
        let browser = Self { driver, runtime, _driver_process: process };
        browser.run(browser.driver.set_script_timeout(PATIENCE));
        browser
    }

    /// Carries out a call of the driver.
    pub fn attempt<T>(&self, call: impl Future<Output = WebDriverResult<T>>) -> Result<T, String> {
        self.runtime.block_on(call).map_err(|error| error.to_string())
    }

    #[track_caller]
    pub fn run<T>(&self, call: impl Future<Output = WebDriverResult<T>>) -> T {
        match self.attempt(call) {
            Ok(value) => value,
            Err(error) => panic!("{error}"),
        }
    }

    /// The value of a JavaScript expression, which may use `await`.
    #[track_caller]
    pub fn eval(&self, expression: &str) -> Value {
        let script = format!("return (async () => ({expression}))()");
        self.run(self.driver.execute(script, Vec::new())).json().clone()
    }

    /// Sends a command of the Chrome DevTools Protocol.
    #[track_caller]
    pub fn cdp(&self, method: &str, parameters: Value) -> Value {
        self.run(self.driver.cdp().send_raw(method, parameters))
    }

    /// The DevTools events that `Options` asked for, since the last call. Each has a `method` and `params`.
    pub fn events(&self) -> Vec<Value> {
        let event = |text: &str| serde_json::from_str::<Value>(text).unwrap()["message"].take();
        self.run(self.driver.get_log("performance")).iter().map(|entry| event(&entry.message)).collect()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.attempt(self.driver.clone().quit());
    }
}

/// Starts the driver on a loopback port that the system chooses.
fn start_driver(options: Options, scratch: &Path) -> (Process, u16) {
    let (program, announcement) = match options.firefox {
        true => ("geckodriver", "Listening on 127.0.0.1:"),
        false => ("chromedriver", "started successfully on port "),
    };
    let log_path = scratch.join("driver.log");
    let spawn = || {
        let log = File::create(&log_path).unwrap();
        let mut command = Command::new(program);
        command.arg("--port=0").env("TMPDIR", scratch).stderr(log.try_clone().unwrap()).stdout(log);
        Process(command.spawn().unwrap_or_else(|error| panic!("{program}: {error}; use ./dev")))
    };
    let mut process = spawn();
    let port = eventually(|| {
        let log = fs::read_to_string(&log_path).unwrap();
        // chromedriver takes a port that is free for IPv6, and exits if the same one is in use for IPv4.
        if log.contains("IPv4 port not available") {
            process = spawn();
        }
        let line = log.split_once(announcement).and_then(|(_, rest)| rest.split_once('\n'));
        line.and_then(|(port, _)| port.trim_end_matches('.').parse().ok()).ok_or(format!("{program}: {log}"))
    });
    (process, port)
}

fn chromium(options: Options, downloads: &Path) -> Value {
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
    // Chromium refuses to start its sandbox as root.
    let sandbox: &[&str] = if is_root { &["--no-sandbox"] } else { &[] };
    let mut capabilities = json!({
        "browserName": "chrome",
        "goog:loggingPrefs": {"browser": "SEVERE"},
        "goog:chromeOptions": {
            "args": ([CHROMIUM_FLAGS, sandbox, options.flags].concat()),
            "prefs": {
                "download.default_directory": downloads,
                "profile.default_content_setting_values.automatic_downloads": 1,
            },
        },
    });
    if options.log_requests || options.trace {
        let mut log = json!({"enableNetwork": options.log_requests, "enablePage": false});
        if options.trace {
            log["traceCategories"] = "disabled-by-default-devtools.timeline,blink.user_timing".into();
        }
        capabilities["goog:loggingPrefs"]["performance"] = "ALL".into();
        capabilities["goog:chromeOptions"]["perfLoggingPrefs"] = log;
    }
    capabilities
}

fn firefox(downloads: &Path) -> Value {
    json!({
        "browserName": "firefox",
        "moz:firefoxOptions": {
            "args": ["-headless"],
            "prefs": {
                "browser.download.dir": downloads,
                "browser.download.folderList": 2,
                "browser.download.alwaysOpenPanel": false,
                "network.dns.disabled": true,
                "network.captive-portal-service.enabled": false,
                "network.connectivity-service.enabled": false,
            },
        },
    })
}
