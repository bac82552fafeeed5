//! Why a file could not be opened or joined.

use crate::input::{self, names};
use crate::lists::Ordered;
use crate::replay::TooLarge;
use crate::units;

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
    #[error(
        "it is not joined, because its module `{module}` is from another compilation or pass than {main}."
    )]
    OtherCompilation { module: String, main: String },
    #[error("it is not joined, because {0} is joined in its place already.")]
    PlaceTaken(String),
    #[error("it is not joined, because it is only a part of a module.")]
    Fragment,
}

impl Failure {
    pub(super) fn new(file: &str, problem: impl Into<Problem>) -> Self {
        Self { file: file.to_owned(), problem: problem.into() }
    }
}

/// A message for each cause, with the files that have it.
pub(super) fn messages(failures: &[Failure]) -> Vec<String> {
    const NAMED_FILES: usize = 3;
    let mut by_cause: Ordered<_, Vec<_>> = Ordered::default();
    for failure in failures {
        let cause = match &failure.problem {
            Problem::Input(input::Problem::Unrelated(_) | input::Problem::NoModule(_)) => {
                input::Problem::NONE_READABLE.to_owned()
            }
            problem => format!("each has the same problem: {problem}"),
        };
        by_cause.entry(cause).or_default().push(failure);
    }
    let message = |(cause, alike): (String, Vec<&Failure>)| {
        let mut files: Vec<_> = alike.iter().take(NAMED_FILES).map(|it| names::split(&it.file).1).collect();
        if alike.len() > NAMED_FILES {
            files.push("…");
        }
        match alike[..] {
            [only] => only.to_string(),
            _ => format!("{} ({}): {cause}", units::plural(alike.len(), "file"), files.join(", ")),
        }
    };
    by_cause.into_iter().map(message).collect()
}
