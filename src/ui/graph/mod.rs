//! A graph's panel: the canvas with its minimap, and the controls that lie around it.

mod controls;
mod gesture;
mod minimap;

use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::render::{AnimationFrame, request_animation_frame};
use wasm_bindgen::JsCast;
use yew::prelude::*;

use self::controls::{Legend, Props, Trail};
use self::gesture::{Gesture, MOUSE_REACH, Pointers};
use self::minimap::Minimap;
use super::browser::{self, SizeWatch};
use super::canvas::{Canvas, pointer};
use super::keys::{self, Steering};
use super::store::{self, Store, Subscription};
use super::widgets::{Icon, icon_button};
use crate::layout::Point;
use crate::lineage::Side;
use crate::picture::graph::{Camera, GraphView, Hit};
use crate::view::graph::{Display, Transition};
use crate::view::{Action, Move, State};

const ZOOM_STEP: f32 = 1.5;
const PAN_STEP: f32 = 160.0;
/// Further out, a double click zooms in and opens nothing.
const LEAST_OPENING_ZOOM: f32 = 0.3;

pub enum Input {
    Changed,
    Frame,
    Resized,
    Pointer(PointerEvent),
    Wheel(WheelEvent),
    DoubleClick(MouseEvent),
    OnMinimap(PointerEvent),
    /// It is for the active side only.
    Key(Steering),
    Steer(Steering),
}

/// What exists once the canvas does.
struct Mounted {
    canvas: Canvas,
    minimap: Minimap,
    view: GraphView,
    _watch: (SizeWatch, [EventListener; 2]),
}

pub struct GraphPanel {
    store: Store,
    /// The state that is on screen.
    state: Rc<State>,
    elements: [NodeRef; 2],
    mounted: Option<Mounted>,
    pointers: Pointers,
    hover: Option<(Hit, Point)>,
    /// Redraws are gathered into one animation frame.
    next_frame: Option<AnimationFrame>,
    _subscription: Subscription,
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
            mounted: None,
            pointers: Pointers::default(),
            hover: None,
            next_frame: None,
        }
    }

    fn update(&mut self, context: &Context<Self>, input: Input) -> bool {
        let Some(Mounted { canvas, minimap, view, .. }) = &mut self.mounted else { return false };
        let (now, side, hover) = (browser::now(), context.props().side, self.hover.map(|(hit, _)| hit));
        match input {
            Input::Changed => return self.follow_state(context),
            Input::Frame | Input::Resized => {
                if let Input::Resized = input {
                    view.resize(canvas.size().0, canvas.size().1);
                }
                self.draw(context);
                return false;
            }
            Input::Key(_) if side != self.state.view.active => return false,
            Input::Key(steering) | Input::Steer(steering) => steer(view, steering),
            Input::Wheel(event) => self.follow(side, gesture::of_wheel(&event)),
            Input::Pointer(event) => {
                let Some(gesture) = self.pointers.take(&event, &canvas.element) else { return false };
                self.follow(side, gesture);
                if matches!(gesture, Gesture::Hover(_)) && hover == self.hover.map(|(hit, _)| hit) {
                    return false;
                }
            }
            Input::DoubleClick(event) => match view.hit(pointer(&event), MOUSE_REACH, now) {
                Some(Hit::Card(key)) if view.camera(now).zoom > LEAST_OPENING_ZOOM => {
                    self.store
                        .send(Action::MoveSide(side, Move::opening(key, self.state.view.pane(side).cursor)));
                }
                _ => view.steer(now, browser::motion_allowed(), |camera, bounds| {
                    camera.zoomed((1.0 / camera.zoom).max(1.0), pointer(&event), bounds)
                }),
            },
            Input::OnMinimap(event) => match minimap.pointed_at(&event) {
                Some(centre) => {
                    view.steer(now, 0.0, |camera, bounds| {
                        Camera { centre, ..camera }.panned(Point::default(), bounds)
                    });
                }
                None => return false,
            },
        }
        self.request_frame(context);
        hover != self.hover.map(|(hit, _)| hit)
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (side, link) = (context.props().side, context.link());
        let (on_pointer, on_minimap) = (link.callback(Input::Pointer), link.callback(Input::OnMinimap));
        let steer = |steering| link.callback(move |_| Input::Steer(steering));
        let tooltip = self.hover.zip(self.mounted.as_ref()).map(|((hit, at), Mounted { view, .. })| {
            let (key, user) = match hit {
                Hit::Card(key) | Hit::Pill(key) => (key, None),
                Hit::Wire(from, to) => (from, Some(to)),
            };
            let lines = view.scene().graph.tooltip(key, user, view.display().step);
            controls::tooltip(&lines, at, &view.camera(browser::now()))
        });
        let is_active = side == self.state.view.active;
        html! {
            <section
                class={classes!("graph", is_active.then_some("active"))}
                aria-label={if side == Side::A { "Graph" } else { "Second graph" }}
            >
                <Trail {side} />
                <div class="stage">
                    <canvas
                        ref={self.elements[0].clone()}
                        class={classes!("main", self.hover.map(|_| "pointing"))}
                        tabindex="0"
                        role="application"
                        aria-label="Graph. Up and down select nodes; left and right go through the rounds."
                        onfocus={(!is_active).then(|| self.store.on(Action::Activate(side)))}
                        onpointerdown={on_pointer.clone()}
                        onpointermove={on_pointer.clone()}
                        onpointerup={on_pointer.clone()}
                        onpointercancel={on_pointer.clone()}
                        onpointerleave={on_pointer}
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
                    { tooltip.unwrap_or_default() }
                </div>
                <div class="under" hidden={self.state.view.pane(side).computation.is_none()}>
                    <Legend {side} />
                    { icon_button(Icon::ZoomOut, "Zoom out", steer(Steering::ZoomOut)) }
                    { icon_button(Icon::ZoomIn, "Zoom in", steer(Steering::ZoomIn)) }
                    { icon_button(Icon::Fit, "Fit", steer(Steering::Fit)) }
                </div>
            </section>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        if !is_first {
            return;
        }
        let (Some(main), Some(small)) = (self.elements[0].cast(), self.elements[1].cast()) else { return };
        self.state = self.store.state();
        let Some(session) = &self.state.session else { return };
        let canvas = Canvas::new(main);
        let [resized, wheeled, keyed] = [(); 3].map(|()| context.link().clone());
        let options = EventListenerOptions::enable_prevent_default();
        let wheel = EventListener::new_with_options(&canvas.element, "wheel", options, move |event| {
            event.prevent_default();
            wheeled.send_message(Input::Wheel(event.clone().unchecked_into()));
        });
        let keys = EventListener::new(&gloo::utils::document(), "keydown", move |event| {
            if let Some(steering) = event.dyn_ref().and_then(keys::steering) {
                keyed.send_message(Input::Key(steering));
            }
        });
        let watch = SizeWatch::new(&canvas.element, move || resized.send_message(Input::Resized));
        let (width, height) = canvas.size();
        let view =
            GraphView::new(Display::of(session, &self.state.view, context.props().side), width, height);
        self.mounted =
            Some(Mounted { canvas, minimap: Minimap::new(small), view, _watch: (watch, [wheel, keys]) });
        self.draw(context);
    }
}

impl GraphPanel {
    /// Shows the store's latest state, and says whether more than the canvas has to change.
    fn follow_state(&mut self, context: &Context<Self>) -> bool {
        let (side, new) = (context.props().side, self.store.state());
        let (Some(session), Some(Mounted { view, .. })) = (&new.session, &mut self.mounted) else {
            return false;
        };
        // Another module gets new components.
        if new.openings != self.state.openings {
            return false;
        }
        let old = std::mem::replace(&mut self.state, new.clone());
        if (&old.session, &old.view, old.moves, old.is_dark)
            == (&new.session, &new.view, new.moves, new.is_dark)
        {
            return false;
        }
        let (display, start, layouts) =
            (Display::of(session, &new.view, side), browser::now(), view.whole_layouts());
        let had_tooltip = self.hover.is_some();
        if display.is_same_picture(view.display()) && old.moves == new.moves {
            view.restyle(display);
        } else {
            let transition = Transition::between(session, &new.view, side, &old.view.pane(side));
            view.show(display, transition, start, new.time_allowed.min(browser::motion_allowed()));
            self.hover = None;
        }
        if view.whole_layouts() > layouts {
            browser::measure("fusionscope:layout", start);
        }
        // Fast play comes from inside an animation frame, so waiting for the next one would halve its rate.
        if view.is_moving(browser::now()) {
            self.request_frame(context)
        } else {
            self.draw(context)
        }
        had_tooltip || old.view.active != new.view.active
    }

    fn follow(&mut self, side: Side, gesture: Gesture) {
        let Some(Mounted { view, .. }) = &mut self.mounted else { return };
        let now = browser::now();
        self.hover = None;
        match gesture {
            // Between two stages, the boxes under the pointer are not those of the pane.
            Gesture::Hover(_) if view.is_moving(now) => {}
            Gesture::Hover(at) => self.hover = at.and_then(|at| Some((view.hit(at, MOUSE_REACH, now)?, at))),
            Gesture::Move { by, zoom, about } => {
                view.steer(now, 0.0, |camera, bounds| camera.zoomed(zoom, about, bounds).panned(by, bounds));
            }
            Gesture::Click { at, reach } => {
                let cursor = self.state.view.pane(side).cursor;
                let movement = match view.hit(at, reach, now) {
                    Some(Hit::Card(key)) => Move::selecting(key, None, cursor),
                    Some(Hit::Pill(key)) => Move::revealing(key, cursor),
                    Some(Hit::Wire(from, to)) => Move::selecting(from, Some(to), cursor),
                    None => Move::Select(None),
                };
                self.store.send(Action::MoveSide(side, movement));
            }
        }
        view.set_hover(self.hover.map(|(hit, _)| hit));
    }

    fn request_frame(&mut self, context: &Context<Self>) {
        let link = context.link().clone();
        self.next_frame
            .get_or_insert_with(|| request_animation_frame(move |_| link.send_message(Input::Frame)));
    }

    fn draw(&mut self, context: &Context<Self>) {
        self.next_frame = None;
        let Some(Mounted { canvas, minimap, view, .. }) = &mut self.mounted else { return };
        let (now, theme) = (browser::now(), store::theme(&self.state));
        let camera = view.camera(now);
        canvas.begin((camera.width, camera.height), theme.canvas);
        view.draw(canvas, theme, now);
        minimap.draw(view, theme, now);
        if view.is_moving(now) {
            self.request_frame(context);
        }
    }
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
