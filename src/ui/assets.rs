//! The page's own script and module, whether they lie beside it or are packed inside it.

use gloo::utils::document;

use super::browser;
use crate::export::page::{self, Part, Viewer};

/// Where a part is fetched from.
fn address(part: Part) -> Option<String> {
    let element = document().get_element_by_id(part.id())?;
    element.get_attribute("href").or(element.get_attribute("src"))
}

/// Whether the page is one HTML file, without a site around it.
pub fn is_one_file() -> bool {
    // There the parts are links. Their addresses are too long to be worth reading for this.
    document().get_element_by_id(Part::Script.id()).is_some_and(|element| element.has_attribute("href"))
}

/// The bytes of a part: gzipped if the page is one file, and plain otherwise.
async fn stored(part: Part) -> Option<Vec<u8>> {
    browser::fetch_own(&address(part)?).await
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
