//! Files on disk, as the library wants them.

use std::cell::Cell;
use std::io::{self, Cursor, IsTerminal, Read};
use std::path::{Path, PathBuf};

use fusionscope::input::{self, File, Opened, Problem, Stream};
use fusionscope::{formats, limits, units};

use crate::terminal;

pub const STANDARD_INPUT: &str = "-";

/// A path as the library wants it.
pub fn name_of(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The files at or under a path, and a message for each that can't be reached.
pub fn list(path: &Path) -> (Vec<DiskFile>, Vec<String>) {
    if path == STANDARD_INPUT {
        if io::stdin().is_terminal() {
            terminal::complain(&"paste the text, then press Enter and Ctrl+D.");
        }
        return match DiskFile::piped(path, &mut io::stdin()) {
            Ok(file) => (vec![file], Vec::new()),
            Err(error) => (Vec::new(), vec![format!("{STANDARD_INPUT}: {error}")]),
        };
    }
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

/// A regular file, or a pipe that the user named.
fn file_at(path: &Path, is_named: bool) -> io::Result<Option<DiskFile>> {
    let metadata = path.metadata()?;
    if metadata.is_file() {
        return Ok(Some(DiskFile::new(path, metadata.len(), None)));
    }
    if metadata.is_dir() || !is_named {
        return Ok(None);
    }
    DiskFile::piped(path, &mut std::fs::File::open(path)?).map(Some)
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
    fn new(path: &Path, size: u64, piped: Option<Vec<u8>>) -> Self {
        Self { path: path.to_owned(), name: name_of(path), size, piped, openings: Cell::new(0) }
    }

    /// A pipe can be read only once, so it is kept in memory.
    fn piped(path: &Path, pipe: &mut dyn Read) -> io::Result<Self> {
        let bytes = formats::read_whole(pipe)?.ok_or_else(|| {
            let most = units::bytes(limits::MODULE_BYTES as u64);
            io::Error::other(format!("it is past the limit of {most} for a pipe. Save it as a file."))
        })?;
        Ok(Self::new(path, bytes.len() as u64, Some(bytes)))
    }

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
