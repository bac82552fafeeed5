//! Makes control characters visible, in whatever may be printed on a terminal.

/// Escapes what a terminal would act on, including the marks that reorder text. `\uXXXX` is also valid in JSON.
pub fn harmless(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        );
        if reorders || character.is_control() && !matches!(character, '\n' | '\t') {
            out += &format!("\\u{:04x}", u32::from(character));
        } else {
            out.push(character);
        }
    }
    out
}
