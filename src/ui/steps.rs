//! The list of rounds or steps. Only the rows in view exist.

use std::rc::Rc;

use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use super::browser::SizeWatch;
use super::focus;
use super::widgets::{self, button, choice};
use super::workbench::Message;
use crate::replay::Time;
use crate::units::plural;
use crate::view::{Move, Row, StepFilter, Subject};

/// As in the style sheet.
const ROW_HEIGHT: f64 = 42.0;
/// Browsers can't lay out anything much taller, so a longer list scrolls faster than its scroll bar.
const TALLEST: f64 = 8e6;
/// Beyond each end of the view, since the browser scrolls before it tells us.
const SPARE_ROWS: usize = 2;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub subject: Rc<Subject>,
    pub step: Time,
    pub boxed: Option<Rc<[Time]>>,
    pub send: Callback<Message>,
}

pub enum Change {
    Filter(String),
    SingleSteps(bool),
    /// Or resized.
    Scrolled,
    /// To the next row, or to the previous.
    Go {
        is_down: bool,
    },
}

pub struct StepList {
    filter: StepFilter,
    rows: Vec<Row>,
    list: NodeRef,
    /// How far down the rows the view starts, and its height, in pixels.
    top: f64,
    height: f64,
    /// Whether `top` has moved to follow the step, and the element has yet to.
    is_ahead: bool,
    watch: Option<SizeWatch>,
}

impl StepList {
    fn full_height(&self) -> f64 {
        self.rows.len() as f64 * ROW_HEIGHT
    }

    /// Pixels of rows for each pixel of scrolling.
    fn gearing(&self) -> f64 {
        ((self.full_height() - self.height) / (TALLEST - self.height)).max(1.0)
    }

    fn refilter(&mut self, props: &Props) {
        self.filter.boxed.clone_from(&props.boxed);
        self.rows = self.filter.rows(&props.subject);
        (self.top, self.is_ahead) = (0.0, true);
    }

    /// The list is one stop for Tab, and the arrows go through its rows.
    fn go(&self, props: &Props, is_down: bool) {
        let row = match is_down {
            true => self.rows.iter().find(|row| row.end > props.step),
            false => self.rows.iter().rfind(|row| row.end < props.step),
        };
        row.into_iter().for_each(|row| props.send.emit(Message::Act(Move::Seek(row.end).into())));
    }

    /// Scrolls just enough to keep the step's row clear of the ends.
    fn follow(&mut self, step: Time) {
        let row_top = self.rows.partition_point(|row| row.end < step) as f64 * ROW_HEIGHT;
        let room = (2.0 * ROW_HEIGHT).min(self.height / 3.0);
        let top = self.top.max(row_top + ROW_HEIGHT + room - self.height).min(row_top - room);
        let top = top.min(self.full_height() - self.height).max(0.0);
        self.is_ahead |= top != self.top;
        self.top = top;
    }
}

impl Component for StepList {
    type Message = Change;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let mut list = Self {
            filter: StepFilter::default(),
            rows: Vec::new(),
            list: NodeRef::default(),
            top: 0.0,
            height: 0.0,
            is_ahead: false,
            watch: None,
        };
        list.refilter(context.props());
        list
    }

    fn changed(&mut self, context: &Context<Self>, old: &Props) -> bool {
        if context.props().boxed != old.boxed {
            self.refilter(context.props());
        }
        self.follow(context.props().step);
        true
    }

    fn update(&mut self, context: &Context<Self>, change: Change) -> bool {
        match change {
            Change::Filter(text) => self.filter.text = text,
            Change::SingleSteps(single_steps) => self.filter.single_steps = single_steps,
            Change::Go { is_down } => {
                self.go(context.props(), is_down);
                return false;
            }
            Change::Scrolled => {
                let Some(list) = self.list.cast::<Element>() else { return false };
                let (top, height) =
                    (f64::from(list.scroll_top()) * self.gearing(), f64::from(list.client_height()));
                if std::mem::replace(&mut self.height, height) != height {
                    self.follow(context.props().step);
                    return true;
                }
                return (std::mem::replace(&mut self.top, top) - top).abs() > self.gearing();
            }
        }
        self.refilter(context.props());
        if self.filter.text.is_empty() {
            self.follow(context.props().step);
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let Props { subject, step, boxed, send } = context.props();
        let first = ((self.top / ROW_HEIGHT) as usize).saturating_sub(SPARE_ROWS).min(self.rows.len());
        let shown = self.rows[first..].iter().take((self.height / ROW_HEIGHT) as usize + 2 * SPARE_ROWS + 2);
        let offset = first as f64 * ROW_HEIGHT - self.top + self.top / self.gearing();
        let row = |row: &Row| {
            let label = row.label(subject.timeline(), self.filter.single_steps || boxed.is_some());
            let is_current = row.start < *step && *step <= row.end;
            html! {
                <button
                    key={row.end}
                    tabindex="-1"
                    class={classes!(label.kind, (row.start >= *step).then_some("later"))}
                    aria-current={is_current.then_some("step")}
                    onclick={widgets::send(send, Message::Act(Move::Seek(row.end).into()))}
                >
                    <span class="number">{ label.number }</span>
                    <b title={label.title.clone()}>{ label.title }</b>
                    <span class="value">{ label.value }</span>
                    <span class="detail">{ label.detail }</span>
                </button>
            }
        };
        let link = context.link();
        let oninput = link.callback(|event: InputEvent| {
            Change::Filter(event.target_unchecked_into::<HtmlInputElement>().value())
        });
        let on_filter_key = |event: KeyboardEvent| {
            if matches!(event.key().as_str(), "Enter" | "ArrowDown") {
                focus::move_to(focus::LIST);
            }
        };
        let on_list_key = link.batch_callback(|event: KeyboardEvent| {
            let is_down = ["ArrowUp", "ArrowDown"].iter().position(|&key| key == event.key())? == 1;
            event.prevent_default();
            Some(Change::Go { is_down })
        });
        let is_single = self.filter.single_steps;
        let in_box = boxed.as_ref().map(|_| format!("{} in the box", plural(self.rows.len(), "update")));
        html! {
            <nav class="steps" aria-label="Decisions">
                <div class="bar">
                    { choice([
                        ("Rounds", "A row for each round", !is_single, link.callback(|_| Change::SingleSteps(false))),
                        ("Steps", "A row for each logged step", is_single, link.callback(|_| Change::SingleSteps(true))),
                    ]) }
                    <input
                        type="search"
                        aria-label="Filter the list"
                        placeholder="Filter"
                        spellcheck="false"
                        {oninput}
                        onkeydown={on_filter_key}
                        title="Part of a name or reason, or: fused, priced, refused"
                    />
                </div>
                if let Some(in_box) = &in_box {
                    <p class="boxed">
                        { in_box }
                        { button("link", "Clear", widgets::send(send, Message::Boxed(None))) }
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
                    onscroll={link.callback(|_| Change::Scrolled)}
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
        if let Some(list) =
            self.list.cast::<Element>().filter(|_| std::mem::take(&mut self.is_ahead) && !is_first)
        {
            list.set_scroll_top((self.top / self.gearing()) as i32);
        }
        if let Some(list) = self.list.cast::<Element>().filter(|_| is_first) {
            let link = context.link().clone();
            self.watch = Some(SizeWatch::new(&list, move || link.send_message(Change::Scrolled)));
        }
    }
}
