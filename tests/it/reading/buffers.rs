//! Buffer assignments, live ranges, and the bytes that are live.

use std::collections::BTreeSet;

use fusionscope::formats::buffers;
use fusionscope::program::{AllocationKind, Buffer, LiveRange, Memory, MemoryPart, Peak};
use proptest::prelude::*;
use serde_json::Value;

use super::compiled::Compiled;
use crate::support::seeded;

const ASSIGNMENT: &str = "BufferAssignment:
allocation 0: size 100, page 0, parameter 1, shape |(f32[5], constant)| at ShapeIndex {0,1}, maybe-live-out:
 value: <1 weights{0,1} @0> (size=100,offset=0): f32[25]{0}
 value: <2 update @0> (size=100,offset=0): f32[25]{0}
allocation 1: size 7, parameter 0, shape |s8[7]| at ShapeIndex {}:
 value: <3 batch @0> (size=7,offset=0): s8[7]{0}
allocation 2: size 4, thread-local:
 value: <4 lhs @0> (size=4,offset=0): f32[]
allocation 3: size 1000, color 5, preallocated-temp:
 value: <5 offloaded @5> (size=1000,offset=0): f32[250]{0:S(5)}
allocation 4: size 60, color 7, preallocated-temp:
 value: <6 loop{} (phi) @0> (size=40,offset=0): (f32[])
 value: <7 loop{0} (phi) @0> (size=30,offset=30): s8[30]{0}
 reused by buffers of a different color:
  value: <7 loop{0} (phi) @0> (color=0)
";
const VALUES: &str = "\nTotal bytes used: 1171 (1.1KiB)\n\nUsed values:\n<1 weights{0,1} @0>\n positions:\n";
const RANGES: &str = "HloLiveRange (max 4):
  InstructionSequence:
    0:weights
    1:offloaded
    2:loop
    3:update
  BufferLiveRange:
    weights{0,1}:0-3
    update{}:3-4
    batch{}:0-4
    offloaded{}:1-1
    loop{}:2-3
    loop{0}:2-2
  Live ranges at 3 (peak):
    update{}: 100 bytes
";

fn read(mut bytes: &[u8]) -> MemoryPart {
    buffers::read(&mut bytes).unwrap()
}

fn combine(texts: &[&str]) -> Option<Memory> {
    Memory::combine(&texts.iter().map(|text| read(text.as_bytes())).collect::<Vec<_>>())
}

/// What a folder's text files say.
pub fn stated(compiled: &Compiled) -> Memory {
    let files = compiled.files.iter().filter(|file| buffers::starts(&file.1));
    Memory::combine(&files.map(|file| read(&file.1)).collect::<Vec<_>>()).unwrap()
}

pub fn check_truth(memory: &Memory, truth: &Value, case: &str) {
    use AllocationKind::*;
    let sum = |kinds: &[AllocationKind]| kinds.iter().map(|&kind| memory.bytes_of(kind)).sum::<u64>();
    let peak = memory.peak().unwrap();
    for (key, found) in [
        ("total_bytes", memory.allocated_bytes()),
        ("total_bytes", sum(&AllocationKind::ALL)),
        ("parameter_bytes", sum(&[Parameter, Donated])),
        ("maybe_live_out_bytes", sum(&[Result, Donated])),
        ("preallocated_temp_bytes", sum(&[Temporary])),
        ("constant_bytes", sum(&[Constant])),
        ("thread_local_bytes", sum(&[ThreadLocal])),
        ("occupied_peak_bytes", peak.bytes),
        ("occupied_peak_bytes", memory.live_at(peak.moment).iter().map(|live| live.bytes).sum()),
        ("occupied_peak_time", peak.moment.into()),
    ] {
        assert_eq!(found, truth["memory"][key], "{case}: {key}");
    }
    assert_eq!(memory.strings[memory.sequence[peak.moment as usize]], truth["memory"]["occupied_peak_at"]);
}

#[test]
fn files_combine_in_any_order_or_as_one() {
    let memory = combine(&[ASSIGNMENT, VALUES, RANGES]).unwrap();
    assert_eq!(combine(&[RANGES, VALUES, ASSIGNMENT]).unwrap(), memory);
    assert_eq!(combine(&[&[ASSIGNMENT, VALUES, RANGES].concat().replace('\n', "\r\n")]).unwrap(), memory);
    assert_eq!((memory.allocated_bytes(), memory.stated_bytes), (1171, Some(1171)));
    assert_eq!(AllocationKind::ALL.map(|kind| memory.bytes_of(kind)), [7, 100, 0, 0, 4, 1060]);
    assert_eq!(memory.allocations[0].parameter, Some(1));
    assert_eq!(memory.live_bytes(), [107, 1107, 167, 147]);
    assert_eq!(memory.peak(), Some(Peak { bytes: 1107, moment: 1 }));
}

#[test]
fn missing_files_leave_their_part_unknown() {
    assert_eq!(combine(&[VALUES, RANGES]), None);
    assert!(!buffers::starts(b"Total bytes used: 4 (4B)\n\nAllocations sorted by size:\n"));
    let memory = combine(&[ASSIGNMENT, "HloLiveRange not available (finalized)"]).unwrap();
    assert_eq!((memory.allocated_bytes(), memory.peak(), memory.live_at(0)), (1171, None, vec![]));
}

#[test]
fn shared_bytes_go_to_one_value_and_the_host_can_be_left_out() {
    let memory = combine(&[ASSIGNMENT, RANGES]).unwrap().on_device();
    let live = |moment| {
        let list = memory.live_at(moment).into_iter();
        Vec::from_iter(
            list.map(|it| (&memory.strings[it.buffer.instruction], &it.buffer.index[..], it.bytes)),
        )
    };
    assert_eq!(
        live(2),
        [("weights", &[0, 1][..], 100), ("loop", &[], 40), ("loop", &[0], 20), ("batch", &[], 7)]
    );
    assert_eq!(live(3), [("update", &[][..], 100), ("loop", &[], 40), ("batch", &[], 7)]);
    assert_eq!((memory.allocated_bytes(), memory.peak()), (171, Some(Peak { bytes: 167, moment: 2 })));
    assert_eq!(memory.allocations[memory.buffers.last().unwrap().allocation as usize].space, 7);
}

#[test]
fn faults_are_diagnosed() {
    let check = |text: &str, expected: &str| {
        let error = buffers::read(&mut text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    };
    check(&ASSIGNMENT[..200], "cut off at line 4");
    check(&RANGES[..RANGES.find("  Live ranges").unwrap()], "cut off at line 14");
    check(&ASSIGNMENT.replace("size 7", "size -7"), "line 5, column 1: expected an allocation's size");
    check(
        "BufferAssignment:\n value: <1 a @0> (size=1,offset=0): pred[]\n",
        "line 2, column 1: expected a value",
    );
    check(&RANGES.replace("2:loop", "9:loop"), "line 5, column 1: expected the next moment");
    check(&RANGES.replace("3-4", "4-3"), "line 9, column 1: expected a value, and its first and last");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn live_bytes_are_the_bytes_counted_one_by_one(
        values in prop::collection::vec((0..3u32, 0..30u64, 0..20u64, 0..10u32, 0..5u32), 0..25),
    ) {
        let buffers = values.iter().map(|&(allocation, offset, bytes, first, length)| {
            Buffer { allocation, offset, bytes, live: Some(LiveRange { first, last: first + length }), ..Buffer::default() }
        });
        let memory = Memory { buffers: buffers.collect(), sequence: vec![Default::default(); 10], ..Memory::default() };
        for (moment, found) in (0..).zip(memory.live_bytes()) {
            let live = values.iter().filter(|it| (it.3..=it.3 + it.4).contains(&moment));
            let bytes: BTreeSet<_> = live.flat_map(|it| (it.1..it.1 + it.2).map(|byte| (it.0, byte))).collect();
            let listed: Vec<_> = memory.live_at(moment).iter().map(|live| live.bytes).collect();
            prop_assert_eq!([found, listed.iter().sum()], [bytes.len() as u64; 2]);
            prop_assert!(listed.iter().rev().is_sorted());
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_compilation_has_the_memory_of_its_truth() {
    for (compiled, truth) in Compiled::cases() {
        let memory = stated(&compiled);
        check_truth(&memory, &truth, &compiled.name);
        assert_eq!(memory.stated_bytes, Some(memory.allocated_bytes()));
        // XLA's usage report gives this much for the host's memory space.
        let on_host = if compiled.name.contains("offloading") { 15_032_385_536 } else { 0 };
        assert_eq!(memory.allocated_bytes() - memory.on_device().allocated_bytes(), on_host);

        // Newer text leaves out `get-tuple-element`s, so the moments differ, and a tuple's table can last longer.
        let mut inferred = memory.clone();
        buffers::infer_live_ranges(&mut inferred, &compiled.final_module());
        let [peak, expected] = [&inferred, &memory].map(|it| it.peak().unwrap().bytes);
        assert!(peak.abs_diff(expected) < 100, "{}: {peak} for {expected}", compiled.name);
    }
}
