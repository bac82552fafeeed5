//! The tabs in the centre, and the tables that can take the graph's place.

use std::rc::Rc;

use yew::prelude::*;

use super::plot::PlotView;
use super::sections::wide_sections;
use super::store::use_store;
use crate::picture::chart::{MemoryChart, Plot};
use crate::report::{findings, kernels, memory};
use crate::units::{bytes, count};
use crate::view::{Action, Tab};

const TABLES: [(Tab, &str); 3] =
    [(Tab::Kernels, "Kernels"), (Tab::Memory, "Memory"), (Tab::Findings, "Findings")];

#[function_component]
pub fn Tabs() -> Html {
    let (store, state) = use_store(|state| (state.view.tab, state.view.active, state.session.clone()));
    let tab = |(tab, label): (Tab, &'static str)| {
        html! { <button aria-pressed={(tab == state.view.tab).to_string()} onclick={store.on(Action::ShowTab(tab))}>{ label }</button> }
    };
    let sides = state
        .session
        .iter()
        .filter(|it| it.second.is_some() && state.view.tab != Tab::Graph)
        .flat_map(|it| it.sides());
    let side = |&side: &crate::lineage::Side| {
        html! { <button aria-pressed={(side == state.view.active).to_string()} onclick={store.on(Action::Activate(side))}>{ "Of " }{ side.label() }</button> }
    };
    html! {
        <nav class="tabs" aria-label="Views">
            { for [(Tab::Graph, "Graph")].into_iter().chain(TABLES).map(tab) }
            <span class="gap" />
            { for sides.map(side) }
            <p class="unseen" role="status">{ format!("{:?} view", state.view.tab) }</p>
        </nav>
    }
}

/// A table is made when it is first shown, and then stays, so that it keeps its scroll and its open rows.
#[function_component]
pub fn Tables() -> Html {
    let ((_, state), visited) = (use_store(|state| state.view.tab), use_mut_ref(Vec::new));
    if !visited.borrow().contains(&state.view.tab) {
        visited.borrow_mut().push(state.view.tab);
    }
    let table = |(tab, label): (Tab, &'static str)| {
        let is_shown = tab == state.view.tab;
        html! {
            <div class={classes!("panel", "sheet", (!is_shown).then_some("behind"))} role="region" aria-label={label} tabindex="0">
                if visited.borrow().contains(&tab) {
                    if tab == Tab::Memory { <Memory /> } else { <Report {tab} /> }
                }
            </div>
        }
    };
    TABLES.into_iter().map(table).collect()
}

#[derive(Properties, PartialEq)]
struct ReportProps {
    tab: Tab,
}

#[function_component]
fn Report(&ReportProps { tab }: &ReportProps) -> Html {
    let (store, state) = use_store(|state| (state.session.clone(), state.view.active));
    let Some(compilation) = state.active() else { return Html::default() };
    wide_sections(
        &store,
        if tab == Tab::Kernels { kernels::sections(compilation) } else { findings::sections(compilation) },
    )
}

#[function_component]
fn Memory() -> Html {
    let (store, state) = use_store(|state| (state.session.clone(), state.view.active, state.view.moment));
    let make = use_memo((state.session.clone(), state.view.active), |_| {
        let allocated = state.active()?.allocated.clone().filter(|it| !it.live_on_device.is_empty())?;
        Some(Callback::from(move |(width, height)| {
            Rc::new(MemoryChart::new(allocated.clone(), width, height)) as Rc<dyn Plot>
        }))
    });
    let Some(session) = &state.session else { return Html::default() };
    let compilation = session.side(state.view.active).clone();
    let chart = Option::clone(&make).zip(compilation.allocated.clone()).map(|(make, allocated)| {
        let picked = state.view.moment.or(allocated.peak_on_device().map(|peak| peak.0)).map(|moment| moment as usize);
        let compilation = compilation.clone();
        let describe = Callback::from(move |moment: usize| {
            let live = format!("{} live at instruction {}", bytes(allocated.live_on_device[moment]), count(moment + 1));
            vec![memory::moment_name(&compilation, moment as u32).to_string(), live, String::new()]
        });
        let onpick = store.callback(|moment| Action::ShowMemory(Some(moment as u32)));
        html! { <PlotView {make} {picked} {onpick} {describe} label="Live bytes over the schedule. The arrows go through its instructions." /> }
    });
    html! {
        <>
            <div class="allocations">{ wide_sections(&store, vec![memory::allocations(&compilation)]) }</div>
            { chart.unwrap_or_default() }
            <div>{ wide_sections(&store, Vec::from_iter(memory::live(&compilation, state.view.moment))) }</div>
        </>
    }
}
