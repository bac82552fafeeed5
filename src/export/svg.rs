//! The graph and the chart as SVG.

use crate::analysis::compare::Side;
use crate::picture::chart::Chart;
use crate::picture::graph::{Look, Scene};
use crate::picture::{Surface, Svg};
use crate::view::{Pane, Selection, Session, Subject, ViewState};

const CHART_SIZE: (f32, f32) = (720.0, 520.0);

/// A picture that can be drawn on any surface of its size.
pub enum Figure<'a> {
    Graph(&'a Subject, Pane, Box<Scene>),
    Chart(&'a Subject, Pane, Box<Chart>),
}

impl<'a> Figure<'a> {
    /// All that the pane lays out, at life size.
    pub fn graph(subject: &'a Subject, pane: Pane) -> Self {
        Self::Graph(subject, pane, Scene::of(subject, &pane).into())
    }

    /// One side's chart, with the other run of a comparison on it.
    pub fn chart(session: &'a Session, side: Side, view: &ViewState) -> Self {
        let chart = Chart::new(session, side, view.chart, CHART_SIZE.0, CHART_SIZE.1);
        Self::Chart(session.subject(side), view.pane(side), chart.into())
    }

    pub fn size(&self) -> (f32, f32) {
        match self {
            Self::Graph(_, _, scene) => (scene.page().width, scene.page().height),
            Self::Chart(_, _, chart) => chart.size(),
        }
    }

    pub fn draw(&self, surface: &mut dyn Surface, look: &Look) {
        match self {
            Self::Graph(subject, pane, scene) => scene.draw_all(surface, subject.timeline(), pane.step, look),
            Self::Chart(subject, pane, chart) => {
                chart.draw_plot(surface, look.theme, &chart.radii(pane.step));
                chart.draw_marks(
                    surface,
                    look.theme,
                    subject.timeline(),
                    pane.step,
                    pane.selection.map(Selection::node),
                );
            }
        }
    }

    pub fn svg(&self, look: &Look) -> String {
        let (width, height) = self.size();
        let mut svg = Svg::new(width, height, look.theme.surface);
        self.draw(&mut svg, look);
        svg.finish()
    }
}
