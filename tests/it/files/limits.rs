//! Input past a limit is refused, and input below it works. The program runs with its memory and time capped.

use std::fmt::Write;

use fusionscope::limits;
use tar::EntryType;

use super::assert_refused;
use crate::support::drops::{Dropped, Named, Run, example, gzip, named, run, run_on, tar, zip, zstd};

fn tar_header(kind: EntryType, size: u64) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.set_path("folder").unwrap();
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header.as_bytes().to_vec()
}

/// Only the program runs, since only it has a cap.
#[track_caller]
fn assert_capped_refusal(file: Named, words: &str) {
    assert_says(&run(&["summary"], &[file]), words);
}

#[track_caller]
fn assert_says(refusal: &Run, words: &str) {
    assert!(refusal.status == Some(2) && refusal.errors.contains(words), "{refusal:?}");
}

/// Gzip of `megabytes` MiB of one byte, packed as tightly as it can be.
fn padding(byte: u8, megabytes: usize) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    std::io::Write::write_all(&mut encoder, &vec![byte; 1 << 20]).unwrap();
    encoder.finish().unwrap().repeat(megabytes)
}

#[test]
fn a_bomb_is_refused_long_before_its_end() {
    const WORDS: &str = "past the limit of 300 times";
    let step = b"fusion_steps { fusion { } }\n";
    let dump = [gzip(step), padding(b' ', 7000)].concat();
    let archive = [gzip(&tar_header(EntryType::Regular, 7000 << 20)), padding(0, 7000)].concat();
    assert_capped_refusal(named("dump.zip", zip(&[named("dump.txt.gz", dump.clone())])), WORDS);
    assert_capped_refusal(named("dump.txt.gz", dump), WORDS);
    let noise = list(3_000_000, "", |index| format!("# {:x}\n", index.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
    assert_capped_refusal(
        named("noisy.gz", [gzip(step), gzip(noise.as_bytes()), padding(b' ', 7000)].concat()),
        WORDS,
    );
    assert_capped_refusal(named("a.tar.gz", archive), WORDS);
    assert_capped_refusal(named("a.hlo.gz", [gzip(b"HloModule m\n"), padding(b' ', 7000)].concat()), WORDS);
    assert_capped_refusal(
        named("a.zst", [zstd(step), zstd(&vec![b' '; 8 << 20]).repeat(900)].concat()),
        WORDS,
    );
}

#[test]
fn too_many_steps_are_refused() {
    let step = [0x0a, 2, 0x22, 0];
    assert_capped_refusal(named("dump.pb", step.repeat(limits::STEPS + 1)), "limit of 10,000,000 steps");
    let text = format!("fusion_steps: [{}]", "{},".repeat(limits::STEPS + 1));
    assert_capped_refusal(named("dump.txt", text), "limit of 10,000,000 steps");
}

#[test]
fn a_module_that_is_too_large_is_refused() {
    let stated = [0x0a, 2, 0x22, 0, 0x1a, 0x81, 0x80, 0x80, 0x80, 0x04];
    assert_capped_refusal(named("dump.pb", stated), "limit of 1 GiB for a module's text");
    for start in ["HloModule m\n", "hlo_module_before_fusion: 'HloModule m"] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, start).unwrap();
        file.as_file().set_len(2 * limits::MODULE_BYTES as u64).unwrap();
        assert_says(&run_on(&["summary"], file.path()), "limit of 1 GiB for a module's text");
    }
}

#[test]
fn mlir_with_too_many_ops_or_tokens_is_refused() {
    for (item, words) in [("a.b\n", "2,000,000 ops"), ("[], ", "2,000,000 tokens")] {
        let text = format!("module {{\n a.b {}\n}}", item.repeat(limits::MLIR_ITEMS + 1));
        assert_capped_refusal(named("a.mlir", text), words);
    }
}

#[test]
fn a_log_with_too_many_modules_is_refused() {
    let log = |count| named("a.log", "> HloModule m ENTRY e { a = f32[] iota() }\n".repeat(count));
    assert_eq!(Dropped::new(&[log(limits::PASTED_MODULES)]).labels().len(), limits::PASTED_MODULES);
    assert_capped_refusal(log(limits::PASTED_MODULES + 1), "limit of 10,000 modules");
}

#[test]
fn an_endless_pipe_is_refused() {
    assert_says(&run_on(&["summary"], "/dev/zero".as_ref()), "limit of 1 GiB for a pipe");
}

#[test]
fn a_file_that_is_too_large_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(limits::FILE_BYTES + 1).unwrap();
    assert_says(&run_on(&["summary"], file.path()), "limit of 8 GiB");
    assert_refused(
        &[named("a.tar.gz", gzip(&tar_header(EntryType::Regular, limits::FILE_BYTES + 1)))],
        &["limit of 8 GiB"],
    );
}

#[test]
fn an_archive_with_too_many_entries_is_refused() {
    let thousand = gzip(&tar_header(EntryType::Directory, 0).repeat(1000));
    let archive = thousand.repeat(limits::ARCHIVE_ENTRIES / 1000 + 1);
    assert_capped_refusal(named("a.tar.gz", archive), "limit of 1,000,000 entries");
}

#[test]
fn an_endless_name_in_an_archive_is_refused() {
    let archive = [gzip(&tar_header(EntryType::GNULongName, 4 << 30)), padding(b'a', 4096)].concat();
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

fn list(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

/// A dump in which each of `users` takes a copy of the last of `chain` ops, which starts from `operands` values.
fn copied(operands: usize, chain: usize, users: usize) -> Named {
    let last = format!("c{chain}");
    let module = [
        list(operands, " ", |index| format!("p{index} = f32[2] parameter({index})")),
        format!("c0 = f32[2] concatenate({})", list(operands, ", ", |index| format!("p{index}"))),
        list(chain, " ", |index| format!("c{} = f32[2] abs(c{index})", index + 1)),
        list(users, " ", |index| format!("u{index} = f32[2] abs({last})")),
    ];
    let into = |producer: &str, consumer: String| fusion_step(&consumer, producer, &consumer);
    let steps = list(chain, "", |index| into(&format!("c{index}"), format!("c{}", index + 1)))
        + list(users, "", |index| into(&last, format!("u{index}"))).as_str();
    named("dump.txt", format!("{steps}hlo_module_before_fusion: 'ENTRY e {{ {} }}'", module.join(" ")))
}

#[test]
fn a_replay_with_too_many_members_or_edges_is_refused() {
    assert_capped_refusal(copied(1, 8000, 8000), "limit of 50,000,000 members in all fusions");
    assert_capped_refusal(copied(4000, 0, 4000), "limit of 10,000,000 edges");
    let body = list(8000, " ", |index| format!("n{index} = f32[2] iota()"));
    let callers = list(8000, " ", |index| format!("f{index} = f32[2] fusion(), calls=body"));
    let module = format!("body {{ {body} }} ENTRY e {{ {callers} }}");
    assert_capped_refusal(named("a.hlo", module), "limit of 50,000,000 members in all fusions");
}

#[test]
fn a_replay_that_would_take_too_long_is_refused() {
    const WIDTH: usize = 50_000;
    let steps = list(WIDTH, "", |index| fusion_step("wide", &format!("n{index}"), "wide"));
    let nodes = list(WIDTH, " ", |index| format!("n{index} = f32[2] iota()"));
    let operands = list(WIDTH, ", ", |index| format!("n{index}"));
    let dump =
        format!("{steps}hlo_module_before_fusion: 'ENTRY e {{ {nodes} wide = f32[2] add({operands}) }}'");
    assert_capped_refusal(named("dump.txt", dump), "limit of 500,000,000 operands and users");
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
    assert!(
        run.output.contains("matches XLA's output") && run.output.contains("1 of 1 final kernel"),
        "{run:?}"
    );
}

/// Each of these is a few hundred kilobytes, and asks for gigabytes if its one large part is copied at each use.
#[test]
fn small_files_that_repeat_something_large_stay_small_in_memory() {
    let long = "x".repeat(100_000);
    let tuples = list(1000, " ", |index| format!("t{} = (f32[4]) tuple(t{index}, t{index})", index + 1));
    let body = format!("body {{ t0 = f32[4] parameter(0) {tuples} }}");
    let many = |item: &str| vec![item; 50_000].join(",");
    let entry = |rest: String| format!("ENTRY e {{ p = f32[4] iota() {rest} }}");
    let update = "fusion_steps { update_priority { producer_name: 'p' consumer_names: 'other' } }\n";
    let texts = [
        body + entry("it = f32[4] fusion(p), calls=body".into()).as_str(),
        entry(format!(
            r#"it = f32[] iota() {long} = f32[4] custom-call({}), custom_call_target="__onednn$matmul""#,
            many("p")
        )),
        entry(format!(r#"it = f32[4] custom-call(), backend_config={{"{long}":[{}]}}"#, many(r#"{"a":1}"#))),
        format!(
            "{}hlo_module_before_fusion: '{}'",
            update.repeat(25_000),
            entry(format!("it = f32[] iota() {long} = f32[4] abs(p)"))
        ),
    ];
    for text in texts {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        let run = run_on(&["explain", file.path().to_str().unwrap()], "it".as_ref());
        assert!(run.status == Some(0) && run.output.starts_with("it"), "{:?}: {}", run.status, run.errors);
    }
}
