//! `fusionscope open` and `fusionscope viewer`.

use std::io::Write;

use fusionscope::export::{Consent, page};

use crate::viewer::{self, Purpose, Selection};
use crate::{Result, Status, terminal};

/// Shows a dump in the browser.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
}

pub fn run(args: &Args) -> Result<Status> {
    let viewer = viewer::built_in()?;
    let opened = args.selection.open(Purpose::Page)?;
    let page = viewer.page(Some(&page::encode(
        &opened.session,
        &opened.view,
        Consent { source_text: true, directories: true },
    )));
    // Only its owner can read it. It stays, since the browser reads it after we have gone, and on every reload.
    let (mut file, path) =
        tempfile::Builder::new().prefix("fusionscope-").suffix(".html").tempfile()?.keep()?;
    file.write_all(page.as_bytes())?;
    terminal::print(&path.to_string_lossy())?;
    opener::open_browser(&path)
        .map_err(|error| format!("no browser started ({error}). Open the file above yourself."))?;
    Ok(opened.status())
}

/// Prints the viewer as one HTML file, with nothing open.
pub fn print_viewer() -> Result<Status> {
    terminal::write(&viewer::built_in()?.page(None))?;
    Ok(Status::Success)
}
