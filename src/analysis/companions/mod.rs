//! What the modules that XLA printed around the pass add to a dump.
