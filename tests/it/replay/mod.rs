//! The replay's rules, on dumps that the tests write.

mod properties;
mod rules;
