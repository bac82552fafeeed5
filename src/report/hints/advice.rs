//! What to try for each kind of hint. `tests/it/data/hints/programs.py` applies each cure to a program.

use crate::analysis::hints::HintKind;

pub struct Words {
    /// Its name in JSON and CSV, which scripts rely on.
    pub key: &'static str,
    pub title: &'static str,
    pub advice: &'static str,
    pub code: &'static str,
    /// Why XLA could not compile the cure to the end.
    pub untested: Option<&'static str>,
}

impl HintKind {
    pub fn words(self) -> Words {
        match self {
            Self::Hoisted => Words {
                key: "hoisted_broadcast",
                title: "A broadcast is made before a loop, and read at full size in each trip",
                advice: "Try tying the small value to the loop's state. JAX then leaves the broadcast inside the loop, where \
                         XLA fuses it. If you broadcast it yourself, move that into the loop.",
                code: "def body(x, w):\n    \
                           x, m, f = lax.optimization_barrier((x, mask, fill))\n    \
                           scores = jnp.where(m, scores_of(x, w), f)",
                untested: None,
            },
            Self::Copied => Words {
                key: "copy_before_update",
                title: "A whole buffer is copied for an update in place",
                advice: "Try taking what you need of the old value before the update, and reading only the new value after it. \
                         The barrier keeps XLA from moving the read back.",
                code: "old = lax.dynamic_slice_in_dim(cache, i, 1)\n\
                       cache, old = lax.optimization_barrier((cache, old))\n\
                       cache = lax.dynamic_update_slice_in_dim(cache, new, i, 0)",
                untested: None,
            },
            Self::Scores => Words {
                key: "attention_scores",
                title: "Attention's scores go through memory",
                advice: "Try cuDNN's attention, which keeps the scores on the chip. Its softmax is over the keys. It takes bf16 or f16, \
                         and needs an NVIDIA GPU from Ampere on.",
                code: "# Each is [batch, length, heads, width]. It also takes mask, bias and is_causal.\n\
                       out = jax.nn.dot_product_attention(q, k, v, implementation=\"cudnn\")",
                untested: Some(
                    "This cure is untested past the fusion pass, since cuDNN's kernel could not be built without a GPU.",
                ),
            },
            Self::Undonated => Words {
                key: "undonated_argument",
                title: "Results could reuse the memory of arguments that are not donated",
                advice: "If you don't need those arguments after the call, try donating them.",
                code: "step = jax.jit(step, donate_argnames=\"state\")\n\
                       state = step(state, batch)",
                untested: None,
            },
            Self::Kept => Words {
                key: "kept_for_backward",
                title: "Values of the forward pass wait for the backward pass at the memory peak",
                advice: "If memory is short, try a checkpoint around each layer. The backward pass then computes a layer's \
                         values again, which takes time, and only its inputs are kept.",
                code: "for weights in layers:\n    \
                           x = jax.checkpoint(layer)(x, weights)",
                untested: None,
            },
        }
    }
}
