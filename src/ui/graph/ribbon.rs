//! The strip under a piece of a computation, which shows where in all of it the piece and the current round are.

use web_sys::HtmlCanvasElement;

use crate::compilation::Compilation;
use crate::picture::Theme;
use crate::picture::graph::GraphView;
use crate::picture::ribbon::{self, MARGIN};
use crate::ui::canvas::Canvas;
use crate::view::ribbon::Ribbon;
use crate::view::{Move, Pane};

pub struct RibbonView {
    canvas: Canvas,
    ribbon: Option<Ribbon>,
}

impl RibbonView {
    pub fn new(element: HtmlCanvasElement) -> Self {
        Self { canvas: Canvas::new(element), ribbon: None }
    }

    /// Call this when the compilation has changed.
    pub fn forget(&mut self) {
        self.ribbon = None;
    }

    pub fn draw(
        &mut self,
        compilation: &Compilation,
        pane: &Pane,
        view: Option<&GraphView>,
        theme: &Theme,
        now: f64,
    ) {
        let Some(computation) = pane.computation.filter(|_| !self.canvas.element.hidden()) else { return };
        self.ribbon.take_if(|it| (it.stage, it.computation) != (pane.cursor.stage, computation));
        let ribbon =
            self.ribbon.get_or_insert_with(|| Ribbon::of(compilation, pane.cursor.stage, computation));
        let level = pane.level(compilation).filter(|_| pane.focus.is_some());
        let mut in_view = Vec::from_iter(
            level.map(|part| ribbon.span(compilation.parts(), part)).filter(|span| span.0 < span.1),
        );
        if let Some(view) = view.filter(|view| !view.scene_at(now).graph.contents.is_whole()) {
            let scene = view.scene_at(now);
            let keys = scene
                .keys_in(view.camera(now).visible())
                .filter(|_| scene.graph.contents.stage == ribbon.stage);
            in_view.extend(
                keys.filter_map(|key| ribbon.stretch_of(compilation, pane.inside.unwrap_or(key.node()))),
            );
            in_view.dedup();
        }
        let current = pane.current_node(compilation).and_then(|node| ribbon.stretch_of(compilation, node));
        let size = self.canvas.size();
        self.canvas.begin(size, theme.surface);
        ribbon::draw(&mut self.canvas, theme, ribbon, size.0, &in_view, current);
    }

    pub fn clicked(&self, compilation: &Compilation, pane: &Pane, x: f32) -> Option<Move> {
        self.ribbon.as_ref()?.going_to(
            compilation,
            pane,
            (x - MARGIN) / (self.canvas.size().0 - 2.0 * MARGIN),
        )
    }
}
