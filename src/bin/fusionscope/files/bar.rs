//! Shows progress, and keeps other output clear of it.

use std::time::Duration;

use fusionscope::compilation::Progress;
use fusionscope::report::files;
use indicatif::{ProgressBar, ProgressStyle};

use crate::{Status, terminal};

/// A progress bar, which indicatif draws only on a terminal.
pub struct Bar(ProgressBar);

impl Bar {
    /// Work that ends sooner than this needs no bar.
    const DELAY: Duration = Duration::from_millis(300);

    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes} of {total_bytes}");
        Self(ProgressBar::hidden().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())))
    }

    pub fn show(&self, Progress { phase, done, total }: Progress) {
        if self.0.is_hidden() && self.0.elapsed() > Self::DELAY {
            self.0.set_draw_target(indicatif::ProgressDrawTarget::stderr());
        }
        self.0.set_length(total);
        self.0.set_position(done);
        self.0.set_message(files::phase(phase));
    }

    /// Takes the bar away while something else prints.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }

    /// Prints problems, and gives the status that they call for.
    pub fn complain(&self, problems: &[String]) -> Status {
        for problem in problems {
            self.aside(|| terminal::complain(problem));
        }
        if problems.is_empty() { Status::Success } else { Status::BadInput }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
