//! The causes of "not worth it", against XLA's logged times and against counts that follow from the programs.

use fusionscope::analysis::loss::{Cause, Loss};
use fusionscope::analysis::verdict::Verdict;
use fusionscope::compilation::Compilation;
use fusionscope::formats::estimate::estimate;
use fusionscope::report::explanation::Explanation;
use serde_json::{Value, json};

use super::{data, findings};
use crate::support::drops::{capped_program, finish};
use crate::support::scripted::{dump, dump_text, first_node, read};
use crate::support::{compilation, lines_of};

fn real(name: &str) -> Compilation {
    compilation(&data(&format!("{name}.dump.txt.gz")))
}

fn verdict<'a>(compilation: &'a Compilation, name: &str) -> Verdict<'a> {
    Verdict::of_node(compilation, compilation.end(), first_node(compilation, name))
}

fn loss(compilation: &Compilation, name: &str) -> Loss {
    verdict(compilation, name).loss().unwrap()
}

fn table(compilation: &Compilation, name: &str) -> Vec<String> {
    let (cursor, node) = (compilation.end(), first_node(compilation, name));
    let sections = Explanation { compilation, cursor, node, user: None }.sections();
    sections.iter().filter(|it| it.title == "What fusing would cost").flat_map(lines_of).collect()
}

#[test]
fn each_cause_accounts_for_a_loss_that_xla_logged() {
    let cases = [
        ("bag", "fusion", Cause::Uncoalesced, "transpose.5.0 would not get the transpose emitter"),
        // A row's mask is needed for each of its 256 columns.
        ("bag", "fusion.9", Cause::ReadAgain, "fusion would compute it 256 times"),
        (
            "halo",
            "fusion.9",
            Cause::Concatenate,
            "its 3 users together would compute it 3 times, and each time pick",
        ),
        // The phase is needed for the real part and for the imaginary one.
        ("baselines-scan", "fusion.20", Cause::Recomputed, "fusion.15 would compute it 2 times"),
        ("mlp-adam", "fusion.10", Cause::FewThreads, "on only 1 block of threads"),
    ];
    for (case, name, cause, words) in cases {
        let compilation = real(case);
        let (loss, text) = (loss(&compilation, name), verdict(&compilation, name).prose().to_string());
        assert_eq!(loss.main_cause(), Some(cause), "{text}");
        assert!((loss.modelled / loss.logged - 1.0).abs() < 0.1, "{} against {text}", loss.modelled);
        assert!(
            text.contains(&format!("The main cause is {}, at", cause.label())) && text.contains(words),
            "{text}"
        );
    }
}

#[test]
fn the_table_and_the_json_have_each_user() {
    let lines = table(&real("halo"), "fusion.9");
    assert!(lines[0].contains("(inferred). Each user would read through concatenate.7."), "{lines:?}");
    assert_eq!(lines.len(), 4);
    assert!(lines[1].starts_with("fusion | ×1 | "), "{lines:?}");

    let mut command = capped_program();
    command.args(["explain", "--json"]).arg(data("bag.dump.txt.gz")).arg("fusion");
    let answer: Value = serde_json::from_str(&finish(&mut command).output).unwrap();
    let loss = &answer["verdict"]["inferred_loss"];
    let user = &loss["users"][0];
    assert_eq!(
        json!([loss["cause"], user["name"], user["computations"], user["bytes_read_again"]]),
        json!(["uncoalesced", "fusion.5", 1.0, 0])
    );
    // The table is larger than the cache, so all 512 MiB of rows come from memory. The ids and weights add a little.
    assert!((512 << 20..520 << 20).contains(&user["bytes_uncoalesced"].as_u64().unwrap()), "{user}");
    let manual = include_str!("../../../docs/hints.md");
    for key in [loss, user].into_iter().flat_map(|it| it.as_object().unwrap().keys()) {
        assert!(manual.contains(&format!("`{key}`")), "{key}");
    }
}

#[test]
fn findings_name_the_cause() {
    let compilation = real("bag");
    let all = findings(&compilation);
    assert_eq!(all["intermediates"][0]["inferred_cause"], "uncoalesced");
    assert_eq!(all["near_misses"][0]["inferred_cause"], "read_again");
    assert_eq!(
        verdict(&compilation, "fusion").cell().to_string(),
        "not worth it: lost coalescing (inferred)"
    );
}

/// A producer of 1 MB with so many users, on a GPU that moves 1 MB in a microsecond and computes in no time.
fn fan(users: usize, logged_loss: f64) -> Compilation {
    let names: Vec<_> = (0..users).map(|user| format!("u{user}")).collect();
    let lines: String = names.iter().map(|name| format!("{name} = f32[250000] negate(p)\n")).collect();
    let module = format!(
        "HloModule m\nENTRY main {{\nx = f32[250000] parameter(0)\ny = f32[250000] parameter(1)\n\
         p = f32[250000] add(x, y)\n{lines}}}"
    );
    let step = format!("price p {} 10 {}", 10.0 + logged_loss, names.join(" "));
    let gpu = "memory_bandwidth: 1000000000000 core_count: 100 fpus_per_core: 128 threads_per_core_limit: 2048 \
               clock_rate_ghz: 1000000 l2_cache_size: 1";
    read(&dump_text(&module, &[&step]).replace("memory_bandwidth: 1000000", gpu))
}

#[test]
fn a_hub_reads_its_operands_again_for_all_users_but_one() {
    // Each of 3,000 users would read 2 MB in place of 1. That saves the producer's 3 MB and its launch.
    let compilation = fan(3000, 2996.0);
    let loss = loss(&compilation, "p");
    assert_eq!((loss.main_cause(), loss.computations()), (Some(Cause::ReadAgain), 3000.0));
    assert!((loss.modelled - 2996.0).abs() < 0.01, "{}", loss.modelled);
    let again: f64 = loss.users.iter().map(|user| user.bytes_read_again).sum();
    assert!((again - 2999.0 * 2e6).abs() < 1.0, "{again}");
    assert!(
        verdict(&compilation, "p")
            .prose()
            .to_string()
            .contains("its 3,000 users together would compute it 3,000 times")
    );
}

#[test]
fn a_loss_that_the_causes_dont_account_for_is_called_so() {
    // Ten users come to a loss of 6 µs.
    for (logged, is_accounted) in
        [(2.9, false), (3.1, true), (11.9, true), (12.1, false), (f64::INFINITY, false)]
    {
        assert_eq!(loss(&fan(10, logged), "p").main_cause().is_some(), is_accounted, "{logged}");
    }
    let compilation = fan(2, 50.0);
    let text = verdict(&compilation, "p").prose().to_string();
    assert!(
        text.ends_with(
            "No cause that we know accounts for that, since they come to a saving of 2 µs (inferred)."
        ),
        "{text}"
    );
    // The counts are still shown, but no times.
    assert_eq!(table(&compilation, "p")[1..], ["u0 | ×1 | 977 KiB", "u1 | ×1 | 977 KiB"]);
}

#[test]
fn without_the_gpus_description_no_cause_is_given() {
    let module =
        "HloModule m\nENTRY main {\nx = f32[4] parameter(0)\np = f32[4] abs(x)\nROOT u = f32[4] negate(p)\n}";
    let compilation = dump(module, &["price p 3 2 u"]);
    assert!(verdict(&compilation, "p").prose().to_string().ends_with("loses 1 µs (2 → 3)."));
    assert_eq!(table(&compilation, "p"), [""; 0]);
}

#[test]
fn xlas_estimate_comes_from_the_model_for_the_kernels_emitter() {
    let (default, tiled, gemm) = ("", "indexing-cost-model", "experimental-gemm-cost-model");
    let cases = [
        ("kLoop", "", vec![default, "sol"], Some(default)),
        ("kCustom", "__triton", vec![default, tiled, "sol"], Some(tiled)),
        ("kCustom", "__triton_nested_gemm_fusion", vec![default, tiled, gemm], Some(gemm)),
        ("kCustom", "__triton", vec![default], None),
        ("kCustom", "__cudnn$fusion", vec![default, tiled], None),
    ];
    for (kind, backend, models, expected) in cases {
        let costs: Vec<_> = models.iter().map(|name| json!({"name": name, "exec_time_us": 1.5})).collect();
        let config = json!({"fusion_backend_config": {"kind": backend}, "reification_cost": costs});
        let compilation = read(&format!(
            "HloModule m\nbody {{\na = f32[4] parameter(0)\nROOT b = f32[4] abs(a)\n}}\nENTRY main {{\n\
             x = f32[4] parameter(0)\nROOT f = f32[4] fusion(x), kind={kind}, calls=body, backend_config={config}\n}}"
        ));
        let found = estimate(compilation.first().program(), first_node(&compilation, "f"));
        assert_eq!(found.map(|it| it.model).as_deref(), expected, "{backend}");
    }
}
