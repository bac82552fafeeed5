//! A table that sorts by any column, opens its folded rows, and shows more rows on request.

use std::rc::Rc;

use yew::prelude::*;

use super::focus;
use super::sections::prose;
use super::store::use_store;
use super::widgets::{Icon, button, icon_button};
use crate::compilation::{Cursor, Focus};
use crate::program::NodeId;
use crate::report::{Cell, Order, Piece, Prose, Table, Target, stage};
use crate::units::count;
use crate::view::{Action, Move, Tab};

/// By what factor "more" grows the number of rows.
const GROWTH: usize = 6;
/// How many members an open row lists.
const MOST_MEMBERS: usize = 400;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub table: Rc<Table>,
    /// Its key among the view's sort orders.
    pub name: String,
    pub first_rows: usize,
    /// Whether it is in the centre, where a click on a row inspects the row's node.
    pub is_wide: bool,
}

fn first_node(prose: &Prose) -> Option<(Cursor, NodeId)> {
    prose.0.iter().find_map(|piece| {
        if let Piece::Link(_, Target::Node(cursor, node), _) = piece { Some((*cursor, *node)) } else { None }
    })
}

fn members(row: &[Cell]) -> &[Prose] {
    row.iter()
        .find_map(|cell| if let Cell::Repeats(members) = cell { Some(&members[..]) } else { None })
        .unwrap_or_default()
}

#[function_component]
pub fn TableView(Props { table, name, first_rows, is_wide }: &Props) -> Html {
    let (store, state) = use_store(|state| {
        let pane = state.view.active_pane();
        (
            state.view.orders.clone(),
            (state.view.tab != Tab::Graph).then_some((pane.cursor.stage, pane.selection)),
        )
    });
    let (order, shown, opened) =
        (state.view.orders.get(name).copied(), use_state(|| *first_rows), use_state(Vec::new));
    use_effect_with(*shown, |_| focus::restore());
    let numeric: Vec<_> = (0..table.columns.len()).map(|column| table.is_numeric(column)).collect();
    let heading = |(column, title): (usize, &&'static str)| {
        let current = order.filter(|order| order.column == column).map(|order| order.is_descending);
        let next = Order { column, is_descending: current.map_or(numeric[column], |it| !it) };
        html! {
            <th class={numeric[column].then_some("number")} aria-sort={current.map(|it| if it { "descending" } else { "ascending" })}>
                { button("", title, store.on(Action::Sort(name.clone(), next))) }
            </th>
        }
    };
    let pane = state.view.active_pane();
    let is_selected = |(cursor, node): (Cursor, NodeId)| {
        cursor.stage == pane.cursor.stage && pane.selected_node() == Some(node)
    };
    let row = |row: &Vec<Cell>| {
        let node =
            row.iter().find_map(|cell| if let Cell::Text(text) = cell { first_node(text) } else { None });
        let index = table.rows.element_offset(row);
        let is_open = opened.contains(&index);
        let cell = |(column, cell): (usize, &Cell)| match cell {
            Cell::Text(text) => html! { <td>{ prose(&store, text) }</td> },
            Cell::Repeats(members) if members.len() > 1 => {
                let opened = opened.clone();
                let onclick = move |_| {
                    opened.set(
                        opened
                            .iter()
                            .copied()
                            .filter(|&it| it != index)
                            .chain((!is_open).then_some(index))
                            .collect(),
                    )
                };
                html! { <td class="number"><button class="link fold" title="List them" aria-expanded={is_open.to_string()} {onclick}>{ cell.to_string() }</button></td> }
            }
            other => {
                html! { <td class={(numeric.get(column) == Some(&true)).then_some("number")}>{ other.to_string() }</td> }
            }
        };
        let node = node.filter(|_| *is_wide);
        let watched =
            node.filter(|(cursor, node)| state.active().is_some_and(|it| it.has_rounds(cursor.stage, *node)));
        let watch = watched.map(|(cursor, node)| {
            icon_button(Icon::Play, "Watch it form", store.on(Move::Watch(Focus::Kernel(cursor.stage, node))))
        });
        let onclick = node.map(|(cursor, node)| {
            let reveal = store.on::<()>(Move::Reveal(cursor, node));
            Callback::from(move |event: MouseEvent| {
                if !focus::is_in(&event, "button") {
                    reveal.emit(())
                }
            })
        });
        let is_picked =
            node.is_some_and(is_selected) || members(row).iter().filter_map(first_node).any(is_selected);
        html! {
            <>
                <tr class={classes!(node.map(|_| "pickable"), is_picked.then_some("picked"))} {onclick}>
                    { for row.iter().enumerate().map(cell) }
                    if *is_wide && !table.columns.is_empty() { <td class="watch">{ watch.unwrap_or_default() }</td> }
                </tr>
                if is_open {
                    <tr class="members"><td colspan={(row.len() + 1).to_string()}>
                        <ul>{ for members(row).iter().take(MOST_MEMBERS).map(|member| html! { <li>{ prose(&store, member) }</li> }) }</ul>
                        if members(row).len() > MOST_MEMBERS { { format!("… and {} more", count(members(row).len() - MOST_MEMBERS)) } }
                    </td></tr>
                }
            </>
        }
    };
    // Hiding a row or two would save nothing.
    let visible = if table.rows.len() <= *shown + 2 { table.rows.len() } else { *shown };
    let (more, grown) = (shown.setter(), *shown * GROWTH);
    let label = format!("Show more ({} in all)", count(table.rows.len()));
    html! {
        <div class="table">
            <table class={(table.columns.first() == Some(&stage::PLACE)).then_some("placed")}>
                if !table.columns.is_empty() {
                    <thead><tr>
                        { for table.columns.iter().enumerate().map(heading) }
                        if *is_wide { <th><span class="unseen">{ "Replay" }</span></th> }
                    </tr></thead>
                }
                <tbody>{ for table.sorted(order).into_iter().take(visible).map(row) }</tbody>
            </table>
            if visible < table.rows.len() {
                { button("link more", &label, (move |_| more.set(grown)).into()) }
            }
        </div>
    }
}
