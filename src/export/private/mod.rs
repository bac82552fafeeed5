//! The one rule for all text that is handed on: what is long, binary or like a path goes, unless it is known to
//! be harmless. `docs/sharing.md` states it for users.
//!
//! The rule works on a value's serialised form, so it reaches every string of every field, also of fields that
//! are added later. Knowing more about a string, its [`Role`], is needed only to keep more of it.

mod data;
mod paths;
mod text;

use std::borrow::Cow;

use foldhash::HashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::paths::Paths;
use self::text::Omissions;
use super::filtered::{Filter, Filtered};
use crate::compilation::Compilation;
use crate::program::{Program, Strings};
use crate::view::Session;

/// HLO attributes whose whole numbers are devices or positions, however many there are.
const INDEX_ATTRIBUTES: [&str; 5] =
    ["replica_groups", "source_target_pairs", "sharding", "output_to_operand_aliasing", "slice"];

/// What the user agrees to hand on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Consent {
    pub source_text: bool,
    pub directories: bool,
}

/// What a string is known to be. Where one string has several roles, the last in this list counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// It may be of any length.
    Shape,
    /// It may be of any length, and have lists of whole numbers.
    Indices,
    /// A name, a name stack, a reason or source code, in which a slash alone doesn't make a path.
    Words,
    Unknown,
    /// All of it is a path, whatever it looks like.
    File,
}

/// Passes strings through the rule. Equal strings give equal results, and different ones stay different, so that
/// names still match between a log, a program and a link.
pub struct Rule<'a> {
    consent: Consent,
    roles: HashMap<&'a str, Role>,
    paths: Paths<'a>,
    omissions: Omissions,
}

/// The session as it may be handed on. Every picture, table and summary is made from this.
///
/// Nodes and steps keep their numbers, so a view of the original is also one of the result.
pub fn shareable(session: &Session, consent: Consent) -> Session {
    let rule = Rule::of(session, consent);
    Session { first: rule.apply(&session.first), second: rule.apply(&session.second) }
}

impl<'a> Rule<'a> {
    /// The rule, with what the session tells about its strings.
    pub fn of(session: &'a Session, consent: Consent) -> Self {
        let mut rule = Self {
            consent,
            roles: HashMap::default(),
            paths: Paths::default(),
            omissions: Omissions::default(),
        };
        for &side in session.sides() {
            rule.learn_compilation(session.side(side));
        }
        rule
    }

    /// The value in postcard's format, with each of its strings passed through the rule.
    pub fn to_bytes(&self, value: &impl Serialize) -> Vec<u8> {
        postcard::to_allocvec(&Filtered::new(value, self)).expect("a session has only plain data")
    }

    /// The same as a value.
    pub fn apply<T: Serialize + DeserializeOwned>(&self, value: &T) -> T {
        postcard::from_bytes(&self.to_bytes(value)).expect("only the content of strings has changed")
    }

    fn learn(&mut self, text: &'a str, role: Role) {
        if !text::is_plainly_harmless(text) {
            let known = self.roles.entry(text).or_insert(role);
            *known = role.max(*known);
        }
    }

    fn learn_file(&mut self, path: &'a str) {
        self.learn(path, Role::File);
        self.paths.learn(path);
    }

    fn learn_compilation(&mut self, compilation: &'a Compilation) {
        for stage in compilation.stages() {
            self.learn_file(&stage.file);
            self.learn_program(stage.program());
        }
        let Compilation { before_file, check, launches, allocated, measurement, .. } = compilation;
        let companions = [
            before_file.as_ref(),
            check.as_ref().map(|(file, _)| file),
            launches.as_ref().map(|it| &it.file),
            allocated.as_ref().map(|it| &it.file),
            measurement.as_ref().map(|it| &it.file),
        ];
        for file in companions.into_iter().flatten() {
            self.learn_file(file);
        }
        let names =
            launches.iter().map(|it| &it.strings).chain(allocated.iter().map(|it| &it.memory.strings));
        for (_, name) in names.flat_map(Strings::iter) {
            self.learn(name, Role::Words);
        }
        for (_, name_or_reason) in compilation.replay().iter().flat_map(|replay| replay.log.strings.iter()) {
            self.learn(name_or_reason, Role::Words);
        }
    }

    fn learn_program(&mut self, program: &'a Program) {
        let strings = &program.strings;
        // Thousands of instructions can share one long string, which is looked at only once.
        let mut roles = vec![None; strings.count()];
        let mut note = |index: usize, role| roles[index] = Some(role).max(roles[index]);
        for shape in &program.shapes {
            note(shape.text.index(), Role::Shape);
        }
        for attribute in program.attributes.iter().filter(|it| INDEX_ATTRIBUTES.contains(&&strings[it.key])) {
            note(attribute.value.index(), Role::Indices);
        }
        for instruction in &program.instructions {
            note(instruction.name.index(), Role::Words);
            note(instruction.origin.op_name.index(), Role::Words);
        }
        for computation in &program.computations {
            note(computation.name.index(), Role::Words);
        }
        for frame in &program.frames {
            note(frame.file.index(), Role::File);
        }
        for ((_, text), role) in strings.iter().zip(roles) {
            match role {
                Some(Role::File) => self.learn_file(text),
                Some(role) => self.learn(text, role),
                None => {}
            }
        }
    }
}

impl Filter for Rule<'_> {
    fn string<'t>(&self, text: &'t str, is_source_text: bool) -> Cow<'t, str> {
        if is_source_text {
            return if self.consent.source_text { self.clean(text, Role::Words).into() } else { "".into() };
        }
        if text::is_plainly_harmless(text) {
            return text.into();
        }
        self.clean(text, self.roles.get(text).copied().unwrap_or(Role::Unknown)).into()
    }
}
