//! Profiles, held against the sums of JAX's own reader.

use std::collections::BTreeMap;

use fusionscope::formats::hlo::{self, proto};
use fusionscope::formats::profile::{self, ProfileFile};
use fusionscope::limits;
use fusionscope::program::{Measured, ModuleTimes, Profile};
use serde_json::{Value, json};

use super::buffers::{check_truth, stated};
use super::compiled::Compiled;
use super::hlo_proto::{LEFT_OUT, check_same, check_same_memory};
use super::wire::{nested, number, text};
use crate::support::drops::unzipped;
use crate::support::{json, shared};

/// A plane's table of names, by id.
const NAMES: [&str; 7] = ["", "hlo_op", "hlo_module", "program_id", "correlation_id", "jit_f", "add"];

fn read(mut bytes: &[u8]) -> ProfileFile {
    assert!(profile::starts(bytes));
    profile::read(&mut bytes).unwrap()
}

pub fn stat(field: u32, name: &str, value: Vec<u8>) -> Vec<u8> {
    nested(field, &[number(1, NAMES.iter().position(|&it| it == name).unwrap() as u64), value])
}

pub fn event(picoseconds: u64, stats: &[Vec<u8>]) -> Vec<u8> {
    nested(4, &[number(1, 1), number(2, 12345), number(3, picoseconds), stats.concat()])
}

/// An event of `jit_f`, which names the module by reference, and the op by its text.
pub fn tagged(op: &str, program: u64, picoseconds: u64) -> Vec<u8> {
    let module = stat(4, "hlo_module", number(7, 5));
    event(picoseconds, &[stat(4, "hlo_op", text(5, op)), module, stat(4, "program_id", number(4, program))])
}

/// The tables follow the events, as in real files.
pub fn plane(name: &str, events: &[Vec<u8>], tables: &[Vec<u8>]) -> Vec<u8> {
    let names = (0..).zip(NAMES).map(|(id, name)| nested(5, &[number(1, id), nested(2, &[text(2, name)])]));
    nested(1, &[number(1, 3), text(2, name), nested(3, events), tables.concat(), names.flatten().collect()])
}

fn time(events: u64, picoseconds: u64) -> Measured {
    Measured { events, picoseconds }
}

fn ops<'a>(profile: &'a Profile, times: &ModuleTimes) -> Vec<(&'a str, Measured)> {
    times.ops.iter().map(|&(op, time)| (&profile.strings[op], time)).collect()
}

#[test]
fn gpu_events_are_summed_by_compilation_and_op() {
    let host = plane("/host:CPU", &[tagged("add", 1, 9000)], &[]);
    let first = [tagged("add", 1, 1), tagged("add", 2, 20), tagged("add", 1, 300), event(7, &[])];
    let second = [tagged("dot", 1, 5), tagged("add", 1, 4000), tagged("command_buffer_12", 1, 60)];
    let gpus = [("/device:GPU:0", &first[..]), ("/device:GPU:1", &second), ("/device:GPU:2", &[])];
    let gpus = gpus.map(|(name, events)| plane(name, events, &[])).concat();
    for bytes in [[&host[..], &gpus].concat(), [gpus, host].concat()] {
        let profile = read(&bytes).profile;
        assert_eq!((profile.is_cpu, profile.devices, profile.untagged), (false, 2, time(1, 7)));
        let [one, two] = [1, 2].map(|id| profile.find("jit_f", Some(id)).unwrap());
        assert_eq!(ops(&profile, one), [("add", time(3, 4301)), ("dot", time(1, 5))]);
        assert_eq!(ops(&profile, two), [("add", time(1, 20))]);
        assert_eq!(
            (profile.modules.len(), one.devices, two.devices, one.command_buffers),
            (2, 2, 1, time(1, 60))
        );
    }
}

#[test]
fn tags_can_come_from_an_events_metadata() {
    let tags = [stat(5, "hlo_op", number(7, 6)), stat(5, "hlo_module", text(5, "jit_g"))];
    let table = nested(4, &[number(1, 1), nested(2, &tags)]);
    let events = [event(3, &[]), event(40, &[stat(4, "program_id", number(3, 0))])];
    let profile = read(&plane("/device:GPU:0", &events, &[table])).profile;
    let found = [None, Some(0)].map(|id| ops(&profile, profile.find("jit_g", id).unwrap()));
    assert_eq!(found, [[("add", time(1, 3))], [("add", time(1, 40))]]);
}

#[test]
fn a_cpus_loops_are_not_added_to_their_bodies() {
    let events = [
        tagged("loop", 0, 100),
        tagged("add", 0, 90),
        tagged("other", 0, 5),
        tagged("small", 0, 7),
        event(9999, &[]),
    ];
    let profile = read(&plane("/host:CPU", &events, &[])).profile;
    assert_eq!((profile.is_cpu, profile.devices, profile.untagged), (true, 1, time(0, 0)));
    let program =
        hlo::parse("b { p = f32[] parameter(0) add = f32[] add(p, p) } m { i = f32[] iota() loop = f32[] while(i), body=b \
         small = f32[] call(i), to_apply={ q = f32[] parameter(0) } }")
            .unwrap();
    let joined = profile.join(&profile.modules[0], &program).into_iter();
    let joined: Vec<_> = joined.map(|(node, time)| (node.map(|it| program.name_of(it)), time)).collect();
    assert_eq!(joined, [(Some("add"), time(1, 90)), (None, time(1, 5)), (Some("small"), time(1, 7))]);
}

#[test]
fn counters_are_given_up_and_the_program_id_is_not() {
    // Every op runs in every step. The counter has the step's number, and the other stat is 0 and 1 by turns.
    let events = |ops: usize, steps: u64, counter: &str, other: &str| {
        let mut bytes = Vec::new();
        for op in 0..ops {
            let tags =
                [stat(4, "hlo_op", text(5, &op.to_string())), stat(4, "hlo_module", number(7, 5))].concat();
            for step in 0..steps {
                let numbers = [stat(4, counter, number(3, step)), stat(4, other, number(3, step % 2))];
                bytes.extend(event(3, &[tags.clone(), numbers.concat()]));
            }
        }
        plane("/device:GPU:0", &[bytes], &[])
    };
    for (count, steps) in [(1, limits::PROFILE_PROGRAMS as u64 + 2), (limits::PROFILE_SUMS / 1024 + 1, 1024)]
    {
        let profile = read(&events(count, steps, "correlation_id", "program_id")).profile;
        for id in [0, 1] {
            let found = ops(&profile, profile.find("jit_f", Some(id)).unwrap()).into_iter().map(|op| op.1);
            assert_eq!(Vec::from_iter(found), vec![time(steps / 2, steps / 2 * 3); count]);
        }
        let error =
            profile::read(&mut &events(count, steps, "program_id", "correlation_id")[..]).unwrap_err();
        assert!(
            error.to_string().contains("past the limit of 32,768 compilations, or 1,048,576 sums"),
            "{error}"
        );
    }
}

#[test]
fn embedded_modules_are_listed_with_their_bytes() {
    let entry = |id, name: &str, bytes| {
        nested(4, &[number(1, id), nested(2, &[text(2, name), stat(5, "add", nested(6, &[bytes]))])])
    };
    let tables = [entry(1, "jit_f(12)", vec![1; 300_000]), entry(2, "jit_f(3)", vec![2])];
    let modules = read(&plane("/host:metadata", &[], &tables)).modules;
    let found = Vec::from_iter(modules.iter().map(|it| (it.name.as_str(), it.id, it.bytes.len())));
    assert_eq!(found, [("jit_f", Some(3), 1), ("jit_f", Some(12), 300_000)]);
}

#[test]
fn faults_are_diagnosed() {
    let error = |mut bytes: &[u8]| profile::read(&mut bytes).unwrap_err().to_string();
    let bytes = plane("/device:GPU:0", &[tagged("add", 1, 1)], &[]);
    for length in 1..bytes.len() {
        assert!(error(&bytes[..length]).contains(&format!("cut off at byte {length}.")), "{length}");
    }
    let longer_than_its_line = [&tagged("add", 1, 1)[..9], &[]].map(Vec::from);
    for events in [&longer_than_its_line[..], &[nested(4, &[vec![0xff]])]] {
        assert!(error(&plane("/device:GPU:0", events, &[])).contains("a field of the profile is damaged"));
    }
}

#[test]
fn json_traces_are_recognised() {
    assert!(profile::starts_json_trace(br#"{"displayTimeUnit":"ns","metadata":{},"traceEvents":[{"ph""#));
    assert!(!profile::starts_json_trace(br#"{"kind": "LAYER_FWD_INFER"}"#));
}

fn label(name: &str, id: Option<u64>) -> String {
    format!("{name}({})", id.unwrap())
}

#[test]
#[ignore = "needs the corpus"]
fn gpu_profiles_have_the_sums_and_modules_of_their_truth() {
    for (name, devices) in [("amd-conv-8-gpus", 8), ("amd-conv-older", 2), ("amd-gemm-shapes", 1)] {
        let path = |extension| shared().join(format!("profiles/{name}.{extension}"));
        let (ProfileFile { profile, modules }, mut truth) =
            (read(&unzipped(&path("xplane.pb"))), json(&path("json")));
        let mut found = BTreeMap::<_, BTreeMap<_, _>>::new();
        for times in &profile.modules {
            let row =
                |(op, it): (_, Measured)| (op, json!({"events": it.events, "ns": it.picoseconds / 1000}));
            found.insert(
                label(&profile.strings[times.name], times.id),
                ops(&profile, times).into_iter().map(row).collect(),
            );
        }
        for module in truth["ops"].as_object_mut().unwrap().values_mut() {
            for op in module.as_object_mut().unwrap().values_mut() {
                op.as_object_mut().unwrap().remove("kernels");
            }
        }
        assert_eq!(json!(found), truth["ops"], "{name}");
        assert_eq!(profile.untagged.events, truth["untagged_events"]);
        assert_eq!((profile.is_cpu, profile.devices), (false, devices));

        let mut labels = Vec::from_iter(modules.iter().map(|module| label(&module.name, module.id)));
        labels.sort();
        assert_eq!(json!(labels), truth["embedded_modules"]);

        // The texts are those of the modules that ran, in the order of the truth's ops.
        let texts = String::from_utf8(unzipped(&path("hlo.gz"))).unwrap();
        let mut texts = texts.split("HloModule ").skip(1);
        let mut modules = modules;
        modules.sort_by_key(|module| module.id);
        for embedded in modules {
            let module = proto::parse(&embedded.bytes).unwrap();
            assert_eq!((Some(module.id), &module.program.name), (embedded.id, &embedded.name));
            assert!(module.memory.as_ref().unwrap().peak().is_some());
            if let Some(times) = profile.find(&embedded.name, embedded.id) {
                // A later XLA printed the texts, and gave the configs its own fields.
                let text = format!("HloModule {}", texts.next().unwrap());
                check_same(&module.program, &text, &[LEFT_OUT, &["backend_config"]].concat());
                assert!(profile.join(times, &module.program).iter().all(|(node, _)| node.is_some()));
            }
        }
        assert_eq!(texts.next(), None);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_cpu_profile_has_the_sums_module_and_memory_of_its_dump() {
    let (compiled, truth) = Compiled::case("scan-donated-cpu");
    let ProfileFile { profile, modules } = read(compiled.file(".xplane.pb"));
    let times = profile.find("jit_sgd_step", Some(0)).unwrap();
    let row =
        |(op, it): (&str, Measured)| (op.to_owned(), json!({"events": it.events, "ps": it.picoseconds}));
    assert_eq!(Value::Object(ops(&profile, times).into_iter().map(row).collect()), truth["profile"]["ops"]);

    let module = proto::parse(&modules[0].bytes).unwrap();
    check_same(&module.program, compiled.text("cpu_after_optimizations.txt"), LEFT_OUT);
    let events: u64 = profile.join(times, &module.program).iter().map(|(_, time)| time.events).sum();
    assert_eq!(events, 3 * truth["kernels"]["runs_known"].as_u64().unwrap());
    let memory = module.memory.unwrap();
    check_truth(&memory, &truth, &compiled.name);
    check_same_memory(&memory, &stated(&compiled));

    for ending in ["vm.trace.json.gz", "perfetto_trace.json.gz"] {
        let mut head = [0; 4096];
        std::io::Read::read_exact(&mut flate2::read::GzDecoder::new(compiled.file(ending)), &mut head)
            .unwrap();
        assert!(profile::starts_json_trace(&head));
    }
}
