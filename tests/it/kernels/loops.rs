//! How loops and branches weigh.

use serde_json::json;

use super::{MIB, answer, named, rows};
use crate::support::drops::{self, folder_of, run_in};
use crate::support::in_repository;

/// An outer loop around an inner one, whose body has one kernel that moves 8 KiB. `""` leaves a trip count unstated.
fn nested(outer: &str, inner: &str) -> String {
    let config = |trips: &str| match trips {
        "" => "backend_config={}".to_owned(),
        _ => format!(r#"backend_config={{"known_trip_count":{{"n":"{trips}"}}}}"#),
    };
    let (outer, inner) = (config(outer), config(inner));
    format!(
        "HloModule m, is_scheduled=true
        test.1 {{ p.1 = f32[1024] parameter(0)  ROOT go.1 = pred[] constant(true) }}
        test.2 {{ p.2 = f32[1024] parameter(0)  ROOT go.2 = pred[] constant(true) }}
        inner {{ x = f32[1024] parameter(0)  ROOT work = f32[1024] sine(x) }}
        outer {{ y = f32[1024] parameter(0)  ROOT w.1 = f32[1024] while(y), condition=test.1, body=inner, {inner} }}
        ENTRY main {{ z = f32[1024] parameter(0)  ROOT w.2 = f32[1024] while(z), condition=test.2, body=outer, {outer} }}"
    )
}

#[test]
fn nested_loops_multiply_and_an_unknown_count_weighs_once_and_is_marked() {
    let cases = [("5", "3", 15, "×15 "), ("5", "", 5, "×5* "), ("", "", 1, "×1* "), ("0", "3", 0, "×0 ")];
    for (outer, inner, weight, shown) in cases {
        let folder = folder_of(&[drops::named("m.hlo", nested(outer, inner))]);
        let all = answer(&["kernels", "--json"], folder.path());
        let is_unknown = shown.contains('*');
        assert_eq!(
            json!([all["launches"], all["bytes"], all["weighs_unknown_runs"]]),
            json!([weight, weight * 8192, is_unknown])
        );
        assert_eq!(named(&rows(&all, "kernels"), "work")["runs"], json!((!is_unknown).then_some(weight)));
        let text = run_in(&folder, "kernels .").output;
        assert!(text.contains(shown) && text.contains("A figure with *") == is_unknown, "{text}");
    }
}

#[test]
fn a_check_fails_for_more_trips_and_not_for_fewer() {
    let folder =
        folder_of(&[drops::named("a.hlo", nested("5", "3")), drops::named("b.hlo", nested("50", "3"))]);
    let more = run_in(&folder, "diff --check a.hlo b.hlo");
    assert_eq!(more.status, Some(1));
    assert!(more.output.contains("in 15 → 150 launches"), "{}", more.output);
    assert_eq!(run_in(&folder, "diff --check b.hlo a.hlo").status, Some(0));
}

#[test]
fn the_values_in_a_scan_rank_first_even_from_a_dump_alone() {
    let folder = in_repository("tests/it/data/xla/scanned");
    let values = rows(
        &answer(&["findings", "--json"], &folder.join("module_5986.jit_scanned.priority_fusion_dump.txt.gz")),
        "intermediates",
    );
    // 2 MiB is written and read back in each of 32 trips.
    assert_eq!(json!([values[0]["runs"], values[0]["total_bytes"]]), json!([32, 128 * MIB]));
}
