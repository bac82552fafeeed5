//! The chart's panel: its switches, its canvas, and the pointer and keys on it.

use yew::prelude::*;

use super::browser::{self, SizeWatch};
use super::canvas::{Canvas, pointer};
use super::keys;
use super::widgets::{self, checkbox, choice};
use super::workbench::Message;
use crate::analysis::compare::Side;
use crate::layout::{Point, Rect};
use crate::picture::chart::{Chart, Spot, Times};
use crate::picture::{Stroke, Surface, Theme};
use crate::replay::Time;
use crate::units::{count, micros, plural};
use crate::view::{Action, ChartMode, Move, Pane, Selection, Session};

const AS_LOGGED: &str =
    "Many updates are logged as changes. Unticked, the chart shows their running totals, which are inferred.";
const DESCRIPTION: &str = "us_fused against us_unfused. Up and down go through the updates by saving. \
                           B starts and ends a box that filters the list.";
/// A shorter drag is a click.
const SHORTEST_DRAG: f32 = 5.0;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub session: Session,
    pub side: Side,
    pub pane: Pane,
    pub mode: ChartMode,
    pub theme: &'static Theme,
    pub is_boxed: bool,
    pub send: Callback<Message>,
}

pub enum Input {
    Resized,
    Down(PointerEvent),
    Moved(PointerEvent),
    Up(PointerEvent),
    Left,
    /// Starts a box at the ringed update, or ends it there.
    Corner,
    Blurred,
}

#[derive(Default)]
pub struct ChartPanel {
    element: NodeRef,
    canvas: Option<(Canvas, SizeWatch)>,
    chart: Option<Chart>,
    /// The chart without its marks, and the sizes of its dots. Most steps leave it as it is.
    plot: Option<(Canvas, Vec<u32>)>,
    hover: Option<Spot>,
    pressed_at: Option<Point>,
    dragged_box: Option<Rect>,
    /// The time at which a box was started by keyboard, until it is ended.
    corner: Option<Time>,
}

impl Component for ChartPanel {
    type Message = Input;
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self::default()
    }

    fn changed(&mut self, context: &Context<Self>, old: &Props) -> bool {
        let props = context.props();
        if (props.mode, props.side) != (old.mode, old.side) {
            (self.chart, self.hover, self.dragged_box) = (None, None, None);
        }
        self.corner.take_if(|_| props.side != old.side);
        self.plot.take_if(|_| props.theme != old.theme);
        self.dragged_box.take_if(|_| old.is_boxed && !props.is_boxed);
        true
    }

    fn update(&mut self, context: &Context<Self>, input: Input) -> bool {
        let Props { session, side, pane, send, .. } = context.props();
        let (Some((canvas, _)), Some(chart)) = (&self.canvas, &self.chart) else { return false };
        let timeline = session.subject(*side).timeline();
        let filter = |area: Option<Rect>| {
            send.emit(Message::Boxed(area.map(|area| chart.steps_in(timeline, area).into())));
        };
        match input {
            Input::Resized if canvas.size() == chart.size() => return false,
            Input::Resized => (self.chart, self.hover, self.dragged_box) = (None, None, None),
            // A second finger makes a pinch, and no box.
            Input::Down(event) if !event.is_primary() => (self.pressed_at, self.dragged_box) = (None, None),
            Input::Down(event) => {
                let _ = canvas.element.set_pointer_capture(event.pointer_id());
                self.pressed_at = Some(pointer(&event));
                (self.dragged_box, self.corner) = (None, None);
            }
            Input::Moved(event) => {
                let at = pointer(&event);
                let Some(start) = self.pressed_at else {
                    let spot = chart.hit(at, pane.step);
                    return std::mem::replace(&mut self.hover, spot) != spot;
                };
                let (width, height) = ((at.x - start.x).abs(), (at.y - start.y).abs());
                let area = Rect { x: at.x.min(start.x), y: at.y.min(start.y), width, height };
                (self.dragged_box, self.hover) = ((width.max(height) >= SHORTEST_DRAG).then_some(area), None);
            }
            Input::Up(event) if self.pressed_at.take().is_some() => {
                let spot = chart.hit(pointer(&event), pane.step);
                if let Some(spot) = spot.filter(|_| self.dragged_box.is_none()) {
                    send.emit(Message::Act(Action::Move(*side, Move::Seek(spot.step))));
                }
                filter(self.dragged_box);
            }
            Input::Corner => match self.corner.take() {
                None => self.corner = Some(pane.step),
                Some(corner) => {
                    self.dragged_box = chart.box_between(timeline, [corner, pane.step]);
                    filter(self.dragged_box);
                }
            },
            Input::Blurred => return self.corner.take().is_some(),
            Input::Up(_) | Input::Left => self.hover = None,
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (&Props { mode, ref send, .. }, link) = (context.props(), context.link());
        let view =
            |by_step| widgets::send(send, Message::Act(Action::SetChart(ChartMode { by_step, ..mode })));
        let set_logged =
            send.reform(move |as_logged| Message::Act(Action::SetChart(ChartMode { as_logged, ..mode })));
        let onkeydown = link.batch_callback(|event: KeyboardEvent| {
            (event.key().eq_ignore_ascii_case("b") && keys::is_plain(&event)).then_some(Input::Corner)
        });
        html! {
            <section class="chart" aria-label="Costs">
                <div class="bar">
                    { choice([
                        ("Fused × unfused", "One point for each priority update", !mode.by_step, view(false)),
                        ("By step", "Both times against the step number", mode.by_step, view(true)),
                    ]) }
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
                    { self.hover.map(|spot| self.tooltip(context.props(), spot)).unwrap_or_default() }
                </div>
            </section>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let Props { session, side, pane, mode, theme, .. } = context.props();
        let (canvas, _) = self.canvas.get_or_insert_with(|| {
            let (canvas, resized) =
                (Canvas::new(self.element.cast().expect("it is rendered")), context.link().clone());
            let watch = SizeWatch::new(&canvas.element, move || resized.send_message(Input::Resized));
            (canvas, watch)
        });
        let timeline = session.subject(*side).timeline();
        let chart = self.chart.get_or_insert_with(|| {
            let (width, height) = canvas.size();
            self.plot = None;
            Chart::new(session, *side, *mode, width, height)
        });
        let radii = chart.radii(pane.step);
        let is_new = self.plot.is_none();
        let (plot, drawn) =
            self.plot.get_or_insert_with(|| (Canvas::new(browser::create("canvas")), Vec::new()));
        canvas.begin(chart.size(), theme.surface);
        if is_new || *drawn != radii || plot.element.width() != canvas.element.width() {
            plot.begin(chart.size(), theme.surface);
            chart.draw_plot(plot, theme, &radii);
            *drawn = radii;
        }
        canvas.copy(plot, chart.size());
        chart.draw_marks(canvas, theme, timeline, pane.step, pane.selection.map(Selection::node));
        if let Some(spot) = self.hover {
            canvas.circle(spot.pixel, 7.0, None, Some(Stroke::solid(theme.text, 1.5)));
        }
        let growing = self.corner.and_then(|corner| chart.box_between(timeline, [corner, pane.step]));
        if let Some(area) = growing.or(self.dragged_box) {
            canvas.rect(area, 2.0, Some(theme.accent.faded(0.1)), Some(Stroke::solid(theme.accent, 1.0)));
        }
    }
}

impl ChartPanel {
    fn tooltip(&self, props: &Props, spot: Spot) -> Html {
        let timeline = props.session.subject(props.side).timeline();
        let times = |as_logged| {
            Times::of(timeline, spot.step, as_logged)
                .map(|it| format!("{} unfused, {} fused", micros(it.unfused), micros(it.fused)))
        };
        let producer = timeline.step(spot.step).map_or("", |step| &timeline.log.strings[step.producer()]);
        let is_incremental = timeline.price(spot.step).is_some_and(|price| price.incremental);
        let is_low = self.chart.as_ref().is_some_and(|chart| spot.pixel.y > chart.size().1 / 2.0);
        let place = if is_low {
            format!("top:{}px;translate:0 -100%", spot.pixel.y - 14.0)
        } else {
            format!("top:{}px", spot.pixel.y + 14.0)
        };
        html! {
            <div class="tooltip" style={place}>
                <p><b>{ producer }</b>{ format!(" · step {}", count(spot.step as usize)) }</p>
                <p>
                    { if is_incremental { "Running total (inferred): " } else { "Total: " } }
                    { times(false) }
                </p>
                <p>{ "As logged: " }{ times(true) }</p>
                if spot.updates > 1 {
                    <p class="muted">{ plural(spot.updates, "update") }{ " at this point" }</p>
                }
            </div>
        }
    }
}
