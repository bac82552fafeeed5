//! `fusionscope diff`.

use crate::{Result, Status};

#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {}

pub fn run(_: &Args) -> Result<Status> {
    Err("this version has no `diff` command".into())
}
