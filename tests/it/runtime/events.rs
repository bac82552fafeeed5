//! Which kernel a GPU's event goes to, in profiles that are written by hand.

use fusionscope::compilation::Compilation;
use fusionscope::program::Measured;

use super::{WHOLE, pick, sample, times};
use crate::reading::profile::{event, plane, stat, tagged};
use crate::reading::wire::{nested, number, text};
use crate::support::drops::{Dropped, Named, named};

const MODULE: &str = r#"HloModule jit_f, is_scheduled=true
twice { x = f32[8] parameter(0)  double = f32[8] add(x, x) }
ordered { y = f32[8] parameter(0)  order = f32[8] sort(y) }
library { z = f32[8] parameter(0)  gemm = f32[8] custom-call(z), custom_call_target="g" }
body { state = f32[8] parameter(0)  looped = f32[8] fusion(state), kind=kLoop, calls=twice }
wrapped { part = f32[8] parameter(0)  gather = f32[8] all-gather(part) }
command_buffer.1 { held = f32[8] parameter(0)  a = f32[8] copy(held)  b = f32[8] copy(a) }
ENTRY e {
  p = f32[8] parameter(0)
  loop = f32[8] while(p), body=body, backend_config={"known_trip_count":{"n":"10"}}
  sorted = f32[8] fusion(loop), kind=kInput, calls=ordered
  sliced = f32[8] fusion(sorted), kind=kCustom, calls=library
  start = ((f32[8]), f32[8]) async-start(sliced), calls=wrapped
  done = f32[8] async-done(start)
  sum-start = f32[8] all-reduce-start(done)
  sum-done = f32[8] all-reduce-done(sum-start)
  graph = f32[8] call(sum-done), to_apply=command_buffer.1
}"#;
const KERNELS: [&str; 7] = ["looped", "sorted", "sliced", "gather", "sum-start", "a", "b"];

/// Each op has an id, a name and a number of events, which take 1 ps each.
fn profile(ops: &[(u64, &str, usize)]) -> Named {
    let mut events = vec![event(7, &[])];
    for &(id, op, count) in ops {
        events.extend(vec![tagged(op, id, 1); count]);
    }
    named("host.xplane.pb", ["/device:GPU:0", "/device:GPU:1"].map(|name| plane(name, &events, &[])).concat())
}

fn open(name: &str, ops: &[(u64, &str, usize)]) -> (Compilation, String) {
    let (compilation, messages) = Dropped::new(&[named(name, MODULE), profile(ops)]).open(0).unwrap();
    (compilation, messages.concat())
}

fn numbered(ops: &[(&str, usize)]) -> Compilation {
    let ops = Vec::from_iter(ops.iter().map(|&(op, count)| (3, op, count)).chain([(4, "looped", 50)]));
    let (compilation, messages) = open("module_0003.jit_f.gpu_after_optimizations.txt", &ops);
    assert_eq!(messages, "");
    compilation
}

#[test]
fn each_event_goes_to_its_kernel_or_is_counted_apart() {
    let compilation = numbered(&[
        ("looped", 30),
        ("sorted", 12),
        ("gemm", 6),
        ("start", 3),
        ("gather", 1),
        ("done", 3),
        ("sum-start", 3),
        ("sum-done", 2),
        ("loop", 8),
        ("unknown", 1),
        ("graph", 4),
        ("command_buffer_7", 16),
    ]);
    let events = Vec::from_iter(times(&compilation).into_iter().map(|(name, it)| (name, it.events / 2)));
    assert_eq!(events, [("gather", 7), ("looped", 30), ("sliced", 6), ("sorted", 12), ("sum-start", 5)]);
    let it = compilation.measurement.as_ref().unwrap();
    assert_eq!([it.unmatched.events, it.command_buffers.events], [18, 40]);
    assert_eq!((it.others, it.devices, it.executions), (Measured { events: 102, picoseconds: 114 }, 2, 6.0));
}

#[test]
fn without_a_plain_fusion_the_runs_are_the_least_that_the_events_allow() {
    let executions = |ops| numbered(ops).measurement.unwrap().executions;
    assert_eq!(executions(&[("sorted", 12), ("gemm", 4)]), 8.0);
    assert_eq!(executions(&[("command_buffer", 9)]), 2.0);
}

#[test]
fn names_alone_join_only_the_one_compilation_that_has_them_all() {
    let all = |id| KERNELS.map(|op| (id, op, 1));
    assert_eq!(times(&open("final.hlo", &[&all(5)[..], &all(6)[1..]].concat()).0).len(), KERNELS.len());
    for (name, ops, cause) in [
        ("final.hlo", [all(5), all(6)].concat(), "several of its compilations of `jit_f` fit"),
        ("final.hlo", all(5)[1..].to_vec(), "another compilation"),
        ("final.hlo", [&all(5)[..], &[(5, "unknown", 1)]].concat(), "another compilation"),
        ("final.hlo", vec![(5, "command_buffer", 1)], "another compilation"),
        (
            "module_0005.jit_f.gpu_after_optimizations.txt",
            vec![(5, "a", 1), (5, "unknown", 1)],
            "another compilation",
        ),
    ] {
        let (compilation, messages) = open(name, &ops);
        assert!(compilation.measurement.is_none() && messages.contains(cause), "{ops:?}: {messages}");
    }
    let problems = Dropped::new(&[profile(&all(5))]).catalog.problems;
    assert!(problems.len() == 1 && problems[0].contains("without its modules"), "{problems:?}");
}

#[test]
fn a_module_in_a_profile_is_known_for_its_own_text_and_no_other() {
    let samples = [WHOLE, "loops-jax0.10.2", "branches-jax0.12.1", "sharded-jax0.12.1"].map(sample);
    for (own, files) in samples.iter().enumerate() {
        let bytes = pick(files, &["after_optimizations.hlo.pb"]).remove(0).1;
        let metadata = nested(2, &[text(2, "jit_f(3)"), stat(5, "add", nested(6, &[bytes]))]);
        let mut profile = profile(&[(3, "command_buffer", 1)]);
        profile.1.extend(plane("/host:metadata", &[], &[nested(4, &[number(1, 1), metadata])]));
        for (other, files) in samples.iter().enumerate() {
            let module = String::from_utf8(pick(files, &["after_optimizations.txt"]).remove(0).1).unwrap();
            let module = format!("HloModule jit_f,{}", module.split_once(',').unwrap().1);
            let is_joined = |module: &str| {
                Dropped::new(&[named("final.hlo", module), profile.clone()])
                    .open(0)
                    .unwrap()
                    .0
                    .measurement
                    .is_some()
            };
            assert_eq!(is_joined(&module), own == other, "{own} {other}");
            // Another trip count would make every time for one run wrong.
            let longer = module.replace(r#""known_trip_count":{"n":""#, r#""known_trip_count":{"n":"1"#);
            assert_eq!(is_joined(&longer), own == other && longer == module);
        }
    }
}

#[test]
fn several_modules_of_one_name_do_not_hide_that_a_profile_is_of_none() {
    let module = |id| named(&format!("module_000{id}.jit_f.gpu_after_optimizations.txt"), MODULE);
    for (id, op, refusals) in [(1, "looped", 0), (1, "unknown", 1), (7, "unknown", 2)] {
        let opened = Dropped::new(&[module(1), module(2), profile(&[(id, op, 1)])]).each();
        assert_eq!(opened.iter().flat_map(|it| &it.1).count(), refusals, "{id} {op}");
    }
}
