//! What the canvas shows, which is a level of the model or else instructions, and how it follows the state.

use std::rc::Rc;

use web_sys::HtmlCanvasElement;

use super::minimap::Minimap;
use super::ribbon::RibbonView;
use super::zoom::Zoom;
use crate::compilation::Focus;
use crate::lineage::Side;
use crate::picture::graph::GraphView;
use crate::picture::model::ModelPicture;
use crate::ui::canvas::Canvas;
use crate::ui::{browser, store};
use crate::view::State;
use crate::view::graph::{Display, Transition};
use crate::view::model::{LevelKey, ModelLevel};

pub struct Viewport {
    pub canvas: Canvas,
    pub minimap: Minimap,
    pub ribbon: RibbonView,
    side: Side,
    /// If there is one, it is what is shown.
    pub model: Option<ModelPicture>,
    /// It stays while the model is shown, since it keeps layouts that took long to make.
    graph: Option<GraphView>,
    zoom: Option<Zoom>,
}

impl Viewport {
    pub fn new([canvas, minimap, ribbon]: [HtmlCanvasElement; 3], side: Side) -> Self {
        let (canvas, minimap, ribbon) = (Canvas::new(canvas), Minimap::new(minimap), RibbonView::new(ribbon));
        Self { canvas, minimap, ribbon, side, model: None, graph: None, zoom: None }
    }

    /// The instructions, if they are what is shown.
    pub fn graph(&mut self) -> Option<&mut GraphView> {
        if self.model.is_some() { None } else { self.graph.as_mut() }
    }

    pub fn is_zooming(&self) -> bool {
        self.zoom.is_some()
    }

    pub fn is_moving(&mut self) -> bool {
        self.is_zooming() || self.graph().is_some_and(|view| view.is_moving(browser::now()))
    }

    pub fn resize(&mut self) {
        let size = self.canvas.size();
        if let Some(model) = self.model.as_mut().filter(|model| model.size != size) {
            *model = ModelPicture::new(model.level.clone(), size);
        }
        if let Some(view) = self.graph() {
            view.resize(size.0, size.1);
        }
    }

    /// Goes from the state that is on screen to a new one. At first the two are the same.
    pub fn follow(&mut self, old: &State, new: &State) {
        let (Some(session), side, size) = (&new.session, self.side, self.canvas.size()) else { return };
        if old.session != new.session {
            self.ribbon.forget();
        }
        let (before, time_allowed) = (self.model.take(), new.time_allowed.min(browser::motion_allowed()));
        if let Some(key) = LevelKey::of(session, &new.view, side) {
            let kept = before.as_ref().map(|it| it.level.clone()).filter(|level| level.key == key);
            if kept.is_some() {
                self.model = before;
                return;
            }
            self.model = Some(ModelPicture::new(Rc::new(ModelLevel::new(key)), size));
        } else {
            self.show_instructions(old, new, if before.is_some() { 0.0 } else { time_allowed });
        }
        let part = |state: &State| {
            if let Some(Focus::Part(part)) = state.view.pane(side).focus { Some(part) } else { None }
        };
        let card = |picture: &Option<ModelPicture>, part| {
            let (picture, part) = (picture.as_ref()?, part?);
            let tree = session.side(side).parts();
            Some(picture.place(picture.level.cards.iter().position(|card| tree.contains(card.part, part))?))
        };
        let down = card(&before, part(new)).map(|card| (card, true));
        if let Some((card, is_down)) = down.or_else(|| Some((card(&self.model, part(old))?, false)))
            && old.session == new.session
            && time_allowed.is_infinite()
        {
            self.zoom = Some(Zoom::new(&self.canvas, card, is_down, store::theme(new)));
        }
    }

    fn show_instructions(&mut self, old: &State, new: &State, time_allowed: f64) {
        let (Some(session), side, (width, height)) = (&new.session, self.side, self.canvas.size()) else {
            return;
        };
        let (display, start) = (Display::of(session, &new.view, side), browser::now());
        let layouts = self.graph.as_ref().map_or(0, GraphView::whole_layouts);
        match &mut self.graph {
            None => self.graph = Some(GraphView::new(display, width, height)),
            Some(view) if display.is_same_picture(view.display()) && old.moves == new.moves => {
                view.restyle(display)
            }
            Some(view) => {
                // To ask for what is there already is to ask to see it again.
                if display.is_same_picture(view.display()) {
                    view.release();
                }
                let transition = Transition::between(session, &new.view, side, &old.view.pane(side));
                view.show(display, transition, start, time_allowed);
            }
        }
        self.resize();
        if self.graph.as_ref().is_some_and(|view| view.whole_layouts() > layouts) {
            browser::measure("fusionscope:layout", start);
        }
    }

    pub fn draw(&mut self, state: &State, hovered_card: Option<usize>) {
        let Some(session) = &state.session else { return };
        let (now, theme) = (browser::now(), store::theme(state));
        let (compilation, pane) = (session.side(self.side), state.view.pane(self.side));
        if let Some(model) = &self.model {
            self.canvas.begin(model.size, theme.canvas);
            model.draw(&mut self.canvas, theme, &model.level.marks(&state.view), hovered_card);
            self.minimap.hide();
            self.ribbon.draw(compilation, &pane, None, theme, now);
        } else if let Some(view) = &mut self.graph {
            let camera = view.camera(now);
            self.canvas.begin((camera.width, camera.height), theme.canvas);
            view.draw(&mut self.canvas, theme, now);
            self.minimap.draw(view, theme, now);
            self.ribbon.draw(compilation, &pane, Some(view), theme, now);
        }
        self.zoom.take_if(|zoom| zoom.is_over(now));
        if let Some(zoom) = &mut self.zoom {
            zoom.blend(&mut self.canvas, theme, now);
        }
    }
}
