//! Numbers as people read them.

/// `1234567` as `1,234,567`.
pub fn count(number: usize) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 step`, `1,200 steps`.
pub fn plural(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// A size in binary units, such as `16 MiB`.
pub fn bytes(size: u64) -> String {
    const UNITS: [&str; 7] = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let power = size.checked_ilog(1024).unwrap_or(0);
    format!("{} {}", rounded(size as f64 / 1024u64.pow(power) as f64), UNITS[power as usize])
}

/// A time given in microseconds, in the unit that suits it.
pub fn micros(time: f64) -> String {
    match time.abs() {
        size if size < 999.5 || !size.is_finite() => format!("{} µs", rounded(time)),
        size if size < 999_500.0 => format!("{} ms", rounded(time / 1e3)),
        _ => format!("{} s", rounded(time / 1e6)),
    }
}

/// A number of times that need not be whole: `21.3`, `802,816`.
pub fn amount(times: f64) -> String {
    if (1000.0..4e9).contains(&times) { count(times.round() as usize) } else { rounded(times) }
}

/// Three significant digits, or all the whole ones, without trailing zeros.
pub fn rounded(value: f64) -> String {
    let sign = if value < 0.0 { "−" } else { "" };
    let size = value.abs();
    if !size.is_finite() {
        return format!("{sign}{}", if size.is_nan() { "NaN" } else { "∞" });
    }
    let decimals = if size == 0.0 { 0.0 } else { (2.0 - size.log10().floor()).clamp(0.0, 6.0) };
    let text = format!("{size:.0$}", decimals as usize);
    let text = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    format!("{sign}{text}")
}

/// `850 MFLOP`, `1.21 TFLOP`.
pub fn flops(operations: u64) -> String {
    let power = (operations.max(1).ilog10() / 3).min(6);
    format!(
        "{} {}FLOP",
        rounded(operations as f64 / 1000f64.powi(power as i32)),
        ["", "k", "M", "G", "T", "P", "E"][power as usize]
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!([count(0), count(999), count(1_234_567)], ["0", "999", "1,234,567"]);
        assert_eq!([plural(1, "step"), plural(1200, "step")], ["1 step", "1,200 steps"]);
        assert_eq!(
            [bytes(0), bytes(1536), bytes(16 << 20), bytes(u64::MAX)],
            ["0 B", "1.5 KiB", "16 MiB", "16 EiB"]
        );
        assert_eq!(
            [micros(15.347), micros(-0.25), micros(999.7), micros(1e8)],
            ["15.3 µs", "−0.25 µs", "1 ms", "100 s"]
        );
        assert_eq!([micros(f64::INFINITY), micros(f64::NAN)], ["∞ µs", "NaN µs"]);
    }
}
