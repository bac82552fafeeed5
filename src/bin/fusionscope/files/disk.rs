//! Files on disk, as the library wants them.

use std::cell::Cell;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use fusionscope::input::{self, File, Opened, Problem, Stream};
use fusionscope::{formats, limits, units};

/// The files at or under a path, and a message for each that can't be reached.
pub fn list(path: &Path) -> (Vec<DiskFile>, Vec<String>) {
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
fn file_at(path: &Path, is_named: bool) -> io::Result<Option<DiskFile>> {
    let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let metadata = path.metadata()?;
    let file =
        DiskFile { path: path.to_owned(), name, size: metadata.len(), piped: None, openings: Cell::new(0) };
    if metadata.is_file() {
        return Ok(Some(file));
    }
    if metadata.is_dir() || !is_named {
        return Ok(None);
    }
    let bytes = formats::read_whole(&mut std::fs::File::open(path)?)?.ok_or_else(|| {
        let most = units::bytes(limits::MODULE_BYTES as u64);
        io::Error::other(format!("it is past the limit of {most} for a pipe. Save it as a file."))
    })?;
    Ok(Some(DiskFile { size: bytes.len() as u64, piped: Some(bytes), ..file }))
}

pub struct DiskFile {
    path: PathBuf,
    name: String,
    size: u64,
    /// All that a pipe gave.
    piped: Option<Vec<u8>>,
    openings: Cell<usize>,
}

impl DiskFile {
    /// Whether the path leads to this file, under this name or through a link of either kind.
    pub fn is_at(&self, path: &Path) -> bool {
        // To tell, both have to be opened, which would wait for ever on a pipe.
        self.piped.is_none()
            && path.metadata().is_ok_and(|other| other.is_file() && other.len() == self.size)
            && same_file::is_same_file(&self.path, path).unwrap_or(self.path == path)
    }

    /// Whether the file was of use, or could have been. An earlier export in the same folder is not.
    ///
    /// A scan opens every file once. One of no known kind is opened again only if it is the user's source code.
    pub fn is_input(&self) -> bool {
        let mut is_input = self.openings.get() > 1;
        input::walk(&[self], None, &|_, _| {}, &mut |entry, content| {
            let found = content.and_then(Opened::new).and_then(Opened::search);
            let is_unknown = matches!(
                found,
                Err(Problem::Unrelated(_) | Problem::NoModule(_) | Problem::Empty | Problem::SavedPage)
            );
            is_input |= !is_unknown || entry.place.len() > 1;
        });
        is_input
    }
}

impl File for DiskFile {
    fn name(&self) -> &str {
        &self.name
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn open(&self) -> io::Result<Box<dyn Stream + '_>> {
        self.openings.update(|count| count + 1);
        Ok(match &self.piped {
            Some(bytes) => Box::new(Cursor::new(bytes)),
            None => Box::new(std::fs::File::open(&self.path)?),
        })
    }
}
