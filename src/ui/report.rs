//! Shows the analysis's prose and sections, with their links.

use std::rc::Rc;

use yew::prelude::*;

use super::widgets::{button, send};
use crate::analysis::compare::Side;
use crate::analysis::{Block, Cell, Piece, Prose, Section, Table};
use crate::units::count;
use crate::view::{Action, Move, Selection};

/// How many rows or items show at first, and by what factor "more" grows that.
const FIRST_ROWS: usize = 8;
const GROWTH: usize = 6;

/// Where links lead.
#[derive(Clone, Copy)]
pub struct Links<'a> {
    pub act: &'a Callback<Action>,
    pub side: Side,
}

impl Links<'_> {
    pub fn prose(self, prose: &Prose) -> Html {
        let link =
            |text: &str, side, movement| button("link", text, send(self.act, Action::Move(side, movement)));
        let piece = |piece: &Piece| match piece {
            Piece::Text(text) => text.into(),
            Piece::Code(text) => html! { <code>{ text }</code> },
            Piece::Node(name, node) => link(name, self.side, Move::Reveal(*node)),
            Piece::Edge(words, producer, user) => {
                link(words, self.side, Move::Select(Some(Selection::Edge(*producer, *user))))
            }
            Piece::Step(words, step) => link(words, self.side, Move::Seek(*step)),
            Piece::OtherNode(name, node) => link(name, Side::B, Move::Reveal(*node)),
            Piece::OtherStep(words, step) => link(words, Side::B, Move::Seek(*step)),
            Piece::Inferred => {
                html! { <>{ " " }<span class="inferred" title="XLA did not log this">{ "inferred" }</span></> }
            }
        };
        prose.0.iter().map(piece).collect()
    }

    pub fn sections(self, sections: Vec<Section>) -> Html {
        let section = |section: Section| {
            html! {
                <section>
                    <h2>{ section.title }</h2>
                    { for section.blocks.into_iter().map(|block| self.block(block)) }
                </section>
            }
        };
        sections.into_iter().map(section).collect()
    }

    fn block(self, block: Block) -> Html {
        let table =
            |table| html! { <TableView table={Rc::new(table)} act={self.act.clone()} side={self.side} /> };
        match block {
            Block::Paragraph(prose) => html! { <p>{ self.prose(&prose) }</p> },
            Block::Code(text) => html! { <pre tabindex="0">{ text }</pre> },
            Block::Fields(fields) => {
                html! {
                    <dl>
                        { for fields.iter().map(|(label, value)| html! { <><dt>{label}</dt><dd>{self.prose(value)}</dd></> }) }
                    </dl>
                }
            }
            Block::List(items) => table(Table {
                columns: Vec::new(),
                rows: items.into_iter().map(|item| vec![Cell::Text(item)]).collect(),
            }),
            Block::Table(content) => table(content),
        }
    }
}

#[derive(Properties, PartialEq)]
struct TableProps {
    table: Rc<Table>,
    act: Callback<Action>,
    side: Side,
}

/// A table that sorts by any column, and shows more rows on request.
#[function_component]
fn TableView(TableProps { table, act, side }: &TableProps) -> Html {
    let (order, shown) = (use_state(|| None::<(usize, bool)>), use_state(|| FIRST_ROWS));
    use_effect_with(*shown, |_| super::focus::restore());
    let links = Links { act, side: *side };
    let is_numeric = |column| table.is_numeric(column);
    let heading = |(column, title): (usize, &&'static str)| {
        let current = order.filter(|&(sorted, _)| sorted == column).map(|(_, is_descending)| is_descending);
        let (order, next) = (order.setter(), Some((column, current.map_or(is_numeric(column), |it| !it))));
        html! {
            <th
                class={is_numeric(column).then_some("number")}
                aria-sort={current.map(|it| if it { "descending" } else { "ascending" })}
            >
                { button("", title, (move |_| order.set(next)).into()) }
            </th>
        }
    };
    let cell = |cell: &Cell| match cell {
        Cell::Text(prose) => html! { <td>{ links.prose(prose) }</td> },
        other => html! { <td class="number">{ other.to_string() }</td> },
    };
    // Hiding a row or two would save nothing.
    let visible = if table.rows.len() <= *shown + 2 { table.rows.len() } else { *shown };
    let rows = table.sorted(*order).into_iter().take(visible);
    let (more, grown) = (shown.setter(), *shown * GROWTH);
    let label = format!("Show more ({} in all)", count(table.rows.len()));
    html! {
        <div class="table">
            <table>
                if !table.columns.is_empty() {
                    <thead><tr>{ for table.columns.iter().enumerate().map(heading) }</tr></thead>
                }
                <tbody>
                    { for rows.map(|row| html! { <tr>{for row.iter().map(cell)}</tr> }) }
                </tbody>
            </table>
            if visible < table.rows.len() {
                { button("link more", &label, (move |_| more.set(grown)).into()) }
            }
        </div>
    }
}
