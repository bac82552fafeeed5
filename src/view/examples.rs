//! The examples that the start screen offers.

/// A folder in `static/examples`.
#[derive(Debug, PartialEq)]
pub struct Example {
    pub id: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    pub files: &'static [&'static str],
}

const WITH_COMPANIONS: &[&str] = &[
    "dump.txt.gz",
    "before.hlo.gz",
    "after.hlo.gz",
    "final.hlo.gz",
    "buffer-assignment.txt.gz",
    "live-range.txt.gz",
    "thunk_sequence.txt.gz",
];

pub const EXAMPLES: &[Example] = &[
    Example {
        id: "layer-norm",
        title: "Layer norm",
        about: "With GELU: 18 rounds that end in one kernel",
        files: WITH_COMPANIONS,
    },
    Example {
        id: "attention",
        title: "Attention",
        about: "A softmax between two matmuls",
        files: WITH_COMPANIONS,
    },
    Example {
        id: "loop",
        title: "Loops",
        about: "A recurrent cell in a scan, and a while loop",
        files: WITH_COMPANIONS,
    },
    Example {
        id: "scan",
        title: "Scanned model",
        about: "Eight layers of masked attention in a scan",
        files: WITH_COMPANIONS,
    },
    Example {
        id: "transformer",
        title: "Transformer step",
        about: "Two layers with gradients and Adam",
        files: WITH_COMPANIONS,
    },
    Example {
        id: "profile",
        title: "Profiled step",
        about: "Six layers in a scan, with times from a CPU",
        files: &[
            "before.hlo.gz",
            "after.hlo.gz",
            "final.hlo.gz",
            "buffer-assignment.txt.gz",
            "live-range.txt.gz",
            "cpu.xplane.pb.gz",
        ],
    },
    Example {
        id: "cpu",
        title: "XLA:CPU",
        about: "A fusion pass, and oneDNN calls",
        files: &["before.hlo.gz", "after.hlo.gz", "block.onednn.hlo.gz", "block.default.hlo.gz"],
    },
    Example {
        id: "cudnn-norm",
        title: "cuDNN norm",
        about: "A layer norm as one library call",
        files: &["dump.txt.gz", "train.cudnn.hlo.gz", "train.no_cudnn.hlo.gz", "descriptor.pb.gz"],
    },
    Example {
        id: "mlir",
        title: "MLIR",
        about: "A decoder step with a key-value cache",
        files: &["kv_decoder.mlir.gz"],
    },
    Example {
        id: "ttnn",
        title: "TTNN",
        about: "A synthetic MLP on four devices",
        files: &["synthetic_mlp.ttnn.gz"],
    },
];
