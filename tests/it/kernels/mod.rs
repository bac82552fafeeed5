//! The program that runs: its final kernels, weighted by their loops, through the command line.

mod corpus;
mod loops;
mod places;

use std::path::Path;

use fusionscope::report::{Block, Cell, kernels, memory};
use serde_json::{Value, json};

use crate::support::drops::{compilations, run_on};
use crate::support::{in_repository, lines_of};

const MIB: u64 = 1 << 20;

fn answer(arguments: &[&str], path: &Path) -> Value {
    let run = run_on(arguments, path);
    assert_eq!(run.status, Some(0), "{arguments:?} {path:?}");
    serde_json::from_str(run.output.lines().next().unwrap()).unwrap()
}

fn rows(answer: &Value, key: &str) -> Vec<Value> {
    answer[key].as_array().unwrap().clone()
}

fn named(rows: &[Value], name: &str) -> Value {
    rows.iter().find(|row| row["name"] == name).unwrap_or_else(|| panic!("no {name}")).clone()
}

fn explain(folder: &str, name: &str) -> Vec<Value> {
    let run = run_on(&["explain", "--json", in_repository(folder).to_str().unwrap()], Path::new(name));
    run.output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_kernel_has_its_runs_bytes_flops_and_launch() {
    let all = answer(&["kernels", "--json"], &in_repository("static/examples/scan"));
    assert_eq!(
        json!([all["stage"], all["launches"], all["memory"]["allocated_bytes"]]),
        json!(["final", 52, 377_553_220])
    );
    // The scores of 32 heads, 1,024 × 1,024 each, from vectors of 64.
    let dearest = &all["kernels"][0];
    assert_eq!(dearest["name"], "gemm_fusion_dot_general.4");
    assert_eq!(
        json!([dearest["runs"], dearest["bytes_written"], dearest["flops"]]),
        json!([8, 128 * MIB, 2 * 32 * 1024 * 1024 * 64_u64])
    );
    assert_eq!(json!([dearest["grid"], dearest["block"]]), json!([[262_144, 1, 1], [64, 1, 1]]));
    // It reads 168 MiB, and the dump gives the GPU 3,352 GB/s.
    let least = (168 + 128) as f64 * MIB as f64 / 3352e3;
    assert!((dearest["least_us"].as_f64().unwrap() / least - 1.0).abs() < 0.001, "{dearest}");
    assert_eq!(named(&rows(&all, "kernels"), "copy.5")["origin"], "new");
}

#[test]
fn a_value_that_a_loop_reads_counts_in_each_trip() {
    let values =
        rows(&answer(&["findings", "--json"], &in_repository("static/examples/scan")), "intermediates");
    // Written once, and read in each of eight trips.
    assert_eq!(named(&values, "loop_broadcast_fusion.1")["total_bytes"], 9 * 128 * MIB);
    assert_eq!(named(&values, "loop_broadcast_fusion")["total_bytes"], 9 * 32 * MIB);
    assert_eq!(named(&values, "copy.5")["verdict"], "added_copy");
}

#[test]
fn without_the_final_module_each_answer_says_where_it_stops() {
    let dump = in_repository("static/examples/scan/dump.txt.gz");
    for command in ["kernels", "findings"] {
        assert!(run_on(&[command], &dump).output.contains("This stops at the fusion pass"), "{command}");
        assert_eq!(answer(&[command, "--json"], &dump)["stage"], "after_pass");
    }
    assert!(
        run_on(&["diff", dump.to_str().unwrap()], &dump).output.contains("This stops at the fusion pass")
    );
    let kernels = rows(&answer(&["kernels", "--json"], &dump), "kernels");
    assert_eq!(named(&kernels, "fusion.9")["runs"], 8);
}

#[test]
fn explain_takes_any_final_kernel_and_names_those_that_an_op_ends_in() {
    for kernel in rows(&answer(&["kernels", "--json"], &in_repository("static/examples/loop")), "kernels") {
        let answers = explain("static/examples/loop", kernel["name"].as_str().unwrap());
        assert!(answers.iter().any(|it| rows(it, "final_kernels").contains(&kernel["name"])), "{kernel}");
    }
    // XLA's log has "Fuse siblings fusion.9 and fusion.25".
    let [a, b] = ["fusion.9", "fusion.25"].map(|name| explain("static/examples/loop", name).remove(0));
    assert_eq!((rows(&a, "final_kernels").len(), &a["final_kernels"]), (1, &b["final_kernels"]));
}

#[test]
fn a_compiled_functions_name_leads_to_all_the_kernels_that_share_it() {
    let kernels =
        rows(&answer(&["kernels", "--json"], &in_repository("static/examples/transformer")), "kernels");
    let sharing = |function: &Value| {
        Vec::from_iter(
            kernels.iter().filter(|it| &it["function"] == function).map(|it| it["name"].to_string()),
        )
    };
    let functions = kernels.iter().map(|it| &it["function"]).filter(|it| it.is_string());
    let function = functions.max_by_key(|it| sharing(it).len()).unwrap();
    let mut expected = sharing(function);
    let answers = explain("static/examples/transformer", function.as_str().unwrap());
    let mut found = Vec::from_iter(answers.iter().map(|it| it["kernel"]["name"].to_string()));
    for names in [&mut found, &mut expected] {
        names.sort();
        names.dedup();
    }
    assert!(expected.len() > 2);
    assert_eq!(found, expected);
}

#[test]
fn the_same_files_give_the_same_output_every_time() {
    for command in ["kernels", "findings"] {
        let run = || answer(&[command, "--json"], &in_repository("static/examples/transformer"));
        assert!(run() == run(), "{command} differs");
    }
}

#[test]
fn a_folded_rows_bandwidth_is_its_bytes_over_its_time() {
    let compilation = compilations(&in_repository("static/examples/profile")).remove(0);
    let sections = kernels::sections(&compilation);
    let Some(Block::Table(table)) = sections[0].blocks.last() else { panic!("there is no table") };
    let mut folded = 0;
    for row in &table.rows {
        let [.., Cell::Repeats(members), _, Cell::Micros(micros), Cell::Bytes(bytes), Cell::Rate(rate), _] =
            &row[..]
        else {
            continue;
        };
        assert!((*bytes as f64 / micros * 1e6 / rate - 1.0).abs() < 1e-9, "{row:?}");
        folded += usize::from(members.len() > 1);
    }
    assert!(folded > 0);
}

#[test]
fn what_a_loop_carries_is_listed_with_its_own_shape_and_its_writer() {
    let compilation = compilations(&in_repository("static/examples/profile")).remove(0);
    let lines = lines_of(&memory::live(&compilation, None).unwrap());
    // The gradients of six layers' two matrices, which the backward loop fills in.
    for shape in ["f32[6,256,1024]", "f32[6,1024,256]"] {
        let is_it =
            |line: &&String| line.contains(shape) && line.contains("6 MiB | a loop or a branch carries it");
        let line = lines.iter().find(is_it).unwrap_or_else(|| panic!("{shape} is not in {lines:#?}"));
        assert!(line.contains("dynamic-update-slice"), "{line}");
    }
}

#[test]
fn a_kernel_in_a_loop_names_what_wrote_its_operands_before_the_loop() {
    let scan = in_repository("static/examples/scan");
    let text = run_on(&["explain", scan.to_str().unwrap()], Path::new("gemm_fusion_dot_general.4")).output;
    // The 128 MiB of one number, and then the 32 MiB of the mask.
    assert!(text.contains("loop_broadcast_fusion.1, loop_broadcast_fusion"), "{text}");
}
