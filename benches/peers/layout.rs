//! Layout of a dump's largest computation before the pass.
//!
//! Ours is the User Timing measure `fusionscope:layout` for the first click on Whole in a freshly loaded page.
//! Graphviz's is the whole process, on the same nodes and edges, with boxes of 120 × 36 and no labels.

use std::collections::BTreeSet;
use std::fmt::Write;

use fusionscope::program::{CompId, Program};

use crate::cases::Dump;
use crate::commands;
use crate::opening::{probed, time_drop};
use crate::report::{Line, Target, median};
use harness::Options;

/// The case on which we are held against Graphviz.
pub const COMPARED_CASE: &str = "transformer-2";
/// Graphviz needs minutes for more nodes.
const MOST_FOR_GRAPHVIZ: usize = 2500;
/// The fewest iterations that dot allows, and straight edges.
const FASTEST_DOT: &str = "nslimit=1;nslimit1=1;mclimit=0.1;splines=line;";

pub fn layout(dump: &Dump, runs: u8) -> Vec<Line> {
    let (program, page) = (&dump.replay().program, probed(Options::default()));
    let size = |computation: &CompId| program.computations[*computation].instructions.len();
    let largest = program.computations.keys().max_by_key(size).unwrap();
    let ours = median(runs, || {
        page.load(&format!("#computation={}&show=near", program.computation_name(largest)));
        page.eval("probe.approach()");
        time_drop(&page, &[&dump.text]);
        page.click("Whole");
        let measures = "performance.getEntriesByName('fusionscope:layout')";
        page.wait(&format!("{measures}.length"));
        page.number(&format!("Math.max(...{measures}.map(measure => measure.duration))"))
    });
    let peer = (size(&largest) <= MOST_FOR_GRAPHVIZ).then(|| {
        let graph = page.scratch("graph.dot");
        std::fs::write(&graph, dot_source(program, largest)).unwrap();
        median(runs, || commands::run("dot", &["-Tplain"], Some(&graph), None).milliseconds)
    });
    let target = if dump.name() == COMPARED_CASE { Target::Ratio(1.0 / 200.0) } else { Target::Under(300.0) };
    vec![Line::time(fusionscope::units::plural(size(&largest), "node"), ours).beside(peer).target(target)]
}

fn dot_source(program: &Program, computation: CompId) -> String {
    let nodes = &program.computations[computation].instructions;
    let mut text =
        format!("digraph{{{FASTEST_DOT}node[shape=box,fixedsize=true,label=\"\",width=1.667,height=0.5];");
    nodes.iter().for_each(|&node| writeln!(text, "{:?};", program.name_of(node)).unwrap());
    for &node in nodes {
        let mut seen = BTreeSet::new();
        for &operand in program.operands(node).iter().filter(|&&operand| seen.insert(operand)) {
            writeln!(text, "{:?}->{:?};", program.name_of(operand), program.name_of(node)).unwrap();
        }
    }
    text + "}"
}
