use fusionscope::analysis::traffic;
use fusionscope::analysis::why::explanation::Explanation;
use fusionscope::analysis::why::scopes::{By, Grouping};
use fusionscope::analysis::why::{Outcome, Verdict, findings, queue};
use fusionscope::program::NodeId;
use fusionscope::replay::{RoundKind, Time, Timeline};

use super::lines;
use crate::support::{cases, entries, file_of, in_repository, timeline};

const UNKNOWN: [&str; 3] = ["no_log", "unexplained", "no_edge"];
const OPEN: [&str; 3] = ["being_fused", "waiting", "not_priced_yet"];

/// Each edge that there has been up to a time, with its verdict and whether it is still there.
fn edges(timeline: &Timeline, time: Time) -> impl Iterator<Item = (Verdict, bool)> {
    timeline.program.instructions.keys().flat_map(move |node| {
        let links = timeline.user_links(node).iter().filter(move |link| link.from <= time);
        links.map(move |link| (Verdict::of_edge(timeline, node, link.node, time), link.exists_at(time)))
    })
}

fn check_end_state(timeline: &Timeline) {
    for (verdict, exists) in edges(timeline, timeline.end()) {
        let context = || {
            format!(
                "{} in {}: {verdict:?}",
                timeline.program.name_of(verdict.producer),
                timeline.program.name
            )
        };
        assert!(!UNKNOWN.contains(&verdict.key()) && !OPEN.contains(&verdict.key()), "{}", context());
        assert!(!exists || !matches!(verdict.outcome, Outcome::Fused { .. }), "{}", context());
    }
    for node in timeline.program.instructions.keys() {
        let verdict = Verdict::of_node(timeline, node, timeline.end());
        let Some(reason) = verdict.reason(timeline) else { continue };
        assert!(verdict.meaning(timeline).is_some(), "{reason}");
        // These reasons are about one user, and the graph always shows which.
        if [
            "consumer is not",
            "contain a reduce",
            "in-place operand",
            "budget",
            "create a loop fusion",
            "duplication",
        ]
        .iter()
        .any(|it| reason.contains(it))
        {
            let prose = verdict.prose(timeline).to_string();
            assert!(
                !verdict.blockers(timeline).is_empty() || prose.contains("several outputs"),
                "{}: {prose}",
                timeline.program.name
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_edge_of_every_end_state_has_a_verdict() {
    cases().iter().for_each(|case| check_end_state(&timeline(&file_of(case, "dump"))));
}

#[test]
#[ignore = "needs the corpus"]
fn totals_by_scope_add_up() {
    for case in cases() {
        let timeline = timeline(&file_of(&case, "before"));
        for by in [By::Scope, By::SourceLine] {
            let grouped: usize =
                Grouping::new(&timeline, by).groups().iter().map(|it| it.kernels_after).sum();
            assert_eq!(grouped, traffic::kernels(&timeline, 0).count());
        }
    }
}

#[test]
fn the_examples_have_an_answer_at_every_step() {
    let mut examples = entries(&in_repository("static/examples"));
    examples.retain(|example| example.join("dump.txt.gz").exists());
    assert!(!examples.is_empty());
    for example in examples {
        let timeline = timeline(&file_of(&example, "dump"));
        check_end_state(&timeline);
        assert!(!lines(&findings::sections(&timeline), "Kernels").is_empty());
        let stride = timeline.end() as usize / 100 + 1;
        for time in (0..=timeline.end()).step_by(stride) {
            let unknown = edges(&timeline, time).find(|(verdict, _)| UNKNOWN.contains(&verdict.key()));
            assert_eq!(unknown, None, "{}", example.display());
            let node: NodeId = timeline.effect(time).producer().unwrap_or_default();
            let answer =
                Explanation { timeline: &timeline, node, user: None, time, source_line: &|_, _| None };
            let sections = answer.sections();
            assert_eq!(
                lines(&sections, &sections[0].title)[0],
                answer.verdict().prose(&timeline).to_string()
            );
        }
        for round in timeline.rounds.iter().filter(|round| round.kind == RoundKind::TopOfQueue) {
            let top = &lines(&queue::sections(&timeline, round.start), "Queue")[1];
            assert!(top.contains(&format!("| {} ·", timeline.name(round.producer, round.start))), "{top}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn kernels_and_bytes_agree_with_the_module_after_the_pass() {
    let totals = |timeline: Timeline| {
        let end = timeline.end();
        let kernels = traffic::kernels(&timeline, end).map(|node| traffic::Traffic::of(&timeline, node, end));
        kernels.fold([0u64; 3], |[kernels, read, written], it| {
            [kernels + 1, read + it.read(), written + it.written]
        })
    };
    let differing = cases().into_iter().filter_map(|case| {
        let [ours, theirs] = ["dump", "after"].map(|stem| totals(timeline(&file_of(&case, stem))));
        // XLA's module wraps an asynchronous slice in a computation, which has a repeated index as two parameters.
        let agrees = (ours[0], ours[2]) == (theirs[0], theirs[2]) && ours[1].abs_diff(theirs[1]) <= 32;
        (!agrees).then(|| format!("{}: {ours:?}, {theirs:?}", case.display()))
    });
    assert_eq!(differing.collect::<Vec<_>>(), [""; 0]);
}
