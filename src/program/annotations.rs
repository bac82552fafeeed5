//! What particular formats know about a program beyond its graph.

use serde::{Deserialize, Serialize};

/// Facts that only some importers supply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Annotations {}
