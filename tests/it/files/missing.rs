//! Dumps and companions that are missing, unusable or named unusually, and modules that lack `ENTRY`.

use super::assert_refused;
use super::folders::as_xla_names;
use crate::support::drops::{Dropped, example, example_files, folder, matches_xla, named, run};
use crate::support::shared;

const PROTO: &[u8] = b"\x0a\x0d\x0a\x05jit_f\x12\x04main";
const CACHE: &str = "JAX's compilation cache has it";

#[test]
fn a_module_from_the_compilation_cache_is_named_as_such() {
    let cached = vec![
        named("module_0002.jit_f.after_optimizations.txt", "HloModule jit_f\nENTRY e { a = f32[] iota() }"),
        named("module_0002.jit_f.debug_options", "xla_detailed_logging: false\n"),
    ];
    // JAX caches only what takes long to compile, so the small modules of the same run do have dumps.
    for files in
        [cached.clone(), [cached.clone(), as_xla_names("loop", "module_0001.jit_recurrent")].concat()]
    {
        let problems = Dropped::new(&files).catalog.problems;
        assert!(problems.len() == 1 && problems[0].starts_with(&cached[0].0) && problems[0].contains(CACHE));
    }
    Dropped::new(&cached[..1]).clean(0);
    let compiled = [cached[0].clone(), named("module_0002.jit_f.before_optimizations.txt", &*cached[0].1)];
    assert!(Dropped::new(&compiled).catalog.problems[0].starts_with("There is no priority-fusion dump"));
}

#[test]
fn files_from_whose_names_xla_dropped_the_module_still_belong_together() {
    for length in [190, 240] {
        let name = "f".repeat(length);
        let mut files = as_xla_names("loop", &format!("module_0007.{name}"));
        for (path, bytes) in &mut files {
            *bytes = String::from_utf8_lossy(bytes).replace("jit_recurrent", &name).into();
            if path.len() > 255 {
                *path = path.replace(&format!(".{name}"), "");
            }
        }
        let dropped = Dropped::new(&files);
        let compilation = dropped.clean(0);
        assert_eq!(dropped.labels(), [&name]);
        assert!(compilation.before_file.is_some() && matches_xla(&compilation) == Some(true));
    }
}

#[test]
fn a_companion_that_cannot_be_read_is_reported() {
    let whole = as_xla_names("loop", "module_0001.jit_recurrent");
    let proto = named(&whole[0].0.replace(".txt", ".hlo.pb"), PROTO);
    for (before, words) in
        [(named(&whole[0].0, ""), "it is empty"), (named(&whole[0].0, [0; 99]), "it holds no HLO text")]
    {
        let run = run(&["summary"], &[std::slice::from_ref(&before), &whole[1..]].concat());
        assert!(run.status == Some(2) && run.output.contains("matches XLA's output"), "{run:?}");
        assert!(
            run.errors.contains(&format!("{}: it is not joined", before.0)) && run.errors.contains(words)
        );
    }
    let mut renamed = example_files("loop", "");
    renamed[0].1.clear();
    assert!(Dropped::new(&renamed).catalog.problems[0].starts_with("after.hlo: it is not joined"));

    let report = named("module_0001.jit_recurrent.gpu_after_optimizations-memory-usage-report.txt", "");
    Dropped::new(&[whole, vec![proto, report, named("after.log", "")]].concat()).clean(0);
}

#[test]
fn a_typed_module_needs_no_entry_but_xlas_is_cut_off_without_it() {
    let header = "HloModule m, entry_computation_layout={(f32[8]{0})->f32[8]{0}}\n";
    let body = |name: &str, input: &str| {
        format!("{name} {{\n  {input} = f32[8]{{0}} parameter(0)\n  ROOT y = f32[8] negate({input})\n}}\n")
    };
    for typed in [body("main", "x"), body("test", "x"), body("main.4", "Arg_0.1")] {
        let compilation = Dropped::new(&[named("a.hlo", [header, &typed].concat())]).clean(0);
        assert_eq!(compilation.first().program().instructions.len(), 2);
    }
    assert_refused(&[named("a.hlo", [header, &body("fused_computation", "param_0")].concat())], &["cut off"]);
    for text in [example("loop", "after.hlo"), example("loop", "before.hlo"), example("cpu", "after.hlo")] {
        let ends = Vec::from_iter(text[..text.find("\nENTRY").unwrap()].match_indices("\n}\n"));
        assert!(ends.len() > 2);
        for (at, end) in ends {
            let message = Dropped::new(&[named("a.txt", &text[..at + end.len()])]).open(0).unwrap_err();
            assert!(message.contains("it is cut off at line"), "{message}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn xlas_own_folders_from_a_cache_hit_and_with_a_long_name() {
    let dropped = |name| Dropped::new(&folder(&shared().join("faults/xla").join(name)));
    assert!(dropped("cache_hit").catalog.problems.concat().contains(CACHE));
    let long = dropped("long_name");
    let compilation = long.clean(0);
    assert!(long.labels().len() == 1 && compilation.before_file.is_some() && compilation.check.is_some());
}

#[test]
fn lists_of_users_that_are_set_aside_to_resume_a_renamed_module_are_counted() {
    let update = |user| {
        format!("fusion_steps {{ update_priority {{ producer_name: 'a.0' consumer_names: '{user}' }} }}\n")
    };
    let before = named("before.hlo", "ENTRY e { a = f32[2] iota() b = f32[2] abs(a) }");
    for wrong in [0, 2] {
        let dump = named("dump.txt", [update("b.0").repeat(300), update("c.0").repeat(wrong)].concat());
        let (compilation, messages) = Dropped::new(&[dump, before.clone()]).open(0).unwrap();
        assert!(compilation.before_file.is_some() && compilation.lists_set_aside == wrong);
        assert_eq!(messages.concat().contains("doesn't fit the graph at 2 steps"), wrong == 2);
    }
}
