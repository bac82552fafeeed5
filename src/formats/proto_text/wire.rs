//! Turns text into the binary encoding, so that prost's types serve both.

use prost::Message;
use prost::encoding::{WireType, double, encode_key, encode_varint, float, uint64};

use super::Reader;
use crate::formats::Result;
use crate::formats::proto::{Field, Schema, Type};

impl Reader<'_> {
    /// Reads a message in brackets as the prost type that `schema` describes.
    pub fn decode<M: Message + Default>(&mut self, schema: &Schema) -> Result<M> {
        let wire = self.encode_message(schema)?;
        M::decode(&wire[..]).map_err(|error| self.window.error(error.to_string()))
    }

    fn encode_message(&mut self, schema: &Schema) -> Result<Vec<u8>> {
        let mut wire = Vec::new();
        self.message(schema, |reader, field| reader.encode_value(field, &mut wire))?;
        Ok(wire)
    }

    /// Reads one value of `field` and appends its binary form.
    pub fn encode_value(&mut self, field: &Field, wire: &mut Vec<u8>) -> Result<()> {
        let number = field.number;
        match field.kind {
            Type::Integer => uint64::encode(number, &self.parsed("a whole number", integer)?, wire),
            Type::Bool => uint64::encode(number, &self.parsed("true or false", boolean)?, wire),
            Type::Float => float::encode(number, &self.float()?, wire),
            Type::Double => double::encode(number, &self.float()?, wire),
            Type::String => delimited(number, self.string()?, wire),
            Type::Message(schema) => delimited(number, &self.encode_message(schema)?, wire),
            Type::Enum(values) => {
                let word = self.word("an enum value")?;
                let named =
                    values.iter().find(|(name, _)| name.as_bytes() == word).map(|&(_, value)| value as u64);
                if let Some(value) = named.or_else(|| integer(word)) {
                    uint64::encode(number, &value, wire);
                }
            }
        }
        Ok(())
    }
}

fn delimited(number: u32, content: &[u8], wire: &mut Vec<u8>) {
    encode_key(number, WireType::LengthDelimited, wire);
    encode_varint(content.len() as u64, wire);
    wire.extend_from_slice(content);
}

/// A decimal, hexadecimal or octal integer, in two's complement.
fn integer(word: &[u8]) -> Option<u64> {
    let word = str::from_utf8(word).ok()?;
    let digits = word.strip_prefix('-').unwrap_or(word);
    let size = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&digits[2..], 16),
        [b'0', ..] => u64::from_str_radix(digits, 8),
        _ => digits.parse(),
    };
    size.ok().map(|size| if word.starts_with('-') { size.wrapping_neg() } else { size })
}

fn boolean(word: &[u8]) -> Option<u64> {
    match word {
        b"true" | b"True" | b"t" | b"1" => Some(1),
        b"false" | b"False" | b"f" | b"0" => Some(0),
        _ => None,
    }
}
