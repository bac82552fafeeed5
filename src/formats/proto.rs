//! What `build.rs` generates from `proto/`.

/// prost's types. They don't leave `formats`.
#[allow(dead_code, clippy::enum_variant_names, reason = "generated")]
pub mod messages {
    include!(concat!(env!("OUT_DIR"), "/messages.rs"));
}

/// A field table for each message, under the message's name.
#[allow(dead_code, non_upper_case_globals, reason = "generated")]
pub mod tables {
    use super::{Field, Schema, Type};

    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

/// The fields of one message.
pub struct Schema(pub &'static [Field]);

pub struct Field {
    pub name: &'static str,
    pub number: u32,
    pub kind: Type,
}

pub enum Type {
    Integer,
    Bool,
    Float,
    #[allow(dead_code, reason = "depends on what proto/ holds")]
    Double,
    String,
    Enum(&'static [(&'static str, i32)]),
    Message(&'static Schema),
}
