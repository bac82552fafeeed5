//! The folder that XLA dumps into.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::SystemTime;
use std::{fs, io};

use fusionscope::input::names;

pub struct Folder {
    /// Absolute, since the program may change its directory.
    pub path: PathBuf,
    is_temporary: bool,
    /// XLA's files from before the run. Its numbers start again with each run, so only the time tells them apart.
    earlier: BTreeSet<(PathBuf, SystemTime)>,
}

impl Folder {
    /// The folder that the user has named, or else a new one that only they can read.
    pub fn new(named: Option<&str>) -> io::Result<Self> {
        let path = match named {
            Some(path) => fs::create_dir_all(path).map(|()| path.into())?,
            None => {
                let mut builder = tempfile::Builder::new();
                #[cfg(unix)]
                builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
                builder.prefix("fusionscope-").tempdir()?.keep()
            }
        };
        let mut folder = Self {
            path: std::path::absolute(path)?,
            is_temporary: named.is_none(),
            earlier: BTreeSet::new(),
        };
        folder.earlier = folder.files();
        Ok(folder)
    }

    fn files(&self) -> BTreeSet<(PathBuf, SystemTime)> {
        /// With `--xla_dump_hlo_to_subfolder`, there is a folder for the module and one for the process.
        const DEPTH: usize = 3;
        let entries = walkdir::WalkDir::new(&self.path).max_depth(DEPTH).into_iter().flatten();
        let mut files = BTreeSet::new();
        for entry in entries.filter(|entry| entry.file_type().is_file()) {
            if names::tag(&entry.file_name().to_string_lossy()).is_some()
                && let Some(time) = entry.metadata().ok().and_then(|it| it.modified().ok())
            {
                files.insert((entry.into_path(), time));
            }
        }
        files
    }

    /// The files that XLA has written since, and how many earlier ones remain.
    pub fn new_files(&self) -> (Vec<PathBuf>, usize) {
        let files = self.files();
        let new: Vec<_> = files.difference(&self.earlier).map(|file| file.0.clone()).collect();
        let remaining = files.len() - new.len();
        (new, remaining)
    }

    pub fn remove_if_unused(&self) {
        if self.is_temporary {
            let _ = fs::remove_dir(&self.path);
        }
    }
}
