//! The samples as dots. Samples that fall on the same spot share one, which counts them.

use foldhash::HashMap;

use crate::layout::Point;
use crate::replay::Time;
use crate::view::chart::Sample;

/// The side of the square, in pixels, within which samples share a dot.
const CELL: f32 = 4.0;

#[derive(Clone, Copy, Debug)]
pub struct Dot {
    /// The first sample here.
    pub sample: Sample,
    pub pixel: Point,
}

#[derive(Default)]
pub struct Dots {
    pub dots: Vec<Dot>,
    /// Each sample's step and dot, in order.
    pub updates: Vec<(Time, u32)>,
}

impl Dots {
    pub fn new(samples: &[Sample], pixel: impl Fn((f64, f64)) -> Point) -> Self {
        let (mut dots, mut cells) = (Self::default(), HashMap::default());
        for &sample in samples {
            let pixel = pixel(sample.at);
            let dot = *cells
                .entry(((pixel.x / CELL) as u16, (pixel.y / CELL) as u16, sample.series))
                .or_insert_with(|| {
                    dots.dots.push(Dot { sample, pixel });
                    dots.dots.len() as u32 - 1
                });
            dots.updates.push((sample.step, dot));
        }
        dots
    }

    /// How many updates each dot has had by a step.
    pub fn counts(&self, time: Time) -> Vec<u32> {
        let mut counts = vec![0; self.dots.len()];
        for &(_, dot) in &self.updates[..self.updates.partition_point(|&(step, _)| step <= time)] {
            counts[dot as usize] += 1;
        }
        counts
    }
}
