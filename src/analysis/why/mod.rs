//! Why the pass did what it did: verdicts, the queue, a fusion's story, findings and search.

pub mod traffic;
