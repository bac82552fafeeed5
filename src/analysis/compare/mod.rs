//! What fused differently in two compilations.
