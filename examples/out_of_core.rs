//! Trains on clips that never sit in memory together: a `Source` makes each when it is asked for.
//!
//! `cargo run --release --example out_of_core -- [CLIPS] [RECIPE]`. Run it under `/usr/bin/time -v` to
//! see how time and peak memory grow with the number of clips.

use sonodict::{Axes, Clips, Context, DMatrix, Fit, Recipe, Result, Source, Targets};
use sonodict_core::Random;
use std::borrow::Cow;
use std::error::Error;

const CLASSES: usize = 10;

/// Spectrograms of 60 bands x 250 frames. A class is a comb of bands that pulses over a sloping floor.
struct Generated {
    first: usize,
    targets: Targets,
}

impl Generated {
    fn new(first: usize, clips: usize) -> Result<Self> {
        Ok(Self { first, targets: Targets::new((0..clips).map(|clip| clip % CLASSES).collect(), CLASSES)? })
    }

    fn clip(&self, index: usize) -> DMatrix<f32> {
        let (mut random, class) = (Random::new(0, (self.first + index) as u64), index % CLASSES);
        let (slope, period) = (random.uniform::<f32>() / 30.0, 5 + random.below(40));
        DMatrix::from_fn(60, 250, |band, frame| {
            let pulse = band % (class + 3) == 1 && frame % period < period / 2;
            (0.5 + f32::from(pulse)) * random.uniform::<f32>() / (1.0 + slope * band as f32)
        })
    }
}

impl Source<f32> for Generated {
    fn len(&self) -> usize {
        self.targets.labels().len()
    }

    fn read(&self, indices: &[usize]) -> Result<Cow<'_, Clips>> {
        let clips: Vec<_> = indices.iter().map(|&index| self.clip(index)).collect();
        Clips::from_matrices(&clips, Axes::new(0.06)).map(Cow::Owned)
    }

    fn targets(&self) -> Option<&Targets> {
        Some(&self.targets)
    }
}

fn main() -> std::result::Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let clips = arguments.next().map_or(Ok(2000), |clips| clips.parse())?;
    let recipe = Recipe::open(arguments.next().unwrap_or("nonneg-tdl".into()))?;

    let start = std::time::Instant::now();
    let model = recipe.pipeline()?.fit(&Generated::new(0, clips)?, &Context::default())?.model;
    let seconds = start.elapsed().as_secs_f64();
    let unseen = Generated::new(clips, 100)?;
    let predicted = model.predict(&*unseen.read_all()?)?;
    let right = predicted.iter().zip(unseen.targets.labels()).filter(|(a, b)| a == b).count();
    println!("trained on {clips} clips in {seconds:.2} s; {right} of 100 new clips are right");
    Ok(())
}
