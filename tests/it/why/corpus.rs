use std::collections::{BTreeMap, BTreeSet};

use fusionscope::analysis::verdict::{Outcome, Verdict};
use fusionscope::compilation::{Compilation, GroupBy, Stage};
use fusionscope::program::{NodeId, Step};
use fusionscope::replay::{RoundKind, Time};
use fusionscope::report::explanation::Explanation;
use fusionscope::report::{findings, queue};
use regex_lite::Regex;

use super::lines;
use crate::support::drops::{Dropped, folder, unzipped};
use crate::support::{cases, compilation, entries, file_of, in_repository, shared};

const UNKNOWN: [&str; 3] = ["no_log", "unexplained", "no_edge"];
const OPEN: [&str; 3] = ["being_fused", "waiting", "not_priced_yet"];

/// Each edge that there has been up to a time, with its verdict and whether it is still there.
fn edges(compilation: &Compilation, time: Time) -> impl Iterator<Item = (Verdict<'_>, bool)> {
    let (timeline, cursor) = (compilation.first().timeline(), compilation.cursor_at(time));
    timeline.program.instructions.keys().flat_map(move |node| {
        let links = timeline.user_links(node).iter().filter(move |link| link.from <= time);
        links.map(move |link| (Verdict::of_edge(compilation, cursor, node, link.node), link.exists_at(time)))
    })
}

fn check_end_state(compilation: &Compilation) {
    let timeline = compilation.first().timeline();
    for (verdict, exists) in edges(compilation, timeline.end()) {
        let context = || {
            format!(
                "{} in {}: {:?}",
                timeline.program.name_of(verdict.producer),
                timeline.program.name,
                verdict.outcome
            )
        };
        assert!(!UNKNOWN.contains(&verdict.key()) && !OPEN.contains(&verdict.key()), "{}", context());
        assert!(!exists || !matches!(verdict.outcome, Outcome::Fused { .. }), "{}", context());
    }
    for node in timeline.program.instructions.keys() {
        let verdict = Verdict::of_node(compilation, compilation.end(), node);
        let Some(reason) = verdict.reason() else { continue };
        assert!(verdict.meaning().is_some(), "{reason}");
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
            let prose = verdict.prose().to_string();
            assert!(
                !verdict.blockers().is_empty() || prose.contains("several outputs"),
                "{}: {prose}",
                timeline.program.name
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_edge_of_every_end_state_has_a_verdict() {
    cases().iter().for_each(|case| check_end_state(&compilation(&file_of(case, "dump"))));
}

/// The edges between the nodes of XLA's module after the pass, by their names. An extra output counts as its fusion's.
fn printed_edges(after: &Stage) -> BTreeSet<(String, String)> {
    let (timeline, program) = (after.timeline(), after.program());
    let mut edges = BTreeSet::new();
    for user in after.kernel_nodes(0) {
        for operand in timeline.operands(user, 0).filter(|&operand| after.is_kernel(operand, 0)) {
            edges.insert((program.name_of(operand).to_owned(), program.name_of(user).to_owned()));
        }
    }
    edges
}

#[test]
#[ignore = "needs the corpus"]
fn each_edge_that_xla_left_between_two_kernels_has_a_cause_that_the_dump_states() {
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    for case in cases() {
        let opened = Dropped::new(&folder(&case)).clean(0);
        check_end_state(&opened);
        let replay = opened.replay().unwrap();
        let nodes = replay.program.instructions.keys().filter(|&node| replay.exists(node, replay.end()));
        let nodes = nodes.filter(|&node| replay.enclosing_fusion(node).is_none());
        let by_name = BTreeMap::from_iter(nodes.map(|node| (replay.name(node, replay.end()), node)));
        // What XLA last said about each producer, by the names in the log alone.
        let last_steps = BTreeMap::from_iter(
            replay.log.steps.iter().map(|step| (&replay.log.strings[step.producer()], step)),
        );
        for (producer, user) in printed_edges(compilation(&file_of(&case, "after")).first()) {
            let verdict = Verdict::of_edge(&opened, opened.end(), by_name[&*producer], by_name[&*user]);
            let expected = match last_steps.get(&*producer) {
                Some(Step::Ineligible { reason, .. }) => ("refused", Some(&replay.log.strings[*reason])),
                Some(Step::Update { .. }) => ("not_worth_it", None),
                Some(_) => ("kept_for_bitcast", None),
                None => continue,
            };
            assert_eq!(
                (verdict.key(), verdict.reason()),
                expected,
                "{producer} → {user} in {}",
                case.display()
            );
            *counts.entry(expected.0).or_default() += 1;
        }
    }
    assert!(counts["refused"] > 10_000 && counts["not_worth_it"] > 100, "{counts:?}");
}

/// Each kernel in the text of a module's entry, with the places that its ops name, such as `layer_1/mlp`.
fn places_of_kernels(text: &str, place: impl Fn(&str) -> Option<String>) -> Vec<(&str, BTreeSet<String>)> {
    const FREE: [&str; 5] = [" parameter(", " constant(", " bitcast(", " tuple(", " get-tuple-element("];
    let (bodies, entry) = text.split_once("\nENTRY").unwrap();
    let bodies = BTreeMap::from_iter(
        bodies
            .split(
                "

",
            )
            .filter_map(|it| it.trim_start().split_once(' ')),
    );
    let (mut kernels, mut used) = (Vec::new(), BTreeSet::new());
    for line in entry.split_once("\n}").unwrap().0.lines().rev() {
        let mut names = line.trim_start().trim_start_matches("ROOT ").split([' ', ',', '(', ')', '#', '/']);
        let name = names.next().unwrap();
        // XLA leaves dead code in the module.
        if !line.starts_with("  ROOT") && !used.contains(name) {
            continue;
        }
        used.extend(names);
        if !FREE.iter().any(|it| line.contains(it)) {
            let body = line.split_once("calls=").map(|(_, rest)| bodies[rest.split(',').next().unwrap()]);
            kernels.push((
                name.trim_start_matches('%'),
                body.unwrap_or(line).lines().filter_map(&place).collect(),
            ));
        }
    }
    kernels
}

#[test]
#[ignore = "needs the corpus"]
fn totals_by_scope_and_line_fit_xlas_module_after_the_pass() {
    let scope = Regex::new(r#"op_name="[^";]*\((layer_\d+)\)+/(attention|mlp)/"#).unwrap();
    let scope = |line: &str| scope.captures(line).map(|it| format!("{}/{}", &it[1], &it[2]));
    let source = Regex::new(r#"source_file="(?:[^"]*/)?([^"]*)" source_line=(\d+)"#).unwrap();
    let source = |line: &str| source.captures(line).map(|it| format!("{}:{}", &it[1], &it[2]));
    for (name, by) in [
        ("transformer-2", GroupBy::Scope),
        ("transformer-12", GroupBy::Scope),
        ("transformer-2-jax0.4.38", GroupBy::SourceLine),
    ] {
        let place = |line: &str| if by == GroupBy::Scope { scope(line) } else { source(line) };
        let case = shared().join("corpus").join(name);
        let text = String::from_utf8(unzipped(&file_of(&case, "after"))).unwrap();
        // An op that names another kind of place counts as being elsewhere.
        let kernels =
            places_of_kernels(&text, |line| place(line).or(line.contains("op_name=").then(String::new)));
        let opened = Dropped::new(&folder(&case)).clean(0);
        let (timeline, grouping) = (opened.first().timeline(), opened.first().grouping(by));
        let (groups, mut totals) = (grouping.groups(), BTreeMap::<_, usize>::new());
        let named =
            BTreeSet::from_iter(kernels.iter().flat_map(|kernel| &kernel.1).filter(|it| !it.is_empty()));
        for (kernel, places) in &kernels {
            let group = grouping.group_at(timeline, timeline.find(kernel).unwrap(), timeline.end());
            let label = &group.map_or(groups.last().unwrap(), |group| &groups[group]).label;
            // A kernel with ops from several places may count towards any one of them.
            let fits = if named.contains(label) {
                places.contains(label)
            } else {
                places.is_empty() || places.contains("")
            };
            assert!(fits, "{kernel} of {name} counts towards {label}, but has its ops from {places:?}");
            *totals.entry(label).or_default() += 1;
        }
        let found = groups.iter().filter(|it| it.kernels_after > 0).map(|it| (&it.label, it.kernels_after));
        assert_eq!(BTreeMap::from_iter(found), totals, "{name}");
        assert!(named.len() >= 4);
    }
}

/// Whether the verdict on a step's producer, right after that step, says what the dump's text has there.
fn is_told(verdict: &str, logged: &[&str], time: Time) -> bool {
    let (step, number) = (logged[time as usize], fusionscope::units::count(time as usize));
    let field = |name: &str| {
        Some(step.split_once(&format!(" {name}: \""))?.1.split_once("\"\n")?.0.replace("\\'", "'"))
    };
    match (field("reason"), field("fusion_name")) {
        _ if time == 0 => verdict.starts_with("Never a candidate"),
        (Some(reason), _) if reason == "No users to fuse" => verdict.starts_with("Never a candidate"),
        (Some(reason), _) => verdict.starts_with(&format!("Refused at step {number}: “{reason}”")),
        (_, Some(_)) => {
            ["Fused into", "Being fused", "Waiting. A bitcast"].iter().any(|it| verdict.starts_with(it))
        }
        _ => verdict.contains(&format!("At step {number} XLA estimated")),
    }
}

#[test]
fn the_examples_have_an_answer_at_every_step() {
    let mut examples = entries(&in_repository("static/examples"));
    examples.retain(|example| example.join("dump.txt.gz").exists());
    assert!(!examples.is_empty());
    for example in examples {
        let compilation = &compilation(&file_of(&example, "dump"));
        let replay = compilation.replay().unwrap();
        let logged = String::from_utf8(unzipped(&file_of(&example, "dump"))).unwrap();
        let logged = Vec::from_iter(logged.split("fusion_steps {"));
        check_end_state(compilation);
        assert!(!lines(&findings::sections(compilation), "Kernels by computation").is_empty());
        let stride = replay.end() as usize / 100 + 1;
        for time in (0..=replay.end()).step_by(stride) {
            let unknown = edges(compilation, time).find(|(verdict, _)| UNKNOWN.contains(&verdict.key()));
            assert_eq!(unknown.map(|(verdict, _)| verdict.producer), None, "{}", example.display());
            let node: NodeId = replay.effect(time).producer().unwrap_or_default();
            let answer = Explanation { compilation, cursor: compilation.cursor_at(time), node, user: None };
            let sections = answer.sections();
            let opening = &lines(&sections, &sections[0].title)[0];
            assert!(is_told(opening, &logged, time), "{} at step {time}: {opening}", example.display());
        }
        for round in replay.rounds.iter().filter(|round| round.kind == RoundKind::TopOfQueue) {
            let top = &lines(&queue::sections(compilation, compilation.cursor_at(round.start)), "Queue")[1];
            assert!(top.contains(&format!("| {} ·", replay.name(round.producer, round.start))), "{top}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn kernels_and_bytes_agree_with_the_module_after_the_pass() {
    let totals = |compilation: Compilation| {
        compilation.first().kernels().iter().fold([0u64; 3], |[kernels, read, written], it| {
            [kernels + 1, read + it.traffic.read(), written + it.traffic.written]
        })
    };
    let differing = cases().into_iter().filter_map(|case| {
        let [ours, theirs] = ["dump", "after"].map(|stem| totals(compilation(&file_of(&case, stem))));
        // XLA's module wraps an asynchronous slice in a computation, which has a repeated index as two parameters.
        let agrees = (ours[0], ours[2]) == (theirs[0], theirs[2]) && ours[1].abs_diff(theirs[1]) <= 32;
        (!agrees).then(|| format!("{}: {ours:?}, {theirs:?}", case.display()))
    });
    assert_eq!(differing.collect::<Vec<_>>(), [""; 0]);
}
