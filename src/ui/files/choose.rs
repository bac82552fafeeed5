//! Files from a drop or a picker.

use gloo::events::EventListener;
use js_sys::{Array, Promise, Reflect};
use wasm_bindgen::JsCast;
use web_sys::{
    Blob, DataTransfer, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry, HtmlInputElement,
};
use yew::Callback;

use super::Files;
use crate::ui::browser;

/// Takes the files out of an input, so that choosing the same ones again is a change too.
pub fn chosen(input: &HtmlInputElement) -> Files {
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
    files
}

/// Opens the browser's picker for files or for a folder.
pub fn pick(is_folder: bool, done: Callback<Files>) {
    let input: HtmlInputElement = browser::create("input");
    input.set_type("file");
    input.set_multiple(true);
    input.set_webkitdirectory(is_folder);
    let source = input.clone();
    EventListener::once(&input, "change", move |_| done.emit(chosen(&source))).forget();
    input.click();
}

/// The files of a drop, with those in its folders. The drop's items are taken at once, as they don't outlive it.
pub fn dropped(transfer: &DataTransfer) -> impl Future<Output = Files> + use<> {
    let (mut files, mut pending) = (Vec::<(String, Blob)>::new(), Vec::new());
    let items = transfer.items();
    for item in (0..items.length()).filter_map(|index| items.get(index)) {
        match item.webkit_get_as_entry().ok().flatten().filter(FileSystemEntry::is_directory) {
            Some(folder) => pending.push(folder),
            None => files.extend(item.get_as_file().ok().flatten().map(|file| (file.name(), file.into()))),
        }
    }
    async move {
        while let Some(entry) = pending.pop() {
            if entry.is_directory() {
                pending.extend(children(entry.unchecked_ref()).await);
                continue;
            }
            let file: &FileSystemFileEntry = entry.unchecked_ref();
            let file =
                Promise::new(&mut |found, failed| file.file_with_callback_and_callback(&found, &failed))
                    .await;
            files.extend(
                file.ok().map(|file| {
                    (entry.full_path().trim_start_matches('/').to_owned(), file.unchecked_into())
                }),
            );
        }
        files.into()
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
