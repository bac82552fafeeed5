//! `fusionscope open` and `fusionscope viewer`.

use std::io::Write;
use std::path::{Path, PathBuf};

use fusionscope::export::Consent;
use fusionscope::export::page::{self, Viewer};
use fusionscope::view::{Session, ViewState};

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
    let path = write_page(&viewer, &opened.session, &opened.view)?;
    terminal::print(&path.to_string_lossy())?;
    start_browser(&path)?;
    Ok(opened.status())
}

/// Writes a page that only its owner can read. It stays, since the browser reads it after we have gone.
pub fn write_page(viewer: &Viewer, session: &Session, view: &ViewState) -> Result<PathBuf> {
    let saved = page::encode(session, view, Consent { source_text: true, directories: true });
    let (mut file, path) =
        tempfile::Builder::new().prefix("fusionscope-").suffix(".html").tempfile()?.keep()?;
    file.write_all(viewer.page(Some(&saved)).as_bytes())?;
    Ok(path)
}

/// Having no display is no error. The system would then start a text browser, which can't show the page.
pub fn start_browser(page: &Path) -> Result<()> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_at_desktop = cfg!(any(target_os = "macos", windows)) && !is_set("SSH_CONNECTION");
    if is_at_desktop || ["BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"].into_iter().any(is_set) {
        opener::open_browser(page)
            .map_err(|error| format!("no browser started ({error}). Open the file above yourself."))?;
    } else {
        terminal::complain(&"there is no display here. Copy the file above to a machine with a browser.");
    }
    Ok(())
}

/// Prints the viewer as one HTML file, with nothing open.
pub fn print_viewer() -> Result<Status> {
    terminal::write(&viewer::built_in()?.page(None))?;
    Ok(Status::Success)
}
