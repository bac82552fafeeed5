//! Writes a file so that it is either whole or as it was.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// Writes beside the file, and then takes its place. An earlier file passes on its permissions.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let earlier = match path.metadata() {
        // A pipe or a device has no content to lose, and must stay what it is.
        Ok(metadata) if !metadata.is_file() => return fs::write(path, bytes),
        Ok(metadata) => {
            // Renaming would also replace a file that is protected against writing.
            fs::File::options().append(true).open(path)?;
            Some(metadata.permissions())
        }
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let path = behind_links(std::path::absolute(path)?);
    // The library's own way to make the file would let only its owner read it.
    let mut file = tempfile::Builder::new()
        .prefix(".fusionscope-")
        .make_in(path.parent().unwrap_or(&path), |path| fs::File::create_new(path))?;
    if let Some(permissions) = earlier {
        file.as_file().set_permissions(permissions)?;
    }
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

/// Where a symbolic link leads, even if nothing is there yet.
fn behind_links(mut path: PathBuf) -> PathBuf {
    while let Ok(target) = path.read_link() {
        path.pop();
        path.push(target);
    }
    path
}
