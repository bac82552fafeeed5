//! The graph and the chart as pictures that stand on their own.

use std::rc::Rc;

use crate::layout::{Point, Rect};
use crate::lineage::Side;
use crate::picture::chart::{Chart, MeasuredChart, Plot};
use crate::picture::graph::Scene;
use crate::picture::model::ModelPicture;
use crate::picture::{Align, Font, Surface, Svg, Text, Theme};
use crate::report::files::partial_mark;
use crate::report::steps::Caption;
use crate::view::chart::{ChartData, Marks};
use crate::view::graph::{Display, Hue, legend};
use crate::view::model::{LevelKey, LevelMarks, ModelLevel};
use crate::view::{Session, ViewState, measured};

const CHART_SIZE: (f32, f32) = (720.0, 520.0);
const MODEL_SIZE: (f32, f32) = (1000.0, 760.0);
const LINE_HEIGHT: f32 = 18.0;
const MARGIN: f32 = 12.0;

/// A picture of the active side, which can be drawn on any surface of its size.
pub struct Figure {
    content: Content,
    legend: Vec<(&'static str, Hue)>,
    /// What stands under it: the caption, the selection, which side is which, and whether one is only partly known.
    notes: Vec<String>,
}

enum Content {
    Graph(Box<Scene>, Display),
    Model(ModelPicture, LevelMarks),
    Chart(Box<Chart>, Marks),
    Measured(MeasuredChart),
}

impl Figure {
    /// All that the pane lays out, at life size.
    pub fn graph(session: &Session, view: &ViewState) -> Self {
        let content = if let Some(key) = LevelKey::of(session, view, view.active) {
            let level = Rc::new(ModelLevel::new(key));
            Content::Model(ModelPicture::new(level.clone(), MODEL_SIZE), level.marks(view))
        } else {
            let display = Display::of(session, view, view.active);
            Content::Graph(Scene::new(display.graphs[0].clone()).into(), display)
        };
        let mut sides = vec![view.active];
        // The colours of a comparison rest on the other side too.
        if session.second.is_some() && session.side(view.active.other()).is_partial() {
            sides.push(view.active.other());
        }
        let (compilation, pane) = (session.side(view.active), view.active_pane());
        let caption = Caption::at(compilation, pane.cursor);
        let mut lines =
            vec![format!("{} · {}", compilation.name(), caption.headline), caption.detail.to_string()];
        lines.extend(pane.explanation(compilation).map(|explanation| explanation.announcement()));
        lines.extend(notes(session, &sides));
        Self { content, legend: legend(session, view, view.active), notes: lines }
    }

    /// The chart, with the other run of a comparison on it.
    pub fn chart(session: &Session, view: &ViewState) -> Self {
        let ((width, height), compilation) = (CHART_SIZE, session.side(view.active));
        let content = match view.shows_measured_chart(session) {
            true => {
                Content::Measured(MeasuredChart::new(measured::kernels(compilation).into(), width, height))
            }
            false => Content::Chart(
                Chart::new(&ChartData::of(session, view), width, height).into(),
                Marks::of(session, view),
            ),
        };
        Self { content, legend: Vec::new(), notes: notes(session, session.sides()) }
    }

    fn content_size(&self) -> (f32, f32) {
        match &self.content {
            Content::Graph(scene, _) => (scene.page().width, scene.page().height),
            Content::Model(..) => MODEL_SIZE,
            Content::Chart(..) | Content::Measured(_) => CHART_SIZE,
        }
    }

    pub fn size(&self) -> (f32, f32) {
        let (width, height) = self.content_size();
        let measure = Svg::new(0.0, 0.0, Theme::LIGHT.surface);
        let note_widths = self.notes.iter().map(|note| measure.text_width(note, Font::SMALL) + 2.0 * MARGIN);
        let legend_width =
            self.legend.iter().map(|entry| entry_width(&measure, entry.0)).sum::<f32>() + 2.0 * MARGIN;
        let lines = self.notes.len() + usize::from(!self.legend.is_empty());
        (note_widths.fold(width.max(legend_width), f32::max), height + lines as f32 * LINE_HEIGHT)
    }

    pub fn draw(&self, surface: &mut dyn Surface, theme: &Theme) {
        match &self.content {
            Content::Graph(scene, display) => scene.draw_all(surface, theme, display, Point::default()),
            Content::Model(picture, marks) => picture.draw(surface, theme, marks, None),
            Content::Measured(chart) => chart.draw(surface, theme),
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
        let (mut x, y) = (0.0, (self.notes.len() as f32 + 0.3) * LINE_HEIGHT);
        for &(label, hue) in &self.legend {
            surface.rect(Rect { x, y: y - 4.5, width: 9.0, height: 9.0 }, 2.0, Some(theme.hue(hue)), None);
            surface.text(label, Text::new(x + 13.0, y, Font::SMALL, theme.muted, Align::Start));
            x += entry_width(surface, label);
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

fn entry_width(surface: &dyn Surface, label: &str) -> f32 {
    surface.text_width(label, Font::SMALL) + 25.0
}
