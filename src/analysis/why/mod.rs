//! Why something is or is not fused, and what a kernel holds.
