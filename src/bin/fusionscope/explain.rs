//! `fusionscope explain`.

use crate::{Result, Status};

#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {}

pub fn run(_: &Args) -> Result<Status> {
    Err("this version has no `explain` command".into())
}
