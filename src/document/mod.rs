//! A module with everything that is known about it, and how files become one.

use std::io::Read;

use serde::{Deserialize, Serialize};

use crate::formats::dump::Dump;
use crate::formats::{Content, Position};
use crate::input;
use crate::replay::{Timeline, TooLarge};

/// What the page shows, and the worker hands over.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Document {
    /// The name of the file that the timeline came from.
    pub file: String,
    pub timeline: Timeline,
    /// Where a dump that has lost its module ends.
    pub cut_off: Option<Position>,
}

/// A file that could not be opened.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct Failure {
    pub file: String,
    pub problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    Input(#[from] input::Problem),
    #[error(transparent)]
    Replay(#[from] TooLarge),
}

impl Document {
    /// The modules in one file.
    pub fn read(file: &str, source: &mut dyn Read) -> Result<Vec<Self>, Failure> {
        let document = |timeline, cut_off| Self { file: file.to_owned(), timeline, cut_off };
        let mut read = || {
            Ok(match input::read(source)? {
                Content::Dump(dump) => vec![match *dump {
                    Dump { log, module: Ok(program) } => document(Timeline::replay(program, log)?, None),
                    Dump { log, module: Err(end) } => document(Timeline::without_module(log), Some(end)),
                }],
                Content::Programs(all) => {
                    all.into_iter().map(|it| document(Timeline::still(it), None)).collect()
                }
            })
        };
        read().map_err(|problem| Failure { file: file.to_owned(), problem })
    }
}
