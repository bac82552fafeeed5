//! Figures, their targets, and the tables.

use std::collections::BTreeMap;
use std::fmt;

use crate::Row;

#[derive(Clone, Copy)]
pub enum Unit {
    Milliseconds,
    Kilobytes,
    Megabytes,
}

#[derive(Clone, Copy)]
pub enum Target {
    Under(f64),
    /// At most this many times the peer's figure.
    Ratio(f64),
    /// Less than this much above the peer's figure.
    Adds(f64),
}

/// One figure.
pub struct Line {
    what: String,
    figure: f64,
    unit: Unit,
    peer: Option<f64>,
    target: Option<Target>,
}

impl Line {
    pub fn new(what: impl Into<String>, figure: f64, unit: Unit) -> Self {
        Self { what: what.into(), figure, unit, peer: None, target: None }
    }

    pub fn time(what: impl Into<String>, milliseconds: f64) -> Self {
        Self::new(what, milliseconds, Unit::Milliseconds)
    }

    pub fn beside(self, peer: impl Into<Option<f64>>) -> Self {
        Self { peer: peer.into(), ..self }
    }

    pub fn target(self, target: impl Into<Option<Target>>) -> Self {
        Self { target: target.into(), ..self }
    }

    /// The target in words, and whether it is met.
    fn verdict(&self) -> Option<(String, bool)> {
        let (figure, unit) = (self.figure, self.unit);
        Some(match self.target? {
            Target::Under(limit) => (format!("under {limit} {unit}"), figure < limit),
            Target::Ratio(most) => (format!("at most {most}×"), figure <= most * self.peer?),
            Target::Adds(most) => (format!("adds under {most} {unit}"), figure < self.peer? + most),
        })
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Milliseconds => "ms",
            Self::Kilobytes => "KB",
            Self::Megabytes => "MB",
        })
    }
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { what, unit, .. } = self;
        let figure = rounded(self.figure, f64::ceil);
        let peer = self.peer.map(|peer| format!("{} {unit}", rounded(peer, f64::floor))).unwrap_or_default();
        let ratio = self.peer.map(|peer| rounded(self.figure / peer, f64::ceil) + "×").unwrap_or_default();
        let verdict = self.verdict().map(|(target, is_met)| (target, if is_met { "yes" } else { "**no**" }));
        let (target, is_met) = verdict.unwrap_or_default();
        write!(out, "{what} | {figure} {unit} | {peer} | {ratio} | {target} | {is_met}")
    }
}

/// Three significant digits, or all those before the point.
fn rounded(value: f64, round: fn(f64) -> f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 5.0);
    let scale = 10f64.powf(decimals);
    format!("{:.*}", decimals as usize, round(value * scale) / scale)
}

pub fn input_label(name: &str, bytes: u64) -> String {
    format!("{name}, {} MB", rounded(bytes as f64 / 1e6, f64::round))
}

/// The smallest sample that a fraction of the samples don't exceed.
pub fn quantile(mut samples: Vec<f64>, fraction: f64) -> f64 {
    assert!(!samples.is_empty(), "nothing was measured");
    samples.sort_by(f64::total_cmp);
    samples[(fraction * samples.len() as f64).ceil() as usize - 1]
}

/// The medians of figures that are taken in turn, so that all meet the same load on the machine.
pub fn medians<const N: usize>(runs: u8, mut run: impl FnMut() -> [f64; N]) -> [f64; N] {
    let samples: Vec<_> = (0..runs).map(|_| run()).collect();
    std::array::from_fn(|index| quantile(samples.iter().map(|sample| sample[index]).collect(), 0.5))
}

pub fn median(runs: u8, mut run: impl FnMut() -> f64) -> f64 {
    medians(runs, || [run()])[0]
}

/// For each table, its lines with their inputs. `None` stands for a failure.
#[derive(Default)]
pub struct Report(BTreeMap<Row, Vec<(String, Option<Line>)>>);

impl Report {
    pub fn add(&mut self, row: Row, input: &str, lines: Option<Vec<Line>>) {
        let lines = lines.map_or(vec![None], |lines| lines.into_iter().map(Some).collect());
        for line in lines {
            self.0.entry(row).or_default().push((input.to_owned(), line));
        }
    }

    pub fn is_complete(&self) -> bool {
        self.0.values().flatten().all(|(_, line)| line.is_some())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (row, lines) in &self.0 {
            writeln!(out, "\n### {}\n", row.heading())?;
            writeln!(out, "| input | what | figure | peer | ratio | target | met |")?;
            writeln!(out, "|---|---|--:|--:|--:|---|---|")?;
            for (input, line) in lines {
                match line {
                    Some(line) => writeln!(out, "| {input} | {line} |")?,
                    None => writeln!(out, "| {input} | **could not be measured** | | | | | |")?,
                }
            }
        }
        Ok(())
    }
}
