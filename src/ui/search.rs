//! The search box and its results.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::focus;
use super::store::use_store;
use crate::analysis::search::{Hit, search};
use crate::report::search::describe;
use crate::units::{count, plural};
use crate::view::Move;

const MOST_HITS: usize = 60;

#[function_component]
pub fn Search() -> Html {
    let (store, state) = use_store(|state| (state.session.clone(), state.view.active));
    let compilation = state.active();
    let (query, cursor, is_open) = (use_state(String::new), use_state(|| 0), use_state(|| false));
    let found = use_memo((state.session.clone(), state.view.active, (*query).clone()), |(.., query)| {
        if query.trim().is_empty() { None } else { Some(search(compilation?, query, MOST_HITS)) }
    });
    let hits =
        found.as_ref().as_ref().and_then(|found| found.as_ref().ok()).map_or(&[][..], |found| &found.hits);
    let moves: Vec<_> = hits.iter().map(|hit| Move::Find(hit.cursor, hit.node)).collect();
    let last = moves.len().saturating_sub(1);
    let choose = Callback::from(move |index: Option<usize>| {
        if let Some(&movement) = index.and_then(|index| moves.get(index)) {
            store.send(movement);
        }
        focus::move_to_centre();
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
    let (set_open, set_closed) = (is_open.setter(), is_open.setter());
    let onfocus = move |event: FocusEvent| {
        event.target_unchecked_into::<HtmlInputElement>().select();
        set_open.set(true);
    };
    use_effect_with(*cursor, |cursor| {
        if let Some(option) = gloo::utils::document().get_element_by_id(&format!("hit-{cursor}")) {
            option.scroll_into_view_with_bool(false);
        }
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
                <span>{ compilation.map(|it| describe(it, hit)) }</span>
            </li>
        }
    };
    let tally = if *is_open { found.as_ref().as_ref() } else { None }.map(|found| match found {
        Ok(found) if found.total > hits.len() => {
            format!("{} of {}", count(hits.len()), plural(found.total, "result"))
        }
        Ok(found) => plural(found.total, "result"),
        Err(problem) => format!("Not a regular expression: {problem}."),
    });
    html! {
        <div class="search">
            <input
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
                {onfocus}
                onblur={move |_| set_closed.set(false)}
            />
            <p class="unseen" role="status">{ tally.clone().unwrap_or_default() }</p>
            if let Some(tally) = tally {
                // Keeps the focus in the box until the click has landed.
                <div class="hits" onmousedown={|event: MouseEvent| event.prevent_default()}>
                    <ul id="hits" role="listbox" aria-label={format!("Results for {}", *query)}>
                        { for hits.iter().enumerate().map(option) }
                    </ul>
                    <p class="muted" aria-hidden="true">{ tally }</p>
                </div>
            }
        </div>
    }
}
