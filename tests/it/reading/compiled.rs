//! Whole folders that XLA wrote, and how their files are told apart.

use std::io::Read;
use std::path::Path;

use fusionscope::formats::{Format, HEAD_BYTES, buffers, hlo, profile, thunks};
use fusionscope::program::Program;
use serde_json::Value;

use crate::support::drops::Named;
use crate::support::{entries, in_repository, json, shared};

/// The sample that has thunks, in the one form that needs their metadata.
pub const LOOPS: &str = "loops-jax0.10.2";

pub struct Compiled {
    pub name: String,
    pub files: Vec<Named>,
}

impl Compiled {
    /// Keeps only the start of the dump and of the earlier modules, unless there are protobufs to hold them against.
    fn unpack(path: &Path) -> Self {
        let name = path.file_name().unwrap().to_string_lossy().replace(".tar.zst", "");
        let source = ruzstd::decoding::StreamingDecoder::new(std::fs::File::open(path).unwrap()).unwrap();
        let mut files = Vec::new();
        for entry in tar::Archive::new(source).entries().unwrap() {
            let (mut entry, mut bytes) = (entry.unwrap(), Vec::new());
            let path = entry.path().unwrap().to_string_lossy().into_owned();
            let is_whole =
                name.ends_with("proto") || path.contains("after_optimizations") || path.contains("thunk");
            let most = if is_whole || path.ends_with(".pb") { u64::MAX } else { HEAD_BYTES as u64 };
            entry.by_ref().take(most).read_to_end(&mut bytes).unwrap();
            files.push((path, bytes));
        }
        Self { name, files }
    }

    /// One of our own programs' final module, as text and as protobuf, with XLA's lists about it.
    pub fn sample(name: &str) -> Self {
        Self::unpack(&in_repository(&format!("tests/it/data/compiled/{name}.tar.zst")))
    }

    /// A case of the corpus, and its truth.
    pub fn case(name: &str) -> (Self, Value) {
        let path = |extension| shared().join(format!("compilations/{name}.{extension}"));
        (Self::unpack(&path("tar.zst")), json(&path("json")))
    }

    pub fn cases() -> impl Iterator<Item = (Self, Value)> {
        let name = |path: &Path| Some(path.file_name()?.to_str()?.strip_suffix(".tar.zst")?.to_owned());
        let names: Vec<_> =
            entries(&shared().join("compilations")).iter().filter_map(|it| name(it)).collect();
        assert!(names.len() >= 38, "the compilations are incomplete");
        names.into_iter().map(|name| Self::case(&name))
    }

    pub fn file(&self, ending: &str) -> &[u8] {
        let file = self.files.iter().find(|file| file.0.ends_with(ending));
        &file.unwrap_or_else(|| panic!("{} has no {ending}", self.name)).1
    }

    pub fn text(&self, ending: &str) -> &str {
        str::from_utf8(self.file(ending)).unwrap()
    }

    pub fn final_module(&self) -> Program {
        hlo::parse(self.text("_after_optimizations.txt")).unwrap()
    }
}

/// Each reader claims its own files, going by XLA's names for them, and no reader claims another's.
fn check_kinds(compiled: &Compiled) {
    for (name, bytes) in &compiled.files {
        let head = &bytes[..bytes.len().min(HEAD_BYTES)];
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let claims = [
            (thunks::starts(head), has(&[".thunk_"])),
            (buffers::starts(head), has(&["-buffer-assignment", "-live-range"])),
            (profile::starts(head), has(&[".xplane.pb"])),
            (hlo::proto::starts(head), has(&[".hlo.pb"])),
        ];
        assert!(claims.iter().all(|(found, expected)| found == expected), "{name}: {claims:?}");
        let is_older_kind = matches!(Format::of(head), Some(Format::Dump(_) | Format::NormDescriptor(_)));
        assert!(!(is_older_kind && claims.iter().any(|claim| claim.0)), "{name} has two kinds");
    }
}

#[test]
fn files_are_told_apart_by_content() {
    check_kinds(&Compiled::sample(LOOPS));
    let (dump, descriptor) =
        ("tests/fuzzed/proto_binary/seed", "static/examples/cudnn-norm/descriptor.pb.gz");
    let mut files =
        Vec::from(["", "kernel\t1\n", "001: kettle\n"].map(|text| (text.to_owned(), text.into())));
    files.extend(
        [dump, descriptor].map(|it| (it.to_owned(), crate::support::drops::unzipped(&in_repository(it)))),
    );
    check_kinds(&Compiled { name: "others".into(), files });
}

#[test]
#[ignore = "needs the corpus"]
fn every_compilations_files_are_told_apart() {
    for (compiled, _) in Compiled::cases() {
        check_kinds(&compiled);
    }
}
