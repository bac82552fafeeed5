//! How the parts of the screen are arranged while something is open.

use yew::prelude::*;

use super::chart::ChartPanel;
use super::graph::GraphPanel;
use super::header::Header;
use super::notices::Caveats;
use super::panels::Panels;
use super::steps::StepList;
use super::store::use_store;
use super::transport::Transport;
use super::{browser, focus};

#[function_component]
pub fn Workbench() -> Html {
    let (_, state) = use_store(|state| (state.is_wide, state.view.active));
    // The panels wait for the first picture, so that the graph and the chart don't wait for them.
    let is_painted = use_state(|| false);
    let (set_painted, title) =
        (is_painted.setter(), state.session.as_ref().map(|it| it.first.name().to_owned()));
    use_effect_with((), move |()| {
        focus::restore();
        browser::after_paint(move || {
            browser::mark("fusionscope:opened");
            gloo::utils::document().set_title(&format!("{} · fusionscope", title.unwrap_or_default()));
            set_painted.set(true);
        });
    });
    let Some(session) = &state.session else { return Html::default() };
    let has_steps = session.side(state.view.active).replay().is_some_and(|replay| replay.end() > 0);
    html! {
        <div class={classes!("workbench", state.is_wide.then_some("wide"))}>
            <Header />
            <Caveats />
            <main>
                if has_steps && session.second.is_none() {
                    <StepList />
                }
                <div class="graphs">{ for session.sides().iter().map(|&side| html! { <GraphPanel {side} /> }) }</div>
                <div class="side">
                    if has_steps {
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
