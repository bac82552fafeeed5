//! Steps, priority updates, findings and kernels as CSV and JSON. `docs/findings.md` lists the fields.

use serde::Serialize;
use serde_json::Value;

use super::filtered::{Filter, Filtered};
use super::harmless;
use crate::compilation::Compilation;
use crate::report::findings::FindingsJson;
use crate::report::json::Heading;
use crate::report::kernels::KernelsJson;
use crate::report::log::{self, LogJson};

const STEP_COLUMNS: &str = "step kind round round_kind computation producer consumer fusion reason \
    logged_us_fused logged_us_unfused priority_us";
const UPDATE_COLUMNS: &str = "step round computation producer users logged_us_fused logged_us_unfused incremental \
    total_us_fused total_us_unfused priority_us";
/// Findings of all kinds share one set of columns.
const FINDING_COLUMNS: &str = "finding count name computation opcode shape op_name verdict reason step logged total_bytes \
    total_us priority_us total_us_fused total_us_unfused kernels members bytes_read bytes_written kernels_before \
    kernels_after saved_us scope file line instructions phase source runs kernels_final weighs_unknown_runs \
    inferred_cause kind bytes_of text advice untested";
const FINDING_KINDS: &str =
    "hints intermediates refusals near_misses duplicated largest_fusions computations scopes source_lines";

const KERNEL_COLUMNS: &str = "name runs from origin bytes_read bytes_written flops least_us estimated_us measured_us \
    events computation opcode shape scope phase source function grid block";

/// A table that can be exported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Data {
    Steps,
    Updates,
    Findings,
    Kernels,
}

impl Data {
    pub fn csv(self, compilation: &Compilation) -> String {
        match self {
            Self::Steps => csv(compilation, STEP_COLUMNS, log::steps(compilation)),
            Self::Updates => csv(compilation, UPDATE_COLUMNS, log::updates(compilation)),
            Self::Findings => {
                let all: Value = serde_json::from_str(&self.json(compilation)).unwrap_or_default();
                let rows = FINDING_KINDS.split(' ').flat_map(|kind| {
                    let rows = all[kind].as_array().into_iter().flatten();
                    rows.map(move |row| {
                        (kind, Vec::from_iter(FINDING_COLUMNS.split(' ').skip(1).map(|column| &row[column])))
                    })
                });
                csv(compilation, FINDING_COLUMNS, rows)
            }
            Self::Kernels => {
                let all: Value = serde_json::from_str(&self.json(compilation)).unwrap_or_default();
                let row =
                    |row: &Value| Vec::from_iter(KERNEL_COLUMNS.split(' ').map(|column| flat(&row[column])));
                csv(compilation, KERNEL_COLUMNS, all["kernels"].as_array().into_iter().flatten().map(row))
            }
        }
    }

    /// One object: which module it is about, and a list of rows for the table or for each kind of finding.
    pub fn json(self, compilation: &Compilation) -> String {
        let log = LogJson { heading: Heading::of(compilation), steps: None, updates: None };
        let text = match self {
            Self::Steps => json(&LogJson { steps: Some(log::steps(compilation).collect()), ..log }),
            Self::Updates => json(&LogJson { updates: Some(log::updates(compilation).collect()), ..log }),
            Self::Kernels => json(&KernelsJson::of(compilation)),
            Self::Findings => json(&FindingsJson::of(compilation)),
        };
        harmless(&text)
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("an answer has only plain data") + "\n"
}

/// A header and a line for each row. A last column says whether the compilation is only partly known.
fn csv(compilation: &Compilation, columns: &str, rows: impl Iterator<Item = impl Serialize>) -> String {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    writer.write_record(columns.split(' ').chain(["partial"])).expect("memory can be written to");
    for row in rows {
        writer
            .serialize(Filtered::new(&(row, compilation.is_partial()), &Spreadsheet))
            .expect("each row has the header's columns");
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

/// A spreadsheet would run some texts as formulas. After an apostrophe they stay text.
struct Spreadsheet;

impl Filter for Spreadsheet {
    fn string<'t>(&self, text: &'t str, _: bool) -> std::borrow::Cow<'t, str> {
        let is_formula = text.starts_with(['\t', '\r'])
            || text.trim_start().starts_with(['=', '+', '-', '@']) && text != "-inf";
        format!("{}{}", if is_formula { "'" } else { "" }, harmless(text)).into()
    }
}

/// A list as one field, with spaces between its items.
fn flat(value: &Value) -> Value {
    let Value::Array(items) = value else { return value.clone() };
    let texts: Vec<_> =
        items.iter().map(|item| item.as_str().map_or_else(|| item.to_string(), str::to_owned)).collect();
    texts.join(" ").into()
}
