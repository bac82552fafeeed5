//! Files as a user drops them, opened through the library and through the built program.

use std::io::{Cursor, Read, Write};
use std::path::Path;
use std::process::Command;

use fusionscope::document::{Catalog, Document};
use fusionscope::input::{File, MemoryFile};

/// A path and its bytes.
pub type Named = (String, Vec<u8>);

pub fn named(name: &str, bytes: impl Into<Vec<u8>>) -> Named {
    (name.to_owned(), bytes.into())
}

/// A file's bytes, without gzip.
pub fn unzipped(path: &Path) -> Vec<u8> {
    let bytes = std::fs::read(path).unwrap();
    if path.extension().is_none_or(|extension| extension != "gz") {
        return bytes;
    }
    let mut plain = Vec::new();
    flate2::read::GzDecoder::new(&bytes[..]).read_to_end(&mut plain).unwrap();
    plain
}

/// The text of one of an example's files, such as `dump.txt`.
pub fn example(name: &str, file: &str) -> String {
    String::from_utf8(unzipped(&crate::support::in_repository(&format!("static/examples/{name}/{file}.gz"))))
        .unwrap()
}

/// An example's dump and the modules around it, under names that start with `prefix`.
pub fn example_files(name: &str, prefix: &str) -> Vec<Named> {
    ["after.hlo", "before.hlo", "dump.txt"]
        .map(|file| named(&format!("{prefix}{file}"), example(name, file)))
        .into()
}

/// The files of a folder, under their own names.
pub fn folder(path: &Path) -> Vec<Named> {
    let read = |path: &std::path::PathBuf| {
        named(&path.file_name().unwrap().to_string_lossy(), std::fs::read(path).unwrap())
    };
    crate::support::entries(path).iter().map(read).collect()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
}

pub fn tar(files: &[Named]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, &bytes[..]).unwrap();
    }
    builder.into_inner().unwrap()
}

pub fn zip(files: &[Named]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Files that have been scanned.
pub struct Dropped {
    pub catalog: Catalog,
    files: Vec<MemoryFile>,
}

impl Dropped {
    pub fn new(files: &[Named]) -> Self {
        let files = files.iter().map(|(name, bytes)| MemoryFile::new(name, bytes.clone())).collect();
        let mut dropped = Self { catalog: Catalog::default(), files };
        dropped.catalog = through_postcard(&Catalog::scan(&dropped.files(), &|_| {}));
        dropped
    }

    fn files(&self) -> Vec<&dyn File> {
        self.files.iter().map(|file| file as &dyn File).collect()
    }

    pub fn labels(&self) -> Vec<&str> {
        self.catalog.modules.iter().map(|module| module.label.as_str()).collect()
    }

    /// A module with its companions, and all messages about it.
    pub fn open(&self, module: usize) -> Result<(Document, Vec<String>), String> {
        if self.catalog.modules.is_empty() {
            return Err(self.catalog.problems.join("\n"));
        }
        let mut document = self.catalog.open(&self.files(), module, &|_| {}).map_err(|it| it.to_string())?;
        let mut messages = self.catalog.join(&self.files(), module, &mut document, &|_| {});
        messages.extend(document.notices());
        Ok((through_postcard(&document), messages))
    }

    /// A module that opens without any message.
    #[track_caller]
    pub fn clean(&self, module: usize) -> Document {
        let (document, messages) = self.open(module).unwrap();
        assert_eq!([&self.catalog.problems[..], &messages].concat(), [""; 0]);
        document
    }

    pub fn join_later(&self, document: &mut Document) -> bool {
        self.catalog.join_later(&self.files(), document, &|_| {}).is_some()
    }
}

/// Every module of a folder, with its companions.
pub fn documents(path: &Path) -> Vec<Document> {
    let dropped = Dropped::new(&folder(path));
    (0..dropped.catalog.modules.len()).map(|module| dropped.open(module).unwrap().0).collect()
}

/// A value as it comes from the page's worker.
fn through_postcard<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    postcard::from_bytes(&postcard::to_allocvec(value).unwrap()).unwrap()
}

/// What the program printed, and its exit status.
#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub output: String,
    pub errors: String,
}

/// Runs the program on a path, with at most 2 GB of memory and a minute of processor time.
pub fn run_on(arguments: &[&str], path: &Path) -> Run {
    let capped =
        ["-c", r#"ulimit -v 2000000; ulimit -t 60; exec "$@""#, "sh", env!("CARGO_BIN_EXE_fusionscope")];
    let output = Command::new("sh").args(capped).args(arguments).arg(path).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code(), output: text(output.stdout), errors: text(output.stderr) }
}

/// Runs the program on a lone file, or on a folder of several.
pub fn run(arguments: &[&str], files: &[Named]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    run_on(arguments, &folder.path().join(if let [(name, _)] = files { name.as_str() } else { "" }))
}
