//! The page's own scripts and modules, whether they lie beside it or are packed inside it.

use gloo::utils::document;

use super::browser;
use crate::export::page::{self, Part, Viewer};

/// A hash of the sources. A worker's first message is its own, so a page never works with another build's.
pub const BUILD: &str = env!("FUSIONSCOPE_BUILD");

/// Whether the page is one HTML file, without a site around it.
pub fn is_one_file() -> bool {
    document().get_element_by_id(Part::WorkerModule.id()).is_some()
}

/// The bytes of a part: gzipped if the page is one file, and plain otherwise.
async fn stored(part: Part) -> Option<Vec<u8>> {
    let address = match document().get_element_by_id(part.id()) {
        Some(element) => element.get_attribute("href").or(element.get_attribute("src"))?,
        // Trunk puts no hash in a worker's names. The query keeps an older build's out of the cache's answer.
        None => format!("worker{}?{BUILD}", part.suffix()),
    };
    browser::fetch_own(&address).await
}

pub async fn load(part: Part) -> Option<Vec<u8>> {
    let bytes = stored(part).await?;
    if is_one_file() { page::gunzip(&bytes) } else { Some(bytes) }
}

/// All parts, to be saved.
pub async fn viewer() -> Option<Viewer> {
    let mut viewer = Viewer::default();
    for part in Part::ALL {
        let bytes = stored(part).await?;
        viewer.0[part as usize] = if is_one_file() { bytes } else { page::gzip(&bytes) };
    }
    Some(viewer)
}
