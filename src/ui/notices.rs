//! Progress, errors and questions, which float over whatever is open.

use yew::prelude::*;

use super::app::Command;
use super::browser;
use super::files::{self, Origin, Status};
use super::widgets::{Icon, button, icon_button, send};
use crate::analysis::compare::Side;
use crate::units;

/// What a link needs from the user.
#[derive(Clone, PartialEq)]
pub enum Request {
    /// Leave to download from another host.
    Download(Side, String),
    /// A local file, by name.
    File(Side, String),
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub status: Option<Status>,
    pub request: Option<Request>,
    pub problems: Vec<String>,
    pub command: Callback<Command>,
}

#[function_component]
pub fn Notices(Props { status, request, problems, command }: &Props) -> Html {
    let dismiss = || icon_button(Icon::Close, "Dismiss", send(command, Command::Dismiss));
    html! {
        <div class="notices">
            { for status.iter().map(|status| progress(status, command)) }
            if let Some(request) = request {
                <div class="notice request" role="status">{ question(request, command) }{ dismiss() }</div>
            }
            if !problems.is_empty() {
                <div class="notice problem">
                    <div role="alert">{ for problems.iter().map(|it| message(it)) }</div>
                    { dismiss() }
                </div>
            }
        </div>
    }
}

/// Messages are written for a terminal too, with code between backticks.
fn message(text: &str) -> Html {
    let piece = |(index, text): (usize, &str)| {
        if index % 2 == 1 {
            html! { <code>{ text }</code> }
        } else {
            text.into()
        }
    };
    let is_paired = text.matches('`').count().is_multiple_of(2);
    html! { <p>{ if is_paired { text.split('`').enumerate().map(piece).collect() } else { Html::from(text) } }</p> }
}

fn progress(status: &Status, command: &Callback<Command>) -> Html {
    let known = status.progress.filter(|progress| progress.total > 0);
    let amount = known.map(|it| format!(" · {} of {}", units::bytes(it.done), units::bytes(it.total)));
    let percent = known.map_or(0, |it| it.done * 100 / it.total);
    html! {
        <div class="notice loading" role="status">
            <div>
                <p class="name">{ &status.title }</p>
                <p class="muted">{ status.phase }{ amount }</p>
                <progress max="100" value={percent.to_string()} aria-label="Progress" />
            </div>
            { button("", "Cancel", send(command, Command::Cancel)) }
        </div>
    }
}

fn question(request: &Request, command: &Callback<Command>) -> Html {
    let (lead, name, rest, label, action) = match request {
        Request::Download(side, address) => {
            let label = format!("Download from {}", files::foreign_host(address).unwrap_or_default());
            let open = Command::Open(*side, Origin::Web(address.clone()));
            ("This link opens a file on another host: ", address, "", label, open)
        }
        Request::File(side, name) => {
            let lead =
                if *side == Side::A { "This link is a view of " } else { "This link compares it with " };
            (
                lead,
                name,
                ". The file isn't in the link: choose your copy.",
                "Choose the file".to_owned(),
                Command::Pick(*side, false),
            )
        }
    };
    html! {
        <><p>{ lead }<code>{ name }</code>{ rest }</p>{ button("primary", &label, send(command, action)) }</>
    }
}

/// After a panic nothing else runs, so this writes to the page directly.
pub fn show_crash(message: &str) {
    let alert: web_sys::Element = browser::create("p");
    alert.set_class_name("notice problem crash");
    let _ = alert.set_attribute("role", "alert");
    alert.set_text_content(Some(&format!(
        "fusionscope has stopped. Reload the page, and please report this: {message}"
    )));
    let _ = gloo::utils::body().append_child(&alert);
    web_sys::console::error_1(&message.into());
}
