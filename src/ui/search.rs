//! The search box and its results.

use std::rc::Rc;

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::focus;
use crate::analysis::compare::Side;
use crate::analysis::why::search::{Hit, Hits, search};
use crate::units::{count, plural};
use crate::view::{Action, Move, Subject};

const MOST_HITS: usize = 60;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub subject: Rc<Subject>,
    pub side: Side,
    pub input: NodeRef,
    pub act: Callback<Action>,
}

/// Kernels of the final module that a profiler would call this come first.
fn find(subject: &Subject, query: &str) -> Result<Hits, String> {
    let timeline = subject.timeline();
    let mut found = search(timeline, query, MOST_HITS)?;
    if let Some(kernel) = subject.document.companions.find_kernel(query.trim()) {
        let relation = if kernel.ambiguous { "may be in (ambiguous)" } else { "is in (inferred)" };
        let hit = |&node| Hit {
            node,
            name: timeline.name(node, timeline.end()).to_owned(),
            detail: format!("{relation} {}", kernel.name),
        };
        found.hits.splice(0..0, kernel.fusions.iter().take(MOST_HITS).map(hit));
        found.total += kernel.fusions.len();
    }
    Ok(found)
}

#[function_component]
pub fn Search(Props { subject, side, input, act }: &Props) -> Html {
    let (query, cursor, is_open) = (use_state(String::new), use_state(|| 0), use_state(|| false));
    let found = use_memo((subject.clone(), (*query).clone()), |(subject, query)| {
        (!query.trim().is_empty()).then(|| find(subject, query))
    });
    let hits =
        found.as_ref().as_ref().and_then(|found| found.as_ref().ok()).map_or(&[][..], |found| &found.hits);
    let nodes: Vec<_> = hits.iter().map(|hit| hit.node).collect();
    let last = nodes.len().saturating_sub(1);

    let (side, act) = (*side, act.clone());
    let choose = Callback::from(move |index: Option<usize>| {
        index
            .and_then(|index| nodes.get(index))
            .into_iter()
            .for_each(|&node| act.emit(Action::Move(side, Move::Reveal(node))));
        focus::move_to(focus::GRAPH);
    });
    let oninput = {
        let (query, cursor) = (query.setter(), cursor.setter());
        move |event: InputEvent| {
            query.set(event.target_unchecked_into::<HtmlInputElement>().value());
            cursor.set(0);
        }
    };
    let onkeydown = {
        let (cursor, choose) = (cursor.clone(), choose.clone());
        move |event: KeyboardEvent| {
            match event.key().as_str() {
                "ArrowDown" => cursor.set((*cursor + 1).min(last)),
                "ArrowUp" => cursor.set(cursor.saturating_sub(1)),
                "Enter" => choose.emit(Some(*cursor)),
                "Escape" => choose.emit(None),
                _ => return,
            }
            event.prevent_default();
        }
    };
    let set_open = |is: bool| {
        Callback::from({
            let is_open = is_open.setter();
            move |_: FocusEvent| is_open.set(is)
        })
    };
    use_effect_with(*cursor, |cursor| {
        let option = gloo::utils::document().get_element_by_id(&format!("hit-{cursor}"));
        option.inspect(|option| option.scroll_into_view_with_bool(false));
    });

    let option = |(index, hit): (usize, &Hit)| {
        html! {
            <li
                id={format!("hit-{index}")}
                role="option"
                aria-selected={(index == *cursor).to_string()}
                onclick={choose.reform(move |_| Some(index))}
            >
                <b>{ &hit.name }</b>
                <span>{ &hit.detail }</span>
            </li>
        }
    };
    let tally = found.as_ref().as_ref().filter(|_| *is_open).map(|found| match found {
        Ok(found) if found.total > hits.len() => {
            format!("{} of {}", count(hits.len()), plural(found.total, "result"))
        }
        Ok(found) => plural(found.total, "result"),
        Err(problem) => problem.clone(),
    });
    html! {
        <div class="search">
            <input
                ref={input}
                type="search"
                role="combobox"
                aria-label="Search"
                aria-controls="hits"
                aria-expanded={tally.is_some().to_string()}
                aria-activedescendant={(tally.is_some() && !hits.is_empty()).then(|| format!("hit-{}", *cursor))}
                placeholder="Search names, shapes, reasons"
                title="Search ( / )"
                spellcheck="false"
                autocomplete="off"
                {oninput}
                {onkeydown}
                onfocus={set_open(true)}
                onblur={set_open(false)}
            />
            <p class="unseen" role="status">{ tally.clone().unwrap_or_default() }</p>
            if let Some(tally) = tally {
                // Keeps the focus in the box until the click has landed.
                <div class="hits" onmousedown={|event: MouseEvent| event.prevent_default()}>
                    <ul id="hits" role="listbox" aria-label="Results">
                        { for hits.iter().enumerate().map(option) }
                    </ul>
                    <p class="muted" aria-hidden="true">{ tally }</p>
                </div>
            }
        </div>
    }
}
