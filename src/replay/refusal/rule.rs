//! Which of XLA's rules a logged reason comes from.

/// A rule by which XLA refuses a producer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    NoUsers,
    OnlyBitcastUsers,
    IsRoot,
    ProducerNotFusible,
    ConsumerNotFusible,
    /// One side is a Triton fusion, and the other holds something that Triton doesn't take.
    TritonSupport,
    TritonTiling,
    BitcastConsumer,
    ScatterOutput,
    /// The producer is the buffer that a scatter updates.
    ScatterBuffer,
    ReadsScatterBuffer,
    Scan,
    TwoReduces,
    /// The producer would lose the reduction emitter.
    SlowerReduce,
    RepeatedReduce,
    SharedMemory,
    ManyReduces,
    ManyOperands,
    CodeSize,
    InPlace(InPlace),
}

/// Why a producer can't join a user that updates a buffer in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InPlace {
    /// The user has the buffer as another operand too.
    BufferTwice,
    /// The producer has several ops that are not elementwise.
    SeveralOps,
    /// The producer is elementwise, but an op in the user that is not would read it.
    ReadInUser,
    SeveralUpdates,
    /// The producer slices another part than the user updates.
    OtherPart,
    /// The parts are the same, but an op in the user that is not elementwise would read the slice.
    SliceReadInUser,
    /// The producer's one op that is not elementwise is no slice.
    OtherOp,
}

/// Words that identify a reason, of which the first match counts. The rest varies with the release or the case.
const WORDS: [(&str, Rule); 28] = [
    ("the consumer is not fusible", Rule::ConsumerNotFusible),
    ("the producer is not fusible", Rule::ProducerNotFusible),
    ("only bitcast users", Rule::OnlyBitcastUsers),
    ("would create a loop fusion", Rule::SlowerReduce),
    ("No users to fuse", Rule::NoUsers),
    ("output of the root instruction", Rule::IsRoot),
    // A failure to tile can go on to quote anything.
    ("to tile", Rule::TritonTiling),
    ("be tiled", Rule::TritonTiling),
    ("single bitcast as consumer", Rule::BitcastConsumer),
    ("the output of scatter", Rule::ScatterOutput),
    ("into the in-place operand of scatter", Rule::ScatterBuffer),
    ("uses the in-place operand of a scatter", Rule::ReadsScatterBuffer),
    ("non-Triton scan", Rule::Scan),
    ("contain a reduce", Rule::TwoReduces),
    ("replicates or broadcasts it", Rule::RepeatedReduce),
    ("shared memory usage", Rule::SharedMemory),
    ("unnested reductions", Rule::ManyReduces),
    ("operands and output buffers", Rule::ManyOperands),
    ("code duplication", Rule::CodeSize),
    ("same value as the in-place buffer", Rule::InPlace(InPlace::BufferTwice)),
    ("multiple non-elementwise ops", Rule::InPlace(InPlace::SeveralOps)),
    ("ops in consumer lead to inplace", Rule::InPlace(InPlace::ReadInUser)),
    ("multiple dus ops", Rule::InPlace(InPlace::SeveralUpdates)),
    ("the update shape of the dus op", Rule::InPlace(InPlace::OtherPart)),
    ("DUS operands or shapes", Rule::InPlace(InPlace::OtherPart)),
    ("DUS and ", Rule::InPlace(InPlace::OtherPart)),
    ("into DUS will also fuse", Rule::InPlace(InPlace::SliceReadInUser)),
    ("unrecognized inplace update", Rule::InPlace(InPlace::OtherOp)),
];

/// Triton's checks have dozens of wordings, which change with each release. Most have one of these.
const TRITON_WORDS: [&str; 5] = ["supported", "Triton", "not allowed", "row-reduction", "for tiling"];

impl Rule {
    /// The rule that a reason's words point to.
    pub(super) fn named_by(reason: &str) -> Option<Self> {
        match WORDS.iter().find(|(words, _)| reason.contains(words)) {
            Some(&(_, rule)) => Some(rule),
            None => TRITON_WORDS.iter().any(|words| reason.contains(words)).then_some(Self::TritonSupport),
        }
    }

    pub(super) fn is_tritons(self) -> bool {
        matches!(self, Self::TritonSupport | Self::TritonTiling)
    }

    /// Whether the cause lies in the producer, so that XLA would refuse it for any user.
    pub fn is_about_producer(self) -> bool {
        matches!(self, Self::NoUsers | Self::IsRoot | Self::ProducerNotFusible | Self::ScatterOutput)
    }
}
