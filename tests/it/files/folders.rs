//! Folders and archives of many files: what is listed, and how much is read.

use std::cell::{Cell, RefCell};

use fusionscope::compilation::{Catalog, Phase};
use fusionscope::formats::HEAD_BYTES;
use fusionscope::input::{File, names};
use fusionscope::limits;

use super::assert_refused;
use crate::support;
use crate::support::drops::{
    Counted, Dropped, Named, example, example_files, folder, gzip, named, open_all, run, run_on, tar, zip,
};

/// An example's files as XLA names them, with others of the same compilation.
pub fn as_xla_names(name: &str, prefix: &str) -> Vec<Named> {
    [
        ("0000.fusion.after_sort-iota-fusion.before_priority-fusion.txt", example(name, "before.hlo")),
        ("0001.fusion.after_priority-fusion.before_cse.txt", example(name, "after.hlo")),
        ("before_optimizations.txt", example(name, "before.hlo").replace(" add(", " subtract(")),
        ("debug_options", "xla_dump_to: \"here\"\n".to_owned()),
        ("priority_fusion_dump.txt", example(name, "dump.txt")),
    ]
    .map(|(ending, text)| named(&format!("{prefix}.{ending}"), text))
    .into()
}

fn dump_folder() -> Vec<Named> {
    [
        as_xla_names("layer-norm", "module_0001.jit_norm_gelu"),
        as_xla_names("loop", "1700000000.module_0002.jit_recurrent"),
        as_xla_names("layer-norm", "module_0003.jit_norm_gelu"),
    ]
    .concat()
}

#[test]
fn modules_are_listed_with_most_work_first() {
    let files = dump_folder();
    for files in [vec![named("a.zip", zip(&files))], vec![named("a.tar.gz", gzip(&tar(&files)))], files] {
        let dropped = Dropped::new(&files);
        assert_eq!(
            dropped.labels(),
            ["jit_recurrent", "jit_norm_gelu (module_0001)", "jit_norm_gelu (module_0003)"]
        );
        for (index, module) in dropped.catalog.modules.iter().enumerate() {
            let compilation = dropped.clean(index);
            assert_eq!(module.steps, Some(compilation.replay().unwrap().log.steps.len()));
            assert_eq!(module.name, compilation.name());
            let prefix = compilation.file().strip_suffix("priority_fusion_dump.txt").unwrap();
            assert!(compilation.before_file.as_ref().unwrap().starts_with(prefix));
            assert!(compilation.check.as_ref().unwrap().0.starts_with(prefix));
        }
        let run = run(&["summary", "--json"], &files);
        assert_eq!((run.status, run.output.matches("\"matches_xla\":true").count()), (Some(0), 3), "{run:?}");
    }
}

#[test]
fn the_program_picks_a_module_by_name_or_says_which_it_took() {
    let files = dump_folder();
    let unnamed = run(&["findings"], &files);
    assert!(
        unnamed.errors.contains("using `jit_recurrent`") && unnamed.errors.contains("--module"),
        "{unnamed:?}"
    );
    let labelled = run(&["findings", "--module", "jit_norm_gelu (module_0003)"], &files);
    assert!(labelled.status == Some(0) && labelled.errors.is_empty() && labelled.output != unnamed.output);
    for files in [files, vec![named("dump.txt", example("loop", "dump.txt"))]] {
        assert_eq!(run(&["findings", "--module", "jit_recurrent"], &files).status, Some(0));
        let wrong = run(&["findings", "--module", "jit_f"], &files);
        assert!(wrong.status == Some(2) && wrong.errors.contains("They have: jit_recurrent"), "{wrong:?}");
    }
}

#[test]
fn renamed_files_of_several_modules_in_one_folder_find_each_other() {
    let dropped = Dropped::new(&[example_files("attention", "a-"), example_files("loop", "b-")].concat());
    assert_eq!(dropped.labels(), ["jit_recurrent", "jit_causal_attention"]);
    assert_eq!(
        [0, 1].map(|index| dropped.clean(index).before_file.unwrap()),
        ["b-before.hlo", "a-before.hlo"]
    );
}

#[test]
fn the_module_before_the_pass_is_found_among_those_of_all_passes() {
    let mut files = as_xla_names("loop", "module_0001.jit_recurrent");
    let before = "module_0001.jit_recurrent.0040.simplify.after_algsimp.before_dce.txt";
    files[0].0 = before.to_owned();
    files[1].0 = files[1].0.replace(".0001.", ".0041.");
    for pass in (0..60).filter(|pass| ![40, 41].contains(pass)) {
        files.push(named(
            &format!("module_0001.jit_recurrent.{pass:04}.other.after_a.before_b.txt"),
            "HloModule jit_recurrent, unread",
        ));
    }
    assert_eq!(Dropped::new(&files).clean(0).before_file.unwrap(), before);
}

#[test]
fn modules_without_a_dump_are_offered() {
    let unrelated =
        [named("a.hlo", example("attention", "before.hlo")), named("b.hlo", example("loop", "after.hlo"))];
    let dropped = Dropped::new(&unrelated);
    assert_eq!(dropped.labels(), ["jit_recurrent", "jit_causal_attention"]);
    assert!(!dropped.clean(0).has_pass());

    let mut pair = example_files("attention", "")[..2].to_vec();
    let dropped = Dropped::new(&pair);
    assert_eq!((dropped.labels().len(), dropped.clean(0).has_pass()), (1, true));
    pair[0].1 = example("attention", "after.hlo").replace("[8,", "[9,").into();
    let (compilation, messages) = Dropped::new(&pair).open(0).unwrap();
    assert!(!compilation.has_pass() && messages[0].starts_with("after.hlo: it is not joined"));
}

#[test]
fn a_folder_without_a_dump_names_the_flag() {
    const FLAG: &str = "--xla_dump_hlo_pass_re=priority-fusion";
    let mut files = dump_folder();
    files.retain(|(name, _)| !name.contains("fusion"));
    let dropped = Dropped::new(&files);
    assert!(dropped.labels().len() == 3 && dropped.catalog.problems[0].contains(FLAG));
    let run = run(&["summary", "--json"], &files);
    assert!(run.output.lines().count() == 3 && run.errors.contains(FLAG), "{run:?}");
    assert_refused(&[named("a.py", "import jax"), named("b.py", "import flax")], &[FLAG]);
    assert_refused(&[], &[FLAG]);
}

#[test]
fn a_lone_dump_is_sniffed_and_then_read_once() {
    let dump = named("dump.txt", example("transformer", "dump.txt"));
    let size = dump.1.len();
    for file in [named("a.tar", tar(&[named("weights", vec![1; 4 * size]), dump.clone()])), dump] {
        let (file, reports) = (Counted(file, Cell::new(0)), RefCell::new(Vec::new()));
        let catalog = Catalog::scan(&[&file], &|_| {});
        assert!(catalog.modules[0].steps.is_none() && file.1.take() < size / 8);
        catalog
            .open(&[&file], None, &|progress| reports.borrow_mut().push(progress), &mut Vec::new())
            .unwrap();
        assert!((size..size + 4096).contains(&file.1.get()));
        let phases =
            Vec::from_iter(reports.borrow().iter().map(|it| (it.phase, it.done >> 20, it.total as usize)));
        assert_eq!(
            phases,
            [(Phase::Reading, 0, size), (Phase::Reading, 1, size), (Phase::Replaying, 1, size)]
        );
    }
}

#[test]
fn logs_and_data_are_read_to_their_end_only_if_nothing_else_gives_a_module() {
    let module = example("loop", "after.hlo");
    let log = "step 1 loss = 2.31\n".repeat(20_000) + module.as_str();
    let logs = |count| Vec::from_iter((0..count).map(|run| named(&format!("{run}.log"), &*log)));
    let (weights, quoting) =
        (named("weights", vec![0; log.len()]), named("out.txt", format!("{log:.99}\n{module}{log}")));
    for (others, large, modules, is_searched) in [
        (vec![], logs(2), 2, true),
        (vec![], logs(limits::SEARCHED_TEXTS + 1), 0, false),
        (vec![], vec![weights.clone()], 0, false),
        (vec![named("a.hlo", &*module)], logs(1), 1, false),
        (example_files("loop", ""), [logs(1), vec![weights, quoting]].concat(), 1, false),
    ] {
        let counted =
            Vec::from_iter(large.iter().chain(&others).map(|file| Counted(file.clone(), Cell::new(0))));
        let catalog = Catalog::scan(&Vec::from_iter(counted.iter().map(|file| file as &dyn File)), &|_| {});
        assert_eq!(catalog.modules.len(), modules);
        for file in &counted[..large.len()] {
            assert_eq!(file.1.get() > 2 * HEAD_BYTES, is_searched, "{}", file.0.0);
        }
    }
}

#[test]
fn a_compressed_tar_is_read_once_for_the_list_and_once_for_all_its_modules() {
    let file = Counted(named("a.tar.gz", gzip(&tar(&dump_folder()))), Cell::new(0));
    let files = [&file as &dyn File];
    let catalog = Catalog::scan(&files, &|_| {});
    assert!(file.1.take() as u64 <= file.size());
    assert_eq!(open_all(&catalog, &files).len(), 3);
    assert!(file.1.get() as u64 <= file.size());
}

#[test]
fn dumps_that_share_a_companion_are_each_read_once() {
    let dump = |run| named(&format!("run{run}.txt"), example("attention", "dump.txt"));
    let shared = example_files("attention", "").into_iter().take(2);
    let counted: Vec<_> = (0..20).map(dump).chain(shared).map(|file| Counted(file, Cell::new(0))).collect();
    let files = Vec::from_iter(counted.iter().map(|file| file as &dyn File));
    let catalog = Catalog::scan(&files, &|_| {});
    counted.iter().for_each(|file| file.1.set(0));
    let checked = open_all(&catalog, &files).into_iter().filter(|(compilation, problems)| {
        compilation.before_file.is_some() && compilation.check.is_some() && problems.is_empty()
    });
    assert_eq!(checked.count(), 20);
    for file in &counted {
        assert!(file.1.get() < 2 * file.0.1.len(), "{} is read more than once", file.0.0);
    }
}

#[test]
fn many_renamed_runs_of_one_module_each_get_their_own_companions() {
    let files = Vec::from_iter((0..25).flat_map(|run| example_files("attention", &format!("run{run}-"))));
    let dropped = Dropped::new(&files);
    assert_eq!(dropped.labels().len(), 25);
    for compilation in (0..25).map(|index| dropped.clean(index)) {
        assert_eq!(
            compilation.before_file.clone().unwrap(),
            compilation.file().replace("dump.txt", "before.hlo")
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn real_folders_list_their_modules() {
    let corpus = support::shared().join("corpus");
    let whole = corpus.join("whole-dump-dir");
    assert_eq!(Dropped::new(&folder(&whole)).labels(), ["jit_train_step", "jit_recurrent", "jit_norm_gelu"]);
    let run = run_on(&["summary"], &whole);
    assert_eq!((run.status, run.output.matches("matches XLA's output").count()), (Some(0), 3));

    let dump = |case: &str| named(case, std::fs::read(support::file_of(&corpus.join(case), "dump")).unwrap());
    let both = Dropped::new(&[dump("mlp-adam"), dump("mlp-adam-pb")]);
    for (index, module) in both.catalog.modules.iter().enumerate() {
        let replay = both.clean(index).replay().unwrap().clone();
        assert_eq!((module.steps, &module.name), (Some(replay.log.steps.len()), &replay.program.name));
    }
    for case in support::entries(&support::shared().join("formats/cpu/passes")) {
        let dropped = Dropped::new(&folder(&case));
        let compilation = dropped.clean(0);
        assert_eq!((dropped.labels().len(), compilation.stages().count()), (1, 3));
        assert!(!compilation.final_stage().unwrap().kernels().is_empty(), "{}", case.display());
    }
}

#[test]
fn what_jax_handed_to_xla_is_no_second_module() {
    let input = named("module_0001.jit_f/module.mlir", "func.func @main() {\n return\n}");
    let own =
        named("module_0001.jit_f.cpu_after_optimizations.txt", "HloModule jit_f\ne { a = f32[] iota() }");
    assert_eq!(Dropped::new(&[input.clone(), own]).labels(), ["jit_f"]);
    assert_eq!(Dropped::new(&[input]).clean(0).first().program().instructions.len(), 1);
}

#[test]
fn files_that_only_resemble_ours_are_passed_over_beside_a_dump() {
    let source =
        format!("TEXT = 1\nHloModule m\nENTRY e {{ a = f32[] iota() }}\n{}", "statement()\n".repeat(30));
    let others =
        [named("models.py", source), named("config.json", r#"{"x_shape": [8]}"#), named("dump.log", "")];
    let dropped = Dropped::new(&[example_files("attention", ""), others.into()].concat());
    assert_eq!(dropped.labels(), ["jit_causal_attention"]);
    assert_eq!(dropped.clean(0).source_line("models.py", 21), Some("statement()"));
}

#[test]
fn other_passes_are_spare_beside_a_final_module_but_for_the_one_before_fusion() {
    let files = [
        ("a/module_0001.f.0007.layout.after_cse.before_dce.txt", true),
        ("a/module_0001.f.0008.layout.after_dce.before_pipeline-end.txt", false),
        ("a/module_0001.f.0009.fusion.after_priority-fusion.before_cse.txt", false),
        ("a/module_0001.f.0010.copies.after_cse.before_dce.txt", true),
        ("a/module_0001.f.after_spmd_partitioner.txt", false),
        ("a/module_0001.f.sm_9.0_gpu_after_optimizations.txt", false),
        ("a/module_0002.f.0007.layout.after_cse.before_dce.txt", false),
        ("b/module_0001.f.0007.layout.after_cse.before_dce.txt", false),
    ];
    assert_eq!(names::are_spare_passes(&files.map(|file| file.0.to_owned())), files.map(|file| file.1));
}

#[test]
#[ignore = "needs the corpus"]
fn a_compilation_is_the_same_without_its_spare_passes() {
    for name in ["branches-cublas", "mlp-adam", "rng", "scan-donated", "sharded-8"] {
        let archive = harness::shared().join(format!("compilations/{name}-all.tar.zst"));
        let all = support::drops::unpacked(&std::fs::read(archive).unwrap());
        let spare = names::are_spare_passes(&Vec::from_iter(all.iter().map(|file| file.0.clone())));
        let kept = Vec::from_iter(all.iter().zip(spare).filter(|it| !it.1).map(|it| it.0.clone()));
        assert!(2 * kept.len() < all.len(), "{name} keeps {} of {} files", kept.len(), all.len());
        assert!(Dropped::new(&kept).each() == Dropped::new(&all).each(), "{name}");
    }
}
