use fusionscope::analysis::search::{search, suggestions};
use fusionscope::report::search::describe;

use super::findings::fused_layers;
use super::read;

fn names(query: &str) -> Vec<String> {
    search(&fused_layers(), query, 20).unwrap().hits.into_iter().map(|hit| hit.name).collect()
}

#[test]
fn every_field_is_searched() {
    assert_eq!(names("SCALE"), ["scale.0", "scale.1"]);
    assert_eq!(names("%fusion.2"), ["fusion.20", "fusion.21"]);
    assert_eq!(names("tanh"), ["act.0", "act.1"]);
    assert_eq!(names("cublas"), ["gemm.0", "gemm.1"]);
    assert_eq!(names("f32[16,"), ["view.0", "view.1"]);
    assert_eq!(names("only bitcast"), ["fusion.10", "fusion.11"]);
    assert_eq!(names("layer_1)/norm"), ["scale.1"]);
    assert_eq!(names(" "), [""; 0]);
}

#[test]
fn exact_names_come_first_and_the_total_counts_past_the_limit() {
    let found = search(&fused_layers(), "y", 1).unwrap();
    assert_eq!((found.hits.len(), found.hits[0].name.as_str(), found.total), (1, "y", 9));
    let gone = search(&fused_layers(), "scale.0", 1).unwrap();
    assert_eq!(
        describe(&fused_layers(), &gone.hits[0]),
        "negate f32[256] · ends up in fusion.10 and fusion.20"
    );
}

#[test]
fn regular_expressions_work_with_and_without_slashes() {
    assert_eq!(names("/^(act|gate)\\.1$/"), ["act.1", "gate.1"]);
    assert_eq!(names("^gem+s?\\.\\d"), ["gemm.0", "gemm.1"]);
    assert_eq!(names("/views?.0/"), ["view.0"]);
    assert_eq!(names("/nothing|view.1/"), ["view.1"]);
    assert_eq!(names("f32[7,"), [""; 0]);
    assert!(search(&fused_layers(), "/(/", 1).is_err());
    assert!(search(&fused_layers(), "/(a{999}){999}/", 1).is_err());
}

#[test]
fn misspelt_names_get_suggestions() {
    assert_eq!(suggestions(&fused_layers(), "sacle.1")[0], "scale.1");
    assert_eq!(suggestions(&fused_layers(), "fusion_21")[0], "fusion.21");
    assert_eq!(suggestions(&fused_layers(), "custom-call.7"), ["gemm.0", "gemm.1"]);
    assert_eq!(suggestions(&fused_layers(), "zzzzzzzz"), [""; 0]);
}

#[test]
fn shortcuts_find_what_the_plain_engine_finds() {
    let names: Vec<_> =
        (0..400).map(|number| format!("{}.{number}", ["add", "mul", "Mull"][number % 3])).collect();
    let lines: String = names.iter().map(|name| format!("{name} = token[] after-all()\n")).collect();
    let compilation = read(&format!("ENTRY main {{\n{lines}}}"));
    let expressions = [
        r"\.[2-6]+$",
        r"l\.\d7",
        r"\.[^3]{2}$",
        r"\.\x35",
        r"\.[\x32-\x34]$",
        "mull?.1",
        r"^.*ul{2}\.",
        r"\.[!-4]$|9",
    ];
    for expression in expressions {
        let plain = regex_lite::Regex::new(&format!("(?i){expression}")).unwrap();
        let expected: Vec<_> = names.iter().filter(|name| plain.is_match(name)).collect();
        let found = search(&compilation, &format!("/{expression}/"), names.len()).unwrap().hits;
        assert!(!expected.is_empty());
        assert_eq!(found.iter().map(|hit| &hit.name).collect::<Vec<_>>(), expected, "{expression}");
    }
}
