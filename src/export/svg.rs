//! The graph and the chart as pictures that stand on their own.

use crate::layout::Point;
use crate::lineage::Side;
use crate::picture::chart::Chart;
use crate::picture::graph::Scene;
use crate::picture::{Align, Font, Surface, Svg, Text, Theme};
use crate::report::files::partial_mark;
use crate::view::chart::{ChartData, Marks};
use crate::view::graph::Display;
use crate::view::{Session, ViewState};

const CHART_SIZE: (f32, f32) = (720.0, 520.0);
const LINE_HEIGHT: f32 = 18.0;
const MARGIN: f32 = 12.0;

/// A picture of the active side, which can be drawn on any surface of its size.
pub struct Figure {
    content: Content,
    /// What stands under it: which side is which, and whether a side is only partly known.
    notes: Vec<String>,
}

enum Content {
    Graph(Box<Scene>, Display),
    Chart(Box<Chart>, Marks),
}

impl Figure {
    /// All that the pane lays out, at life size.
    pub fn graph(session: &Session, view: &ViewState) -> Self {
        let display = Display::of(session, view, view.active);
        let content = Content::Graph(Scene::new(display.graphs[0].clone()).into(), display);
        let mut sides = vec![view.active];
        // The colours of a comparison rest on the other side too.
        if session.second.is_some() && session.side(view.active.other()).is_partial() {
            sides.push(view.active.other());
        }
        Self { content, notes: notes(session, &sides) }
    }

    /// The chart, with the other run of a comparison on it.
    pub fn chart(session: &Session, view: &ViewState) -> Self {
        let chart = Chart::new(&ChartData::of(session, view.active, view.chart), CHART_SIZE.0, CHART_SIZE.1);
        Self {
            content: Content::Chart(chart.into(), Marks::of(session, view)),
            notes: notes(session, session.sides()),
        }
    }

    fn content_size(&self) -> (f32, f32) {
        match &self.content {
            Content::Graph(scene, _) => (scene.page().width, scene.page().height),
            Content::Chart(chart, _) => chart.size(),
        }
    }

    pub fn size(&self) -> (f32, f32) {
        let (width, height) = self.content_size();
        let measure = Svg::new(0.0, 0.0, Theme::LIGHT.surface);
        let note_widths = self.notes.iter().map(|note| measure.text_width(note, Font::SMALL) + 2.0 * MARGIN);
        (note_widths.fold(width, f32::max), height + self.notes.len() as f32 * LINE_HEIGHT)
    }

    pub fn draw(&self, surface: &mut dyn Surface, theme: &Theme) {
        match &self.content {
            Content::Graph(scene, display) => scene.draw_all(surface, theme, display, Point::default()),
            Content::Chart(chart, marks) => {
                chart.draw_plot(surface, theme, &chart.radii(marks.step));
                chart.draw_marks(surface, theme, marks);
            }
        }
        surface.transform(1.0, Point { x: MARGIN, y: self.content_size().1 });
        for (index, note) in self.notes.iter().enumerate() {
            surface.text(
                note,
                Text::new(0.0, (index as f32 + 0.3) * LINE_HEIGHT, Font::SMALL, theme.text, Align::Start),
            );
        }
    }

    pub fn svg(&self, theme: &Theme) -> String {
        let (width, height) = self.size();
        let mut svg = Svg::new(width, height, theme.surface);
        self.draw(&mut svg, theme);
        svg.finish()
    }
}

fn notes(session: &Session, sides: &[Side]) -> Vec<String> {
    let note = |&side: &Side| {
        let label =
            session.comparison().map(|comparison| format!("{}: {}", side.label(), comparison.labels[side]));
        let parts: Vec<_> = label.as_deref().into_iter().chain(partial_mark(session.side(side))).collect();
        (!parts.is_empty()).then(|| parts.join(" · "))
    };
    sides.iter().filter_map(note).collect()
}
