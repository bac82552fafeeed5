//! What XLA turned down: by a rule, or by its cost model.

use super::{Listing, Repeat, Row, fold_by_each, hash, likeness};
use crate::analysis::traffic::launched_computations;
use crate::analysis::why::kernels::ranked;
use crate::analysis::why::phrases::step_link;
use crate::analysis::why::{Outcome, Verdict, abridged};
use crate::analysis::{Cell, Ordered, Prose};
use crate::analysis::{Record, Value};
use crate::program::NodeId;
use crate::replay::{Price, Time, Timeline};

/// The refusals with one reason, of producers with one opcode.
struct Refusals<'a> {
    reason: &'a str,
    opcode: Option<&'a str>,
    steps: usize,
    /// Those that are still their producer's verdict at the end.
    standing: usize,
    /// The first that stands, or else the first.
    example: Time,
}

pub fn refusals(timeline: &Timeline) -> Listing {
    let mut groups = Ordered::default();
    for step in 1..=timeline.log.steps.len() as Time {
        let Some(reason) = timeline.reason(step) else { continue };
        let producer = timeline.effect(step).producer();
        // A fusion made by the pass goes under its root, which says more than `fusion`.
        let opcode = producer.map(|producer| timeline.program.opcode(producer));
        let group = groups.entry((reason, opcode)).or_insert(Refusals {
            reason,
            opcode,
            steps: 0,
            standing: 0,
            example: step,
        });
        group.steps += 1;
        if producer.is_some_and(|producer| {
            timeline.steps_as_producer(producer).last() == Some(&step)
                && Verdict::of_node(timeline, producer, timeline.end()).outcome == Outcome::Refused { step }
        }) {
            group.example = if group.standing == 0 { step } else { group.example };
            group.standing += 1;
        }
    }
    let groups = ranked(ranked(groups.into_values().collect(), |group| group.steps as f64), |group| {
        group.standing as f64
    });
    Listing {
        key: "refusals",
        title: "Refusals",
        note: Prose::new(
            "By XLA's reason and the producer's root op. XLA reconsiders a producer whenever a neighbour \
             changes, so only some refusals are final.",
        ),
        columns: vec!["Final", "Logged", "Producer and reason"],
        rows: groups.iter().map(|group| refusal_row(timeline, group)).collect(),
    }
}

fn refusal_row(timeline: &Timeline, group: &Refusals) -> Row {
    let producer = timeline.effect(group.example).producer();
    let mut text = group.opcode.map_or(Prose::default(), |opcode| Prose::default().code(opcode).text(": "));
    text = text.step(abridged(group.reason), group.example);
    if let Some(producer) = producer {
        text = text.text(" · ").node(timeline, producer, group.example);
    }
    let record = Record::default()
        .with("count", producer.map(|_| group.standing))
        .with("name", producer.map(|producer| timeline.name(producer, group.example)))
        .with("opcode", group.opcode)
        .with("reason", group.reason)
        .with("step", group.example)
        .with("logged", group.steps);
    let standing = producer.map_or(Cell::Empty, |_| Cell::count(group.standing));
    Row { cells: vec![standing, Cell::count(group.steps), Cell::Text(text)], record }
}

/// The step and price by which a node ends as not worth fusing.
fn miss(timeline: &Timeline, node: NodeId) -> Option<(Time, Price)> {
    let last = *timeline.steps_as_producer(node).last()?;
    timeline.price(last)?;
    match Verdict::of_node(timeline, node, timeline.end()).outcome {
        Outcome::NotWorthIt { step, price } => Some((step, price)),
        _ => None,
    }
}

pub fn near_misses(timeline: &Timeline) -> Listing {
    let end = timeline.end();
    let computations = launched_computations(&timeline.program).into_iter();
    let mut misses =
        computations.flat_map(|computation| timeline.nodes(computation, end)).filter_map(|node| {
            let (_, price) = miss(timeline, node)?;
            let times = [price.us_fused, price.us_unfused].map(|time| (time as f32).to_bits());
            // A price that is not a number goes last.
            let nearness = (price.us_unfused / price.us_fused).max(0.0);
            Some((node, hash((likeness(timeline, node, end), times)), nearness))
        });
    let row = |repeat: &Repeat| {
        let (step, price) = miss(timeline, repeat.first)?;
        let text = repeat.subject(timeline, end).text(" · ").then(step_link(step));
        let cells = vec![
            Cell::Micros(-price.priority()),
            Cell::Micros(price.us_unfused),
            repeat.count(),
            Cell::Text(text),
        ];
        let record = (repeat.record(timeline, end))
            .with("step", step)
            .with("priority_us", Value::micros(price.priority()))
            .with("total_us_fused", Value::micros(price.us_fused))
            .with("total_us_unfused", Value::micros(price.us_unfused));
        Some(Row { cells, record })
    };
    Listing {
        key: "near_misses",
        title: "Near misses",
        note: Prose::new(
            "Producers that XLA could fuse, but estimated to be slower that way. The smallest loss for its \
             unfused time is first. Times are for one repeat.",
        ),
        columns: vec!["Loses", "Unfused", "×", "Producer"],
        rows: fold_by_each(&mut misses).iter().filter_map(row).collect(),
    }
}
