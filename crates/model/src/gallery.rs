//! The names and small pictures of training clips, by which an explanation shows the nearest.

use crate::names::short_names;
use sonodict_core::{Context, DMatrix, Result, Source, State, Subset, Tensor, Values};

/// The bands and the frames of a thumbnail.
const SHAPE: (usize, usize) = (24, 40);
/// The range of levels that a thumbnail's bytes cover.
const RANGE_DB: f32 = 80.0;
const KIND: &str = "gallery";

/// A training clip that resembles the explained one in the model's features.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Neighbour {
    /// Its [short name](crate::short_names).
    pub name: String,
    /// Its label.
    pub label: String,
    /// Its spectrogram in 24 bands x 40 frames, with a peak of one.
    pub thumbnail: DMatrix<f32>,
}

/// The clips that the safeguards keep a sketch of.
pub(crate) struct Gallery {
    /// Each one's index among the clips of the experiment, rising.
    clips: Vec<usize>,
    pub(crate) names: Vec<String>,
    classes: Vec<usize>,
    /// Levels from `-RANGE_DB` to 0, thumbnail after thumbnail.
    levels: Vec<u8>,
}

impl Gallery {
    pub(crate) fn save(&self) -> Result<State> {
        let state = State::new(KIND).with("names", &self.names).with_indices("clips", &self.clips);
        let mut state = state.with_indices("classes", &self.classes);
        let levels = Tensor::new(SHAPE.0 * SHAPE.1, self.clips.len(), Values::U8(self.levels.clone()))?;
        state.tensors.insert("levels".into(), levels);
        Ok(state)
    }

    pub(crate) fn restore(state: &State, class_count: usize) -> Result<Self> {
        let Some(Values::U8(levels)) = state.tensors.get("levels").map(Tensor::values) else {
            return Err(state.damaged("it has no thumbnails"));
        };
        let (clips, classes, names): (_, _, Vec<String>) =
            (state.indices("clips")?, state.indices("classes")?, state.get("names")?);
        state.check_shapes(
            [names.len(), classes.len(), levels.len() / (SHAPE.0 * SHAPE.1)] == [clips.len(); 3],
        )?;
        state.check_shapes(classes.iter().all(|&class| class < class_count))?;
        Ok(Self { clips, names, classes, levels: levels.clone() })
    }
}

/// Each cell is the loudest of those that it covers.
fn thumbnail(frames: &[f32], bands: usize) -> Vec<u8> {
    let covered = |cell: usize, cells: usize, all: usize| {
        cell * all / cells..((cell + 1) * all / cells).max(cell * all / cells + 1)
    };
    let (mut cells, mut loudest) = (Vec::with_capacity(SHAPE.0 * SHAPE.1), vec![0.0; bands]);
    for span in (0..SHAPE.1).map(|column| covered(column, SHAPE.1, frames.len() / bands)) {
        loudest.fill(0.0);
        for frame in frames[span.start * bands..span.end * bands].chunks_exact(bands) {
            loudest
                .iter_mut()
                .zip(frame)
                .for_each(|(most, &value)| *most = if value > *most { value } else { *most });
        }
        cells.extend(
            (0..SHAPE.0).map(|row| loudest[covered(row, SHAPE.0, bands)].iter().copied().fold(0.0, f32::max)),
        );
    }
    let peak = cells.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    cells.iter().map(|cell| (255.0 * (1.0 + 20.0 * (cell / peak).log10() / RANGE_DB)) as u8).collect()
}

impl Gallery {
    /// The gallery of the `exemplars` among `spectrograms`, unless there is none. `names` has one for each spectrogram.
    pub(crate) fn new(
        exemplars: &[usize],
        spectrograms: &dyn Source<f32>,
        names: &[String],
        ctx: &Context,
    ) -> Result<Option<Self>> {
        sonodict_core::check::within("names", names.len(), spectrograms.len()..=spectrograms.len())?;
        let mut clips = exemplars.to_vec();
        clips.sort_unstable();
        clips.dedup();
        if clips.is_empty() {
            return Ok(None);
        }
        let (chosen, mut levels) = (Subset::new(spectrograms, clips.clone())?, Vec::new());
        (&chosen as &dyn Source<f32>).for_each_batch(|_, batch| {
            levels.extend((0..batch.len()).flat_map(|clip| thumbnail(batch.clip_slice(clip), batch.rows())));
            ctx.check_cancelled()
        })?;
        let class = |&clip: &usize| spectrograms.targets().map_or(0, |targets| targets.labels()[clip]);
        let classes = clips.iter().map(class).collect();
        let names = short_names(names);
        let names = clips.iter().map(|&clip| names[clip].clone()).collect();
        Ok(Some(Self { clips, names, classes, levels }))
    }

    /// The first three of the training clips `nearest`, and the first of `class` if that is another.
    pub(crate) fn neighbours(&self, nearest: &[usize], class: usize, labels: &[String]) -> Vec<Neighbour> {
        const NEAREST: usize = 3;
        let mut shown: Vec<usize> = Vec::new();
        for at in nearest.iter().filter_map(|clip| self.clips.binary_search(clip).ok()) {
            let first_of_class =
                self.classes[at] == class && shown.iter().all(|&at| self.classes[at] != class);
            if first_of_class || (shown.len() < NEAREST && !shown.contains(&at)) {
                shown.push(at);
            }
        }
        let neighbour = |at: usize| {
            let levels = self.levels[at * SHAPE.0 * SHAPE.1..].iter();
            let magnitudes =
                levels.map(|&level| 10f32.powf((f32::from(level) / 255.0 - 1.0) * RANGE_DB / 20.0));
            Neighbour {
                name: self.names[at].clone(),
                label: labels[self.classes[at]].clone(),
                thumbnail: DMatrix::from_vec(SHAPE.0, SHAPE.1, magnitudes.take(SHAPE.0 * SHAPE.1).collect()),
            }
        };
        shown.into_iter().map(neighbour).collect()
    }
}
