//! Files on disk, as the library wants them.

use std::io;
use std::path::{Path, PathBuf};

use fusionscope::input::{File, MemoryFile, Stream};
use fusionscope::{formats, limits, units};

/// The files at or under a path, and a message for each that can't be reached.
pub fn list(path: &Path) -> (Vec<Box<dyn File>>, Vec<String>) {
    let (mut files, mut problems) = (Vec::new(), Vec::new());
    for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
        let (at, file) = match entry {
            Ok(entry) => (entry.path().to_owned(), file_at(entry.path(), entry.depth() == 0)),
            Err(error) => {
                let at = error.path().unwrap_or(path).to_owned();
                (at, Err(error.into_io_error().unwrap_or(io::ErrorKind::Other.into())))
            }
        };
        match file {
            Ok(file) => files.extend(file),
            Err(error) => problems.push(format!("{}: {error}", at.display())),
        }
    }
    (files, problems)
}

/// A regular file, or a pipe that the user named. That can be read only once, so it is kept in memory.
fn file_at(path: &Path, is_named: bool) -> io::Result<Option<Box<dyn File>>> {
    let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let metadata = path.metadata()?;
    if metadata.is_file() {
        return Ok(Some(Box::new(DiskFile { path: path.to_owned(), name, size: metadata.len() })));
    }
    if metadata.is_dir() || !is_named {
        return Ok(None);
    }
    let bytes = formats::read_whole(&mut std::fs::File::open(path)?)?.ok_or_else(|| {
        let most = units::bytes(limits::MODULE_BYTES as u64);
        io::Error::other(format!("it is past the limit of {most} for a pipe. Save it as a file."))
    })?;
    Ok(Some(Box::new(MemoryFile::new(name, bytes))))
}

struct DiskFile {
    path: PathBuf,
    name: String,
    size: u64,
}

impl File for DiskFile {
    fn name(&self) -> &str {
        &self.name
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn open(&self) -> io::Result<Box<dyn Stream + '_>> {
        Ok(Box::new(std::fs::File::open(&self.path)?))
    }
}
