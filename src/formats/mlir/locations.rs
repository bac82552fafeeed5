//! Source positions: `loc("jit(f)/add"(callsite("f"("model.py":3:4) at #loc2)))`.

use foldhash::HashMap;

use super::syntax::Aliases;
use super::tokens::{Kind, Lexer};
use crate::formats::escapes;
use crate::limits;
use crate::program::{Frame, FrameId, Origin, Program, Sym};

#[derive(Clone, Default)]
struct Location {
    name: Sym,
    /// Whether the name stands right before a file. It is then a function's, if anything else is around it.
    names_frame: bool,
    /// Innermost first, and not yet linked.
    frames: Vec<Frame>,
}

impl Location {
    /// The location as a part of another.
    fn nested(mut self) -> Self {
        if std::mem::take(&mut self.names_frame)
            && let Some(frame) = self.frames.first_mut()
        {
            frame.function = std::mem::take(&mut self.name);
        }
        self
    }
}

/// Turns locations into origins. Most are aliases that many ops share.
pub struct Locations<'a> {
    aliases: &'a Aliases<'a>,
    named: HashMap<&'a str, Location>,
    /// The aliases that the last reading met and `named` lacks.
    missing: Vec<&'a str>,
    origins: HashMap<&'a str, Origin>,
    frames: HashMap<Frame, FrameId>,
}

impl<'a> Locations<'a> {
    pub fn new(aliases: &'a Aliases<'a>) -> Self {
        Self {
            aliases,
            named: HashMap::default(),
            missing: Vec::new(),
            origins: HashMap::default(),
            frames: HashMap::default(),
        }
    }

    /// The origin for the text `loc(…)`. What can't be understood is left out.
    pub fn origin(&mut self, text: &'a str, program: &mut Program) -> Origin {
        if let Some(&known) = self.origins.get(text) {
            return known;
        }
        let mut location = self.whole(text, program);
        if !self.missing.is_empty() {
            self.resolve_missing(program);
            location = self.whole(text, program);
        }
        let frame = location.frames.iter().rev().fold(None, |caller, frame| {
            let frame = Frame { caller, ..*frame };
            Some(*self.frames.entry(frame).or_insert_with(|| program.frames.push_and_get_key(frame)))
        });
        *self.origins.entry(text).or_insert(Origin { op_name: location.name, frame })
    }

    fn whole(&mut self, text: &'a str, program: &mut Program) -> Location {
        self.read(&mut Lexer::new(text.strip_prefix("loc(").unwrap_or_default()), program, limits::NESTING)
    }

    /// Reads each alias once to find those that it needs, and again after them. A chain can be of any length.
    fn resolve_missing(&mut self, program: &mut Program) {
        let mut pending = Vec::from_iter(self.missing.drain(..).map(|name| (name, false)));
        while let Some((name, is_second_time)) = pending.pop() {
            if !is_second_time && self.named.contains_key(name) {
                continue;
            }
            let location = self.whole(self.aliases.get(name).copied().unwrap_or_default(), program);
            // An alias that leads back to itself finds what the first reading gave.
            self.named.insert(name, location);
            if !self.missing.is_empty() {
                pending.push((name, true));
            }
            pending.extend(self.missing.drain(..).map(|name| (name, false)));
        }
    }

    fn read(&mut self, lexer: &mut Lexer<'a>, program: &mut Program, depth: usize) -> Location {
        let Some(depth) = depth.checked_sub(1) else { return Location::default() };
        let token = lexer.glance();
        match token.kind {
            Kind::String => self.after_string(&escapes::unquote(token.text), lexer, program, depth),
            Kind::Word if token.text.starts_with('#') => self.alias(token.text),
            Kind::Word if token.text == "callsite" => {
                lexer.glance();
                let mut callee = self.read(lexer, program, depth).nested();
                lexer.glance();
                callee.frames.extend(self.read(lexer, program, depth).nested().frames);
                callee.frames.truncate(limits::STACK_FRAMES);
                lexer.glance();
                callee
            }
            // Of several places, the first stands for all.
            Kind::Word if token.text.starts_with("fused") => {
                lexer.glance();
                let first = self.read(lexer, program, depth);
                while lexer.glance().is(b',') {
                    self.read(lexer, program, depth);
                }
                first
            }
            _ => Location::default(),
        }
    }

    fn alias(&mut self, name: &'a str) -> Location {
        let known = self.named.get(name).cloned();
        if known.is_none() {
            self.missing.push(name);
        }
        known.unwrap_or_default()
    }

    /// Reads the rest of `"file":3:4 to :9`, `"name"(…)` or `"name"`.
    fn after_string(
        &mut self,
        string: &str,
        lexer: &mut Lexer<'a>,
        program: &mut Program,
        depth: usize,
    ) -> Location {
        match { *lexer }.glance().kind {
            Kind::Mark(b':') => {
                lexer.glance();
                let line = lexer.glance().text.parse().unwrap_or_default();
                let is_range = |text: &str| matches!(text, ":" | "to") || text.parse::<u32>().is_ok();
                while is_range({ *lexer }.glance().text) {
                    lexer.glance();
                }
                Location {
                    frames: vec![Frame { file: program.add_path(string), line, ..Frame::default() }],
                    ..Location::default()
                }
            }
            Kind::Mark(b'(') => {
                lexer.glance();
                let inner = self.read(lexer, program, depth).nested();
                lexer.glance();
                // Passes wrap a name in new ones, so the innermost is the source's.
                let is_named = !inner.name.is_empty();
                let names_frame =
                    !is_named && matches!(inner.frames[..], [frame] if frame.function.is_empty());
                Location {
                    name: if is_named { inner.name } else { program.strings.intern(string) },
                    names_frame,
                    frames: inner.frames,
                }
            }
            _ => Location { name: program.strings.intern(string), ..Location::default() },
        }
    }
}
