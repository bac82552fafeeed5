//! Well-formed dumps with any graph and any steps, which changed bytes would seldom give.
#![no_main]

use std::fmt::Write;

const OPS: [&str; 10] = [
    "parameter(0)",
    "constant(1)",
    "abs(A)",
    "add(A, B)",
    "bitcast(A)",
    "scatter(A, B)",
    "tuple(A, B)",
    "get-tuple-element(A), index=0",
    "fusion(A, B), calls=inner",
    "while(A), condition=inner, body=inner",
];
const TIMES: [&str; 6] = ["0", "1", "-2", "1e9", "inf", "nan"];

libfuzzer_sys::fuzz_target!(|input: (Vec<[u8; 3]>, Vec<[u8; 4]>)| {
    let (nodes, steps) = input;
    let name = |byte: u8| format!("n{}", usize::from(byte) % (nodes.len() + 3));
    let mut dump = String::new();
    for [kind, a, b, c] in steps {
        let [fused, unfused] = [c, c / 8].map(|byte| TIMES[usize::from(byte) % TIMES.len()]);
        let (a, b, c) = (name(a), name(b), name(c));
        let step = match kind % 4 {
            0 => format!("fusion {{ fusion_name: '{b}' producer_name: '{a}' consumer_name: '{b}' }}"),
            1 => format!("fusion {{ fusion_name: '{c}' producer_name: '{a}' consumer_name: '{b}' }}"),
            2 => format!(
                "producer_ineligible {{ producer_name: '{a}' reason: 'the consumer is not fusible' }}"
            ),
            _ => format!(
                "update_priority {{ producer_name: '{a}' consumer_names: '{b}' us_fused: {fused} us_unfused: {unfused} }}"
            ),
        };
        let _ = writeln!(dump, "fusion_steps {{ {step} }}");
    }
    dump += "hlo_module_before_fusion: 'inner { n1 = f32[] parameter(0) r = f32[] abs(n1) } ENTRY e { n0 = f32[] iota() ";
    for (&[op, a, b], index) in nodes.iter().zip(2..) {
        let operand =
            |byte: u8| format!("n{}", Some(usize::from(byte) % index).filter(|&it| it != 1).unwrap_or(0));
        let op = OPS[usize::from(op) % OPS.len()].replace('A', &operand(a)).replace('B', &operand(b));
        let _ = write!(dump, "n{index} = f32[] {op} ");
    }
    fusionscope_fuzz::open((dump + "}'").as_bytes(), |_| true);
});
