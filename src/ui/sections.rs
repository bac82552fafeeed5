//! Shows a report's prose and sections, with their links.

use std::rc::Rc;

use yew::prelude::*;

use super::store::Store;
use super::table::TableView;
use crate::report::{Block, Cell, Piece, Prose, Section, Table};

use crate::view::Action;

/// A shorter name stays on one line.
const LONG_NAME: usize = 22;

/// Lets a line break inside a long name scope or kernel name, which a browser would take for one word.
fn breakable(text: &str, separator: char) -> Html {
    if text.len() < LONG_NAME || !text.contains(separator) {
        return text.into();
    }
    text.split_inclusive(separator).map(|piece| html! { <>{ piece }<wbr /></> }).collect()
}

pub fn prose(store: &Store, prose: &Prose) -> Html {
    let piece = |piece: &Piece| match piece {
        Piece::Text(text) => breakable(text, '/'),
        Piece::Code(text) => html! { <code>{ text }</code> },
        Piece::Link(text, target, side) => {
            html! { <button class="link" onclick={store.on(Action::follow(*target, *side))}>{ breakable(text, '_') }</button> }
        }
        Piece::Inferred => {
            html! { <>{ " " }<span class="inferred" title="XLA did not log this">{ "inferred" }</span></> }
        }
    };
    prose.0.iter().map(piece).collect()
}

/// For the panel beside the centre.
pub fn sections(store: &Store, sections: Vec<Section>) -> Html {
    all(store, sections, false)
}

/// For the centre, where tables are longer and their rows can be picked.
pub fn wide_sections(store: &Store, sections: Vec<Section>) -> Html {
    all(store, sections, true)
}

fn all(store: &Store, sections: Vec<Section>, is_wide: bool) -> Html {
    // The browser lays out every row again when a table is sorted, so there are no more than fill a tall screen.
    let first_rows = if is_wide && sections.len() == 1 { 40 } else { 8 };
    let section = |section: Section| {
        let name = section.key();
        html! { <section><h2>{ section.title }</h2>{ for section.blocks.into_iter().map(|it| block(store, &name, it, (first_rows, is_wide))) }</section> }
    };
    sections.into_iter().map(section).collect()
}

fn block(store: &Store, name: &str, block: Block, (first_rows, is_wide): (usize, bool)) -> Html {
    let table =
        |table| html! { <TableView table={Rc::new(table)} name={name.to_owned()} {first_rows} {is_wide} /> };
    match block {
        Block::Heading(text) => html! { <h3>{ text }</h3> },
        Block::Paragraph(text) => html! { <p>{ prose(store, &text) }</p> },
        Block::Code(text) => html! { <pre tabindex="0">{ text }</pre> },
        Block::Fields(fields) => html! {
            <dl>{ for fields.iter().map(|(label, value)| html! { <div><dt>{label}</dt><dd>{prose(store, value)}</dd></div> }) }</dl>
        },
        Block::List(items) => table(Table {
            columns: Vec::new(),
            rows: items.into_iter().map(|item| vec![Cell::Text(item)]).collect(),
        }),
        Block::Table(content) => table(content),
    }
}
