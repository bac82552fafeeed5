//! Why a file gives nothing to show. Each message follows the file's name, and says what to do.

use std::io::{self, ErrorKind};

use crate::{formats, limits, units};

const USE_THE_DUMP: &str =
    "Use the file named `….priority_fusion_dump.txt` in XLA's dump folder, or the whole folder.";

const GET_A_MODULE: &str = "In JAX, `print(jax.jit(f).lower(*args).compile().as_text())` prints a module. For the \
    fusion decisions, run with XLA_FLAGS=\"--xla_dump_to=DIR --xla_dump_hlo_pass_re=priority-fusion\" and open DIR.";

/// A fault in a file as a whole, or in its content.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Problem {
    #[error("it is empty. Copy it again, or let the job run until XLA has written it.")]
    Empty,
    /// With its first bytes, which show an encoding that nothing marks.
    #[error(
        "line 1 starts no priority-fusion dump, HLO, MLIR, TTNN or norm descriptor: `{0}`. {USE_THE_DUMP}"
    )]
    Unrelated(String),
    /// A text that has been searched to its end, with its first bytes.
    #[error(
        "no HLO or MLIR was found in it, and it is no priority-fusion dump. It starts with `{0}`. {GET_A_MODULE}"
    )]
    NoModule(String),
    #[error("no text came. {GET_A_MODULE}")]
    EmptyPaste,
    /// Another of XLA's texts that someone has pasted, with what it is.
    #[error("it is {0}, which holds no graph that can be shown. {GET_A_MODULE}")]
    MistakenPaste(&'static str),
    /// Another of XLA's files, with what it is.
    #[error("it is {0}, which doesn't hold the fusion decisions. {USE_THE_DUMP}")]
    Mistaken(&'static str),
    #[error(
        "it is a page that fusionscope saved, with a viewer of its own. Open it in the browser, as any HTML file."
    )]
    SavedPage,
    #[error("{}", formats::profile::JSON_TRACE_ADVICE)]
    JsonTrace,
    #[error("it is {0}. Unpack it first; gzip, zstd, tar and zip open as they are.")]
    Packed(&'static str),
    #[error("its packed data is cut off. Copy or download it again.")]
    CutOff,
    #[error("it could not be unpacked: {0}. Unpack it with another program, or download it again.")]
    Archive(String),
    #[error(
        "it is past the limit of {} for a file and all that it unpacks to. Use one module's files.",
        units::bytes(limits::FILE_BYTES)
    )]
    TooLarge,
    #[error(
        "it unpacks to far more than a real dump of its size, past the limit of {} times ({} for zstd). \
         If you trust it, unpack it first.",
        limits::DEFLATE_RATIO,
        units::count(limits::ZSTD_RATIO as usize)
    )]
    TooDense,
    #[error(
        "it is past the limit of {} entries in an archive. Use one module's files.",
        units::count(limits::ARCHIVE_ENTRIES)
    )]
    TooManyEntries,
    #[error(
        "it is past the limit of {} layers of compression or archives. Unpack it first.",
        super::unpack::LAYERS
    )]
    TooManyLayers,
    #[error(
        "the reader ran out of memory. The file itself may be fine. Close other tabs or programs, and try again."
    )]
    OutOfMemory,
    #[error("you have no permission to read it.")]
    Forbidden,
    #[error("it has changed since it was listed. Open it again.")]
    Changed,
    #[error(transparent)]
    Format(formats::Error),
}

impl Problem {
    /// What [`Problem::Unrelated`] and [`Problem::NoModule`] say of several files at once.
    pub const NONE_READABLE: &str =
        "none is a priority-fusion dump, or holds HLO, MLIR, TTNN or a norm descriptor.";

    /// The same for pasted text, whose owner may have no dump folder to look in.
    pub fn in_paste(self) -> Self {
        match self {
            Self::Empty => Self::EmptyPaste,
            Self::Unrelated(start) => Self::NoModule(start),
            Self::Mistaken(what) => Self::MistakenPaste(what),
            other => other,
        }
    }

    /// Whether the file simply isn't one of ours, so that nothing is lost without it.
    pub fn is_harmless(&self) -> bool {
        matches!(
            self,
            Self::Empty | Self::Unrelated(_) | Self::NoModule(_) | Self::Mistaken(_) | Self::SavedPage
        )
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        formats::Error::from(error).into()
    }
}

impl From<formats::Error> for Problem {
    fn from(error: formats::Error) -> Self {
        let formats::Error::Io(cause) = &error else { return Self::Format(error) };
        match cause.kind() {
            ErrorKind::UnexpectedEof => Self::CutOff,
            ErrorKind::FileTooLarge => Self::TooLarge,
            ErrorKind::QuotaExceeded => Self::TooDense,
            ErrorKind::Unsupported => Self::Archive(cause.to_string()),
            ErrorKind::OutOfMemory => Self::OutOfMemory,
            ErrorKind::PermissionDenied => Self::Forbidden,
            _ => Self::Format(error),
        }
    }
}

impl From<zip::result::ZipError> for Problem {
    fn from(error: zip::result::ZipError) -> Self {
        Self::Archive(error.to_string())
    }
}
