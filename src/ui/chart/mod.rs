//! The chart's panel: its switches, its canvas, and the pointer and keys on it.

mod measured;

use std::rc::Rc;

use yew::prelude::*;

pub use self::measured::MeasuredPanel;
use super::browser::{self, SizeWatch};
use super::canvas::{Canvas, pointer};
use super::keys;
use super::store::{self, Store, Subscription};
use super::widgets::{checkbox, choice};
use crate::layout::{Point, Rect};
use crate::picture::chart::{Chart, Spot};
use crate::picture::{Stroke, Surface};
use crate::replay::Time;
use crate::report::steps;
use crate::view::chart::{ChartBox, ChartData, ChartMode, Marks};
use crate::view::{Action, Move, State};

const AS_LOGGED: &str = "Many updates are logged as changes. Unticked, the chart and the list show their running totals, which are inferred.";
const DESCRIPTION: &str = "us_fused against us_unfused. Up and down go through the updates by saving. \
                           B starts and ends a box that filters the list.";
/// A shorter drag is a click.
const SHORTEST_DRAG: f32 = 5.0;

pub enum Input {
    Changed,
    Resized,
    Down(PointerEvent),
    Moved(PointerEvent),
    Up(PointerEvent),
    Left,
    /// Starts a box at the update that is ringed at this step, or ends it there.
    Corner(Time),
    Blurred,
}

pub struct ChartPanel {
    store: Store,
    /// The state that is on screen.
    state: Rc<State>,
    element: NodeRef,
    canvas: Option<(Canvas, SizeWatch)>,
    /// With the place of the view's box on it.
    chart: Option<(Chart, Option<Rect>)>,
    /// The chart without its marks, and the sizes of its dots. Most steps leave it as it is.
    plot: Option<(Canvas, Vec<u32>)>,
    hover: Option<Spot>,
    pressed_at: Option<Point>,
    dragged_box: Option<Rect>,
    /// The step at which a box was started by keyboard, until it is ended.
    corner: Option<Time>,
    _subscription: Subscription,
}

impl Component for ChartPanel {
    type Message = Input;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let (store, link) = (Store::of(context), context.link().clone());
        Self {
            state: store.state(),
            _subscription: store.subscribe(move || link.send_message(Input::Changed)),
            store,
            element: NodeRef::default(),
            canvas: None,
            chart: None,
            plot: None,
            hover: None,
            pressed_at: None,
            dragged_box: None,
            corner: None,
        }
    }

    fn update(&mut self, _: &Context<Self>, input: Input) -> bool {
        match input {
            Input::Changed => return self.follow_state(),
            Input::Corner(step) if self.corner.is_none() => {
                self.corner = Some(step);
                return true;
            }
            _ => {}
        }
        let (Some((canvas, _)), Some((chart, _))) = (&self.canvas, &self.chart) else { return false };
        let step = self.state.position();
        match input {
            Input::Resized if canvas.size() == chart.size() => return false,
            Input::Resized => (self.chart, self.hover, self.dragged_box) = (None, None, None),
            // A second finger makes a pinch, and no box.
            Input::Down(event) if !event.is_primary() => (self.pressed_at, self.dragged_box) = (None, None),
            Input::Down(event) => {
                let _ = canvas.element.set_pointer_capture(event.pointer_id());
                (self.pressed_at, self.dragged_box, self.corner) = (Some(pointer(&event)), None, None);
            }
            Input::Moved(event) => {
                let Some(start) = self.pressed_at else {
                    let spot = chart.hit(pointer(&event), step);
                    return std::mem::replace(&mut self.hover, spot) != spot;
                };
                let area = Rect::around(&[start, pointer(&event)]);
                (self.dragged_box, self.hover) =
                    ((area.width.max(area.height) >= SHORTEST_DRAG).then_some(area), None);
            }
            Input::Up(event) if self.pressed_at.take().is_some() => {
                let boxed = self.dragged_box.take().map(|area| chart.box_at(area));
                if let (Some(spot), None) = (chart.hit(pointer(&event), step), boxed) {
                    self.store.send(Move::Seek(spot.step));
                }
                if boxed != self.state.view.filter.boxed {
                    self.store.send(Action::SetBox(boxed));
                }
            }
            Input::Corner(step) => {
                self.store.send(Action::SetBox(self.box_to(step)));
                self.corner = None;
            }
            Input::Blurred => return self.corner.take().is_some(),
            Input::Changed | Input::Up(_) | Input::Left => self.hover = None,
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (mode, link) = (self.state.view.chart, context.link());

        let set_logged =
            self.store.callback(move |as_logged| Action::SetChart(ChartMode { as_logged, ..mode }));
        // On a busy machine, later keys can move the step before Yew delivers the message.
        let store = self.store.clone();
        let onkeydown = link.batch_callback(move |event: KeyboardEvent| {
            let is_corner = event.key().eq_ignore_ascii_case("b") && keys::is_plain(&event);
            is_corner.then(|| Input::Corner(store.state().position()))
        });
        html! {
            <section class="chart" aria-label="Costs">
                <div class="bar">
                    { modes(&self.store, &self.state) }
                    { checkbox("As logged", AS_LOGGED, mode.as_logged, set_logged) }
                </div>
                <div class="plot">
                    <canvas
                        ref={self.element.clone()}
                        role="application"
                        tabindex="0"
                        aria-label={DESCRIPTION}
                        class={self.hover.map(|_| "pointing")}
                        onpointerdown={link.callback(Input::Down)}
                        onpointermove={link.callback(Input::Moved)}
                        onpointerup={link.callback(Input::Up)}
                        onpointerleave={link.callback(|_| Input::Left)}
                        onblur={link.callback(|_| Input::Blurred)}
                        {onkeydown}
                    />
                    { self.hover.and_then(|spot| self.tooltip(spot)).unwrap_or_default() }
                </div>
            </section>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        self.canvas.get_or_insert_with(|| {
            let (canvas, resized) =
                (Canvas::new(self.element.cast().expect("it is rendered")), context.link().clone());
            let watch = SizeWatch::new(&canvas.element, move || resized.send_message(Input::Resized));
            (canvas, watch)
        });
        self.draw();
    }
}

/// The switch between the charts that the files allow.
fn modes(store: &Store, state: &State) -> Html {
    let (mode, is_measured) =
        (state.view.chart, state.session.as_ref().is_some_and(|it| state.view.shows_measured_chart(it)));
    let option = |label, title, by_step| {
        (
            label,
            title,
            !is_measured && mode.by_step == by_step,
            store.on(Action::SetChart(ChartMode { by_step, ..mode })),
        )
    };
    let mut options = Vec::new();
    if state.replay().is_some() {
        options.push(option("Fused × unfused", "One point for each priority update", false));
        options.push(option("By step", "Both times against the step number", true));
    }
    if state.active().is_some_and(|compilation| compilation.measurement.is_some()) {
        options.push((
            "Measured",
            "Each kernel's measured time against its estimate",
            is_measured,
            store.on(Action::ShowMeasuredChart),
        ));
    }
    choice(options)
}

impl ChartPanel {
    /// Takes the store's latest state, and says whether more than the canvas has to change.
    fn follow_state(&mut self) -> bool {
        let (old, new) = (std::mem::replace(&mut self.state, self.store.state()), self.state.clone());
        let key = |state: &State| {
            let (view, has_profile) = (&state.view, state.active().map(|it| it.measurement.is_some()));
            (
                view.chart,
                view.active,
                view.filter.boxed,
                view.active_pane().focus,
                state.is_dark,
                state.openings,
                has_profile,
            )
        };
        if key(&old) != key(&new) || old.session != new.session && new.focused().is_some() {
            (self.chart, self.hover) = (None, None);
            if old.view.active != new.view.active {
                self.corner = None;
            }
            return true;
        }
        if old.view.active_pane() != new.view.active_pane() {
            self.draw();
        }
        false
    }

    /// The box from the corner that was set by keyboard to the update that is ringed at a step.
    fn box_to(&self, step: Time) -> Option<ChartBox> {
        let (mode, replay) = (self.state.view.chart, self.state.replay()?);
        let corners = [self.corner?, step].into_iter().flat_map(|step| mode.current_samples(replay, step));
        Some(self.chart.as_ref()?.0.widened(ChartBox::around(mode, corners)?))
    }

    fn draw(&mut self) {
        let (state, growing) = (&self.state, self.box_to(self.state.position()));
        let (Some((canvas, _)), Some(session), Some(replay)) =
            (&mut self.canvas, &state.session, state.replay())
        else {
            return;
        };
        let (theme, marks) = (store::theme(state), Marks::of(session, &state.view));
        let (chart, boxed) = self.chart.get_or_insert_with(|| {
            let (width, height) = canvas.size();
            let chart = Chart::new(&ChartData::of(session, &state.view), width, height);
            let boxed = state
                .view
                .filter
                .boxed
                .and_then(|it| it.in_mode(state.view.chart, replay))
                .map(|it| chart.area_of(it));
            self.plot = None;
            (chart, boxed)
        });
        let (radii, is_new) = (chart.radii(marks.step), self.plot.is_none());
        let (plot, drawn) =
            self.plot.get_or_insert_with(|| (Canvas::new(browser::create("canvas")), Vec::new()));
        canvas.begin(chart.size(), theme.surface);
        if is_new || *drawn != radii || plot.element.width() != canvas.element.width() {
            plot.begin(chart.size(), theme.surface);
            chart.draw_plot(plot, theme, &radii);
            *drawn = radii;
        }
        canvas.copy(plot, chart.size());
        chart.draw_marks(canvas, theme, &marks);
        if let Some(spot) = self.hover {
            canvas.circle(spot.pixel, 7.0, None, Some(Stroke::solid(theme.text, 1.5)));
        }
        if let Some(area) = growing.map(|it| chart.area_of(it)).or(self.dragged_box).or(*boxed) {
            chart.draw_box(canvas, theme, area);
        }
    }

    fn tooltip(&self, spot: Spot) -> Option<Html> {
        let (producer, lines) = steps::update_tooltip(self.state.replay()?, spot.step, spot.updates);
        let place = match spot.pixel.y > self.chart.as_ref()?.0.size().1 / 2.0 {
            true => format!("top:{}px;translate:0 -100%", spot.pixel.y - 14.0),
            false => format!("top:{}px", spot.pixel.y + 14.0),
        };
        Some(html! {
            <div class="tooltip" style={place}>
                <p><b>{ producer }</b>{ &lines[0] }</p>
                { for lines[1..].iter().map(|line| html! { <p>{ line }</p> }) }
            </div>
        })
    }
}
