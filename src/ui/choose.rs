//! Files from a drop, a paste or a picker.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, join_all};
use gloo::events::EventListener;
use js_sys::{Array, Promise, Reflect};
use wasm_bindgen::JsCast;
use web_sys::{
    Blob, DataTransfer, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry, HtmlInputElement,
};
use yew::Callback;

use super::browser;
use crate::input::names;
use crate::report::files as words;
use crate::units::plural;

/// Files with their relative paths.
pub type Files = Rc<[(String, Blob)]>;

/// Files from the user's machine. Those in a dropped folder take a while to find.
pub struct Listing {
    pub title: String,
    pub files: LocalBoxFuture<'static, Result<Files, String>>,
}

impl Listing {
    fn new(files: Vec<(String, Blob)>, mut folders: Vec<FileSystemEntry>) -> Self {
        let title = match (&files[..], &folders[..]) {
            ([(name, _)], []) => name.clone(),
            ([], [folder]) => folder.name(),
            (_, []) => plural(files.len(), "file"),
            _ => plural(files.len() + folders.len(), "item"),
        };
        let list = async move {
            let paths = Vec::from_iter(files.iter().map(|file| file.0.clone()));
            let mut files = Vec::from_iter(without_spare_passes(files, &paths));
            while let Some(folder) = folders.pop() {
                let (inner, entries): (Vec<_>, Vec<_>) = children(folder.unchecked_ref())
                    .await
                    .into_iter()
                    .partition(FileSystemEntry::is_directory);
                folders.extend(inner);
                let paths = Vec::from_iter(entries.iter().map(FileSystemEntry::name));
                for file in join_all(without_spare_passes(entries, &paths).map(file_of)).await {
                    files.push(file?);
                }
            }
            if files.is_empty() { Err(words::NO_FILES.to_owned()) } else { Ok(files.into()) }
        };
        Self { title, files: list.boxed_local() }
    }
}

/// Each file costs the browser a round trip or two, and XLA can write a hundred such files for each module.
fn without_spare_passes<T>(items: Vec<T>, paths: &[String]) -> impl Iterator<Item = T> + use<T> {
    let pairs = items.into_iter().zip(names::are_spare_passes(paths));
    pairs.filter(|(_, is_spare)| !is_spare).map(|(item, _)| item)
}

/// Takes the files out of an input, so that choosing the same ones again is a change too.
pub fn chosen(input: &HtmlInputElement) -> Listing {
    let named = |file: web_sys::File| {
        let path = Reflect::get(&file, &"webkitRelativePath".into()).ok().and_then(|path| path.as_string());
        (path.filter(|path| !path.is_empty()).unwrap_or_else(|| file.name()), file.into())
    };
    let list = input.files();
    let files = list
        .iter()
        .flat_map(|list| (0..list.length()).filter_map(|index| list.get(index)))
        .map(named)
        .collect();
    input.set_value("");
    Listing::new(files, Vec::new())
}

/// Opens the browser's picker for files or for a folder.
pub fn pick(is_folder: bool, done: Callback<Listing>) {
    let input: HtmlInputElement = browser::create("input");
    input.set_type("file");
    input.set_multiple(true);
    input.set_webkitdirectory(is_folder);
    let source = input.clone();
    EventListener::once(&input, "change", move |_| done.emit(chosen(&source))).forget();
    input.click();
}

/// The clipboard's files, or else its text as one.
pub fn pasted(clipboard: &DataTransfer) -> Option<Listing> {
    if has_files(clipboard) {
        return Some(dropped(clipboard));
    }
    let text = clipboard.get_data("text/plain").ok().filter(|text| !text.trim().is_empty())?;
    let blob = Blob::new_with_str_sequence(&Array::of1(&text.into())).ok()?;
    Some(Listing::new(vec![(words::PASTED.to_owned(), blob)], Vec::new()))
}

pub fn has_files(transfer: &DataTransfer) -> bool {
    transfer.types().includes(&"Files".into(), 0)
}

/// The files of a drop, with those in its folders. The drop's items are taken at once, as they don't outlive it.
pub fn dropped(transfer: &DataTransfer) -> Listing {
    let (mut files, mut folders, items) = (Vec::new(), Vec::new(), transfer.items());
    for item in (0..items.length()).filter_map(|index| items.get(index)) {
        match item.webkit_get_as_entry().ok().flatten().filter(FileSystemEntry::is_directory) {
            Some(folder) => folders.push(folder),
            None => files.extend(item.get_as_file().ok().flatten().map(|file| (file.name(), file.into()))),
        }
    }
    Listing::new(files, folders)
}

async fn file_of(entry: FileSystemEntry) -> Result<(String, Blob), String> {
    let (path, entry): (_, &FileSystemFileEntry) =
        (entry.full_path().trim_start_matches('/').to_owned(), entry.unchecked_ref());
    match Promise::new(&mut |found, failed| entry.file_with_callback_and_callback(&found, &failed)).await {
        Ok(file) => Ok((path, file.unchecked_into())),
        Err(_) => Err(words::unlisted(&path)),
    }
}

async fn children(folder: &FileSystemDirectoryEntry) -> Vec<FileSystemEntry> {
    let (reader, mut entries) = (folder.create_reader(), Vec::new());
    // They come in batches, of which the last is empty.
    loop {
        let batch = Promise::new(&mut |found, failed| {
            drop(reader.read_entries_with_callback_and_callback(&found, &failed))
        });
        match batch.await.map(|batch| Array::from(&batch)) {
            Ok(batch) if batch.length() > 0 => entries.extend(batch.iter().map(JsCast::unchecked_into)),
            _ => return entries,
        }
    }
}
