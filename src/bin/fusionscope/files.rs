//! Opens the paths that the user names.

use std::fs::File;
use std::path::Path;

use fusionscope::document::Document;

use crate::Result;

/// Every module at a path.
pub fn open_all(path: &Path) -> Result<Vec<Document>> {
    let name = path.to_string_lossy();
    let mut file = File::open(path).map_err(|error| format!("{name}: {error}"))?;
    let documents = Document::read(&name, &mut file)?;
    match documents.iter().find_map(|document| document.cut_off) {
        Some(end) => Err(format!("{name}: {}", fusionscope::formats::Error::CutOff(end)).into()),
        None => Ok(documents),
    }
}
