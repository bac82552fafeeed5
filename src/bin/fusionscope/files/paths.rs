//! The arguments that name what to open.

use std::path::{Path, PathBuf};

use fusionscope::compilation::Compilation;
use fusionscope::input::names;
use fusionscope::lists::Ordered;

use super::{Input, disk};
use crate::Result;

/// The arguments of every command that works on one module.
#[derive(clap::Args)]
pub struct ModuleArgs {
    /// The module to use, if the paths hold several. The default is the one with the most work.
    #[arg(long, value_name = "NAME")]
    pub module: Option<String>,
    /// Dumps, modules, folders or archives, which are read together. `-` is standard input.
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

impl ModuleArgs {
    /// The module with its companions. The input has the status to exit with.
    pub fn open(&self) -> Result<(Input, Compilation)> {
        let input = Input::scan(&self.paths);
        let compilation = input.open(self.module.as_deref())?;
        Ok((input, compilation))
    }
}

/// Puts paths together that are named as files of one compilation. Every other path is alone, and keeps its turn.
pub fn by_compilation(paths: &[PathBuf]) -> Vec<Vec<&Path>> {
    let mut groups: Ordered<_, Vec<_>> = Ordered::default();
    for (index, path) in paths.iter().enumerate() {
        let start = names::shared_start(&disk::name_of(path)).map(str::to_owned);
        groups.entry(start.ok_or(index)).or_default().push(path.as_path());
    }
    groups.into_values().collect()
}
