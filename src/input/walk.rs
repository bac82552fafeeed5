//! Visits the files of a drop in one pass, inside archives too.

use std::io::{self, Read};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use tar::EntryType;
use zip::CompressionMethod;

use super::allowance::{Allowance, HeaderLimit};
use super::ends::{self, TarBytes};
use super::meter::{Metered, ProgressCounter};
use super::unpack::{Container, LAYERS, Unpacked, unpack};
use super::{File, Problem, Stream, names};
use crate::formats::others;
use crate::limits;

/// A file, loose or in an archive.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Its path, in which an archive is a folder.
    pub name: String,
    pub bytes: u64,
    /// Its index among the files, and then in each archive around it.
    pub place: Vec<u32>,
    /// How many of the outermost file's bytes it takes; `None` if those before it have to be read too.
    stored: Option<u64>,
}

impl Entry {
    /// Whether skipping it takes as long as reading it, as in a compressed tar.
    pub fn is_streamed(&self) -> bool {
        self.stored.is_none()
    }

    fn inner(&self, index: usize, name: &[u8], bytes: u64, stored: Option<u64>) -> Self {
        let name = String::from_utf8_lossy(name).replace('\\', "/");
        Self {
            name: format!("{}/{}", self.name, name.trim_start_matches("./")),
            bytes,
            place: [&self.place[..], &[index as u32]].concat(),
            stored,
        }
    }

    /// macOS keeps each file's attributes in a second one, which a zip has under `__MACOSX`.
    fn is_clutter(&self) -> bool {
        names::split(&self.name).1.starts_with("._")
    }
}

/// Gets each file without its compression, or why a file or an archive can't be read.
type Visit<'a> = dyn FnMut(&Entry, Result<&mut dyn Read, Problem>) + 'a;

/// Visits the `wanted` entries of an earlier walk, or else all. `report` gets the bytes done and their total.
pub fn walk(files: &[&dyn File], wanted: Option<&[&Entry]>, report: &dyn Fn(u64, u64), visit: &mut Visit) {
    let work = work_by_file(files, wanted);
    let counter = ProgressCounter::new(work.iter().fold(0, |sum, &bytes| bytes.saturating_add(sum)), report);
    let wanted = wanted.map(last_wanted_inside);
    let mut done = 0u64;
    for (index, (file, work)) in files.iter().zip(work).enumerate() {
        let bytes = file.size();
        let entry =
            Entry { name: file.name().to_owned(), bytes, place: vec![index as u32], stored: Some(bytes) };
        let mut walker = Walker { wanted: wanted.as_ref(), allowance: &Allowance::default(), visit };
        walker.enter(&entry, &mut |walker| {
            let source = Metered { source: file.open()?, listener: &counter };
            walker.outermost(&entry, &mut Metered { source, listener: &walker.allowance.excess })
        });
        done = done.saturating_add(work);
        counter.reach(done);
    }
}

/// How many bytes of each file a walk goes through, at most.
fn work_by_file(files: &[&dyn File], wanted: Option<&[&Entry]>) -> Vec<u64> {
    let mut work = vec![if wanted.is_some() { 0 } else { u64::MAX }; files.len()];
    for entry in wanted.unwrap_or_default() {
        if let Some(sum) = entry.place.first().and_then(|&file| work.get_mut(file as usize)) {
            *sum = sum.saturating_add(entry.stored.unwrap_or(u64::MAX));
        }
    }
    files.iter().zip(work).map(|(file, work)| work.min(file.size())).collect()
}

/// The places of the entries and of the archives around them, each with the last index that is wanted inside it.
fn last_wanted_inside<'a>(entries: &[&'a Entry]) -> HashMap<&'a [u32], u32> {
    let mut places = HashMap::default();
    for Entry { place, .. } in entries {
        for depth in 1..=place.len() {
            let last: &mut u32 = places.entry(&place[..depth]).or_default();
            *last = place.get(depth).map_or(0, |&index| index.max(*last));
        }
    }
    places
}

struct Walker<'a, 'v> {
    wanted: Option<&'a HashMap<&'a [u32], u32>>,
    allowance: &'a Allowance,
    visit: &'a mut Visit<'v>,
}

impl Walker<'_, '_> {
    /// Reads an entry if it is wanted. Its failure is reported, and stops nothing else.
    fn enter(&mut self, entry: &Entry, read: &mut dyn FnMut(&mut Self) -> Result<(), Problem>) {
        if entry.is_clutter() || self.wanted.is_some_and(|places| !places.contains_key(&entry.place[..])) {
            return;
        }
        let outcome = match others::describe_name(&entry.name) {
            Some(what) => Err(Problem::Mistaken(what)),
            None if entry.bytes > limits::FILE_BYTES => Err(Problem::TooLarge),
            None => read(self),
        };
        if let Err(problem) = outcome {
            (self.visit)(entry, Err(problem));
        }
    }

    fn is_done_after(&self, archive: &Entry, index: usize) -> bool {
        let last = self.wanted.and_then(|places| places.get(&archive.place[..]));
        last.is_some_and(|&last| index >= last as usize)
    }

    /// Only here can an archive be read by seeking.
    fn outermost(&mut self, entry: &Entry, stream: &mut dyn Stream) -> Result<(), Problem> {
        let container = match unpack(stream, self.allowance)? {
            Unpacked { container: it @ (Container::Zip | Container::Tar), was_compressed: false, .. } => it,
            unpacked => return self.streamed(entry, unpacked),
        };
        stream.rewind()?;
        if container == Container::Zip {
            return self.zip(entry, stream);
        }
        let mut archive = tar::Archive::new(TarBytes(stream));
        self.tar(entry, archive.entries_with_seek()?, None)?;
        if self.wanted.is_none() {
            ends::read_tar_end(&mut archive.into_inner())?;
        }
        Ok(())
    }

    fn streamed(&mut self, entry: &Entry, mut unpacked: Unpacked) -> Result<(), Problem> {
        match unpacked.container {
            Container::None if ends::is_archive_stub(&entry.name, &unpacked.head) => {
                return Err(Problem::CutOff);
            }
            Container::None => (self.visit)(entry, Ok(&mut unpacked.content)),
            Container::Zip => return Err(Problem::Packed("a zip archive that is packed again")),
            Container::Tar if entry.place.len() > LAYERS => return Err(Problem::TooManyLayers),
            Container::Tar => {
                let limit = HeaderLimit::new();
                let source = TarBytes(&mut unpacked.content);
                let mut archive = tar::Archive::new(Metered { source, listener: &limit });
                self.tar(entry, archive.entries()?, Some(&limit))?;
                if self.wanted.is_none() {
                    ends::read_tar_end(&mut unpacked.content)?;
                    // The checksum of the compression comes after the tar's own end.
                    io::copy(&mut unpacked.content, &mut io::sink())?;
                }
            }
        }
        Ok(())
    }

    fn zip(&mut self, archive: &Entry, stream: &mut dyn Stream) -> Result<(), Problem> {
        if self.wanted.is_none() && !ends::has_zip_end(stream)? {
            return Err(Problem::CutOff);
        }
        let mut zip = zip::ZipArchive::new(stream)?;
        // The file starts with an entry. An archive that starts later lies inside it, and has taken the place of its end.
        if zip.offset() > 0 {
            return Err(Problem::CutOff);
        }
        let allowance = self.allowance;
        allowance.take_entries(zip.len())?;
        let mut outcome = Ok(());
        for index in 0..zip.len() {
            let listed = zip.by_index_data(index)?;
            let entry =
                archive.inner(index, listed.name_raw(), listed.size(), Some(listed.compressed_size()));
            if listed.encrypted() {
                outcome = Err(Problem::Packed("an encrypted zip archive"));
            } else if ![CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&listed.compression())
            {
                outcome = Err(Problem::Packed("a zip archive with a method other than deflate"));
            } else if !listed.is_dir() {
                self.enter(&entry, &mut |walker| {
                    let listener = allowance.at_ratio(limits::DEFLATE_RATIO);
                    let mut content = Metered { source: zip.by_index(index)?, listener };
                    walker.streamed(&entry, unpack(&mut content, allowance)?)
                });
            }
            allowance.check()?;
        }
        outcome
    }

    /// A tar that is read as a stream has a limit on its headers.
    fn tar(
        &mut self,
        archive: &Entry,
        entries: tar::Entries<impl Read>,
        limit: Option<&HeaderLimit>,
    ) -> Result<(), Problem> {
        let allowance = self.allowance;
        for (index, content) in entries.enumerate() {
            allowance.take_entries(1)?;
            let mut content = content?;
            let bytes = content.size();
            match limit {
                // Passing over it would unpack all of it.
                Some(_) if bytes > limits::FILE_BYTES => return Err(Problem::TooLarge),
                Some(limit) => limit.allow(bytes),
                None => {}
            }
            if matches!(content.header().entry_type(), EntryType::Regular | EntryType::GNUSparse) {
                let entry =
                    archive.inner(index, &content.path_bytes(), bytes, limit.is_none().then_some(bytes));
                self.enter(&entry, &mut |walker| walker.streamed(&entry, unpack(&mut content, allowance)?));
            }
            if self.is_done_after(archive, index) {
                break;
            }
        }
        Ok(())
    }
}
