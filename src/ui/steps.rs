//! The list of rounds or steps. Only the rows in view exist.

use std::rc::Rc;

use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use super::browser::SizeWatch;
use super::focus;
use super::store::{Store, Subscription};
use super::widgets::{button, choice};
use crate::report::parts::focus_name;
use crate::report::rows::RowLabel;
use crate::units::plural;
use crate::view::{Action, Move, Row, State};

const RUNNING_TOTAL: &str = "A running total, which is inferred. XLA logged only the change.";
/// As in the style sheet.
const ROW_HEIGHT: f64 = 42.0;
/// Browsers can't lay out anything much taller, so a longer list scrolls faster than its scroll bar.
const TALLEST: f64 = 8e6;
/// Beyond each end of the view, since the browser scrolls before it tells us.
const SPARE_ROWS: usize = 2;

pub enum Input {
    Changed,
    ScrolledOrResized,
    /// To the next row, or to the previous.
    Go {
        is_down: bool,
    },
}

pub struct StepList {
    store: Store,
    /// The state that is on screen.
    state: Rc<State>,
    rows: Vec<Row>,
    list: NodeRef,
    /// How far down the rows the view starts, and its height, in pixels.
    top: f64,
    height: f64,
    /// Whether `top` has moved to follow the step, and the element has yet to.
    must_scroll: bool,
    watch: Option<SizeWatch>,
    _subscription: Subscription,
}

impl StepList {
    fn full_height(&self) -> f64 {
        self.rows.len() as f64 * ROW_HEIGHT
    }

    /// Pixels of rows for each pixel of scrolling.
    fn scroll_ratio(&self) -> f64 {
        ((self.full_height() - self.height) / (TALLEST - self.height)).max(1.0)
    }

    fn refilter(&mut self) {
        self.rows = self
            .state
            .replay()
            .map(|replay| self.state.view.filter.rows(replay, self.state.focused().as_deref()))
            .unwrap_or_default();
        (self.top, self.must_scroll) = (0.0, true);
    }

    /// The list is one stop for Tab, and the arrows go through its rows.
    fn go(&self, is_down: bool) {
        // On a busy machine, the state on screen can be several keys behind.
        let step = self.store.state().position();
        let row = match is_down {
            true => self.rows.iter().find(|row| row.end > step),
            false => self.rows.iter().rfind(|row| row.end < step),
        };
        if let Some(row) = row {
            self.store.send(Move::Seek(row.end));
        }
    }

    /// Scrolls just enough to keep the step's row clear of the ends.
    fn follow(&mut self) {
        let row_top = self.rows.partition_point(|row| row.end < self.state.position()) as f64 * ROW_HEIGHT;
        let room = (2.0 * ROW_HEIGHT).min(self.height / 3.0);
        let top = self.top.max(row_top + ROW_HEIGHT + room - self.height).min(row_top - room);
        let top = top.min(self.full_height() - self.height).max(0.0);
        self.must_scroll |= top != self.top;
        self.top = top;
    }
}

impl Component for StepList {
    type Message = Input;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let (store, link) = (Store::of(context), context.link().clone());
        let mut list = Self {
            state: store.reading(),
            _subscription: store.subscribe(move || link.send_message(Input::Changed)),
            store,
            rows: Vec::new(),
            list: NodeRef::default(),
            top: 0.0,
            height: 0.0,
            must_scroll: false,
            watch: None,
        };
        list.refilter();
        list
    }

    fn update(&mut self, _: &Context<Self>, input: Input) -> bool {
        match input {
            Input::Changed => {
                let (step, old) =
                    (self.state.position(), std::mem::replace(&mut self.state, self.store.reading()));
                let (is_same_session, old, new) =
                    (old.session == self.state.session, &old.view, self.state.clone());
                let focus = new.view.active_pane().focus;
                if old.filter != new.view.filter
                    || old.active_pane().focus != focus
                    || focus.is_some() && !is_same_session
                {
                    self.refilter();
                } else if (step, old.chart) == (self.state.position(), new.view.chart) {
                    return false;
                }
                if old.filter.text == new.view.filter.text || new.view.filter.text.is_empty() {
                    self.follow();
                }
                true
            }
            Input::Go { is_down } => {
                self.go(is_down);
                false
            }
            Input::ScrolledOrResized => {
                let Some(list) = self.list.cast::<Element>() else { return false };
                let (top, height) =
                    (f64::from(list.scroll_top()) * self.scroll_ratio(), f64::from(list.client_height()));
                if std::mem::replace(&mut self.height, height) != height {
                    self.follow();
                    return true;
                }
                (std::mem::replace(&mut self.top, top) - top).abs() > self.scroll_ratio()
            }
        }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (Some(replay), step, store) = (self.state.replay(), self.state.position(), &self.store) else {
            return Html::default();
        };
        let (filter, as_logged) = (&self.state.view.filter, self.state.view.chart.as_logged);
        let first = ((self.top / ROW_HEIGHT) as usize).saturating_sub(SPARE_ROWS).min(self.rows.len());
        let shown = self.rows[first..].iter().take((self.height / ROW_HEIGHT) as usize + 2 * SPARE_ROWS + 2);
        let offset = first as f64 * ROW_HEIGHT - self.top + self.top / self.scroll_ratio();
        let row = |row: &Row| {
            let label = match filter.has_single_steps() {
                true => RowLabel::of_step(replay, row.end, as_logged),
                false => RowLabel::of_stop(replay, row.end, as_logged),
            };
            let is_current = row.start < step && step <= row.end;
            html! {
                <button
                    key={row.end}
                    tabindex="-1"
                    class={classes!(label.kind, (row.start >= step).then_some("later"))}
                    aria-current={is_current.then_some("step")}
                    onclick={store.on(if step == row.end { Move::ToRound } else { Move::Seek(row.end) })}
                >
                    <span class="number">{ label.number }</span>
                    <b title={label.title.clone()}>{ label.title }</b>
                    <span class={classes!("value", label.is_inferred.then_some("total"))} title={label.is_inferred.then_some(RUNNING_TOTAL)}>{ label.value }</span>
                    <span class="detail" title={label.detail.clone()}>{ label.detail }</span>
                </button>
            }
        };
        let link = context.link();
        let oninput = store.callback(|event: InputEvent| {
            Action::FilterSteps(event.target_unchecked_into::<HtmlInputElement>().value())
        });
        let on_filter_key = |event: KeyboardEvent| {
            if matches!(event.key().as_str(), "Enter" | "ArrowDown") {
                focus::move_to(focus::LIST);
            }
        };
        let on_list_key = link.batch_callback(|event: KeyboardEvent| {
            let is_down = match event.key().as_str() {
                "ArrowUp" => false,
                "ArrowDown" => true,
                _ => return None,
            };
            event.prevent_default();
            Some(Input::Go { is_down })
        });
        let is_single = filter.single_steps;
        let in_box = filter.boxed.map(|_| format!("{} in the box", plural(self.rows.len(), "update")));
        html! {
            <nav class="steps" aria-label="Decisions">
                <div class="bar">
                    { choice([
                        ("Rounds", "A row for each round", !is_single, store.on(Action::ListSingleSteps(false))),
                        ("Steps", "A row for each logged step", is_single, store.on(Action::ListSingleSteps(true))),
                    ]) }
                    <input
                        type="search"
                        aria-label="Filter the list"
                        placeholder="Filter"
                        spellcheck="false"
                        value={filter.text.clone()}
                        {oninput}
                        onkeydown={on_filter_key}
                        title="Part of a name or reason, or: fused, priced, refused"
                    />
                </div>
                if let Some(in_box) = &in_box {
                    <p class="boxed">
                        { in_box }
                        { button("link", "Clear", store.on(Action::SetBox(None))) }
                    </p>
                } else if let Some((focus, compilation)) = self.state.view.active_pane().focus.zip(self.state.active()) {
                    <p class="boxed">
                        <span><b>{ focus_name(compilation, focus) }</b>{ " · " }{ plural(self.rows.len(), if is_single { "step" } else { "round" }) }</span>
                        { button("link", "All", store.on(Move::Focus(None))) }
                    </p>
                } else if self.rows.is_empty() {
                    <p class="boxed">
                        { if is_single { "No step matches." } else { "No round matches. Reasons are under Steps." } }
                    </p>
                }
                <p class="unseen" role="status">{ in_box.unwrap_or_default() }</p>
                <div
                    class="rows"
                    role="group"
                    aria-label="Rows. The up and down arrows go through them."
                    tabindex="0"
                    ref={self.list.clone()}
                    onscroll={link.callback(|_| Input::ScrolledOrResized)}
                    onkeydown={on_list_key}
                >
                    <div style={format!("height:{}px", self.full_height().min(TALLEST))}>
                        <div style={format!("transform:translateY({offset:.0}px)")}>
                            { for shown.map(row) }
                        </div>
                    </div>
                </div>
            </nav>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        focus::restore();
        let Some(list) = self.list.cast::<Element>() else { return };
        if std::mem::take(&mut self.must_scroll) && !is_first {
            list.set_scroll_top((self.top / self.scroll_ratio()) as i32);
        }
        if is_first {
            let link = context.link().clone();
            self.watch = Some(SizeWatch::new(&list, move || link.send_message(Input::ScrolledOrResized)));
        }
    }
}
