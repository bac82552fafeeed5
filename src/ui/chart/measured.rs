//! The chart of a profile.

use std::rc::Rc;

use yew::prelude::*;

use crate::picture::chart::{MeasuredChart, Plot};
use crate::ui::plot::PlotView;
use crate::ui::store::use_store;
use crate::view::Move;
use crate::view::measured::{self, MeasuredKernel};

#[function_component]
pub fn MeasuredPanel() -> Html {
    let (store, state) = use_store(|state| {
        let pane = state.view.active_pane();
        (state.session.clone(), state.view.active, pane.cursor.stage, pane.selection)
    });
    let data = use_memo((state.session.clone(), state.view.active), |_| {
        let kernels: Rc<[MeasuredKernel]> = state.active().map(measured::kernels).unwrap_or_default().into();
        let plotted = kernels.clone();
        (
            kernels,
            Callback::from(move |(width, height)| {
                Rc::new(MeasuredChart::new(plotted.clone(), width, height)) as Rc<dyn Plot>
            }),
        )
    });
    let Some(session) = &state.session else { return Html::default() };
    let (compilation, pane, (kernels, make)) =
        (session.side(state.view.active).clone(), state.view.active_pane(), (*data).clone());
    let selected = pane
        .selected_node()
        .and_then(|node| compilation.follow(node, pane.cursor.stage, compilation.last().id()));
    let (picked, end, nodes) =
        (kernels.iter().position(|it| Some(it.node) == selected), compilation.end(), kernels.clone());
    let onpick = store.callback(move |index: usize| Move::Reveal(end, nodes[index].node));
    let describe = Callback::from(move |index: usize| kernels[index].tooltip(&compilation));
    html! {
        <section class="chart" aria-label="Costs">
            <div class="bar">{ super::modes(&store, &state) }</div>
            <PlotView {make} {picked} {onpick} {describe} label="Measured against estimated time. The arrows go through the kernels, the slowest first." />
        </section>
    }
}
