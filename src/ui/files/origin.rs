//! Where files come from, and how a link names that.

use web_sys::{AbortSignal, Url};

use super::Files;
use super::examples::{EXAMPLES, Example};
use crate::analysis::compare::Side;
use crate::program::file_name;
use crate::ui::browser::{self, FetchError};
use crate::view::Link;

#[derive(Clone, PartialEq)]
pub enum Origin {
    Local(Files),
    Example(&'static Example),
    Web(String),
}

fn parse(address: &str) -> Option<Url> {
    let url = Url::new_with_base(address, &gloo::utils::window().location().href().ok()?).ok()?;
    matches!(url.protocol().as_str(), "http:" | "https:").then_some(url)
}

/// The host of an address that is not on the page's own origin.
pub fn foreign_host(address: &str) -> Option<String> {
    parse(address).filter(|url| url.origin() != gloo::utils::window().origin()).map(|url| url.host())
}

impl Origin {
    /// The example or address that a link names for one side.
    pub fn of_link(link: &Link, side: Side) -> Option<Self> {
        let id = link.get(&Link::key(side, "example"));
        let example = EXAMPLES.iter().find(|example| Some(example.id) == id).map(Self::Example);
        example.or_else(|| link.get(&Link::key(side, "url")).map(|address| Self::Web(address.to_owned())))
    }

    pub fn first_module(&self) -> Option<&'static str> {
        if let Self::Example(example) = self { example.first } else { None }
    }

    pub fn title(&self) -> String {
        match self {
            Self::Local(files) if files.len() == 1 => files[0].0.clone(),
            Self::Local(files) => crate::units::plural(files.len(), "file"),
            Self::Example(example) => example.title.to_owned(),
            Self::Web(address) => address.clone(),
        }
    }

    pub async fn files(&self, signal: &AbortSignal) -> Result<Files, String> {
        let addresses = match self {
            Self::Local(files) => return Ok(files.clone()),
            Self::Example(example) => {
                example.files.iter().map(|file| format!("examples/{}/{file}", example.id)).collect()
            }
            Self::Web(address) => vec![address.clone()],
        };
        let mut files = Vec::new();
        for address in addresses {
            let url = parse(&address)
                .ok_or_else(|| format!("{address}: only http and https addresses can be opened."))?;
            let blob = browser::fetch(&url.href(), Some(signal)).await.map_err(|error| match error {
                FetchError::Status(status) => format!(
                    "{address}: the server answered with status {status}. Check the address; files that need \
                     a login must be downloaded and dropped here."
                ),
                FetchError::NoAnswer => format!(
                    "{address}: no answer came. Either the host can't be reached, or it doesn't let other \
                     sites read the file (CORS: it must send Access-Control-Allow-Origin). Download the file \
                     and drop it here."
                ),
            })?;
            files.push((file_name(&url.pathname()).to_owned(), blob));
        }
        Ok(files.into())
    }
}
