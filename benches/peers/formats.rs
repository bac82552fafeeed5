//! The other formats, each on a generated input ten times the size of its largest sample.
//!
//! The three text formats are one computation that repeats a layer. We have no writer for TTNN, so that input is
//! the largest `.ttnn` in the given folders with its programs ten times over, under new names: ten times
//! the bytes, tables and ops, but no larger graph to lay out. The embedded MLIR has only the old names, so the
//! reader takes the text of each op.

use std::fs;
use std::path::PathBuf;

use fusionscope::compilation::Compilation;

use crate::cases::files_under;
use crate::opening::{probed, time_opening};
use crate::report::{Line, medians};
use crate::{Args, commands};
use harness::Options;

const TIMES: usize = 10;

/// A text that repeats a layer. In the layer, `<N>` is its number and `<P>` that of the one before.
struct Template {
    /// The bytes of the format's largest sample, unpacked.
    sample_bytes: usize,
    head: &'static str,
    layer: &'static str,
    tail: &'static str,
}

const CPU: Template = Template {
    sample_bytes: 500_000,
    head: "HloModule generated\n\nENTRY %main {\n  %y.0 = f32[512,256]{1,0} parameter(0)\n  \
           %w = f32[256,256]{1,0} parameter(1)\n  %bias = f32[256]{0} parameter(2)\n",
    layer: r#"  %matmul.<N> = (f32[512,256]{1,0}, u8[1408]{0}) custom-call(%y.<P>, %w, %bias), custom_call_target="__onednn$matmul", metadata={op_name="jit(f)/layer_<N>/dot_general"}, backend_config={"onednn_matmul_config":{"fusions":{"ops":["BIAS","GELU_TANH"]},"optimization_config":{"user_scratchpad":true},"transpose_a":false,"transpose_b":false},"outer_dimension_partitions":[]}
  %result.<N> = f32[512,256]{1,0} get-tuple-element(%matmul.<N>), index=0
  %y.<N> = f32[512,256]{1,0} add(%result.<N>, %y.<P>), metadata={op_name="jit(f)/layer_<N>/add"}, backend_config={"outer_dimension_partitions":["2"]}
"#,
    tail: "  ROOT %out = f32[512,256]{1,0} copy(%y.<P>)\n}\n",
};

const NORM: Template = Template {
    sample_bytes: 63_000,
    head: "HloModule generated\n\nENTRY %main {\n  %y.0 = f32[4096,1024,1,1]{3,2,1,0} parameter(0)\n  \
           %scale = f32[1,1024,1,1]{3,2,1,0} parameter(1)\n  %bias = f32[1,1024,1,1]{3,2,1,0} parameter(2)\n",
    layer: r#"  %norm.<N> = (f32[4096,1024,1,1]{3,2,1,0}, f32[4096,1,1,1]{3,2,1,0}, f32[4096,1,1,1]{3,2,1,0}, u8[2428992]{0}) custom-call(%y.<P>, %scale, %bias), custom_call_target="__cudnn$norm", backend_config={"cudnn_norm_backend_config":{"epsilon":1e-05,"algorithm":{"algo_id":"0","math_type":"TENSOR_OP_MATH","workspace_size":"2396192"},"kind":"LAYER_FWD_TRAIN"}}
  %result.<N> = f32[4096,1024,1,1]{3,2,1,0} get-tuple-element(%norm.<N>), index=0
  %y.<N> = f32[4096,1024,1,1]{3,2,1,0} tanh(%result.<N>)
"#,
    tail: "  ROOT %out = f32[4096,1024,1,1]{3,2,1,0} copy(%y.<P>)\n}\n",
};

const MLIR: Template = Template {
    sample_bytes: 102_000,
    head: "module @generated {\n  \
           ml_program.global private mutable @state(dense<0.0> : tensor<64x64xf32>) : tensor<64x64xf32>\n  \
           func.func @main(%y0: tensor<64x64xf32>) -> tensor<64x64xf32> {\n",
    layer: "    %state<N> = ml_program.global_load @state : tensor<64x64xf32>
    %dot<N> = stablehlo.dot_general %y<P>, %state<N>, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
    %y<N> = \"stablehlo.add\"(%dot<N>, %y<P>) : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
    ml_program.global_store @state = %y<N> : tensor<64x64xf32>
",
    tail: "    return %y<P> : tensor<64x64xf32>\n  }\n}\n",
};

impl Template {
    fn generate(&self) -> Vec<u8> {
        let fill = |text: &str, layer: usize| {
            text.replace("<N>", &layer.to_string()).replace("<P>", &(layer - 1).to_string())
        };
        let (mut text, mut layer) = (self.head.to_owned(), 1);
        while text.len() < TIMES * self.sample_bytes {
            text += &fill(self.layer, layer);
            layer += 1;
        }
        [text, fill(self.tail, layer)].concat().into_bytes()
    }
}

/// A FlatBuffer's offsets are relative, so copies of a file stay valid behind a new root that lists the programs
/// of them all. The root's first slot is the version, an inline struct, and its last is the programs.
fn repeated_ttnn(sample: &[u8]) -> Vec<u8> {
    const VTABLE: usize = 12;
    const ROOT: usize = 32;
    const VERSION_BYTES: usize = 8;
    let half = |at: usize| usize::from(u16::from_le_bytes([sample[at], sample[at + 1]]));
    let word = |at: usize| half(at) | half(at + 2) << 16;
    let follow = |at: usize| at + word(at);
    let root = follow(4);
    let vtable_of = |table: usize| table.checked_add_signed(-(word(table) as i32) as isize).unwrap();
    let vtable = vtable_of(root);
    let slots: Vec<_> = (4..half(vtable)).step_by(2).map(|at| half(vtable + at)).collect();
    let (&programs_slot, others) = slots[1..].split_last().unwrap();
    let programs = follow(root + programs_slot);
    let programs: Vec<_> = (1..=word(programs)).map(|index| follow(programs + 4 * index)).collect();

    let list = (ROOT + half(vtable + 2)).next_multiple_of(4);
    let first_copy = (list + 4 + 4 * TIMES * programs.len()).next_multiple_of(VERSION_BYTES);
    let stride = sample.len().next_multiple_of(VERSION_BYTES);
    let mut bytes = vec![0; first_copy + TIMES * stride];
    let length = bytes.len();
    let mut put = |at: usize, part: &[u8]| bytes[at..at + part.len()].copy_from_slice(part);
    (0..TIMES).for_each(|copy| put(first_copy + copy * stride, sample));
    for (copy, letter) in (0..TIMES).zip(b'A'..) {
        // A program's first slot is its name, whose bytes follow their count.
        let name = |program: usize| follow(program + half(vtable_of(program) + 4)) + 4;
        programs.iter().for_each(|&program| put(first_copy + copy * stride + name(program), &[letter]));
    }
    put(8, b"TTNN");
    put(VTABLE, &sample[vtable..][..half(vtable)]);
    put(ROOT, &sample[root..][..half(vtable + 2)]);
    let mut set = |at: usize, value: usize| put(at, &(value as u32).to_le_bytes());
    set(0, length - 4);
    set(ROOT, ROOT - VTABLE);
    set(list, TIMES * programs.len());
    let mut point = |from: usize, to: usize| set(from, to - from);
    point(4, ROOT);
    point(ROOT + programs_slot, list);
    for &slot in others.iter().filter(|&&slot| slot > 0) {
        point(ROOT + slot, first_copy + follow(root + slot));
    }
    let copies = (0..TIMES).flat_map(|copy| programs.iter().map(move |at| first_copy + copy * stride + at));
    copies.enumerate().for_each(|(index, program)| point(list + 4 + 4 * index, program));
    bytes
}

/// Each input's name and content. Without a `.ttnn` in the folders there is none for that format.
pub fn inputs(folders: &[PathBuf]) -> Vec<(&'static str, Vec<u8>)> {
    let is_ttnn =
        |path: &PathBuf| [".ttnn", ".ttnn.gz"].iter().any(|it| path.to_string_lossy().ends_with(it));
    let samples = files_under(folders).filter(is_ttnn).map(|path| {
        let mut sample = Vec::new();
        crate::cases::unpack(&path, u64::MAX, &mut sample);
        sample
    });
    let ttnn = samples.max_by_key(Vec::len).map(|sample| ("TTNN", repeated_ttnn(&sample)));
    if ttnn.is_none() {
        eprintln!("There is no .ttnn in these folders, so that format is left out.");
    }
    let texts = [("XLA:CPU", CPU), ("cuDNN norms", NORM), ("MLIR", MLIR)];
    texts.map(|(name, template)| (name, template.generate())).into_iter().chain(ttnn).collect()
}

pub fn measure(input: &[u8], args: &Args) -> Vec<Line> {
    let page = probed(Options::default());
    let path = page.scratch("generated");
    fs::write(&path, input).unwrap();
    let ops = Compilation::read("generated", &mut &*input).unwrap()[0].first().program().instructions.len();
    let [in_page, summary] = medians(args.runs, || {
        [time_opening(&page, &path), commands::ours("summary", &path, &[]).milliseconds]
    });
    let ops = fusionscope::units::plural(ops, "instruction");
    vec![Line::time(format!("page, {ops}"), in_page), Line::time("`summary`", summary)]
}
