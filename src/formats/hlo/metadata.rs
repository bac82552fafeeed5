//! Source positions: `metadata={…}` on instructions, and the stack-frame tables after the header.

use foldhash::HashMap;

use super::Parser;
use crate::formats::{Result, escapes};
use crate::program::{Frame, FrameId, Origin, Sym};

pub const TITLES: [&str; 4] = ["FileNames", "FunctionNames", "FileLocations", "StackFrames"];

/// The tables by the ids that the text uses.
#[derive(Default)]
pub(super) struct Tables {
    files: HashMap<u32, Sym>,
    functions: HashMap<u32, Sym>,
    locations: HashMap<u32, Frame>,
    frames: HashMap<u32, FrameId>,
    /// Frames made from `source_file` and `source_line`.
    lines: HashMap<Frame, FrameId>,
    /// XLA prints a frame's parent plus one, so the first frame, which has none, shows the excess.
    parent_excess: Option<u32>,
}

fn look_up<T: Copy>(table: &HashMap<u32, T>, id: &str) -> Option<T> {
    table.get(&id.parse().ok()?).copied()
}

impl<'a> Parser<'a> {
    /// Reads one stack-frame table, if one comes next.
    pub(super) fn table(&mut self) -> Result<bool> {
        let Some(title) = TITLES.into_iter().find(|title| self.cursor.eat_keyword(title)) else {
            return Ok(false);
        };
        while self.cursor.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            let id = self.cursor.number()?;
            match title {
                "FileLocations" => self.location_row(id)?,
                "StackFrames" => self.frame_row(id)?,
                "FileNames" => {
                    let path = self.cursor.value().map(|value| self.path(value))?;
                    self.tables.files.insert(id, path);
                }
                _ => {
                    let name = self.cursor.value().map(|value| self.unquoted(value))?;
                    self.tables.functions.insert(id, name);
                }
            }
        }
        Ok(true)
    }

    fn location_row(&mut self, id: u32) -> Result<()> {
        let mut frame = Frame::default();
        self.fields(|parser, key, value| match key {
            "file_name_id" => frame.file = look_up(&parser.tables.files, value).unwrap_or_default(),
            "function_name_id" => {
                frame.function = look_up(&parser.tables.functions, value).unwrap_or_default()
            }
            "line" => frame.line = value.parse().unwrap_or_default(),
            _ => {}
        })?;
        self.tables.locations.insert(id, frame);
        Ok(())
    }

    fn frame_row(&mut self, id: u32) -> Result<()> {
        let (mut frame, mut parent) = (Frame::default(), 0u32);
        self.fields(|parser, key, value| match key {
            "file_location_id" => frame = look_up(&parser.tables.locations, value).unwrap_or_default(),
            "parent_frame_id" => parent = value.parse().unwrap_or_default(),
            _ => {}
        })?;
        let parent = parent.saturating_sub(*self.tables.parent_excess.get_or_insert(parent));
        frame.caller = self.tables.frames.get(&parent).copied();
        self.tables.frames.insert(id, self.program.frames.push_and_get_key(frame));
        Ok(())
    }

    /// The value of a `metadata` attribute.
    pub(super) fn origin(&mut self) -> Result<Origin> {
        let (mut origin, mut line) = (Origin::default(), Frame::default());
        self.fields(|parser, key, value| match key {
            "op_name" => origin.op_name = parser.unquoted(value),
            "stack_frame_id" => origin.frame = look_up(&parser.tables.frames, value),
            "source_file" => line.file = parser.path(value),
            "source_line" => line.line = value.parse().unwrap_or_default(),
            _ => {}
        })?;
        if origin.frame.is_none() && !line.file.is_empty() {
            let frames = &mut self.program.frames;
            origin.frame =
                Some(*self.tables.lines.entry(line).or_insert_with(|| frames.push_and_get_key(line)));
        }
        Ok(origin)
    }

    /// Reads `{key=value key=value}`.
    fn fields(&mut self, mut take: impl FnMut(&mut Self, &'a str, &'a str)) -> Result<()> {
        self.cursor.expect(b'{')?;
        while !self.cursor.eat(b'}') {
            if self.eat_dots() {
                self.cursor.eat(b',');
                continue;
            }
            let key = self.cursor.name("a field's name")?;
            self.cursor.expect(b'=')?;
            let value = self.cursor.value()?;
            take(self, key, value);
            self.cursor.eat(b',');
        }
        Ok(())
    }

    fn path(&mut self, value: &str) -> Sym {
        self.program.add_path(&escapes::unquote(value))
    }

    fn unquoted(&mut self, value: &str) -> Sym {
        self.program.strings.intern(&escapes::unquote(value))
    }
}
