//! A compilation reduced to what it was made from, for saving.

use serde::{Deserialize, Serialize};

use super::{Compilation, Stage};
use crate::program::Program;
use crate::replay::{Recipe, StageId};

#[derive(Serialize, Deserialize)]
pub struct Packed {
    /// Each with its file's name.
    stages: Vec<(String, PackedStage)>,
    rest: Compilation,
}

#[derive(Serialize, Deserialize)]
enum PackedStage {
    Module(Box<Program>),
    Pass(Box<Recipe>),
}

impl Packed {
    pub fn new(compilation: &Compilation) -> Self {
        let pack = |stage: &Stage| match stage.replay() {
            Some(replay) => (stage.file.clone(), PackedStage::Pass(Recipe::of(replay).into())),
            None => (stage.file.clone(), PackedStage::Module(stage.program().clone().into())),
        };
        Self {
            stages: compilation.stages().map(pack).collect(),
            rest: Compilation { stages: Vec::new(), ..compilation.clone() },
        }
    }

    /// `None` if it is damaged.
    pub fn unpack(self) -> Option<Compilation> {
        let mut compilation = self.rest;
        for ((file, packed), id) in self.stages.into_iter().zip(0..) {
            compilation.stages.push(match packed {
                PackedStage::Module(program) => Stage::of_module(&file, *program, StageId(id)).into(),
                PackedStage::Pass(recipe) => Stage::of_pass(&file, recipe.replay().ok()?).into(),
            });
        }
        (compilation.stages.len() == compilation.lineages.len() + 1).then_some(compilation)
    }
}
