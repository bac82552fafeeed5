//! The dialog that saves and copies what is on screen.

use std::rc::Rc;

use wasm_bindgen::prelude::*;
use yew::prelude::*;

use super::app::Command;
use super::canvas::Canvas;
use super::widgets::{CopyButton, Dialog, button, checkbox};
use super::{assets, browser};
use crate::export::svg::Figure;
use crate::export::{self, Consent, Data, page};
use crate::picture::graph::Look;
use crate::view::{Session, Subject, ViewState};

const PAGE_CONTENTS: &str = "It holds the viewer, this view, the module's names, shapes, attributes and small \
    constants, every step and cost, the GPU's description, name scopes, and source file names with line numbers. \
    It holds no large constants, which may be weights.";
/// What browsers allow a canvas: pixels along a side, and in all.
const LARGEST_PNG: (f64, f64) = (16_000.0, 1e8);
/// Below this scale a picture's labels can't be read.
const SMALLEST_PNG_SCALE: f64 = 0.5;

#[derive(Clone, Properties, PartialEq)]
pub struct Props {
    pub session: Session,
    pub view: ViewState,
    pub look: Look,
    pub command: Callback<Command>,
    pub onclose: Callback<()>,
}

#[derive(Clone, Copy, PartialEq)]
enum Item {
    Graph,
    Chart,
    Data(Data),
}

const ITEMS: [(Item, &str, [&str; 2]); 5] = [
    (Item::Graph, "Graph", ["SVG", "PNG"]),
    (Item::Chart, "Chart", ["SVG", "PNG"]),
    (Item::Data(Data::Steps), "Steps", ["CSV", "JSON"]),
    (Item::Data(Data::Updates), "Priority updates", ["CSV", "JSON"]),
    (Item::Data(Data::Findings), "Findings", ["CSV", "JSON"]),
];

#[function_component]
pub fn ShareDialog(props: &Props) -> Html {
    let (consent, shared) = (use_state(Consent::default), Rc::new(props.clone()));
    let has_steps = !props.subject().timeline().log.steps.is_empty();
    let row = |(item, title, formats): (Item, &'static str, [&'static str; 2])| {
        let save = |format: &'static str| {
            let props = shared.clone();
            let onclick = move |_| props.save(item, title, format);
            html! { <button aria-label={format!("{title} as {format}")} {onclick}>{ format }</button> }
        };
        html! { <><dt>{ title }</dt><dd class="row">{ for formats.map(save) }</dd></> }
    };
    let agree = |set: fn(&mut Consent, bool)| {
        let consent = consent.clone();
        Callback::from(move |is_ticked| {
            let mut changed = *consent;
            set(&mut changed, is_ticked);
            consent.set(changed);
        })
    };
    let with_source = checkbox(
        "With source text",
        "The lines of dropped source files that ops come from",
        consent.source_text,
        agree(|it, on| it.source_text = on),
    );
    let with_directories = checkbox(
        "With directory names",
        "The full paths of source files and of the dump",
        consent.directories,
        agree(|it, on| it.directories = on),
    );
    let is_offered =
        |item: &(Item, _, _)| has_steps || matches!(item.0, Item::Graph | Item::Data(Data::Findings));
    let (for_page, for_report, agreed) = (shared.clone(), shared.clone(), *consent);
    let save_page = move |_| wasm_bindgen_futures::spawn_local(for_page.clone().save_page(agreed));
    let address = |()| gloo::utils::window().location().href().unwrap_or_default();
    html! {
        <Dialog title="Share" onclose={props.onclose.clone()}>
            <h3>{ "A page that opens anywhere, offline" }</h3>
            <p class="muted">{ PAGE_CONTENTS }</p>
            <div class="row">
                { button("primary", "Save as HTML", save_page.into()) }
                { with_source }
                { with_directories }
            </div>
            <h3>{ "Text" }</h3>
            <div class="row">
                <CopyButton label="Copy a link to this view" text={address} />
                <CopyButton
                    label="Copy a Markdown summary"
                    text={move |()| export::summary(&for_report.session)}
                />
            </div>
            <h3>{ "Pictures and data" }</h3>
            <dl class="exports">{ for ITEMS.into_iter().filter(is_offered).map(row) }</dl>
        </Dialog>
    }
}

impl Props {
    fn subject(&self) -> &Subject {
        self.session.subject(self.view.active)
    }

    fn complain(&self, problem: &str) {
        self.command.emit(Command::Complain(problem.to_owned()));
        self.onclose.emit(());
    }

    fn save(&self, item: Item, title: &str, format: &str) {
        let (subject, pane) = (self.subject(), self.view.pane(self.view.active));
        let name =
            format!("{}.{}", subject.title(), format!("{title}.{format}").to_lowercase().replace(' ', "-"));
        let download =
            |text: String, media_type| browser::download(&name, &browser::blob(text.as_bytes(), media_type));
        let figure = match item {
            Item::Data(data) if format == "CSV" => return download(data.csv(subject.timeline()), "text/csv"),
            Item::Data(data) => return download(data.json(subject.timeline()), "application/json"),
            Item::Graph => Figure::graph(subject, pane),
            Item::Chart => Figure::chart(&self.session, self.view.active, &self.view),
        };
        if format == "SVG" {
            download(figure.svg(&self.look), "image/svg+xml")
        } else {
            self.save_png(&figure, name)
        }
    }

    fn save_png(&self, figure: &Figure, name: String) {
        let (width, height) = (f64::from(figure.size().0), f64::from(figure.size().1));
        let scale =
            (LARGEST_PNG.0 / width.max(height)).min((LARGEST_PNG.1 / (width * height)).sqrt()).min(2.0);
        if scale < SMALLEST_PNG_SCALE {
            return self.complain("This graph is too large for a PNG. Save it as SVG, or switch to Nearby.");
        }
        let mut canvas = Canvas::new(browser::create("canvas"));
        canvas.begin_at(figure.size(), scale, self.look.theme.surface);
        figure.draw(&mut canvas, &self.look);
        let done = Closure::once_into_js(move |png: Option<web_sys::Blob>| {
            png.iter().for_each(|png| browser::download(&name, png))
        });
        let _ = canvas.element.to_blob(done.unchecked_ref());
    }

    async fn save_page(self: Rc<Self>, consent: Consent) {
        let Some(viewer) = assets::viewer().await else {
            return self.complain(
                "The viewer could not be downloaded to go into the file. Reload the page and try again.",
            );
        };
        let html = viewer.page(Some(&page::encode(&self.session, &self.view, consent)));
        browser::download(
            &format!("{}.html", self.session.first.title()),
            &browser::blob(html.as_bytes(), "text/html"),
        );
    }
}
