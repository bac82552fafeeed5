//! Every test that needs no browser, in one program.
#![cfg(not(target_arch = "wasm32"))]

mod architecture;
mod companions;
mod compare;
mod corpus;
mod files;
mod formats;
mod fuzzed;
mod hints;
mod ids;
mod kernels;
mod layout;
mod page;
mod parts;
mod private;
mod reading;
mod replay;
mod run;
mod runtime;
mod saved;
mod support;
mod tables;
mod why;
