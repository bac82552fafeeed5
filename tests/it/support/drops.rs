//! Files as a user drops them, opened through the library and through the built program.

use std::cell::Cell;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::process::Command;

use fusionscope::compilation::{Catalog, Compilation, Update};
use fusionscope::input::{File, MemoryFile, Stream};
use fusionscope::report::files::caveats;
use tempfile::TempDir;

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

/// The files of a `.tar.zst`.
pub fn unpacked(archive: &[u8]) -> Vec<Named> {
    let mut archive = tar::Archive::new(ruzstd::decoding::StreamingDecoder::new(archive).unwrap());
    let mut files = Vec::new();
    for entry in archive.entries().unwrap() {
        let (mut entry, mut bytes) = (entry.unwrap(), Vec::new());
        if entry.header().entry_type().is_file() {
            entry.read_to_end(&mut bytes).unwrap();
            files.push((entry.path().unwrap().to_string_lossy().into_owned(), bytes));
        }
    }
    files
}

pub fn zip(files: &[Named]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// A file that counts the bytes read from it.
pub struct Counted(pub Named, pub Cell<usize>);
struct Counting<'a>(Cursor<&'a [u8]>, &'a Cell<usize>);

impl File for Counted {
    fn name(&self) -> &str {
        &self.0.0
    }

    fn size(&self) -> u64 {
        self.0.1.len() as u64
    }

    fn open(&self) -> io::Result<Box<dyn Stream + '_>> {
        Ok(Box::new(Counting(Cursor::new(&self.0.1), &self.1)))
    }
}

impl Read for Counting<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|length| self.1.set(self.1.get() + length))
    }
}

impl Seek for Counting<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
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
    pub fn open(&self, module: usize) -> Result<(Compilation, Vec<String>), String> {
        if self.catalog.modules.is_empty() {
            return Err(self.catalog.problems.join("\n"));
        }
        let mut messages = Vec::new();
        let Some((_, opened)) = self.catalog.open(&self.files(), Some(module), &|_| {}, &mut messages) else {
            return Err(messages.join("\n"));
        };
        let update = self.catalog.join(&self.files(), module, &opened, &|_| {}, &mut messages);
        let mut compilation = through_postcard(&opened);
        compilation.apply(through_postcard(&update));
        messages.extend(caveats(&compilation));
        Ok((compilation, messages))
    }

    /// A module that opens without any message.
    #[track_caller]
    pub fn clean(&self, module: usize) -> Compilation {
        let (compilation, messages) = self.open(module).unwrap();
        assert_eq!([&self.catalog.problems[..], &messages].concat(), [""; 0]);
        compilation
    }

    /// Every module as `summary` and `diff` open it, with its messages.
    pub fn each(&self) -> Vec<(Compilation, Vec<String>)> {
        open_all(&self.catalog, &self.files())
    }

    /// Drops more files on the first module, and keeps them if the page would. Gives the messages.
    pub fn add(&mut self, files: &[Named], compilation: &mut Compilation) -> Vec<String> {
        let (later, mut messages) = (Self::new(files), Vec::new());
        let both = Self {
            catalog: self.catalog.with_later(&later.catalog),
            files: [&self.files[..], &later.files].concat(),
        };
        let update = both.catalog.join_latest(&both.files(), compilation, &|_| {}, &mut messages);
        if update != Update::default() || self.catalog.has_other_use_for(&later.catalog, 0) {
            *self = both;
        }
        compilation.apply(through_postcard(&update));
        messages
    }

    /// Tries the files as companions of what is open. The error has the messages if none of them joins.
    pub fn join_later(&self, compilation: &mut Compilation) -> Result<(), Vec<String>> {
        let (catalog, mut messages) = (Catalog::default().with_later(&self.catalog), Vec::new());
        let update = catalog.join_latest(&self.files(), compilation, &|_| {}, &mut messages);
        if update == Update::default() {
            return Err(messages);
        }
        compilation.apply(through_postcard(&update));
        Ok(())
    }
}

/// Whether the replay ends in XLA's module after the pass, if that is joined.
pub fn matches_xla(compilation: &Compilation) -> Option<bool> {
    compilation.check.as_ref().map(|(_, check)| check.differences.is_empty())
}

/// Every module of a folder, with its companions.
pub fn compilations(path: &Path) -> Vec<Compilation> {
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

/// The program, with at most 2 GB of memory and a minute of processor time.
pub fn capped_program() -> Command {
    let mut command = Command::new("sh");
    command.args([
        "-c",
        r#"ulimit -v 2000000; ulimit -t 60; exec "$@""#,
        "sh",
        env!("CARGO_BIN_EXE_fusionscope"),
    ]);
    command
}

pub fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code(), output: text(output.stdout), errors: text(output.stderr) }
}

pub fn run_on(arguments: &[&str], path: &Path) -> Run {
    finish(capped_program().args(arguments).arg(path))
}

/// A temporary folder that holds the files.
pub fn folder_of(files: &[Named]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}

/// Runs the program on a lone file, or on a folder of several.
pub fn run(arguments: &[&str], files: &[Named]) -> Run {
    let folder = folder_of(files);
    run_on(arguments, &folder.path().join(if let [(name, _)] = files { name.as_str() } else { "" }))
}

/// Runs the program in a folder, with arguments that are separated by spaces.
pub fn run_in(folder: &TempDir, arguments: &str) -> Run {
    finish(capped_program().current_dir(folder).args(arguments.split(' ')))
}

/// Every module of a catalog, with its problems.
pub fn open_all(catalog: &Catalog, files: &[&dyn File]) -> Vec<(Compilation, Vec<String>)> {
    let mut all = Vec::new();
    catalog.open_each(files, &catalog.modules, &|_| {}, &mut |opened| {
        all.push(opened.unwrap());
        true
    });
    all
}
