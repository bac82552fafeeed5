//! The controls, the scrubber and the caption.

use std::fmt::Write;
use std::rc::Rc;

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::report::Links;
use super::widgets::{self, Icon, Menu, icon_button};
use super::workbench::Message;
use crate::analysis::compare::Side;
use crate::analysis::narrate::Caption;
use crate::picture::progress::{Curves, SAMPLES};
use crate::replay::Time;
use crate::units::{count, micros, plural};
use crate::view::{Action, Move, Subject};

/// Rounds in the time of one at 1×.
pub const SPEEDS: [f64; 8] = [0.5, 1.0, 2.0, 4.0, 8.0, 32.0, 128.0, 1024.0];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub subject: Rc<Subject>,
    pub side: Side,
    pub is_compared: bool,
    pub step: Time,
    pub is_playing: bool,
    pub speed: usize,
    pub send: Callback<Message>,
    pub act: Callback<Action>,
}

/// An SVG path's points, with the largest value at the top.
fn points(values: &[f64]) -> String {
    let most = values.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    values.iter().enumerate().fold(String::new(), |mut points, (x, value)| {
        let _ = write!(points, " {x},{}", (98.0 - 94.0 * value / most).round() as i32);
        points
    })
}

#[function_component]
pub fn Transport(Props { subject, side, is_compared, step, is_playing, speed, send, act }: &Props) -> Html {
    let (timeline, side) = (subject.timeline(), *side);
    let curves = use_memo(subject.clone(), |subject| Curves::of(subject.timeline()));
    let paths = use_memo(subject.clone(), |_| -> [AttrValue; 2] {
        [
            format!("M0,100{} {SAMPLES},100", points(&curves.nodes_left)).into(),
            format!("M{}", points(&curves.time_saved)).into(),
        ]
    });
    let speeds = use_memo((), |()| SPEEDS.map(|speed| format!("{speed}×")).to_vec());
    let set_speed = use_callback(send.clone(), |speed, send| send.emit(Message::SetSpeed(speed)));
    let go = |movement| widgets::send(act, Action::Move(side, movement));
    let oninput = send.reform(|event: InputEvent| {
        Message::Scrub(event.target_unchecked_into::<HtmlInputElement>().value_as_number() as Time)
    });
    let (caption, links) = (Caption::at(timeline, *step), Links { act, side });
    let spoken =
        if *is_playing { String::new() } else { format!("{}. {}", caption.headline, caption.detail) };
    let (nodes_left, time_saved) = curves.at(*step);
    let (icon, label) = if *is_playing { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
    html! {
        <footer>
            <div
                class="transport"
                hidden={timeline.end() == 0 && timeline.stage == crate::replay::Stage::Still}
            >
                { icon_button(Icon::Start, "Start", go(Move::Seek(0))) }
                { icon_button(Icon::PreviousRound, "Previous round", go(Move::ByRounds(-1))) }
                { icon_button(Icon::Previous, "Previous step", go(Move::BySteps(-1))) }
                <span class="play">
                    { icon_button(icon, label, widgets::send(send, Message::TogglePlay)) }
                </span>
                { icon_button(Icon::Next, "Next step", go(Move::BySteps(1))) }
                { icon_button(Icon::NextRound, "Next round", go(Move::ByRounds(1))) }
                { icon_button(Icon::End, "End", go(Move::Seek(Time::MAX))) }
                <Menu label="Speed" options={speeds} chosen={*speed} onchoose={set_speed} />
                <div class="scrubber">
                    <svg
                        viewBox={format!("0 0 {SAMPLES} 100")}
                        preserveAspectRatio="none"
                        aria-hidden="true"
                    >
                        <path class="nodes" d={paths[0].clone()} />
                        <path class="saved" d={paths[1].clone()} />
                    </svg>
                    <input
                        type="range"
                        aria-label="Step"
                        min="0"
                        max={timeline.end().to_string()}
                        value={step.to_string()}
                        {oninput}
                    />
                </div>
                if !timeline.visits.is_empty() {
                    <div
                        class="tally"
                        title="In the computations that XLA worked on. The time is the sum of XLA's estimates."
                    >
                        <span class="nodes">{ plural(nodes_left, "node") }{ " left" }</span>
                        <span class="saved">{ micros(time_saved) }{ " saved (est.)" }</span>
                    </div>
                }
            </div>
            // Screen readers drop the links in a live region, so they get the same as plain text.
            <p class="unseen" role="status" aria-live="polite">{ spoken }</p>
            <div class="caption">
                <p class="headline">
                    if *is_compared {
                        <span class="side-mark">{ if side == Side::A { "A" } else { "B" } }</span>
                    }
                    { links.prose(&caption.headline) }
                </p>
                <p class="muted" title={caption.detail.to_string()}>{ links.prose(&caption.detail) }</p>
                if !timeline.log.steps.is_empty() {
                    <p class="position muted">
                        { format!("step {} of {}", count(*step as usize), count(timeline.end() as usize)) }
                    </p>
                }
            </div>
        </footer>
    }
}
