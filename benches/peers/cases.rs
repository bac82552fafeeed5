//! Finds dumps, and makes their forms.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use fusionscope::compilation::Compilation;
use fusionscope::formats::dump::Encoding;
use fusionscope::formats::{Format, HEAD_BYTES};
use fusionscope::replay::Replay;
use tempfile::TempDir;

use crate::commands;
use crate::report::input_label;

const LARGE_MEGABYTES: f64 = 50.0;

/// A dump where it was found.
pub struct Case {
    pub name: String,
    path: PathBuf,
    encoding: Encoding,
}

/// A dump as plain text, in a temporary folder.
pub struct Dump<'a> {
    case: &'a Case,
    pub text: PathBuf,
    compilation: OnceCell<Compilation>,
    folder: TempDir,
}

/// The files under some folders, in order.
pub fn files_under(folders: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    let entries = folders
        .iter()
        .flat_map(|folder| walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name());
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file())
}

pub fn megabytes(path: &Path) -> f64 {
    path.metadata().unwrap().len() as f64 / 1e6
}

/// Copies at most `limit` bytes of a file, unpacked.
pub fn unpack(path: &Path, limit: u64, to: &mut impl io::Write) {
    let file = File::open(path).unwrap();
    let mut copy = |from: &mut dyn Read| io::copy(&mut from.take(limit), to).unwrap();
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("gz") => drop(copy(&mut MultiGzDecoder::new(file))),
        Some("xz") => {
            let mut xz = Command::new("xz").arg("-d").stdin(file).stdout(Stdio::piped()).spawn().expect("xz");
            let copied = copy(&mut xz.stdout.take().unwrap());
            assert!(xz.wait().unwrap().success() || copied == limit, "xz failed on {}", path.display());
        }
        _ => drop(copy(&mut &file)),
    }
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

impl Case {
    /// The dumps under some folders, told by their content. `transformer-2` comes before `transformer-12`.
    pub fn all_under(folders: &[PathBuf]) -> Vec<Self> {
        let mut cases: Vec<_> = files_under(folders).filter_map(Self::of).collect();
        cases.sort_by_cached_key(|case| {
            let stem = case.name.trim_end_matches(|it: char| it.is_ascii_digit());
            (stem.to_owned(), case.name[stem.len()..].parse::<u64>().ok())
        });
        cases
    }

    fn of(path: PathBuf) -> Option<Self> {
        let mut head = Vec::new();
        unpack(&path, HEAD_BYTES as u64, &mut head);
        let Some(Format::Dump(encoding)) = Format::of(&head) else { return None };
        let endings = [".gz", ".xz", ".txt", ".pb", ".priority_fusion_dump"];
        let stem = endings.iter().fold(file_name(&path), |name, ending| name.trim_end_matches(ending));
        let path_in_full = path.canonicalize().unwrap();
        let name = if stem == "dump" { file_name(path_in_full.parent()?) } else { stem };
        Some(Self { name: name.to_owned(), path, encoding })
    }

    pub fn unpack(&self) -> Dump<'_> {
        let folder = TempDir::new().unwrap();
        let (unpacked, text) = (folder.path().join("unpacked"), folder.path().join("dump.txt"));
        unpack(&self.path, u64::MAX, &mut File::create(&unpacked).unwrap());
        match self.encoding {
            Encoding::Binary => drop(commands::protoc("--decode", &unpacked, Some(&text))),
            _ => fs::rename(unpacked, &text).unwrap(),
        }
        Dump { case: self, text, compilation: OnceCell::new(), folder }
    }
}

impl Dump<'_> {
    pub fn name(&self) -> &str {
        &self.case.name
    }

    pub fn label(&self) -> String {
        input_label(&format!("`{}`", self.name()), self.text.metadata().unwrap().len())
    }

    pub fn is_large(&self) -> bool {
        megabytes(&self.text) >= LARGE_MEGABYTES
    }

    /// For choosing what to ask of the page, and for the peers' input.
    pub fn compilation(&self) -> &Compilation {
        let read = || Compilation::read(self.name(), &mut File::open(&self.text).unwrap()).unwrap();
        self.compilation.get_or_init(|| read().remove(0))
    }

    pub fn replay(&self) -> &Replay {
        self.compilation().replay().unwrap()
    }

    pub fn binary(&self) -> PathBuf {
        let path = self.folder.path().join("dump.pb");
        commands::protoc("--encode", &self.text, Some(&path));
        path
    }

    pub fn gzipped(&self) -> PathBuf {
        let path = self.folder.path().join("dump.txt.gz");
        let mut encoder = GzEncoder::new(File::create(&path).unwrap(), flate2::Compression::default());
        unpack(&self.text, u64::MAX, &mut encoder);
        encoder.finish().unwrap();
        path
    }
}
