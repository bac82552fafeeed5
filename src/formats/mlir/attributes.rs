//! An op's attributes, and its tokens as text.

use super::syntax::Aliases;
use super::tokens::{Kind, Token};
use super::tree::Op;
use crate::limits::LITERAL_BYTES;

/// The bytes of a string, or of an attribute once its aliases are spelled out, that are kept.
const LONGEST_VALUE: usize = 1 << 10;
/// The bytes of an op's text that are kept.
const LONGEST_LINE: usize = 4 << 10;
/// How deep aliases of aliases are followed.
const ALIAS_DEPTH: usize = 8;

/// Tokens as they were written, on one line, without regions, locations and large constants.
pub fn one_line(tokens: &mut dyn Iterator<Item = &Token>) -> String {
    let mut line = String::new();
    for token in tokens.filter(|token| token.kind != Kind::Location) {
        if token.follows_space && !line.is_empty() {
            line.push(' ');
        }
        if line.len() > LONGEST_LINE {
            return line + "...";
        }
        let is_constant = ["dense<", "sparse<"].iter().any(|start| token.text.starts_with(start));
        line += match token.kind {
            Kind::Region => "{...}",
            Kind::String if token.text.len() > LONGEST_VALUE => "\"...\"",
            Kind::Word if is_constant && token.text.len() > LITERAL_BYTES => "dense<...>",
            _ => token.text,
        };
    }
    line
}

/// The entries of the op's dictionaries, and each `key = value` of its custom syntax.
pub fn named<'a>(tokens: &[Token<'a>]) -> Vec<(&'a str, String)> {
    let (mut attributes, mut is_in_dictionary, mut index) = (Vec::new(), false, 0);
    while let Some((token, rest)) = tokens.get(index..).and_then(<[_]>::split_first) {
        index += 1;
        if token.depth == 0 {
            is_in_dictionary = token.is(b'{');
        }
        if !matches!(token.kind, Kind::Word | Kind::String) || token.depth != usize::from(is_in_dictionary) {
            continue;
        }
        let key = token.text.trim_matches('"');
        match rest.split_first() {
            Some((equals, rest)) if equals.is(b'=') => {
                let value = &rest[..rest.iter().take_while(|next| continues_value(token, next)).count()];
                index += 1 + value.len();
                attributes.push((key, value_text(key, value)));
            }
            _ if is_in_dictionary => attributes.push((key, "unit".to_owned())),
            _ => {}
        }
    }
    attributes
}

fn continues_value(key: &Token, next: &Token) -> bool {
    let ends_custom = next.is(b':') || next.is(b'{') && next.at > key.at + key.text.len() + " = ".len();
    let ends = next.is(b',') || next.kind == Kind::Region || key.depth == 0 && ends_custom;
    next.depth > key.depth || next.depth == key.depth && !ends
}

fn value_text(key: &str, value: &[Token]) -> String {
    match value {
        // These constants name devices, and a large mesh makes them long.
        [devices, ..]
            if matches!(key, "replica_groups" | "source_target_pairs") && devices.kind == Kind::Word =>
        {
            decimal_rows(devices.text, value).unwrap_or_else(|| devices.text.to_owned())
        }
        _ => one_line(&mut value.iter()),
    }
}

/// MLIR prints over a hundred elements as hexadecimal bytes. `value` ends in a type such as `tensor<2x64xi64>`.
fn decimal_rows(constant: &str, value: &[Token]) -> Option<String> {
    let digits = constant.strip_prefix("dense<\"0x")?.strip_suffix("\">")?.as_bytes();
    let width = value.last()?.text.rsplit('x').nth(1).and_then(|width| width.parse().ok());
    let element = |digits: &[u8; 16]| u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    let elements = digits.as_chunks().0.iter().map(|digits| Some(element(digits)?.swap_bytes() as i64));
    let rows = elements.collect::<Option<Vec<_>>>().zip(width.filter(|&width| width > 0));
    Some(rows.map_or("dense<...>".into(), |(all, width)| {
        format!("dense<{:?}>", Vec::from_iter(all.chunks(width)))
    }))
}

/// Adds, under the generic form's names, the attributes that a custom form gives by position.
pub fn add_unnamed<'a>(op: &mut Op<'a>, tokens: &[Token<'a>]) {
    let symbol = tokens.iter().position(|token| token.kind == Kind::Symbol);
    let (keywords, after) = tokens.split_at(symbol.unwrap_or_default());
    for keyword in keywords {
        match keyword.text {
            "mutable" => op.attributes.push(("is_mutable", "unit".to_owned())),
            "public" | "private" | "nested" => {
                op.attributes.push(("sym_visibility", format!("\"{}\"", keyword.text)))
            }
            _ => {}
        }
    }
    let target = symbol.map(|index| tokens[index].text);
    let attribute = match op.short_name() {
        "global" => {
            op.attributes.extend(op.signature.first().map(|&text| ("type", text.to_owned())));
            let inside = after.iter().skip(2).take_while(|token| token.depth > 0);
            after.get(1).filter(|next| next.is(b'(')).map(|_| ("value", one_line(&mut { inside })))
        }
        "constant" if op.attribute("value").is_none() => {
            let mut value =
                tokens.iter().filter(|token| token.depth == 0 && !token.is(b'{') && !token.is(b'}'));
            Some(("value", one_line(&mut value)))
        }
        "call" | "load_cached" => target.map(|target| ("callee", target.to_owned())),
        "custom_call" => op.symbols.first().map(|target| ("call_target_name", format!("\"{target}\""))),
        name if name.starts_with("global_") => target.map(|target| ("global", target.to_owned())),
        _ => None,
    };
    op.attributes.extend(attribute);
}

/// A constant's value without `dense<…>` and its type.
pub fn literal(value: &str) -> &str {
    let value = value.rsplit_once(" : ").map_or(value, |(value, _)| value);
    let value = value.strip_prefix("dense<").and_then(|inside| inside.strip_suffix('>')).unwrap_or(value);
    if value.len() > LITERAL_BYTES { "..." } else { value }
}

/// A type or an attribute with its aliases spelled out, since their numbers differ from file to file.
pub fn expand(text: &str, aliases: &Aliases) -> String {
    let mut expanded = String::new();
    expand_into(&mut expanded, text, aliases, ALIAS_DEPTH);
    expanded
}

fn expand_into(out: &mut String, mut text: &str, aliases: &Aliases, depth: usize) {
    while depth > 0
        && out.len() < LONGEST_VALUE
        && let Some(start) = text.find(['#', '!'])
    {
        let (before, rest) = text.split_at(start);
        let is_outside_name = |letter: char| !letter.is_alphanumeric() && !matches!(letter, '_' | '.' | '$');
        let name;
        (name, text) = rest.split_at(rest[1..].find(is_outside_name).map_or(rest.len(), |end| end + 1));
        out.push_str(before);
        let is_small = |value: &&&str| {
            value.len() <= if value.starts_with("dense<") { LITERAL_BYTES } else { LONGEST_VALUE }
        };
        match aliases.get(name).filter(is_small) {
            Some(value) => expand_into(out, value, aliases, depth - 1),
            None => out.push_str(name),
        }
    }
    out.push_str(text);
}
