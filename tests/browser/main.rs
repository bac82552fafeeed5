//! The built page, used in a browser as people use it. Any error on the console fails a test.
#![cfg(not(target_arch = "wasm32"))]

mod access;
mod canvas;
mod compare;
mod corpus;
mod exports;
mod files;
mod formats;
mod graph;
#[allow(dead_code, reason = "shared with the benchmark")]
mod harness;
mod history;
mod keyboard;
mod links;
mod panels;
mod replay;
mod safety;
mod saved;
mod steps;
#[allow(dead_code, reason = "shared with other tests")]
#[path = "../support/mod.rs"]
mod support;
