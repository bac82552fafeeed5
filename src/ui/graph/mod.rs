//! A graph's panel: the canvas, what the pointer and the keys do on it, and the controls that lie around it.

mod controls;
mod gesture;
mod minimap;
mod ribbon;
mod viewport;
mod zoom;

use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::render::{AnimationFrame, request_animation_frame};
use wasm_bindgen::JsCast;
use yew::prelude::*;

use self::controls::{Legend, Props, Trail};
use self::gesture::{Gesture, MOUSE_REACH, Pointers};
use self::viewport::Viewport;
use super::browser::{self, SizeWatch};
use super::canvas::pointer;
use super::keys::{self, Steering};
use super::store::{Store, Subscription};
use super::widgets::{Icon, icon_button, tooltip};
use crate::compilation::Focus;
use crate::layout::Point;
use crate::lineage::Side;
use crate::picture::graph::{Camera, GraphView, Hit};
use crate::view::{Action, Move, Pane, State};

const ZOOM_STEP: f32 = 1.5;
const PAN_STEP: f32 = 160.0;
/// Further out, a double click zooms in and opens nothing.
const LEAST_OPENING_ZOOM: f32 = 0.3;

pub enum Input {
    Changed,
    Frame,
    Resized,
    Pointer(PointerEvent),
    MouseDown(MouseEvent),
    Wheel(WheelEvent),
    DoubleClick(MouseEvent),
    OnMinimap(PointerEvent),
    OnRibbon(MouseEvent),
    /// It is for the active side only.
    Key(Steering),
    Steer(Steering),
}

/// What the pointer is on.
#[derive(Clone, Copy, PartialEq)]
enum Hover {
    Graph(Hit),
    Card(usize),
}

pub struct GraphPanel {
    store: Store,
    /// The state that is on screen.
    state: Rc<State>,
    /// The canvases of the graph, the minimap and the ribbon.
    elements: [NodeRef; 3],
    /// These exist once the canvases do.
    viewport: Option<Viewport>,
    watch: Option<(SizeWatch, [EventListener; 2])>,
    pointers: Pointers,
    /// Whether a click has just opened a card, so that the rest of a double click must do nothing.
    has_opened_card: bool,
    hover: Option<(Hover, Point)>,
    tooltip: Html,
    /// Redraws are gathered into one animation frame.
    next_frame: Option<AnimationFrame>,
    _subscription: Subscription,
}

/// Whether a side shows cards, and whether it has a ribbon.
fn looks(state: &State, side: Side) -> (bool, bool) {
    let (Some(session), pane) = (&state.session, state.view.pane(side)) else { return (false, false) };
    (pane.level(session.side(side)).is_some(), Pane::is_large_model(session.side(side)))
}

impl Component for GraphPanel {
    type Message = Input;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let (store, link) = (Store::of(context), context.link().clone());
        Self {
            state: store.state(),
            _subscription: store.subscribe(move || link.send_message(Input::Changed)),
            store,
            elements: Default::default(),
            viewport: None,
            watch: None,
            pointers: Pointers::default(),
            has_opened_card: false,
            hover: None,
            tooltip: Html::default(),
            next_frame: None,
        }
    }

    fn update(&mut self, context: &Context<Self>, input: Input) -> bool {
        let Some(viewport) = &mut self.viewport else { return false };
        let (now, side, hover) = (browser::now(), context.props().side, self.hover.map(|(hit, _)| hit));
        let pane = self.state.view.pane(side);
        match input {
            Input::Changed => return self.follow_state(context),
            Input::Frame | Input::Resized => {
                if let Input::Resized = input {
                    viewport.resize();
                }
                self.draw(context);
                return false;
            }
            Input::MouseDown(event) => {
                self.has_opened_card &= event.detail() > 1;
                return false;
            }
            Input::Wheel(event) => self.follow(side, gesture::of_wheel(&event)),
            Input::Pointer(event) => {
                // A finger has no `mousedown` before its tap, and no double click.
                self.has_opened_card &= event.pointer_type() == "mouse";
                let Some(gesture) = self.pointers.take(&event, &viewport.canvas.element) else {
                    return false;
                };
                self.follow(side, gesture);
                if matches!(gesture, Gesture::Hover(_)) && hover == self.hover.map(|(hit, _)| hit) {
                    return false;
                }
            }
            Input::OnRibbon(event) => {
                let compilation = self.state.session.as_ref().map(|session| session.side(side));
                if let Some(movement) =
                    compilation.and_then(|it| viewport.ribbon.clicked(it, &pane, pointer(&event).x))
                {
                    self.store.send(Action::MoveSide(side, movement));
                }
            }
            Input::Key(_) if side != self.state.view.active => return false,
            Input::DoubleClick(_) if self.has_opened_card || viewport.is_zooming() => return false,
            Input::Key(steering) | Input::Steer(steering) => {
                let Some(view) = viewport.graph() else { return false };
                steer(view, steering);
            }
            Input::DoubleClick(event) => {
                let Some(view) = viewport.graph() else { return false };
                match view.hit(pointer(&event), MOUSE_REACH, now) {
                    Some(Hit::Card(key)) if view.camera(now).zoom > LEAST_OPENING_ZOOM => {
                        self.store.send(Action::MoveSide(side, Move::opening(key, pane.cursor)));
                    }
                    _ => view.steer(now, browser::motion_allowed(), |camera, bounds| {
                        camera.zoomed((1.0 / camera.zoom).max(1.0), pointer(&event), bounds)
                    }),
                }
            }
            Input::OnMinimap(event) => {
                let (Some(centre), Some(view)) = (viewport.minimap.pointed_at(&event), viewport.graph())
                else {
                    return false;
                };
                view.steer(now, 0.0, |camera, bounds| {
                    Camera { centre, ..camera }.panned(Point::default(), bounds)
                });
            }
        }
        self.request_frame(context);
        hover != self.hover.map(|(hit, _)| hit)
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (side, link) = (context.props().side, context.link());
        let (on_pointer, on_minimap) = (link.callback(Input::Pointer), link.callback(Input::OnMinimap));
        let steer = |steering| link.callback(move |_| Input::Steer(steering));
        let (is_active, (has_cards, has_ribbon)) = (side == self.state.view.active, looks(&self.state, side));
        let can_play =
            self.state.session.as_ref().is_some_and(|session| session.side(side).replay().is_some());
        let label = match has_cards {
            true => {
                "The model's parts. Up and down select one, and Enter opens it; left and right go through the rounds."
            }
            false => "Graph. Up and down select nodes; left and right go through the rounds.",
        };
        html! {
            <section
                class={classes!("graph", is_active.then_some("active"), has_cards.then_some("cards"))}
                aria-label={if side == Side::A { "Graph" } else { "Second graph" }}
            >
                <Trail {side} />
                <div class="stage">
                    <canvas
                        ref={self.elements[0].clone()}
                        class={classes!("main", self.hover.map(|_| "pointing"))}
                        tabindex="0"
                        role="application"
                        aria-label={label}
                        onfocus={(!is_active).then(|| self.store.on(Action::Activate(side)))}
                        onpointerdown={on_pointer.clone()}
                        onpointermove={on_pointer.clone()}
                        onpointerup={on_pointer.clone()}
                        onpointercancel={on_pointer.clone()}
                        onpointerleave={on_pointer}
                        onmousedown={link.callback(Input::MouseDown)}
                        ondblclick={link.callback(Input::DoubleClick)}
                    />
                    <canvas
                        ref={self.elements[1].clone()}
                        class="minimap"
                        aria-hidden="true"
                        onpointerdown={on_minimap.clone()}
                        onpointermove={on_minimap}
                    />
                    // Always one node: Yew pairs siblings from the end, and would replace the canvases.
                    { if self.hover.is_some() { self.tooltip.clone() } else { Html::default() } }
                </div>
                <canvas
                    ref={self.elements[2].clone()}
                    class="ribbon"
                    aria-hidden="true"
                    title="All of this computation, with what is on screen and the current round. Click to go there."
                    hidden={!has_ribbon}
                    onclick={link.callback(Input::OnRibbon)}
                />
                <div class="under" hidden={self.state.view.pane(side).computation.is_none()}>
                    <Legend {side} />
                    if can_play {
                        { icon_button(Icon::Target, "Go to the current round", self.store.on(Action::MoveSide(side, Move::ToRound))) }
                    }
                    if !has_cards {
                        { icon_button(Icon::ZoomOut, "Zoom out", steer(Steering::ZoomOut)) }
                        { icon_button(Icon::ZoomIn, "Zoom in", steer(Steering::ZoomIn)) }
                        { icon_button(Icon::Fit, "Fit", steer(Steering::Fit)) }
                    }
                </div>
            </section>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        let ([Some(main), Some(small), Some(strip)], true) =
            (self.elements.each_ref().map(NodeRef::cast), is_first)
        else {
            return;
        };
        let mut viewport = Viewport::new([main, small, strip], context.props().side);
        let [resized, wheeled, keyed] = [(); 3].map(|()| context.link().clone());
        let options = EventListenerOptions::enable_prevent_default();
        let wheel =
            EventListener::new_with_options(&viewport.canvas.element, "wheel", options, move |event| {
                event.prevent_default();
                wheeled.send_message(Input::Wheel(event.clone().unchecked_into()));
            });
        let keys = EventListener::new(&gloo::utils::document(), "keydown", move |event| {
            if let Some(steering) = event.dyn_ref().and_then(keys::steering) {
                keyed.send_message(Input::Key(steering));
            }
        });
        let watch = SizeWatch::new(&viewport.canvas.element, move || resized.send_message(Input::Resized));
        viewport.follow(&self.state, &self.state);
        (self.viewport, self.watch) = (Some(viewport), Some((watch, [wheel, keys])));
        self.draw(context);
        context.link().send_message(Input::Changed);
    }
}

impl GraphPanel {
    /// Shows the store's latest state, and says whether more than the canvas has to change.
    fn follow_state(&mut self, context: &Context<Self>) -> bool {
        let (side, new) = (context.props().side, self.store.state());
        // Another module gets new components.
        let (Some(viewport), true) =
            (&mut self.viewport, new.session.is_some() && new.openings == self.state.openings)
        else {
            return false;
        };
        let old = std::mem::replace(&mut self.state, new.clone());
        if (&old.session, &old.view, old.moves, old.is_dark)
            == (&new.session, &new.view, new.moves, new.is_dark)
        {
            return false;
        }
        viewport.follow(&old, &new);
        let (was, is) = (old.view.pane(side), new.view.pane(side));
        let has_moved = old.session != new.session || Pane { selection: is.selection, ..was } != is;
        let had_tooltip = has_moved && self.hover.take().is_some();
        // Fast play comes from inside an animation frame, so waiting for the next one would halve its rate.
        if viewport.is_moving() {
            self.request_frame(context)
        } else {
            self.draw(context)
        }
        had_tooltip || old.view.active != new.view.active || looks(&old, side) != looks(&new, side)
    }

    fn follow(&mut self, side: Side, gesture: Gesture) {
        let Some(viewport) = self.viewport.as_mut().filter(|viewport| !viewport.is_zooming()) else { return };
        let (now, size, cursor) = (browser::now(), viewport.canvas.size(), self.state.view.pane(side).cursor);
        let (hovered, mut movement) = (self.hover.take(), None);
        if self.has_opened_card && matches!(gesture, Gesture::Click { .. }) {
            return;
        }
        if let Some(model) = &viewport.model {
            match gesture {
                Gesture::Hover(at) => self.hover = at.and_then(|at| Some((Hover::Card(model.hit(at)?), at))),
                Gesture::Click { at, .. } => {
                    let part = model.hit(at).map(|card| Focus::Part(model.level.cards[card].part));
                    self.has_opened_card = part.is_some();
                    movement = Some(part.map_or(Move::Select(None), |part| Move::Focus(Some(part))));
                }
                Gesture::Move { .. } => {}
            }
        } else if let Some(view) = viewport.graph() {
            match gesture {
                // Between two stages, the boxes under the pointer are not those of the pane.
                Gesture::Hover(_) if view.is_moving(now) => {}
                Gesture::Hover(at) => {
                    self.hover = at.and_then(|at| Some((Hover::Graph(view.hit(at, MOUSE_REACH, now)?), at)))
                }
                Gesture::Move { by, zoom, about } => {
                    view.steer(now, 0.0, |camera, bounds| {
                        camera.zoomed(zoom, about, bounds).panned(by, bounds)
                    });
                }
                Gesture::Click { at, reach } => {
                    movement = Some(match view.hit(at, reach, now) {
                        Some(Hit::Card(key)) => Move::selecting(key, None, cursor),
                        Some(Hit::Opener(key)) => Move::opening(key, cursor),
                        Some(Hit::Pill(key)) => Move::revealing(key, cursor),
                        Some(Hit::Wire(from, to)) => Move::selecting(from, Some(to), cursor),
                        None => Move::Select(None),
                    });
                }
            }
            view.set_hover(if let Some((Hover::Graph(hit), _)) = self.hover { Some(hit) } else { None });
        }
        if let Some((hover, at)) = self.hover
            && hovered.is_none_or(|old| old.0 != hover)
        {
            self.tooltip = tooltip(&tooltip_lines(viewport, hover), at, size);
        }
        if let Some(movement) = movement {
            self.store.send(Action::MoveSide(side, movement));
        }
    }

    fn request_frame(&mut self, context: &Context<Self>) {
        let link = context.link().clone();
        self.next_frame
            .get_or_insert_with(|| request_animation_frame(move |_| link.send_message(Input::Frame)));
    }

    fn draw(&mut self, context: &Context<Self>) {
        self.next_frame = None;
        let Some(viewport) = &mut self.viewport else { return };
        viewport
            .draw(&self.state, if let Some((Hover::Card(card), _)) = self.hover { Some(card) } else { None });
        if viewport.is_moving() {
            self.request_frame(context);
        }
    }
}

fn tooltip_lines(viewport: &mut Viewport, hover: Hover) -> Vec<String> {
    let (key, user) = match hover {
        Hover::Card(card) => {
            return viewport.model.as_ref().map_or(Vec::new(), |it| it.level.cards[card].tooltip.clone());
        }
        Hover::Graph(Hit::Card(key) | Hit::Opener(key) | Hit::Pill(key)) => (key, None),
        Hover::Graph(Hit::Wire(from, to)) => (from, Some(to)),
    };
    viewport.graph().map_or(Vec::new(), |view| view.scene().graph.tooltip(key, user, view.display().step))
}

fn steer(view: &mut GraphView, steering: Steering) {
    let (now, time_allowed) = (browser::now(), browser::motion_allowed());
    let zoom = |factor| {
        move |camera: Camera, bounds| {
            camera.zoomed(factor, Point { x: camera.width / 2.0, y: camera.height / 2.0 }, bounds)
        }
    };
    match steering {
        Steering::Pan(x, y) => {
            view.steer(now, time_allowed, |camera, bounds| {
                camera.panned(Point { x: x * PAN_STEP, y: y * PAN_STEP }, bounds)
            });
        }
        Steering::ZoomIn => view.steer(now, time_allowed, zoom(ZOOM_STEP)),
        Steering::ZoomOut => view.steer(now, time_allowed, zoom(1.0 / ZOOM_STEP)),
        Steering::Fit => view.fit(now, time_allowed),
        Steering::LifeSize => view.life_size(now, time_allowed),
    }
}
