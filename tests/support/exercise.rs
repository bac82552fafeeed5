//! Puts any bytes through a reader and everything downstream. Fuzzing and its regression tests share this.

use fusionscope::analysis::compare::Comparison;
use fusionscope::analysis::narrate::Caption;
use fusionscope::analysis::why::explanation::Explanation;
use fusionscope::analysis::why::{findings, queue};
use fusionscope::analysis::{describe, overview};
use fusionscope::document::Document;
use fusionscope::export::svg::Figure;
use fusionscope::formats::Format;
use fusionscope::picture::Theme;
use fusionscope::picture::graph::Look;
use fusionscope::program::NodeId;
use fusionscope::view::{Extent, Move, Pane, Subject};

/// Opens a file if its format is wanted, and gives how many modules it has. Nothing may panic or hang.
pub fn open(mut bytes: &[u8], is_wanted: fn(Format) -> bool) -> usize {
    let length = bytes.len();
    if !Format::of(bytes).is_some_and(is_wanted) {
        return 0;
    }
    let documents = Document::read("fuzzed", &mut bytes).unwrap_or_default();
    let count = documents.len();
    documents.into_iter().for_each(|document| look_at(&Subject::new(document), length));
    count
}

/// Asks a sample of questions, which `seed` varies.
fn look_at(subject: &Subject, seed: usize) {
    let timeline = subject.timeline();
    let time = (seed % (timeline.end() as usize + 1)) as u32;
    overview::sections(timeline, &subject.document.companions);
    findings::sections(timeline);
    queue::sections(timeline, time);
    Caption::at(timeline, time);
    Comparison::new(timeline, timeline).sections(timeline, timeline);
    let Some(node) = seed.checked_rem(timeline.program.instructions.len()).map(NodeId::from) else { return };
    for time in [time, timeline.end()] {
        Explanation { timeline, node, user: None, time, source_line: &|_, _| None }.sections();
    }
    describe::mesh(timeline, node);
    let mut pane = Pane::opening(subject);
    pane.apply(subject, Move::Seek(time));
    let moves = [Move::Reveal(node), Move::SetExtent(Extent::Neighbourhood), Move::Enter(node)];
    pane.apply(subject, moves[seed / 7 % moves.len()]);
    Figure::graph(subject, pane).svg(&Look::plain(&Theme::LIGHT));
}
