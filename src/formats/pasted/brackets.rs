//! Follows brackets, strings and comments from line to line.

/// What is open after the lines so far.
#[derive(Default)]
pub struct Brackets {
    pub open: Vec<u8>,
    pub is_in_string: bool,
    pub is_in_comment: bool,
    /// The offset in the latest line of its last comma outside all brackets.
    pub last_comma: Option<usize>,
}

impl Brackets {
    pub fn is_closed(&self) -> bool {
        self.open.is_empty() && !self.is_in_string && !self.is_in_comment
    }

    /// Follows a line, and gives its code. That ends before a comment, or the quote or bracket that it was pasted in.
    pub fn follow<'a>(&mut self, line: &'a str) -> &'a str {
        let (bytes, mut at) = (line.as_bytes(), 0);
        self.last_comma = None;
        while at < bytes.len() {
            let is_outside = self.open.is_empty();
            match bytes[at..] {
                [b'\\', ..] if self.is_in_string => at += 1,
                [byte, ..] if self.is_in_string => self.is_in_string = byte != b'"',
                [b'*', b'/', ..] if self.is_in_comment => (self.is_in_comment, at) = (false, at + 1),
                _ if self.is_in_comment => {}
                [b'/', b'*', ..] => (self.is_in_comment, at) = (true, at + 1),
                [b'/', b'/', ..] => break,
                [b'"', ..] if !is_outside || at == 0 || b" =@".contains(&bytes[at - 1]) => {
                    self.is_in_string = true
                }
                [b'"' | b'\'' | b'`' | b')' | b']' | b'}', ..] if is_outside => break,
                [bracket @ (b'(' | b'[' | b'{'), ..] => self.open.push(bracket),
                [b')' | b']' | b'}', ..] => {
                    self.open.pop();
                }
                [b',', ..] if is_outside => self.last_comma = Some(at),
                _ => {}
            }
            at += 1;
        }
        line[..at.min(line.len())].trim_end()
    }
}
