//! Shows a report's prose and sections, with their links.

use std::rc::Rc;

use yew::prelude::*;

use super::focus;
use super::store::{Store, use_store};
use super::widgets::button;
use crate::report::{Block, Cell, Order, Piece, Prose, Section, Table};
use crate::units::count;
use crate::view::Action;

/// How many rows or items show at first, and by what factor "more" grows that.
const FIRST_ROWS: usize = 8;
const GROWTH: usize = 6;

pub fn prose(store: &Store, prose: &Prose) -> Html {
    let piece = |piece: &Piece| match piece {
        Piece::Text(text) => text.into(),
        Piece::Code(text) => html! { <code>{ text }</code> },
        Piece::Link(text, target, side) => button("link", text, store.on(Action::follow(*target, *side))),
        Piece::Inferred => {
            html! { <>{ " " }<span class="inferred" title="XLA did not log this">{ "inferred" }</span></> }
        }
    };
    prose.0.iter().map(piece).collect()
}

pub fn sections(store: &Store, sections: Vec<Section>) -> Html {
    let section = |section: Section| {
        let name = section.key();
        html! { <section><h2>{ section.title }</h2>{ for section.blocks.into_iter().map(|it| block(store, &name, it)) }</section> }
    };
    sections.into_iter().map(section).collect()
}

fn block(store: &Store, name: &str, block: Block) -> Html {
    let table = |table| html! { <TableView table={Rc::new(table)} name={name.to_owned()} /> };
    match block {
        Block::Paragraph(text) => html! { <p>{ prose(store, &text) }</p> },
        Block::Code(text) => html! { <pre tabindex="0">{ text }</pre> },
        Block::Fields(fields) => html! {
            <dl>{ for fields.iter().map(|(label, value)| html! { <><dt>{label}</dt><dd>{prose(store, value)}</dd></> }) }</dl>
        },
        Block::List(items) => table(Table {
            columns: Vec::new(),
            rows: items.into_iter().map(|item| vec![Cell::Text(item)]).collect(),
        }),
        Block::Table(content) => table(content),
    }
}

#[derive(Properties, PartialEq)]
struct TableProps {
    table: Rc<Table>,
    /// Its key among the view's sort orders.
    name: String,
}

/// A table that sorts by any column, and shows more rows on request.
#[function_component]
fn TableView(TableProps { table, name }: &TableProps) -> Html {
    let (store, state) = use_store(|state| state.view.orders.clone());
    let (order, shown) = (state.view.orders.get(name).copied(), use_state(|| FIRST_ROWS));
    use_effect_with(*shown, |_| focus::restore());
    let heading = |(column, title): (usize, &&'static str)| {
        let current = order.filter(|order| order.column == column).map(|order| order.is_descending);
        let next = Order { column, is_descending: current.map_or(table.is_numeric(column), |it| !it) };
        html! {
            <th
                class={table.is_numeric(column).then_some("number")}
                aria-sort={current.map(|it| if it { "descending" } else { "ascending" })}
            >
                { button("", title, store.on(Action::Sort(name.clone(), next))) }
            </th>
        }
    };
    let cell = |cell: &Cell| match cell {
        Cell::Text(text) => html! { <td>{ prose(&store, text) }</td> },
        other => html! { <td class="number">{ other.to_string() }</td> },
    };
    // Hiding a row or two would save nothing.
    let visible = if table.rows.len() <= *shown + 2 { table.rows.len() } else { *shown };
    let rows = table.sorted(order).into_iter().take(visible);
    let (more, grown) = (shown.setter(), *shown * GROWTH);
    let label = format!("Show more ({} in all)", count(table.rows.len()));
    html! {
        <div class="table">
            <table>
                if !table.columns.is_empty() {
                    <thead><tr>{ for table.columns.iter().enumerate().map(heading) }</tr></thead>
                }
                <tbody>{ for rows.map(|row| html! { <tr>{for row.iter().map(cell)}</tr> }) }</tbody>
            </table>
            if visible < table.rows.len() {
                { button("link more", &label, (move |_| more.set(grown)).into()) }
            }
        </div>
    }
}
