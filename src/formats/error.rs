//! Why a file could not be read, and where.

use std::sync::Arc;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

use crate::units;

/// A place in a file, for messages.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Position {
    /// Both count from 1.
    Text {
        line: usize,
        column: usize,
    },
    Byte(usize),
}

impl Position {
    /// The start of a text.
    pub const START: Self = Self::Text { line: 1, column: 1 };

    /// The position after `passed`, which starts at this one.
    pub fn after(self, passed: &[u8]) -> Self {
        match (self, memchr::memrchr(b'\n', passed)) {
            (Self::Byte(offset), _) => Self::Byte(offset.saturating_add(passed.len())),
            (Self::Text { line, column }, None) => {
                Self::Text { line, column: column.saturating_add(passed.len()) }
            }
            (Self::Text { line, .. }, Some(last)) => Self::Text {
                line: line.saturating_add(memchr::memchr_iter(b'\n', passed).count()),
                column: passed.len() - last,
            },
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Text { line, column } => {
                write!(out, "line {}, column {}", units::count(line), units::count(column))
            }
            Self::Byte(offset) => write!(out, "byte {}", units::count(offset)),
        }
    }
}

/// A fault in a file's content. The message says where it is and what to do.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("it could not be read: {0}. Copy or download it again.")]
    Io(Arc<io::Error>),
    #[error("{at}: {problem}. Use the text as the compiler wrote it, without edits or wrapped lines.")]
    Syntax { at: Position, problem: String },
    #[error("it is cut off at {0}. Copy all of it again, or let the job run until it is complete.")]
    CutOff(Position),
    #[error("it is past the limit of {0}. Dump a smaller module.")]
    Limit(String),
    /// A known kind of file that we don't read. The text says what it is and what to do.
    #[error("{0}")]
    Unsupported(&'static str),
    /// The position counts within the embedded text.
    #[error("in the module that it holds, {0}")]
    Embedded(Box<Error>),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error.into())
    }
}

impl Error {
    /// A fault at `offset` in a whole text. A fault at the very end means that the text is cut off.
    pub fn in_text(text: &str, offset: usize, problem: impl Into<String>) -> Self {
        let (passed, rest) = text.as_bytes().split_at(offset.min(text.len()));
        let at = Position::START.after(passed);
        if rest.is_empty() { Self::CutOff(at) } else { Self::Syntax { at, problem: problem.into() } }
    }

    /// The same fault, with its position as the file counts it.
    pub fn moved(self, in_file: impl Fn(Position) -> Position) -> Self {
        match self {
            Self::Syntax { at, problem } => Self::Syntax { at: in_file(at), problem },
            Self::CutOff(at) => Self::CutOff(in_file(at)),
            other => other,
        }
    }

    pub fn too_deep() -> Self {
        Self::Limit(format!("{} levels of nesting", crate::limits::NESTING))
    }

    pub fn module_too_large() -> Self {
        Self::Limit(format!("{} for a module's text", units::bytes(crate::limits::MODULE_BYTES as u64)))
    }
}

pub type Result<T> = std::result::Result<T, Error>;
