//! Small controls that several components use.

use web_sys::{HtmlDialogElement, HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::browser;
use crate::layout::Point;
use crate::picture::Colour;

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    Start,
    PreviousRound,
    Previous,
    Play,
    Pause,
    Next,
    NextRound,
    End,
    ZoomIn,
    ZoomOut,
    Fit,
    Theme,
    Help,
    Close,
    Widen,
    Target,
}

impl Icon {
    /// A path on a 16 × 16 grid, and whether it is filled.
    fn path(self) -> (&'static str, bool) {
        match self {
            Self::Start => ("M4 3.5v9M12.5 4v8L6.5 8z", true),
            Self::PreviousRound => ("M7.5 4l-4 4 4 4M12.5 4l-4 4 4 4", false),
            Self::Previous => ("M10 4L6 8l4 4", false),
            Self::Play => ("M5 3.2v9.6L13 8z", true),
            Self::Pause => ("M4.5 3.5H6v9H4.5zM10 3.5h1.5v9H10z", true),
            Self::Next => ("M6 4l4 4-4 4", false),
            Self::NextRound => ("M3.5 4l4 4-4 4M8.5 4l4 4-4 4", false),
            Self::End => ("M12 3.5v9M3.5 4v8l6-4z", true),
            Self::ZoomIn => ("M8 3.5v9M3.5 8h9", false),
            Self::ZoomOut => ("M3.5 8h9", false),
            Self::Fit => ("M3 6V3h3M10 3h3v3M13 10v3h-3M6 13H3v-3", false),
            Self::Theme => ("M13.2 9.6A5.6 5.6 0 0 1 6.4 2.8a5.6 5.6 0 1 0 6.8 6.8z", false),
            Self::Help => ("M5.5 5.7a2.5 2.5 0 1 1 3.7 2.2C8.4 8.4 8 8.9 8 9.8M8 12.6v.1", false),
            Self::Target => {
                ("M8 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM8 1.5V4M8 12v2.5M1.5 8H4M12 8h2.5M8 8v.1", false)
            }
            Self::Close => ("M4 4l8 8M12 4l-8 8", false),
            Self::Widen => ("M2.5 8h11M5 5.5L2.5 8 5 10.5M11 5.5L13.5 8 11 10.5", false),
        }
    }
}

/// A button whose label is its tooltip, and is read out by screen readers.
pub fn icon_button(icon: Icon, label: &'static str, onclick: Callback<MouseEvent>) -> Html {
    let (path, is_filled) = icon.path();
    html! {
        <button class="icon" title={label} {onclick}>
            <svg viewBox="0 0 16 16" aria-hidden="true">
                <path d={path} fill={if is_filled { "currentColor" } else { "none" }} />
            </svg>
            <span class="unseen">{ label }</span>
        </button>
    }
}

pub fn button(class: &'static str, label: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button {class} {onclick}>{ label }</button> }
}

/// A row of buttons of which one is pressed. Each has a label, a tooltip, and whether it is the one.
pub fn choice(
    options: impl IntoIterator<Item = (&'static str, &'static str, bool, Callback<MouseEvent>)>,
) -> Html {
    fn option(
        (label, title, is_on, onclick): (&'static str, &'static str, bool, Callback<MouseEvent>),
    ) -> Html {
        html! { <button aria-pressed={is_on.to_string()} {title} {onclick}>{ label }</button> }
    }
    html! { <div class="choice">{ for options.into_iter().map(option) }</div> }
}

pub fn checkbox(label: &str, title: &'static str, checked: bool, changed: Callback<bool>) -> Html {
    let onchange = changed.reform(|event: Event| event.target_unchecked_into::<HtmlInputElement>().checked());
    html! { <label class="check" {title}><input type="checkbox" {checked} {onchange} />{ label }</label> }
}

pub fn swatch(colour: Colour) -> Html {
    html! { <i class="swatch" style={format!("background:{colour}")} /> }
}

pub fn logo() -> Html {
    let icon = Html::from_html_unchecked(include_str!("../../static/icon.svg").trim_end().into());
    html! { <><span class="logo" aria-hidden="true">{ icon }</span>{ "fusionscope" }</> }
}

#[derive(Properties, PartialEq)]
pub struct MenuProps {
    pub label: &'static str,
    pub options: std::rc::Rc<Vec<String>>,
    pub chosen: usize,
    pub onchoose: Callback<usize>,
}

#[function_component]
pub fn Menu(MenuProps { label, options, chosen, onchoose }: &MenuProps) -> Html {
    let (select, chosen) = (use_node_ref(), *chosen as i32);
    // Once the user has picked an option, the `selected` attribute no longer moves the choice.
    let element = select.clone();
    use_effect(move || {
        if let Some(select) = element.cast::<HtmlSelectElement>() {
            select.set_selected_index(chosen);
        }
    });
    let onchange = onchoose
        .reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().selected_index() as usize);
    html! {
        <select ref={select} aria-label={*label} title={*label} {onchange}>
            { for options.iter().map(|option| html! { <option>{option}</option> }) }
        </select>
    }
}

#[derive(Properties, PartialEq)]
pub struct CopyProps {
    pub label: &'static str,
    /// Makes the text when it is wanted.
    pub text: Callback<(), String>,
}

#[function_component]
pub fn CopyButton(CopyProps { label, text }: &CopyProps) -> Html {
    const SHOWN_MS: u32 = 1800;
    let outcome = use_state(|| None);
    let (text, setter) = (text.clone(), outcome.setter());
    let onclick = move |_| {
        let (text, setter) = (text.emit(()), setter.clone());
        wasm_bindgen_futures::spawn_local(async move {
            setter.set(Some(if browser::copy(&text).await { "Copied" } else { "The browser refused" }));
            gloo::timers::future::TimeoutFuture::new(SHOWN_MS).await;
            setter.set(None);
        });
    };
    html! {
        <>
            <button class="copy" {onclick}>{ outcome.unwrap_or(label) }</button>
            <span class="unseen" role="status">{ outcome.unwrap_or_default() }</span>
        </>
    }
}

#[derive(Properties, PartialEq)]
pub struct ModalProps {
    pub title: &'static str,
    pub onclose: Callback<()>,
    pub children: Html,
}

/// A modal dialog. The browser keeps the focus in it, and closes it on Escape.
#[function_component]
pub fn Modal(ModalProps { title, onclose, children }: &ModalProps) -> Html {
    let dialog = use_node_ref();
    use_effect_with(dialog.clone(), |dialog| {
        if let Some(dialog) = dialog.cast::<HtmlDialogElement>() {
            let _ = dialog.show_modal();
        }
    });
    let element = dialog.clone();
    let close = Callback::from(move |_| {
        if let Some(dialog) = element.cast::<HtmlDialogElement>() {
            dialog.close();
        }
    });
    html! {
        <dialog ref={dialog} aria-label={*title} onclose={onclose.reform(drop)}>
            <div class="dialog-head"><h2>{ title }</h2>{ icon_button(Icon::Close, "Close", close) }</div>
            { children.clone() }
        </dialog>
    }
}

/// A title, lines of facts, and last a verdict, which may be empty.
pub fn tooltip(lines: &[String], at: Point, (width, height): (f32, f32)) -> Html {
    let [title, facts @ .., verdict] = lines else { return Html::default() };
    // It opens towards the middle, so that it stays on the canvas.
    let horizontal = match at.x > width / 2.0 {
        true => format!("right:{}px", width - at.x + 12.0),
        false => format!("left:{}px", at.x + 14.0),
    };
    let vertical = match at.y > height / 2.0 {
        true => format!("bottom:{}px", height - at.y + 14.0),
        false => format!("top:{}px", at.y + 18.0),
    };
    html! {
        <div class="tooltip" style={format!("{horizontal};{vertical}")}>
            <p><b>{ title }</b></p>
            { for facts.iter().map(|line| html! { <p>{ line }</p> }) }
            <p class="muted">{ verdict }</p>
        </div>
    }
}
