//! The dump in all the ways that protobuf allows.

use std::io::Read;

use fusionscope::formats::dump::{self, Dump, Encoding};
use fusionscope::program::Step;
use proptest::prelude::*;
use prost::encoding::{bytes, float, string, uint64};

use crate::support::seeded;

const MODULE: &str = "HloModule m\nENTRY e {\n  ROOT p = f32[] parameter(0), metadata={op_name=\"é\"}\n}\n";

/// As XLA prints it.
const PLAIN: &str = r#"fusion_steps {
  update_priority {
    producer_name: "p"
    consumer_names: "a"
    consumer_names: "b"
    consumer_names: "cd"
    us_fused: 1.5
    us_unfused: inf
  }
}
gpu_device_info {
  core_count: 132
  cuda_compute_capability {
    major: 9
  }
}
hlo_module_before_fusion: "HloModule m\nENTRY e {\n  ROOT p = f32[] parameter(0), metadata={op_name=\"\303\251\"}\n}\n"
"#;

fn read(mut content: &[u8]) -> Result<Dump, String> {
    let encoding = Encoding::of(content).ok_or("not a dump")?;
    dump::read(&mut content, encoding).map_err(|error| error.to_string())
}

#[test]
fn other_spellings_of_the_text_read_the_same() {
    let expected = read(PLAIN.as_bytes()).unwrap();
    assert!(
        matches!(expected.log.steps[..], [Step::Update { users, us_fused: 1.5, us_unfused: f32::INFINITY, .. }] if users.count == 3)
    );
    assert_eq!(expected.log.device.as_ref().unwrap().title, "CUDA sm_90");
    let (steps, rest) = PLAIN.split_at(PLAIN.find("gpu_device").unwrap());
    let variants = [
        PLAIN.replace('\n', "\r\n"),
        PLAIN.replace('\n', " "),
        PLAIN.replace('\n', " # a comment with \" and {\n"),
        format!("goo.gle/debugproto  \n{PLAIN}"),
        format!("{rest}{steps}"),
        format!("{}{rest}", steps.replace('{', ": <").replace('}', ">;")),
        PLAIN.replace("\"a\"\n    consumer_names: \"b\"", "['a', \"b\"],"),
        PLAIN.replace("\"cd\"", "\"c\"\n    \"\\x64\""),
        PLAIN
            .replace("\\303\\251", "\\u00e9")
            .replace("1.5", "15e-1f")
            .replace("inf\n", "Infinity\n")
            .replace("132", "0x84"),
        PLAIN.replace(
            "major: 9",
            "major: 9 feature_extension: NEWER novel { a: [1, -2] b: \"}\" c <d: E> } [x.y]: 1",
        ),
        format!("version: 2\n{}", PLAIN.replace("us_fused", "notes: [{}, {}] us_fused")),
    ];
    for variant in variants {
        assert_eq!(read(variant.as_bytes()).as_ref(), Ok(&expected), "{variant}");
    }
}

#[test]
fn a_cut_anywhere_keeps_the_steps_before_it() {
    let first_step_end = PLAIN.find("\ngpu").unwrap();
    for length in "fusion_steps {".len()..PLAIN.trim_end().len() {
        let dump = read(&PLAIN.as_bytes()[..length]).unwrap_or_else(|error| panic!("at {length}: {error}"));
        assert_eq!(
            (dump.log.steps.len(), dump.module.is_err()),
            (usize::from(length >= first_step_end), true),
            "at {length}"
        );
    }
}

#[test]
fn faults_have_a_position() {
    let fault = |from, to| read(PLAIN.replace(from, to).as_bytes()).unwrap_err();
    assert!(fault("1.5", "fast").starts_with("line 7, column 19: expected a number"));
    assert!(fault("\"b\"", "\"b").starts_with("line 5, column 23: the string is not closed"));
    assert!(
        fault("parameter(0)", "add(q)")
            .starts_with("in the module that it holds, line 3, column 22: the operand `q`")
    );
    assert!(fault("major: 9", &"deep {".repeat(100_000)).contains("64 levels of nesting"));
}

/// A step's kind, its three names, its consumers and its times.
type Fields = (u32, [String; 3], Vec<String>, [f32; 2]);

fn steps() -> impl Strategy<Value = Vec<Fields>> {
    let name = || {
        prop_oneof![4 => prop::collection::vec(prop::char::range('a', 'c'), 0..40), 1 => prop::collection::vec(any::<char>(), 0..6)].prop_map(String::from_iter)
    };
    let time = || {
        prop::num::f32::NORMAL
            | prop::num::f32::INFINITE
            | prop::num::f32::NEGATIVE
            | prop::num::f32::POSITIVE
    };
    prop::collection::vec(
        (4..7u32, [name(), name(), name()], prop::collection::vec(name(), 0..40), [time(), time()]),
        1..12,
    )
}

fn as_text(steps: &[Fields]) -> Vec<u8> {
    let field = |name: &str, value: &str| {
        let escaped = value.bytes().map(|byte| {
            if byte.is_ascii_alphanumeric() { char::from(byte).to_string() } else { format!("\\{byte:03o}") }
        });
        format!("    {name}: \"{}\"\n", escaped.collect::<String>())
    };
    let step = |(kind, [a, b, c], consumers, [fused, unfused]): &Fields| {
        let (kind, content) = match kind {
            4 => (
                "fusion",
                [field("fusion_name", a), field("producer_name", b), field("consumer_name", c)].concat(),
            ),
            5 => ("producer_ineligible", [field("producer_name", a), field("reason", b)].concat()),
            _ => {
                let consumers: String = consumers.iter().map(|name| field("consumer_names", name)).collect();
                (
                    "update_priority",
                    format!(
                        "{}{consumers}    us_fused: {fused:e}\n    us_unfused: {unfused}\n",
                        field("producer_name", a)
                    ),
                )
            }
        };
        format!("fusion_steps {{\n  {kind} {{\n{content}  }}\n}}\n")
    };
    steps.iter().map(step).chain([field("hlo_module_before_fusion", MODULE)]).collect::<String>().into()
}

fn as_binary(steps: &[Fields]) -> Vec<u8> {
    let mut dump = Vec::new();
    for (kind, names, consumers, times) in steps {
        let (mut content, mut step) = (Vec::new(), Vec::new());
        names.iter().zip(1..=7 - kind).for_each(|(name, number)| string::encode(number, name, &mut content));
        if *kind == 6 {
            string::encode_repeated(2, consumers, &mut content);
            times.iter().zip(3..).for_each(|(time, number)| float::encode(number, time, &mut content));
        }
        uint64::encode(99, &1, &mut content);
        bytes::encode(*kind, &content, &mut step);
        bytes::encode(1, &step, &mut dump);
        uint64::encode(99, &1, &mut dump);
    }
    string::encode(3, &MODULE.to_owned(), &mut dump);
    dump
}

/// Gives out its content in slices of the given lengths, over and over.
struct Sliced<'a>(&'a [u8], std::iter::Cycle<std::slice::Iter<'a, usize>>);

impl Read for Sliced<'_> {
    fn read(&mut self, out: &mut [u8]) -> std::io::Result<usize> {
        let length = out.len().min(*self.1.next().unwrap());
        self.0.read(&mut out[..length])
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn text_and_binary_decode_alike_in_any_slices(steps in steps(), slices in prop::collection::vec(1..700usize, 1..6)) {
        let (text, binary) = (as_text(&steps), as_binary(&steps));
        let expected = read(&binary).unwrap();
        prop_assert_eq!((expected.log.steps.len(), expected.module.is_ok()), (steps.len(), true));
        prop_assert_eq!(&read(&text).unwrap(), &expected);
        for (content, encoding) in [(&text, Encoding::Text), (&binary, Encoding::Binary)] {
            prop_assert_eq!(&dump::read(&mut Sliced(content, slices.iter().cycle()), encoding).unwrap(), &expected);
        }
    }
}
