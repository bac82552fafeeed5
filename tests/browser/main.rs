//! The built page, used in a browser as people use it. Any error on the console fails a test.
#![cfg(not(target_arch = "wasm32"))]

mod access;
mod compare;
mod corpus;
mod exports;
mod files;
mod formats;
mod graph;
mod history;
mod inputs;
mod jobs;
mod keyboard;
mod links;
mod model;
mod panels;
mod paste;
mod program;
mod replay;
mod safety;
mod saved;
