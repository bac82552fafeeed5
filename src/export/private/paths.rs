//! Finds paths in a text, and leaves only their files' names.
//!
//! A folder's name can have spaces and brackets, so a path is taken to go on until a file's name ends it. Without
//! one, all the rest of the line goes, since the last part of `/home/ada` is as private as the first.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use super::Role;
use super::text::Omissions;
use crate::program::file_name;

const SEPARATORS: [char; 2] = ['/', '\\'];
/// What the names of source files and dumps end in. Any ending won't do: `ada.lovelace` is a folder, and
/// `embedder.attend` a scope.
const EXTENSIONS: &str = "py pyi pyx ipynb jl rs cc cpp cxx cu cuh hpp mlir ttir ptx hlo txt pb pbtxt txtpb json \
    md ttnn gz zst tar zip so npy npz pkl ckpt safetensors";
/// What absolute paths start with, where `/encoder/layer/Add` is a name stack.
const ROOTS: &str = "home Users root mnt media Volumes usr opt var tmp private srv etc nix data scratch work \
    workspace workspaces content kaggle app code src build project projects nfs lustre gpfs fsx google cns gcs";

/// The paths that have been met.
#[derive(Default)]
pub struct Paths<'a> {
    /// The first folders of the session's absolute paths.
    roots: HashSet<&'a str>,
    /// The same for the first few relative ones, which show where such a path starts inside a message.
    relative_starts: Vec<&'a str>,
    /// For each file name, the number of each path that ends in it.
    numbers: RefCell<HashMap<String, HashMap<String, usize>>>,
}

impl<'a> Paths<'a> {
    pub fn learn(&mut self, path: &'a str) {
        const MOST_STARTS: usize = 16;
        let mut parts = path.split(SEPARATORS);
        match (parts.next(), parts.next()) {
            (Some(""), Some(root)) => {
                self.roots.insert(root);
            }
            (Some(start), Some(_)) if self.relative_starts.len() < MOST_STARTS => {
                self.relative_starts.push(start)
            }
            // A bare name is never changed, so it must be the one that gets no number.
            _ if file_name(path) == path => {
                self.short_name(path);
            }
            _ => {}
        }
    }

    /// The file's name, with a number if another path has ended in it.
    pub fn short_name(&self, path: &str) -> String {
        let (name, mut numbers) = (file_name(path), self.numbers.borrow_mut());
        let paths = numbers.entry(name.to_owned()).or_default();
        let next = paths.len() + 1;
        match *paths.entry(path.to_owned()).or_insert(next) {
            1 => name.to_owned(),
            number => format!("{name} ({number})"),
        }
    }

    /// The text without directories. It has no strings in double quotes.
    pub fn shorten(&self, text: &str, role: Role, omissions: &Omissions) -> String {
        let decoded = ["%2F", "%2f", "%5C"].iter().fold(text.to_owned(), |text, it| text.replace(it, "/"));
        // JAX's name stacks are also known by their start, wherever they stand.
        let has_words = role == Role::Words || text.trim_start_matches(['/', 'p']).starts_with("jit(");
        let (mut out, mut rest) = (String::new(), decoded.as_str());
        while let Some((start, word)) = self.first_path(rest, has_words) {
            let (end, is_file) = end_of_path(rest, start, word);
            out += &rest[..start];
            out +=
                &if is_file { self.short_name(&rest[start..end]) } else { omissions.mark(&rest[start..end]) };
            rest = &rest[end..];
        }
        if rest.len() == decoded.len() { text.to_owned() } else { out + rest }
    }

    /// Where the first path starts, and where the word starts that gave it away.
    fn first_path(&self, text: &str, has_words: bool) -> Option<(usize, usize)> {
        let (at, word) = words(text).find(|&(at, word)| {
            let (before, after) = (&text[..at], &text[at + word.len()..]);
            word.contains(SEPARATORS)
                && if has_words {
                    self.is_surely_path(before, word)
                } else {
                    !is_no_path(before, word, after)
                }
        })?;
        let before = &text[..at];
        if is_absolute(before, word) || opening_quote(before).is_some() {
            return Some((at, at));
        }
        let first_folder = &text[..at + word.find(SEPARATORS)?];
        if let Some(known) =
            self.relative_starts.iter().filter(|it| first_folder.ends_with(**it)).map(|it| it.len()).max()
        {
            return Some((at.min(first_folder.len() - known), at));
        }
        // Nothing shows where `my project/model.py` starts, so the words before it go too.
        let boundaries: &[&str] = if has_words { &["\n", ": ", " at ", "[", "#"] } else { &["\n", ": "] };
        let start = boundaries.iter().filter_map(|it| Some(before.rfind(it)? + it.len())).max();
        Some((start.unwrap_or_default(), at))
    }

    /// Whether a word is a path even where slashes also part scopes or divide numbers.
    fn is_surely_path(&self, before: &str, word: &str) -> bool {
        let is_rooted = |path: &str| {
            let root = path.split(SEPARATORS).next().unwrap_or_default();
            root.len() < path.len() && (self.roots.contains(root) || ROOTS.split(' ').any(|it| it == root))
        };
        let has_parts = |path: &str| path.trim_start_matches('/').contains('/');
        let starts_path = match word.strip_prefix('/') {
            _ if !is_absolute(before, word) => false,
            // A stack can start with a slash, also where XLA has joined several.
            Some(rest) if (before.is_empty() || before.ends_with(';')) && !rest.starts_with('/') => {
                is_rooted(rest)
            }
            Some(rest) => has_parts(rest),
            None => true,
        };
        // A path can also start within a word, as in `scope//home/ada` and `scope/from:~/ada`.
        let follows_mark = |at: usize| word[..at].ends_with(|it: char| it.is_ascii_punctuation());
        starts_path
            || word.match_indices('/').any(|(at, _)| follows_mark(at) && is_rooted(&word[at + 1..]))
            || [":/", ":\\", "~/"].iter().any(|mark| word.contains(mark))
            || word.split(SEPARATORS).any(|part| file_length(part).is_some())
    }
}

/// The stretches between spaces, brackets and the like, each with its position.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let ends_word = |it: char| it.is_ascii_whitespace() || "()[]{}<>=,;|*'\"`".contains(it);
    text.split(ends_word).scan(0, |next, word| Some((std::mem::replace(next, *next + word.len() + 1), word)))
}

/// The few harmless slashes in a text that we know nothing about: `a / b`, `/*index=5*/` and `GB/s`.
fn is_no_path(before: &str, word: &str, after: &str) -> bool {
    let is_operator = matches!(word, "/" | "//") && (before.ends_with(' ') || after.starts_with([' ', '*']));
    let ends_comment = before.ends_with('*') && word.rfind(SEPARATORS) == Some(0);
    is_operator || ends_comment || word.len() <= "GiB/s".len() && word.ends_with("B/s")
}

/// Whether a word starts as `/a`, `~/a`, `../a`, `C:\a`, `\\a` or `gs://a` does. The `/a` of `jit(f)/a` doesn't.
fn is_absolute(before: &str, word: &str) -> bool {
    match word.split_once(SEPARATORS) {
        Some(("", rest)) => {
            !before.ends_with([')', ']', '}', '>', '*']) && (word.starts_with('/') || rest.starts_with('\\'))
        }
        Some((first, _)) => {
            matches!(first, "." | "..") || first.starts_with(['~', '$']) || first.ends_with(':')
        }
        None => false,
    }
}

/// The length of a word up to the end of a file's name, as in `a/model.py:12` or a sentence's last `a/dump.txt.`.
fn file_length(word: &str) -> Option<usize> {
    let last = file_name(word);
    let name = last.split(':').next()?.trim_end_matches('.');
    let extension = name.rsplit_once('.')?.1;
    EXTENSIONS.split(' ').any(|it| it == extension).then_some(word.len() - last.len() + name.len())
}

/// The single quote or backtick that a text ends in, unless it is the apostrophe of `ada's project/`.
fn opening_quote(before: &str) -> Option<char> {
    let mut last = before.chars().rev();
    let quote = last.next().filter(|it| matches!(it, '\'' | '`'))?;
    (!last.next().is_some_and(char::is_alphanumeric)).then_some(quote)
}

/// Where the path ends that goes through the word at `from`, and whether it ends in a file's name.
fn end_of_path(text: &str, start: usize, from: usize) -> (usize, bool) {
    let quote = opening_quote(&text[..start]);
    for (at, word) in words(&text[from..]) {
        let end = from + at + word.len();
        match file_length(word) {
            // Without a separator, the word before it may be a folder's name as well as a part of the file's.
            Some(length) => return (from + at + length, word.contains(SEPARATORS)),
            None if text[end..].starts_with(['\n', quote.unwrap_or('\n')]) => return (end, false),
            None => {}
        }
    }
    (text.len(), false)
}
