//! The dialog that saves and copies what is on screen.

use wasm_bindgen::prelude::*;
use yew::prelude::*;

use super::canvas::Canvas;
use super::store::{self, Store, use_store};
use super::widgets::{CopyButton, button, checkbox};
use super::{assets, browser};
use crate::export::svg::Figure;
use crate::export::{self, Consent, Data, page};
use crate::program::file_name;
use crate::view::{Event, Session};

const PAGE_CONTENTS: &str = "It holds the viewer, this view, the module's names, shapes, attributes and small \
    constants, every step and cost, the GPU's description, name scopes, and source file names with line numbers. \
    It holds no large constants, which may be weights.";
/// What browsers allow a canvas: pixels along a side, and in all.
const LARGEST_PNG: (f64, f64) = (16_000.0, 1e8);
/// Below this scale a picture's labels can't be read.
const SMALLEST_PNG_SCALE: f64 = 0.5;

#[derive(Clone, Copy, PartialEq)]
enum Item {
    Graph,
    Chart,
    Data(Data),
}

const ITEMS: [(Item, &str, [&str; 2]); 6] = [
    (Item::Graph, "Graph", ["SVG", "PNG"]),
    (Item::Chart, "Chart", ["SVG", "PNG"]),
    (Item::Data(Data::Steps), "Steps", ["CSV", "JSON"]),
    (Item::Data(Data::Updates), "Priority updates", ["CSV", "JSON"]),
    (Item::Data(Data::Kernels), "Kernels", ["CSV", "JSON"]),
    (Item::Data(Data::Findings), "Findings", ["CSV", "JSON"]),
];

#[function_component]
pub fn Share() -> Html {
    let ((store, state), consent) = (use_store(|_| ()), use_state(Consent::default));
    let sharing = Sharing { store, consent: *consent };
    let has_steps = state.replay().is_some();
    let row = |(item, title, formats): (Item, &'static str, [&'static str; 2])| {
        let save = |format: &'static str| {
            let sharing = sharing.clone();
            html! { <button aria-label={format!("{title} as {format}")} onclick={move |_| sharing.save(item, title, format)}>{ format }</button> }
        };
        html! { <><dt>{ title }</dt><dd class="row">{ for formats.map(save) }</dd></> }
    };
    let (agreed, set_source, set_directories) = (*consent, consent.setter(), consent.setter());
    let with_source = Callback::from(move |source_text| set_source.set(Consent { source_text, ..agreed }));
    let with_directories =
        Callback::from(move |directories| set_directories.set(Consent { directories, ..agreed }));
    let is_offered = |item: &(Item, _, _)| {
        has_steps
            || matches!(item.0, Item::Graph | Item::Data(Data::Kernels | Data::Findings))
            || item.0 == Item::Chart && state.active().is_some_and(|it| it.measurement.is_some())
    };
    let (for_page, for_link, for_summary) = (sharing.clone(), sharing.clone(), sharing.clone());
    let save_page = move |_| wasm_bindgen_futures::spawn_local(for_page.clone().save_page());
    html! {
        <>
            <div class="row">
                { checkbox("With source text", "The lines of dropped source files that ops come from", agreed.source_text, with_source) }
                { checkbox("With directory names", "The full paths of source files and of the dump", agreed.directories, with_directories) }
            </div>
            <h3>{ "A page that opens anywhere, offline" }</h3>
            <p class="muted">{ PAGE_CONTENTS }</p>
            <div class="row">{ button("primary", "Save as HTML", save_page.into()) }</div>
            <h3>{ "Text" }</h3>
            <div class="row">
                <CopyButton label="Copy a link to this view" text={move |()| for_link.link()} />
                <CopyButton label="Copy a Markdown summary" text={move |()| export::summary(&for_summary.session())} />
            </div>
            <h3>{ "Pictures and data" }</h3>
            <dl class="exports">{ for ITEMS.into_iter().filter(is_offered).map(row) }</dl>
        </>
    }
}

#[derive(Clone)]
struct Sharing {
    store: Store,
    consent: Consent,
}

impl Sharing {
    fn open_session(&self) -> Session {
        self.store.state().session.clone().expect("the dialog is only offered while something is open")
    }

    /// The session as it may be handed on.
    fn session(&self) -> Session {
        export::shareable(&self.open_session(), self.consent)
    }

    /// The address of a page that is a file would give away where it lies, so only its name is kept.
    fn link(&self) -> String {
        let (location, link) = (gloo::utils::window().location(), self.store.state().link());
        let address = location.href().unwrap_or_default();
        let address = address.split('#').next().unwrap_or_default();
        format!("{}{link}", if address.starts_with("http") { address } else { file_name(address) })
    }

    fn save(&self, item: Item, title: &str, format: &str) {
        let (session, state) = (self.session(), self.store.state());
        let compilation = session.side(state.view.active);
        let name = format!(
            "{}.{}",
            file_name(compilation.name()),
            format!("{title}.{format}").to_lowercase().replace(' ', "-")
        );
        let download =
            |text: String, media_type| browser::download(&name, &browser::blob(text.as_bytes(), media_type));
        let figure = match item {
            Item::Data(data) if format == "CSV" => return download(data.csv(compilation), "text/csv"),
            Item::Data(data) => return download(data.json(compilation), "application/json"),
            Item::Graph => Figure::graph(&session, &state.view.carried(&self.open_session(), &session)),
            Item::Chart => Figure::chart(&session, &state.view.carried(&self.open_session(), &session)),
        };
        if format == "SVG" {
            download(figure.svg(store::theme(&state)), "image/svg+xml")
        } else {
            self.save_png(&figure, name)
        }
    }

    fn save_png(&self, figure: &Figure, name: String) {
        let (width, height, theme) =
            (f64::from(figure.size().0), f64::from(figure.size().1), store::theme(&self.store.state()));
        let scale =
            (LARGEST_PNG.0 / width.max(height)).min((LARGEST_PNG.1 / (width * height)).sqrt()).min(2.0);
        if scale < SMALLEST_PNG_SCALE {
            return self.store.send(Event::Complain(
                "This graph is too large for a PNG. Save it as SVG, or switch to Nearby.".into(),
            ));
        }
        let mut canvas = Canvas::new(browser::create("canvas"));
        canvas.begin_at(figure.size(), scale, theme.surface);
        figure.draw(&mut canvas, theme);
        let done = Closure::once_into_js(move |png: Option<web_sys::Blob>| {
            if let Some(png) = png {
                browser::download(&name, &png);
            }
        });
        let _ = canvas.element.to_blob(done.unchecked_ref());
    }

    async fn save_page(self) {
        let (session, view) = (self.open_session(), self.store.state().view.clone());
        let Some(viewer) = assets::viewer().await else {
            let problem =
                "The viewer could not be downloaded to go into the file. Reload the page and try again.";
            return self.store.send(Event::Complain(problem.into()));
        };
        let html = viewer.page(Some(&page::encode(&session, &view, self.consent)));
        let name = export::Rule::of(&session, self.consent).apply(&session.first.name().to_owned());
        browser::download(
            &format!("{}.html", file_name(&name)),
            &browser::blob(html.as_bytes(), "text/html"),
        );
    }
}
