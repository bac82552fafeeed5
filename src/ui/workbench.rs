//! How the parts of the screen are arranged while something is open.

use yew::prelude::*;

use super::centre::{Tables, Tabs};
use super::chart::{ChartPanel, MeasuredPanel};
use super::graph::GraphPanel;
use super::header::Header;
use super::notices::Caveats;
use super::panels::Panels;
use super::steps::StepList;
use super::store::use_store;
use super::transport::Transport;
use super::{browser, focus};
use crate::view::{Session, State, Tab};

/// The session, once all the files that came with it have been joined.
fn complete_session(state: &State) -> Option<Session> {
    if state.is_joining() { None } else { state.session.clone() }
}

#[function_component]
pub fn Workbench() -> Html {
    let (_, state) = use_store(|state| {
        let view = &state.view;
        (
            state.is_wide,
            view.active,
            view.tab,
            view.is_chart_measured,
            state.session.clone(),
            complete_session(state),
        )
    });
    // The panels wait for the first picture, so that the graph and the chart don't wait for them.
    let is_painted = use_state(|| false);
    let set_painted = is_painted.setter();
    let title = state.session.as_ref().map(|session| session.first.name().to_owned()).unwrap_or_default();
    use_effect_with((), move |()| {
        focus::restore();
        browser::after_paint(move || {
            browser::mark("fusionscope:opened");
            gloo::utils::document().set_title(&format!("{title} · fusionscope"));
            set_painted.set(true);
        });
    });
    use_effect_with((*is_painted, complete_session(&state)), |(is_painted, session)| {
        if *is_painted && session.is_some() {
            browser::after_paint(|| browser::mark("fusionscope:ready"));
        }
    });
    use_effect_with(state.view.tab, |_| focus::leave_covered());
    let Some(session) = &state.session else { return Html::default() };
    let has_steps = state.replay().is_some();
    html! {
        <div class={classes!("workbench", state.is_wide.then_some("wide"))}>
            <Header />
            <Caveats />
            <main>
                <div class="centre">
                    <Tabs />
                    <div class="views">
                        <div class={classes!("replay", (state.view.tab != Tab::Graph).then_some("behind"))}>
                            if has_steps && session.second.is_none() {
                                <StepList />
                            }
                            <div class="graphs">{ for session.sides().iter().map(|&side| html! { <GraphPanel {side} /> }) }</div>
                        </div>
                        <Tables />
                    </div>
                </div>
                <div class="side">
                    if state.view.shows_measured_chart(session) {
                        <MeasuredPanel />
                    } else if has_steps {
                        <ChartPanel />
                    }
                    if *is_painted {
                        <Panels />
                    }
                </div>
            </main>
            <Transport />
        </div>
    }
}
