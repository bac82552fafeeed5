//! A graph's panel: the canvas with its minimap, and the controls that lie over it.

mod controls;
mod gesture;
mod minimap;
mod steering;

use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::render::{AnimationFrame, request_animation_frame};
use wasm_bindgen::JsCast;
use yew::prelude::*;

use self::controls::{Legend, Trail};
use self::gesture::{Gesture, MOUSE_REACH, Pointers};
use self::minimap::Minimap;
pub use self::steering::Steering;
use self::steering::steer;
use super::browser::{self, SizeWatch};
use super::canvas::{Canvas, pointer};
use super::widgets::{Icon, icon_button};
use crate::analysis::compare::Side;
use crate::layout::Point;
use crate::picture::graph::{Camera, GraphView, Hit, Look, Picture};
use crate::view::{Action, Move, Pane, Selection, Subject};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub subject: Rc<Subject>,
    pub side: Side,
    pub is_compared: bool,
    pub is_active: bool,
    pub pane: Pane,
    pub look: Look,
    /// How long the change to this pane may take, in milliseconds.
    pub time_allowed: f64,
    pub steering: (u32, Steering),
    pub act: Callback<Action>,
}

pub enum Input {
    Frame,
    Resized,
    Focused,
    Pointer(PointerEvent),
    Wheel(WheelEvent),
    DoubleClick(MouseEvent),
    OnMinimap(PointerEvent),
    Steer(Steering),
}

/// What exists once the canvas does.
struct Mounted {
    canvas: Canvas,
    minimap: Minimap,
    view: GraphView,
    _watch: (SizeWatch, EventListener),
}

#[derive(Default)]
pub struct GraphPanel {
    elements: [NodeRef; 2],
    mounted: Option<Mounted>,
    pointers: Pointers,
    hover: Option<(Hit, Point)>,
    /// Redraws are gathered into one animation frame.
    next_frame: Option<AnimationFrame>,
}

impl Component for GraphPanel {
    type Message = Input;
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self::default()
    }

    fn changed(&mut self, context: &Context<Self>, old: &Props) -> bool {
        let props = context.props();
        let Some(Mounted { view, .. }) = &mut self.mounted else { return true };
        if props.subject != old.subject {
            view.enrich(props.subject.clone());
        }
        if props.pane != old.pane || props.look != old.look {
            let (start, layouts) = (browser::now(), view.whole_layouts());
            view.show(props.pane, start, props.time_allowed);
            if view.whole_layouts() > layouts {
                browser::measure("fusionscope:layout", start);
            }
            self.hover.take_if(|_| {
                props.pane.step != old.pane.step
                    || props.pane.focus != old.pane.focus
                    || props.pane.inside != old.pane.inside
            });
        }
        if props.steering != old.steering && props.is_active {
            steer(view, props.steering.1);
        }
        // Fast play comes from inside an animation frame, so waiting for the next one would halve its rate.
        if view.is_moving(browser::now()) {
            self.request_frame(context)
        } else {
            self.draw(context)
        }
        true
    }

    fn update(&mut self, context: &Context<Self>, input: Input) -> bool {
        let Some(Mounted { canvas, minimap, view, .. }) = &mut self.mounted else { return false };
        let (now, hover) = (browser::now(), self.hover.map(|(hit, _)| hit));
        match input {
            Input::Frame => {
                self.draw(context);
                return false;
            }
            Input::Resized => {
                let (width, height) = canvas.size();
                view.steer(now, |camera, _| Camera { width, height, ..camera });
                self.draw(context);
                return false;
            }
            Input::Focused => {
                let Props { side, is_active, act, .. } = context.props();
                if !is_active {
                    act.emit(Action::Activate(*side));
                }
                return false;
            }
            Input::Steer(steering) => steer(view, steering),
            Input::Wheel(event) => self.follow(context, gesture::of_wheel(&event)),
            Input::Pointer(event) => {
                let gesture = self.pointers.take(&event, &canvas.element);
                if !gesture.is_some_and(|gesture| {
                    self.follow(context, gesture);
                    !matches!(gesture, Gesture::Hover(_))
                }) && hover == self.hover.map(|(hit, _)| hit)
                {
                    return false;
                }
            }
            Input::DoubleClick(event) => match view.hit(pointer(&event), MOUSE_REACH, now) {
                Some(Hit::Card(_, node)) if view.camera(now).zoom > 0.3 => {
                    context.props().go(Move::Enter(node))
                }
                _ => view.glide(now, browser::motion_allowed(), |_, camera, bounds| {
                    camera.zoomed((1.0 / camera.zoom).max(1.0), pointer(&event), bounds)
                }),
            },
            Input::OnMinimap(event) => match minimap.pointed_at(&event) {
                Some(centre) => view.steer(now, |camera, bounds| {
                    Camera { centre, ..camera }.panned(Point::default(), bounds)
                }),
                None => return false,
            },
        }
        self.request_frame(context);
        hover != self.hover.map(|(hit, _)| hit)
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (Props { subject, side, is_compared, is_active, pane, look, act, .. }, link) =
            (context.props(), context.link());
        let (on_pointer, on_minimap) = (link.callback(Input::Pointer), link.callback(Input::OnMinimap));
        let steer = |steering| link.callback(move |_| Input::Steer(steering));
        let camera = self.mounted.as_ref().map(|mounted| mounted.view.camera(browser::now()));
        let tooltip = self
            .hover
            .zip(camera)
            .map(|((hit, at), camera)| controls::tooltip(subject, pane, hit, at, &camera));
        html! {
            <section
                class={classes!("graph", is_active.then_some("active"))}
                aria-label={if *side == Side::A { "Graph" } else { "Second graph" }}
            >
                <Trail
                    subject={subject.clone()}
                    side={*side}
                    is_compared={*is_compared}
                    pane={*pane}
                    act={act.clone()}
                />
                <div class="stage">
                    <canvas
                        ref={self.elements[0].clone()}
                        class={classes!("main", self.hover.map(|_| "pointing"))}
                        tabindex="0"
                        role="application"
                        aria-label="Graph. Up and down select nodes; left and right go through the rounds."
                        onfocus={link.callback(|_| Input::Focused)}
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
                <div class="under" hidden={pane.computation.is_none()}>
                    <Legend subject={subject.clone()} computation={pane.computation} look={look.clone()} />
                    { icon_button(Icon::ZoomOut, "Zoom out", steer(Steering::ZoomOut)) }
                    { icon_button(Icon::ZoomIn, "Zoom in", steer(Steering::ZoomIn)) }
                    { icon_button(Icon::Fit, "Fit", steer(Steering::Fit)) }
                </div>
            </section>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        let Some((main, small)) = self.elements[0].cast().zip(self.elements[1].cast()).filter(|_| is_first)
        else {
            return;
        };
        let (canvas, props) = (Canvas::new(main), context.props());
        let (resized, wheeled) = (context.link().clone(), context.link().clone());
        let wheel = EventListener::new_with_options(
            &canvas.element,
            "wheel",
            EventListenerOptions::enable_prevent_default(),
            move |event| {
                event.prevent_default();
                wheeled.send_message(Input::Wheel(event.clone().unchecked_into()));
            },
        );
        let watch = SizeWatch::new(&canvas.element, move || resized.send_message(Input::Resized));
        let (width, height) = canvas.size();
        let view = GraphView::new(props.subject.clone(), props.pane, width, height);
        self.mounted = Some(Mounted { canvas, minimap: Minimap::new(small), view, _watch: (watch, wheel) });
        self.draw(context);
    }
}

impl Props {
    fn go(&self, movement: Move) {
        self.act.emit(Action::Move(self.side, movement));
    }
}

impl GraphPanel {
    fn follow(&mut self, context: &Context<Self>, gesture: Gesture) {
        let Some(Mounted { view, .. }) = &mut self.mounted else { return };
        let now = browser::now();
        self.hover = None;
        match gesture {
            Gesture::Hover(at) => self.hover = at.and_then(|at| Some((view.hit(at, MOUSE_REACH, now)?, at))),
            Gesture::Move { by, zoom, about } => {
                view.steer(now, |camera, bounds| camera.zoomed(zoom, about, bounds).panned(by, bounds))
            }
            Gesture::Click { at, reach } => context.props().go(match view.hit(at, reach, now) {
                Some(Hit::Card(_, node)) => Move::Select(Some(Selection::Node(node))),
                Some(Hit::Pill(node)) => Move::Reveal(node),
                Some(Hit::Wire(_, consumer)) if view.scene().is_inside() => {
                    Move::Select(Some(Selection::Node(consumer)))
                }
                Some(Hit::Wire(producer, consumer)) => {
                    Move::Select(Some(Selection::Edge(producer, consumer)))
                }
                None => Move::Select(None),
            }),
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
        let (now, look) = (browser::now(), &context.props().look);
        let camera = view.camera(now);
        canvas.begin((camera.width, camera.height), look.theme.canvas);
        if let Picture::Map(raster) = view.draw(canvas, look, now) {
            canvas.raster(raster, 1.0);
            view.draw_over_map(canvas, look, &camera);
        }
        minimap.draw(view, look, &camera);
        if view.is_moving(now) {
            self.request_frame(context);
        }
    }
}
