//! What is open, as text to paste into a bug report.

use super::{bug_report, markdown};
use crate::analysis::compare::Side;
use crate::analysis::summary::PARTIAL;
use crate::view::Session;

/// How many rows of each of a comparison's tables go in.
const ROWS: usize = 10;

/// The comparison if there is one, or else the findings, in Markdown.
pub fn summary(session: &Session) -> String {
    let (first, second) = (session.first.timeline(), session.subject(Side::B).timeline());
    let warning = if first.log.is_partial || second.log.is_partial {
        format!("**{PARTIAL}**\n\n")
    } else {
        String::new()
    };
    let compared = session.comparison().map(|comparison| markdown(&comparison.sections(first, second), ROWS));
    warning + &compared.unwrap_or_else(|| bug_report(first))
}
