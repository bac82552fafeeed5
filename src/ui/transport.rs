//! The controls, the scrubber and the caption.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::sections::prose;
use super::store::use_store;
use super::widgets::{Icon, Menu, icon_button};
use crate::analysis::progress::{Curves, SAMPLES};
use crate::replay::Time;
use crate::report::steps::Caption;
use crate::units::{count, micros, plural};
use crate::view::{Event, Move, SPEEDS};

/// An SVG path's points, with the largest value at the top.
fn points(values: &[f64]) -> String {
    let most = values.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let point = |(x, value)| format!(" {x},{}", f64::round(98.0 - 94.0 * value / most) as i32);
    values.iter().enumerate().map(point).collect()
}

#[function_component]
pub fn Transport() -> Html {
    html! { <footer><div class="transport"><Buttons /><Scrubber /></div><CaptionLines /></footer> }
}

#[function_component]
fn Buttons() -> Html {
    let (store, state) =
        use_store(|state| (state.session.clone(), state.view.active, state.is_playing, state.speed));
    let speeds = use_memo((), |()| SPEEDS.map(|speed| format!("{speed}×")).to_vec());
    if !state.active().is_some_and(|compilation| compilation.can_play()) {
        return Html::default();
    }
    let (icon, label) = if state.is_playing { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
    html! {
        <>
            { icon_button(Icon::Start, "Start", store.on(Move::Seek(0))) }
            { icon_button(Icon::PreviousRound, "Previous round", store.on(Move::ByRounds(-1))) }
            { icon_button(Icon::Previous, "Previous step", store.on(Move::BySteps(-1))) }
            <span class="play">{ icon_button(icon, label, store.on(Event::TogglePlay)) }</span>
            { icon_button(Icon::Next, "Next step", store.on(Move::BySteps(1))) }
            { icon_button(Icon::NextRound, "Next round", store.on(Move::ByRounds(1))) }
            { icon_button(Icon::End, "End", store.on(Move::Seek(Time::MAX))) }
            <Menu label="Speed" options={speeds} chosen={state.speed} onchoose={store.callback(Event::SetSpeed)} />
        </>
    }
}

#[function_component]
fn Scrubber() -> Html {
    let (store, state) = use_store(|state| {
        (
            state.session.clone(),
            state.view.active,
            state.view.active_pane().cursor,
            state.view.active_pane().focus,
        )
    });
    let (compilation, focused) = (state.active(), state.focused().filter(|_| state.replay().is_some()));
    let drawn = use_memo(
        (state.openings, state.view.active, focused.as_ref().map(|it| (it.focus, it.nodes.len()))),
        |_| {
            let curves = Curves::of(
                compilation?.replay().filter(|replay| !replay.visits.is_empty())?,
                focused.as_deref(),
            );
            let nodes = AttrValue::from(format!("M0,100{} {SAMPLES},100", points(&curves.nodes_left)));
            Some((nodes, AttrValue::from(format!("M{}", points(&curves.time_saved))), curves))
        },
    );
    let Some(compilation) = compilation.filter(|it| it.can_play()) else { return Html::default() };
    let (cursor, end) = (state.view.active_pane().cursor, compilation.end_of_pass());
    let step = compilation.position(cursor.min(end));
    // With a focus, the slider has a notch for each of its rounds.
    let (value, most) = match &focused {
        Some(focused) => (focused.stops.partition_point(|&stop| stop <= step) - 1, focused.stops.len() - 1),
        None => (step as usize, compilation.position(end) as usize),
    };
    let oninput = store.callback(move |event: InputEvent| {
        let value = event.target_unchecked_into::<HtmlInputElement>().value_as_number() as Time;
        Event::Scrub(focused.as_ref().map_or(value, |it| it.stops[most.min(value as usize)]))
    });
    html! {
        <>
            <div class={classes!("scrubber", (cursor > end).then_some("passed"))}>
                if let Some((nodes, saved, _)) = &*drawn {
                    <svg viewBox={format!("0 0 {SAMPLES} 100")} preserveAspectRatio="none" aria-hidden="true">
                        <path class="nodes" d={nodes.clone()} />
                        <path class="saved" d={saved.clone()} />
                    </svg>
                }
                <input type="range" aria-label="Step" min="0" max={most.to_string()} value={value.to_string()} {oninput} />
            </div>
            if compilation.end() > end {
                <span class="onward" />
                <button
                    class="final"
                    title="The program that runs, after all of XLA's later passes"
                    aria-pressed={(cursor > end).to_string()}
                    onclick={store.on(Move::Finish)}
                >
                    { "Final" }
                </button>
            }
            if let Some((_, _, curves)) = &*drawn {
                <div class="tally" title="In the focus, or else in all that XLA worked on. The time is the sum of XLA's estimates, for one run.">
                    <span class="nodes">{ plural(curves.at(step).0, "node") }{ " left" }</span>
                    <span class="saved">{ micros(curves.at(step).1) }{ " saved (est.)" }</span>
                </div>
            }
        </>
    }
}

#[function_component]
fn CaptionLines() -> Html {
    let (store, state) = use_store(|state| {
        (state.session.clone(), state.view.active, state.view.active_pane().cursor, state.is_playing)
    });
    let Some(session) = &state.session else { return Html::default() };
    let (side, cursor) = (state.view.active, state.view.active_pane().cursor);
    let caption = Caption::at(session.side(side), cursor);
    let spoken =
        if state.is_playing { String::new() } else { format!("{}. {}", caption.headline, caption.detail) };
    let steps = session.side(side).stage(cursor.stage).replay().map_or(0, |replay| replay.end());
    html! {
        <>
            // Screen readers drop the links in a live region, so they get the same as plain text.
            <p class="unseen" role="status" aria-live="polite">{ spoken }</p>
            <div class="caption">
                <p class="headline" title={caption.headline.to_string()}>
                    if session.second.is_some() {
                        <span class="side-mark">{ side.label() }</span>
                    }
                    { prose(&store, &caption.headline) }
                </p>
                <p class="muted" title={caption.detail.to_string()}>{ prose(&store, &caption.detail) }</p>
                if steps > 0 {
                    <p class="position muted">{ format!("step {} of {}", count(cursor.step as usize), count(steps as usize)) }</p>
                }
            </div>
        </>
    }
}
