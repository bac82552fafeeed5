//! The files that say what a final module allocates and launches, and how long that took.

use std::io::Read;

use serde::{Deserialize, Serialize};

use super::{Content, Result, buffers, profile, thunks};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RuntimeKind {
    Assignment,
    /// Only the total at its top is read.
    Values,
    LiveRanges,
    Thunks,
    ThunkNames,
    Profile,
}

impl RuntimeKind {
    /// The kind of a file that starts like this.
    pub(super) fn of(head: &[u8]) -> Option<Self> {
        if profile::starts(head) {
            return Some(Self::Profile);
        }
        // Somebody may have pasted a list, and then its module.
        let kind = buffers::kind(head).or_else(|| thunks::kind(head));
        kind.filter(|_| memchr::memmem::find(head, b"HloModule ").is_none())
    }

    pub(super) fn read(self, source: &mut dyn Read) -> Result<Content> {
        Ok(match self {
            Self::Assignment | Self::Values | Self::LiveRanges => {
                Content::Buffers(buffers::read(source)?.into())
            }
            Self::Thunks | Self::ThunkNames => Content::Thunks(thunks::read(source)?.into()),
            Self::Profile => Content::Profile(profile::read(source)?.into()),
        })
    }

    /// What a message calls such a file.
    pub fn description(self) -> &'static str {
        match self {
            Self::Assignment => "a buffer assignment",
            Self::Values => "a buffer assignment's list of values",
            Self::LiveRanges => "a list of live ranges",
            Self::Thunks => "a thunk sequence",
            Self::ThunkNames => "a list of thunks' names",
            Self::Profile => "a profile without its modules",
        }
    }
}
