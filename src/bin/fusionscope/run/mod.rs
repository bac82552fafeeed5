//! `fusionscope run`. Standard output and the exit status belong to the program, so all that we say goes to standard error.

mod child;
mod folder;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::{self, Command, ExitStatus};
use std::{env, fs};

use fusionscope::compilation::Module;
use fusionscope::formats::flags::Flags;
use fusionscope::units::plural;
use fusionscope::view::{Session, ViewState};

use self::folder::Folder;
use crate::files::{self, Input};
use crate::terminal::complain;
use crate::{Result, Status, open, viewer};

/// Runs a program with XLA's dump turned on, and shows the module with the most work.
#[derive(clap::Args)]
pub struct Args {
    /// The program and its arguments, such as `python train.py`.
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// Returns only if the program can't be prepared for or waited for.
pub fn run(args: &Args) -> Result<Status> {
    let mut flags = users_flags()?;
    let named = flags.dump_folder();
    let folder =
        Folder::new(named).map_err(|error| format!("{}: {error}", named.unwrap_or("the dump's folder")))?;
    if let (Some(elsewhere), None) = (flags.dump_to(), named) {
        complain(&format!(
            "`{elsewhere}` is no folder on this machine, so the dump goes to a temporary one."
        ));
    }
    flags.dump_fusion(&folder.path.to_string_lossy());
    let started = Command::new(&args.command[0])
        .args(&args.command[1..])
        .env("XLA_FLAGS", flags.to_string())
        .env("JAX_ENABLE_COMPILATION_CACHE", "false")
        .spawn();
    let status = match started {
        Ok(mut program) => child::wait(&mut program)?,
        Err(error) => {
            folder.remove_if_unused();
            complain(&format!("{} could not be started: {error}", args.command[0].display()));
            // These are a shell's statuses for the two cases.
            process::exit(if error.kind() == ErrorKind::NotFound { 127 } else { 126 })
        }
    };
    if let Err(error) = show(&folder, &flags, status) {
        complain(&error);
    }
    child::end_like(status)
}

fn users_flags() -> Result<Flags> {
    let text = match env::var("XLA_FLAGS") {
        Ok(path) if Flags::is_path(&path) => fs::read_to_string(&path).map_err(|error| {
            format!("XLA_FLAGS doesn't start with `--`, so XLA takes `{path}` for a file of flags: {error}")
        })?,
        Err(env::VarError::NotPresent) => String::new(),
        text => text.map_err(|error| format!("XLA_FLAGS: {error}"))?,
    };
    Ok(Flags::parse(&text))
}

fn show(folder: &Folder, flags: &Flags, status: ExitStatus) -> Result<()> {
    let (dumped, earlier) = folder.new_files();
    if dumped.is_empty() {
        folder.remove_if_unused();
        return Err(format!("XLA dumped nothing. {}", why_no_dump(flags, status)).into());
    }
    if !status.success() {
        complain(&format!("the program ended with {status}. This is what it had compiled until then."));
    }
    complain(&format!("the dump is in {}", folder.path.display()));
    if earlier > 0 {
        complain(&format!("left out: {} of an earlier run in that folder.", plural(earlier, "file")));
    }
    let input = Input::scan(&dumped);
    let modules = &input.catalog.modules;
    if status.success() && !modules.iter().any(Module::has_pass) {
        complain(&"those settings were made for this run, so the program may have changed them itself.");
    }
    let (index, mut compilation) = input.open_module(None)?;
    files::join_sources(&mut compilation);
    if modules.len() > 1 {
        complain(&about_others(modules, index, folder));
    }
    let session = Session::new(compilation);
    let page = open::write_page(&viewer::built_in()?, &session, &ViewState::opening(&session))?;
    complain(&format!("the page is {}", page.display()));
    open::start_browser(&page)
}

/// Gives commands that can be pasted. In a small program, drawing the random weights can be more work than a step.
fn about_others(modules: &[Module], shown: usize, folder: &Folder) -> String {
    const SUGGESTED: usize = 3;
    let quoted = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
    let (path, all) = (quoted(&folder.path.to_string_lossy()), plural(modules.len(), "module"));
    let label = &modules[shown].label;
    let mut text = format!("`{label}` has the most work, of {all}. For the next ones, and a list of all:\n");
    for module in modules.iter().filter(|module| module.label != *label).take(SUGGESTED) {
        text += &format!("fusionscope open {path} --module {}\n", quoted(&module.label));
    }
    text + &format!("fusionscope summary {path}")
}

fn why_no_dump(flags: &Flags, status: ExitStatus) -> String {
    const OTHER_CAUSES: &str = "Either the program compiled nothing with XLA, or the flags didn't reach it. That \
        happens if it replaces XLA_FLAGS and doesn't add to them, or runs in a container or on another machine.";
    match flags.dumped_modules() {
        _ if !status.success() => {
            format!("The program ended with {status}, probably before it compiled anything.")
        }
        Some(pattern) => format!("XLA_FLAGS lets it dump only modules whose name has `{pattern}` in it."),
        None => OTHER_CAUSES.to_owned(),
    }
}
