//! The timeline against a plain graph that is rewritten one step at a time.

use std::collections::{BTreeMap, BTreeSet};

use fusionscope::program::NodeId;
use fusionscope::replay::Timeline;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::{scripted, seeded};

/// Each node's operands and its number of members.
type Graph = BTreeMap<u32, (BTreeSet<u32>, usize)>;

fn users(graph: &Graph, node: u32) -> Vec<u32> {
    graph.iter().filter(|(_, (operands, _))| operands.contains(&node)).map(|(&user, _)| user).collect()
}

fn needs(graph: &Graph, node: u32, other: u32) -> bool {
    let (mut pending, mut seen) = (vec![node], BTreeSet::new());
    while let Some(next) = pending.pop() {
        pending.extend(graph[&next].0.iter().filter(|&&operand| seen.insert(operand)));
    }
    seen.contains(&other)
}

/// A module, steps, and the graph after each step. A pick marked `true` becomes an extra output if it can.
fn run(operands: &[Vec<Index>], picks: &[(Index, bool)]) -> (String, Vec<String>, Vec<Graph>) {
    let root = operands.len() as u32;
    let mut graph = Graph::from([(0, (BTreeSet::new(), 1))]);
    let mut module = "main {\n n0 = f32[] parameter(0)\n".to_owned();
    for (choices, node) in operands.iter().zip(1u32..) {
        let chosen: Vec<_> = choices.iter().map(|choice| choice.index(node as usize) as u32).collect();
        module += &format!(
            "n{node} = f32[] add({})\n",
            chosen.iter().map(|it| format!("n{it}")).collect::<Vec<_>>().join(", ")
        );
        graph.insert(node, (chosen.into_iter().collect(), 1));
    }
    let (mut steps, mut states) = (Vec::new(), vec![graph.clone()]);
    let mut multi_outputs = BTreeSet::from([0, root]);
    for (pick, as_output) in picks {
        let producer = *pick.get(&graph.keys().copied().collect::<Vec<_>>());
        let mut consumers = users(&graph, producer);
        let Some(&first) = consumers.first().filter(|_| !multi_outputs.contains(&producer)) else { continue };
        let as_output =
            *as_output && consumers.len() > 1 && consumers.iter().all(|&user| !needs(&graph, first, user));
        let others = consumers.split_off(if as_output { 1 } else { consumers.len() });
        for &consumer in &consumers {
            let (inherited, members) = graph[&producer].clone();
            let fusion = graph.get_mut(&consumer).unwrap();
            fusion.0.remove(&producer);
            fusion.0.extend(inherited);
            fusion.1 += members;
            for other in &others {
                let operands = &mut graph.get_mut(other).unwrap().0;
                operands.remove(&producer);
                operands.insert(first);
                multi_outputs.insert(first);
            }
            if users(&graph, producer).is_empty() {
                graph.remove(&producer);
            }
            steps.push(format!("fuse n{producer} n{consumer} n{consumer}"));
            states.push(graph.clone());
        }
    }
    (module + "}", steps, states)
}

fn sought(timeline: &Timeline, time: u32) -> Graph {
    let entry = |node: NodeId| {
        (
            node.0,
            (timeline.operands(node, time).map(|it| it.0).collect(), timeline.body(node, time).members.len()),
        )
    };
    timeline.nodes(timeline.program.entry.unwrap(), time).map(entry).collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn seeking_equals_stepping_and_the_graph_stays_acyclic(
        operands in prop::collection::vec(prop::collection::vec(any::<Index>(), 1..4), 1..18),
        picks in prop::collection::vec(any::<(Index, bool)>(), 0..20),
    ) {
        let (module, steps, states) = run(&operands, &picks);
        let timeline = scripted::replay(&module, &steps.iter().map(String::as_str).collect::<Vec<_>>());
        for (time, expected) in states.iter().enumerate().rev() {
            let graph = sought(&timeline, time as u32);
            prop_assert_eq!(&graph, expected);
            for &node in graph.keys() {
                prop_assert!(!needs(&graph, node, node));
                let found: BTreeSet<_> = timeline.users(NodeId(node), time as u32).map(|it| it.0).collect();
                prop_assert_eq!(found, users(&graph, node).into_iter().collect());
            }
        }
    }
}
