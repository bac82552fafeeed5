//! The text of `XLA_FLAGS`.

use std::fmt;

use regex_lite::Regex;

/// XLA searches each pass's name for this. The second part is XLA:CPU's pass, and adds no file on a GPU.
const FUSION_PASSES: &str = "priority-fusion|^fusion$";
const DUMP_TO: &str = "--xla_dump_to";
const PASSES: &str = "--xla_dump_hlo_pass_re";

/// Each flag with its dashes, and its value without quotes if it has one.
#[derive(Debug, PartialEq)]
pub struct Flags(Vec<(String, Option<String>)>);

impl Flags {
    /// Whether XLA takes this content of the variable for the path of a file that has the flags.
    pub fn is_path(text: &str) -> bool {
        text.trim_start().starts_with(|first| first != '-')
    }

    /// Like XLA, this ignores all from the first word that is no flag, and closes a quote at the end.
    pub fn parse(mut text: &str) -> Self {
        let pattern = r#"(?s)^\s*(-[^\s=]*)(?:='([^']*)'?|="((?:\\.|[^"])*)"?|=(\S*))?"#;
        let [flag, escape] = [pattern, r"(?s)\\(.)"].map(|it| Regex::new(it).expect("the pattern is valid"));
        let mut flags = Vec::new();
        while let Some(found) = flag.captures(text) {
            let value = match found.get(3) {
                Some(escaped) => Some(escape.replace_all(escaped.as_str(), "$1").into_owned()),
                None => found.get(2).or(found.get(4)).map(|value| value.as_str().to_owned()),
            };
            flags.push((found[1].to_owned(), value));
            text = &text[found[0].len()..];
        }
        Self(flags)
    }

    /// Where XLA is to write its dump.
    pub fn dump_to(&self) -> Option<&str> {
        self.value(DUMP_TO)
    }

    /// The same if that is a folder on this machine, and not standard output, a bucket or a test runner's folder.
    pub fn dump_folder(&self) -> Option<&str> {
        let is_special = |to: &str| ["-", "sponge", "test_undeclared_outputs_dir"].contains(&to);
        self.dump_to().filter(|to| !to.contains("://") && !is_special(&to.to_lowercase()))
    }

    /// The pattern that a module's name must have for XLA to dump it.
    pub fn dumped_modules(&self) -> Option<&str> {
        self.value("--xla_dump_hlo_module_re")
    }

    /// Has the fusion pass dumped into a folder, beside all that the flags ask for already.
    pub fn dump_fusion(&mut self, folder: &str) {
        let passes = match self.value(PASSES) {
            None => FUSION_PASSES.to_owned(),
            // Only this exact text makes XLA skip the passes that change nothing.
            Some(".*") => ".*".to_owned(),
            Some(others) => format!("{others}|{FUSION_PASSES}"),
        };
        self.set(DUMP_TO, folder);
        self.set(PASSES, &passes);
        // Text is the default only as long as no other format is named.
        self.set("--xla_dump_hlo_as_text", "true");
    }

    /// The last value counts, and an empty one is the same as none.
    fn value(&self, name: &str) -> Option<&str> {
        self.0.iter().rfind(|flag| flag.0 == name)?.1.as_deref().filter(|value| !value.is_empty())
    }

    fn set(&mut self, name: &str, value: &str) {
        self.0.retain(|flag| flag.0 != name);
        self.0.push((name.to_owned(), Some(value.to_owned())));
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, (name, value)) in self.0.iter().enumerate() {
            write!(out, "{}{name}", if index == 0 { "" } else { " " })?;
            match value {
                Some(value) if value.contains(char::is_whitespace) || value.starts_with(['"', '\'']) => {
                    write!(out, "=\"{}\"", value.replace('\\', r"\\").replace('"', "\\\""))?
                }
                Some(value) => write!(out, "={value}")?,
                None => {}
            }
        }
        Ok(())
    }
}
