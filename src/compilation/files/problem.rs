//! Why a file could not be opened or joined.

use crate::formats::RuntimeKind;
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
    #[error("it is not joined, because it is from another compilation than {0}.")]
    OtherModule(String),
    #[error(
        "it is not joined, because it lacks some kernels of {0}. It is cut off, or from another compilation."
    )]
    Incomplete(String),
    #[error(
        "it is not joined, because its allocations add up to {found} bytes, and XLA's total is {total}. It is cut off, or the \
         list of values beside it is from another compilation."
    )]
    WrongTotal { found: u64, total: u64 },
    #[error("it is not joined yet, because it needs {0}. Add that file.")]
    Lacks(&'static str),
    #[error("it is not joined, because it has no times of `{0}`. Record a profile while that function runs.")]
    NoTimes(String),
    #[error(
        "it is not joined, because it has no times of any of these modules. Record it in the run that makes the dump."
    )]
    NoTimesAtAll,
    #[error(
        "it is not joined, because several of its compilations of `{0}` fit, and it holds no modules that would tell \
         them apart. Use the dump of the same run, under XLA's names."
    )]
    SeveralRecordings(String),
    #[error(
        "it is {0}, which describes a final module and holds no graph. Add that module \
         (`…_after_optimizations.txt`), or open XLA's whole folder."
    )]
    Alone(&'static str),
}

impl Failure {
    /// The failure of a file that describes a module, where there is none.
    pub(super) fn alone(file: &str, kind: RuntimeKind) -> Self {
        if names::is_paste(file) {
            return Self::new(file, input::Problem::MistakenPaste(kind.description()));
        }
        Self::new(file, Problem::Alone(kind.description()))
    }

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
            Problem::Alone(_) => "they describe a final module that is not beside them. Add that module \
                (`…_after_optimizations.txt`), or open XLA's whole folder."
                .to_owned(),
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
