//! Fetches the files of an example or an address.

use web_sys::{AbortController, Url};

use super::browser::{self, FetchError};
use super::choose::Files;
use crate::report::files as words;
use crate::view::Source;

/// Dropping it ends the downloads.
struct Downloads(AbortController);

impl Drop for Downloads {
    fn drop(&mut self) {
        self.0.abort();
    }
}

fn parse(address: &str) -> Option<Url> {
    let url = Url::new_with_base(address, &gloo::utils::window().location().href().ok()?).ok()?;
    matches!(url.protocol().as_str(), "http:" | "https:").then_some(url)
}

/// The host that the browser would ask for an address.
pub fn host(address: &str) -> Option<String> {
    parse(address).map(|url| url.host())
}

pub async fn files(source: Source) -> Result<Files, String> {
    let addresses = match source {
        Source::Example(example) => {
            example.files.iter().map(|file| format!("examples/{}/{file}", example.id)).collect()
        }
        Source::Web(address) => vec![address],
        Source::Local(..) => Vec::new(),
    };
    let downloads = Downloads(AbortController::new().expect("browsers have AbortController"));
    let signal = &downloads.0.signal();
    let download = |address: String| async move {
        let url = parse(&address).ok_or_else(|| words::not_http(&address))?;
        match browser::fetch(&url.href(), Some(signal)).await {
            Ok(blob) => Ok((with_folder(&url.pathname()), blob)),
            Err(FetchError::Status(status)) => Err(words::download_refused(&address, status)),
            Err(FetchError::NoAnswer) => Err(words::no_answer(&address)),
        }
    };
    Ok(futures::future::try_join_all(addresses.into_iter().map(download)).await?.into())
}

/// The file's name and that of its folder, which may be all that tells it from another file.
fn with_folder(path: &str) -> String {
    let start = path.rmatch_indices('/').nth(1).map_or(0, |(slash, _)| slash);
    path[start..].trim_start_matches('/').to_owned()
}
