//! A static server on loopback, which logs its requests.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use tiny_http::{Header, Request, Response};

/// The site has to work under any path.
const PREFIX: &str = "/some/where/";

/// A request as the server saw it.
#[derive(Clone, Debug)]
pub struct Logged {
    /// Relative to the served folder, without the query; it starts with a slash if it is outside.
    pub path: String,
    /// The names of its headers, in lower case.
    pub headers: Vec<String>,
}

pub struct Server {
    server: Arc<tiny_http::Server>,
    log: Arc<Mutex<Vec<Logged>>>,
}

impl Server {
    /// A file whose request is never answered.
    pub const STALLED: &str = "stalled.txt";

    /// Serves a folder, and adds `headers` to each file.
    pub fn start(folder: &Path, headers: &'static [(&str, &str)]) -> Self {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let log = Arc::<Mutex<Vec<Logged>>>::default();
        let (requests, shared_log, folder) = (server.clone(), log.clone(), folder.to_owned());
        std::thread::spawn(move || {
            let mut stalled = Vec::new();
            for request in requests.incoming_requests() {
                let path = request.url().split('?').next().unwrap();
                let path = path.strip_prefix(PREFIX).unwrap_or(path).to_owned();
                let names = request.headers().iter().map(|header| header.field.to_string().to_lowercase());
                shared_log.lock().unwrap().push(Logged { path: path.clone(), headers: names.collect() });
                match path.as_str() {
                    Self::STALLED => stalled.push(request),
                    "" => answer(request, Some(folder.join("index.html")), headers),
                    _ if path.starts_with('/') || path.contains("..") => answer(request, None, headers),
                    _ => answer(request, Some(folder.join(path)), headers),
                }
            }
        });
        Self { server, log }
    }

    /// The address and port.
    pub fn host(&self) -> String {
        self.server.server_addr().to_string()
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{PREFIX}{path}", self.host())
    }

    pub fn requests(&self) -> Vec<Logged> {
        self.log.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn answer(request: Request, path: Option<PathBuf>, headers: &[(&str, &str)]) {
    let media_type = match path.as_ref().and_then(|path| path.extension()?.to_str()) {
        Some("html") => "text/html",
        Some("js") => "text/javascript",
        Some("wasm") => "application/wasm",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    let mut response = match path.and_then(|path| File::open(path).ok()) {
        Some(file) => Response::from_file(file).boxed(),
        None => Response::empty(404).boxed(),
    };
    for &(name, value) in [("Content-Type", media_type)].iter().chain(headers) {
        response.add_header(Header::from_bytes(name, value).unwrap());
    }
    // The browser may have gone elsewhere.
    let _ = request.respond(response);
}
