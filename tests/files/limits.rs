//! Input past a limit is refused, and input below it works. The program runs with its memory and time capped.

use std::fmt::Write;

use fusionscope::limits;
use tar::EntryType;

use crate::assert_refused;
use crate::drops::{Dropped, example, gzip, named, run, run_on, tar};

fn tar_header(kind: EntryType, size: u64) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.set_path("folder").unwrap();
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header.as_bytes().to_vec()
}

#[test]
fn a_file_that_is_too_large_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(limits::FILE_BYTES + 1).unwrap();
    let run = run_on(&["summary"], file.path());
    assert!(run.status == Some(2) && run.errors.contains("limit of 8 GiB"), "{run:?}");
    assert_refused(
        &[named("a.tar.gz", gzip(&tar_header(EntryType::Regular, limits::FILE_BYTES + 1)))],
        &["limit of 8 GiB"],
    );
}

#[test]
fn an_archive_with_too_many_entries_is_refused() {
    let thousand = gzip(&tar_header(EntryType::Directory, 0).repeat(1000));
    let run = run(&["summary"], &[named("a.tar.gz", thousand.repeat(limits::ARCHIVE_ENTRIES / 1000 + 1))]);
    assert!(run.status == Some(2) && run.errors.contains("limit of 1,000,000 entries"), "{run:?}");
}

#[test]
fn an_endless_name_in_an_archive_is_refused() {
    let megabytes = gzip(&vec![b'a'; 1 << 20]).repeat(4096);
    let archive = [gzip(&tar_header(EntryType::GNULongName, 4 << 30)), megabytes].concat();
    assert_refused(&[named("a.tar.gz", archive)], &["header is past the limit of 1 MiB"]);
}

#[test]
fn too_many_layers_are_refused() {
    let packs: [fn(Vec<u8>) -> Vec<u8>; 2] = [|bytes| gzip(&bytes), |bytes| tar(&[named("inner", bytes)])];
    for pack in packs {
        let deepest = (0..4).fold(example("attention", "dump.txt").into_bytes(), |bytes, _| pack(bytes));
        Dropped::new(&[named("a", deepest.clone())]).clean(0);
        assert_refused(&[named("a", pack(deepest))], &["limit of 4 layers"]);
    }
}

#[test]
fn deep_nesting_is_refused() {
    let dump = format!("fusion_steps {{ {}", "a { ".repeat(100_000));
    let module = format!(
        "HloModule m\nENTRY e {{\n a = {}f32[]{} parameter(0)\n}}",
        "(".repeat(100_000),
        ")".repeat(100_000)
    );
    for text in [dump, module] {
        assert_refused(&[named("a.txt", text)], &["limit of 64 levels"]);
    }
}

fn fusion_step(fusion: &str, producer: &str, consumer: &str) -> String {
    format!(
        "fusion_steps {{ fusion {{ fusion_name: '{fusion}' producer_name: '{producer}' consumer_name: '{consumer}' }} }}\n"
    )
}

#[test]
fn a_fusion_that_doubles_at_every_level_is_refused() {
    let (mut steps, mut module) =
        (String::new(), "HloModule m ENTRY e { p = f32[2] parameter(0) s0 = f32[2] abs(p)".to_owned());
    for level in 1..64 {
        let [last, left, right, sum] = [("s", level - 1), ("l", level), ("r", level), ("s", level)]
            .map(|(name, level)| format!("{name}{level}"));
        write!(module, " {left} = f32[2] sine({last}) {right} = f32[2] cosine({last}) {sum} = f32[2] add({left}, {right})").unwrap();
        for (producer, consumer) in [(&last, &left), (&last, &right), (&left, &sum), (&right, &sum)] {
            steps += &fusion_step(consumer, producer, consumer);
        }
    }
    let dump = format!("{steps}hlo_module_before_fusion: '{module} }}'");
    assert_refused(&[named("dump.txt", dump)], &["limit of 1,000,000 members"]);
}

#[test]
fn a_chain_of_half_a_million_nodes_opens_and_joins() {
    const LENGTH: usize = 500_000;
    let link = |index: usize| format!(" n.{index}.0 = f32[2] abs(n.{}.0)", index - 1);
    let chain: String = (1..=LENGTH).map(link).collect();
    let parameter = "n.0.0 = f32[2] parameter(0)";
    let step = |index: usize| {
        let producer = if index == 2 { "n.1.0".to_owned() } else { format!("fusion.{}", index - 1) };
        fusion_step(&format!("fusion.{index}"), &producer, &format!("n.{index}.0"))
    };
    let (steps, before) =
        ((2..=LENGTH).map(step).collect::<String>(), format!("HloModule m ENTRY e {{ {parameter}{chain} }}"));
    let fused = format!(
        "body {{ {parameter}{chain} }} ENTRY e {{ {parameter} fusion.{LENGTH} = f32[2] fusion(n.0.0), calls=body }}"
    );
    let files = [
        named("dump.txt", format!("{steps}hlo_module_before_fusion: '{before}'")),
        named("before.hlo", before),
        named("after.hlo", format!("HloModule m {fused}")),
        named("final.hlo", format!("HloModule m, is_scheduled=true {fused}")),
    ];
    let run = run(&["summary"], &files);
    assert!(run.output.contains("matches XLA's output") && run.output.contains("1 of 1 kernel"), "{run:?}");
}
