//! Steps, priority updates and findings as CSV and JSON. `docs/findings.md` lists the fields.

use super::harmless;
use crate::analysis::why::findings;
use crate::analysis::{Record, Value};
use crate::program::{Step, Sym};
use crate::replay::{RoundKind, Time, Timeline};

const STEP_COLUMNS: &str = "step kind round round_kind computation producer consumer fusion reason \
    logged_us_fused logged_us_unfused priority_us";
const UPDATE_COLUMNS: &str = "step round computation producer users logged_us_fused logged_us_unfused incremental \
    total_us_fused total_us_unfused priority_us";
const FINDING_COLUMNS: &str = "finding count name computation opcode shape op_name verdict reason step logged total_bytes \
    total_us priority_us total_us_fused total_us_unfused kernels members bytes_read bytes_written kernels_before \
    kernels_after saved_us scope file line instructions";

/// A table that can be exported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Data {
    Steps,
    Updates,
    Findings,
}

impl Data {
    /// A header and a line for each row. Findings of all kinds share one set of columns.
    pub fn csv(self, timeline: &Timeline) -> String {
        let columns = self.columns();
        let mut writer = csv::Writer::from_writer(Vec::new());
        // Writing rows of one length to memory can't fail.
        let mut write = |fields: Vec<String>| drop(writer.write_record(fields));
        write(columns.iter().map(|&column| column.to_owned()).collect());
        for record in self.records(timeline) {
            write(columns.iter().map(|column| csv_field(record.get(column))).collect());
        }
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
    }

    /// One object: the module's name, and a list of rows for the table or for each kind of finding.
    pub fn json(self, timeline: &Timeline) -> String {
        let mut out = format!("{{\"module\":{}", json(&timeline.program.name.as_str().into()));
        let mut list = |key: &str, records: &mut dyn Iterator<Item = Record>| {
            out.extend([",\"", key, "\":["]);
            for (index, record) in records.enumerate() {
                out.extend([if index > 0 { "," } else { "" }, &json(&record.into())]);
            }
            out.push(']');
        };
        match self {
            Self::Steps => list("steps", &mut self.records(timeline)),
            Self::Updates => list("updates", &mut self.records(timeline)),
            Self::Findings => findings::listings(timeline)
                .into_iter()
                .for_each(|listing| list(listing.key, &mut listing.rows.into_iter().map(|row| row.record))),
        }
        out + "}\n"
    }

    fn columns(self) -> Vec<&'static str> {
        let columns = match self {
            Self::Steps => STEP_COLUMNS,
            Self::Updates => UPDATE_COLUMNS,
            Self::Findings => FINDING_COLUMNS,
        };
        columns.split(' ').collect()
    }

    fn records(self, timeline: &Timeline) -> Box<dyn Iterator<Item = Record> + '_> {
        if self == Self::Findings {
            return Box::new(findings::listings(timeline).into_iter().flat_map(|listing| {
                listing.rows.into_iter().map(move |row| row.record.with("finding", listing.key))
            }));
        }
        let columns = self.columns();
        let steps = timeline.log.steps.iter().zip(1..);
        let steps = steps.filter(move |(step, _)| self == Self::Steps || matches!(step, Step::Update { .. }));
        Box::new(steps.map(move |(step, number)| {
            Record(
                columns.iter().map(|&column| (column, step_field(timeline, step, number, column))).collect(),
            )
        }))
    }
}

fn step_field(timeline: &Timeline, step: &Step, number: Time, column: &str) -> Value {
    let program = &timeline.program;
    let text = |sym: Sym| Value::from(&timeline.log.strings[sym]);
    match (column, *step) {
        ("step", _) => number.into(),
        ("kind", Step::Fusion { .. }) => "fusion".into(),
        ("kind", Step::Update { .. }) => "update_priority".into(),
        ("kind", Step::Ineligible { .. }) => "producer_ineligible".into(),
        ("kind", Step::Unknown) => "unknown".into(),
        ("round", _) => timeline.round_of(number).map(|round| round + 1).into(),
        ("round_kind", _) => {
            timeline.round_of(number).map(|round| round_kind(timeline.rounds[round].kind)).into()
        }
        ("computation", _) => {
            let producer = timeline.effect(number).producer();
            producer
                .map(|producer| program.computation_name(program.instructions[producer].computation))
                .into()
        }
        (_, Step::Unknown) => Value::Missing,
        ("producer", _) => text(step.producer()),
        ("consumer", Step::Fusion { consumer, .. }) => text(consumer),
        ("fusion", Step::Fusion { fusion, .. }) => text(fusion),
        ("reason", Step::Ineligible { reason, .. }) => text(reason),
        ("users", Step::Update { users, .. }) => users.count.into(),
        ("logged_us_fused", Step::Update { us_fused, .. }) => Value::micros(us_fused.into()),
        ("logged_us_unfused", Step::Update { us_unfused, .. }) => Value::micros(us_unfused.into()),
        ("incremental", _) => timeline.price(number).map(|price| price.incremental).into(),
        ("total_us_fused", _) => timeline.price(number).map(|price| Value::micros(price.us_fused)).into(),
        ("total_us_unfused", _) => timeline.price(number).map(|price| Value::micros(price.us_unfused)).into(),
        ("priority_us", _) => timeline.price(number).map(|price| Value::micros(price.priority())).into(),
        _ => Value::Missing,
    }
}

fn round_kind(kind: RoundKind) -> &'static str {
    match kind {
        RoundKind::TopOfQueue => "top_of_queue",
        RoundKind::Bitcast => "bitcast",
        RoundKind::MultiOutput => "multi_output",
        RoundKind::Unexplained => "unexplained",
    }
}

fn json(value: &Value) -> String {
    // Its keys are strings and its numbers finite, so this can't fail.
    harmless(&serde_json::to_string(value).unwrap_or_default())
}

fn csv_field(value: &Value) -> String {
    match value {
        // A spreadsheet would run this as a formula. After an apostrophe it stays text.
        Value::Text(text)
            if text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']) =>
        {
            format!("'{}", harmless(text))
        }
        Value::Text(text) => harmless(text),
        Value::Real(number) => number.to_string(),
        Value::Missing => String::new(),
        _ => json(value),
    }
}
