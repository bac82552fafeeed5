//! How XLA names a copy after its original: `mul.27` becomes `mul.27.0`, `mul.27.1` or `mul.27.1.clone.1`.

/// The part of a name that its copies share, which ends with its first number or before `.clone`.
pub fn stem(name: &str) -> &str {
    let mut end = 0;
    for part in name.split_inclusive('.') {
        let word = part.trim_end_matches('.');
        if end > 0 && (word.starts_with("clone") || word.starts_with("remat")) {
            break;
        }
        end += part.len();
        if end > part.len() && word.bytes().all(|byte| byte.is_ascii_digit()) {
            break;
        }
    }
    name[..end].trim_end_matches('.')
}

/// The name without its last number, which is all that a single copy changes.
pub fn without_number(name: &str) -> &str {
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    name.rsplit_once('.').filter(|(_, last)| is_number(last)).map_or(name, |(start, _)| start)
}

/// The name of the function that XLA compiles for an instruction, which is what profilers show.
pub fn function_name(name: &str) -> String {
    name.replace(['.', '-'], "_")
}

/// The dump can print `dynamic-slice-start` where the module's own file has `async-start`.
pub fn is_same_opcode(dumped: &str, printed: &str) -> bool {
    dumped == printed || printed.strip_prefix("async").is_some_and(|ending| dumped.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_share_a_stem() {
        let names = ["mul.27", "mul.27.0", "mul.27.1.clone.1", "mul", "mul.clone.2", "a.b.3.1", "7.1.0", ""];
        assert_eq!(names.map(stem), ["mul.27", "mul.27", "mul.27", "mul", "mul", "a.b.3", "7.1", ""]);
        assert_eq!(["mul.27.0", "mul", "mul.clone"].map(without_number), ["mul.27", "mul", "mul.clone"]);
    }
}
