//! Where files come from, and how a link names that.

use web_sys::{AbortSignal, Url};

use super::Files;
use crate::analysis::compare::Side;
use crate::ui::browser::{self, FetchError};
use crate::view::Link;

/// A folder in `static/examples`.
#[derive(PartialEq)]
pub struct Example {
    pub id: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    files: &'static [&'static str],
}

const WITH_COMPANIONS: &[&str] = &["dump.txt.gz", "before.hlo.gz", "after.hlo.gz"];

pub const EXAMPLES: &[Example] = &[
    Example {
        id: "layer-norm",
        title: "Layer norm",
        about: "With GELU: 18 rounds that end in one kernel",
        files: WITH_COMPANIONS,
    },
    Example {
        id: "attention",
        title: "Attention",
        about: "A softmax between two matmuls",
        files: WITH_COMPANIONS,
    },
    Example {
        id: "loop",
        title: "Loops",
        about: "A recurrent cell in a scan, and a while loop",
        files: WITH_COMPANIONS,
    },
    Example {
        id: "transformer",
        title: "Transformer step",
        about: "Two layers with gradients and Adam",
        files: WITH_COMPANIONS,
    },
    Example {
        id: "cpu",
        title: "XLA:CPU",
        about: "A fusion pass, and oneDNN calls",
        files: &["before.hlo.gz", "after.hlo.gz", "block.onednn.hlo.gz", "block.default.hlo.gz"],
    },
    Example {
        id: "cudnn-norm",
        title: "cuDNN norm",
        about: "A layer norm as one library call",
        files: &["dump.txt.gz", "train.cudnn.hlo.gz", "train.no_cudnn.hlo.gz", "descriptor.pb.gz"],
    },
    Example {
        id: "mlir",
        title: "MLIR",
        about: "A decoder step with a key-value cache",
        files: &["kv_decoder.mlir.gz"],
    },
    Example {
        id: "ttnn",
        title: "TTNN",
        about: "A synthetic MLP on four devices",
        files: &["synthetic_mlp.ttnn.gz"],
    },
];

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

    /// The module to open first, if that is not the one with most work.
    pub fn first_module(&self) -> Option<&'static str> {
        matches!(self, Self::Example(Example { id: "cpu", .. })).then_some("jit_block (block.onednn)")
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
            files.push((url.pathname().rsplit('/').next().unwrap_or_default().to_owned(), blob));
        }
        Ok(files.into())
    }
}
