//! XLA's reasons for refusing a producer, in plain words.

use crate::replay::{Destination, InPlace, Refusal, Replay, Rule};

/// A reason for a table. Some end by quoting a whole instruction, which would make each a long row of its own.
pub fn abridged(reason: &str) -> String {
    reason.split_once(" for HLO ").map_or(reason.to_owned(), |(start, _)| format!("{start} …"))
}

/// A refusal in a few words, or in XLA's if we don't know its rule.
pub fn short_form<'a>(replay: &Replay, refusal: &Refusal<'a>) -> &'a str {
    match refusal.destination(replay) {
        Some(destination) => destination_words(destination),
        None => refusal.rule.map_or(refusal.reason, |rule| words(rule).0),
    }
}

/// What a refusal's reason means; `None` if we don't know its rule.
pub(super) fn meaning(replay: &Replay, refusal: &Refusal) -> Option<String> {
    let rule = refusal.rule?;
    let setting = match rule {
        Rule::InPlace(InPlace::BufferTwice) => "",
        Rule::InPlace(_) if refusal.is_updated_in_place(replay) => {
            "The producer is the buffer that a user updates in place. "
        }
        Rule::InPlace(_) => "The producer reads a buffer that a user updates in place. ",
        _ => "",
    };
    Some(format!("{setting}{}", words(rule).1))
}

/// A clause about the value, which tables also use on its own.
pub(super) fn destination_words(destination: Destination) -> &'static str {
    match destination {
        Destination::Result => "it is a result",
        Destination::LoopResult(_) => "it is a loop body's result",
        Destination::BranchResult(_) => "it is a branch's result",
        Destination::CallResult(_) => "it is a call's result",
        Destination::LoopInput(_) => "it is a loop's input",
        Destination::BranchInput(_) => "it is a branch's input",
        Destination::BranchChoice(_) => "it chooses a branch",
        Destination::CallInput(_) => "it is a call's input",
        Destination::Barrier(_) => "it is a barrier's input",
        Destination::Operand(_) => "it is passed in a tuple",
        Destination::Parts => "it has several outputs",
    }
}

/// A rule's short form, and its meaning.
#[rustfmt::skip]
fn words(rule: Rule) -> (&'static str, &'static str) {
    match rule {
        Rule::NoUsers => ("no users", "Nothing in its computation reads it."),
        Rule::OnlyBitcastUsers => ("only bitcast users",
            "Nothing is fused into a lone bitcast. The bitcast has to be fused into its own users first."),
        Rule::IsRoot => ("it is a result", "It is its computation's result, so it has to be in memory anyway."),
        Rule::ProducerNotFusible => ("not fusible",
            "This pass leaves library calls, GEMM fusions, collectives, transfers, sorts, bitcasts that change the \
             width of an element, and the like as they are."),
        Rule::ConsumerNotFusible => ("user not fusible",
            "A user can't be part of a fusion, so the value has to be in memory anyway."),
        Rule::TritonSupport => ("op not in Triton",
            "One side is a Triton fusion, which can only grow into a larger one. The other side holds an op or a type \
             that XLA doesn't give to Triton."),
        Rule::TritonTiling => ("no Triton tiling",
            "One side is a Triton fusion, and XLA found no tiling that suits both sides."),
        Rule::BitcastConsumer => ("bitcast user", "Nothing is fused into a lone bitcast."),
        Rule::ScatterOutput => ("scatter's output",
            "A scatter writes to scattered positions of its output, so it has to be the last op of its kernel."),
        Rule::ScatterBuffer => ("scatter's buffer",
            "A scatter updates this value in place, so all of it has to be in memory first."),
        Rule::ReadsScatterBuffer => ("reads scatter's buffer",
            "A scatter updates one of the producer's operands in place. In one kernel, the producer could read what \
             has already been overwritten."),
        Rule::Scan => ("scan", "One side holds a scan, and only Triton can compile that together with other ops."),
        Rule::TwoReduces => ("two reduces",
            "XLA doesn't fuse a reduction into another when both reduce 16 or more elements for each output. One \
             with several results, such as an argmax, doesn't count."),
        Rule::SlowerReduce => ("would slow a reduce",
            "Fused into a user, the reduction would lose its fast emitter and run as a plain loop."),
        Rule::RepeatedReduce => ("would repeat a reduce",
            "A user spreads the reduction's result over a much larger output, and would compute it again for each \
             element."),
        Rule::SharedMemory => ("too much shared memory",
            "The reductions and transposes of both sides would need more shared memory than a block of threads has."),
        Rule::ManyReduces => ("too many reduces",
            "The fused kernel would hold more than 8 reductions that suit the reduction emitter, and each needs many \
             registers."),
        Rule::ManyOperands => ("too many operands",
            "The fused kernel would have more than the 96 operands and outputs that XLA allows one kernel."),
        Rule::CodeSize => ("too much code",
            "The fused kernel would have over 10,000 ops by XLA's count, in which an op is repeated for each set of \
             indices at which it is needed."),
        Rule::InPlace(case) => ("in-place update", match case {
            InPlace::BufferTwice =>
                "A user updates a buffer in place and has the same buffer as another operand. XLA fuses nothing into it.",
            InPlace::SeveralOps =>
                "The producer holds two or more ops that are not elementwise, so XLA can't show that one kernel \
                 would read each element before overwriting it.",
            InPlace::ReadInUser =>
                "That user also reads the producer through an op that is not elementwise, so one kernel could read \
                 what has already been overwritten.",
            InPlace::SeveralUpdates =>
                "That user holds more than one dynamic-update-slice (dus), and XLA checks that a fusion is safe only \
                 where there is one.",
            InPlace::OtherPart =>
                "XLA can't show that the producer's slice or dynamic-slice (DS) takes exactly the part that the \
                 dynamic-update-slice (DUS) overwrites.",
            InPlace::SliceReadInUser =>
                "The producer's slice or dynamic-slice (DS) takes the part that the dynamic-update-slice (DUS) \
                 overwrites, but the user also passes it through an op that is not elementwise.",
            InPlace::OtherOp =>
                "The producer holds an op that is neither elementwise nor a slice, so XLA can't show that one kernel \
                 would read each element before overwriting it.",
        }),
    }
}
