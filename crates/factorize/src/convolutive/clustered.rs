//! A dictionary made by clustering the atoms of many small factorisations.

use super::model::ConvNmfModel;
use super::settings::ConvNmf;
use crate::kmeans::settings::KMeans;
#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{
    Axes, Clips, Context, DMatrix, Dictionary, Error, Factorize, Featurizer, Fit, Fitted, Pool, Real,
    Restore, Result, Save, Settings, Source, check, parameters, serialized_as_state,
};
use sonodict_kernels::parallel::*;

parameters! {
    optional_serde;
    /// Fits a small [`ConvNmf`] to each clip or segment, and clusters all the atoms into one dictionary
    /// with spherical [`KMeans`]. A clip's features are its mean activations on that dictionary.
    ///
    /// For each value of the input, training costs `12 * atom_frames * local_atoms * iterations` operations
    /// and encoding `6 * atom_frames * atoms * encoding_iterations`. The trace is that of the clustering.
    /// Bisot et al. (2016) use 40 atoms of 8 frames from each clip, or 5 atoms of one frame from each
    /// segment of 2 s, and 256 to 1024 centres.
    pub struct ClusteredNmf {
        /// The number of centres, and so of features.
        atoms: usize = 128,
        /// The length of an atom, in columns. 1 gives plain NMF.
        atom_frames: usize = 4,
        /// The atoms learned from each segment.
        local_atoms: usize = 10,
        /// Clips are cut into equal segments of about this length. 0 leaves them whole.
        segment_seconds: f64 = 0.0,
        /// The divergence, from -3 to 6: 2 is half the squared error, 1 Kullback-Leibler, 0 Itakura-Saito.
        beta: f64 = 0.0,
        /// The most passes over each segment.
        iterations: usize = 20,
        /// A segment stops when five iterations gain, on average, at most this share of the objective.
        tolerance: f64 = 1e-3,
        /// The number of runs on each segment, of which the best is kept.
        restarts: usize = 1,
        /// The updates of a clip when it is encoded. A fixed number treats all clips alike.
        encoding_iterations: usize = 16,
    }
}

impl Settings for ClusteredNmf {
    fn check(&self) -> Result<()> {
        check::atoms("atoms", self.atoms)?;
        check::atoms("local-atoms", self.local_atoms)?;
        check::not_negative("segment-seconds", self.segment_seconds)?;
        self.factoriser().check()
    }
}

impl ClusteredNmf {
    fn learn<T: Real>(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<ClusteredNmfModel<T>>> {
        self.check()?;
        let local = self.local_dictionaries(data, ctx)?;
        let atoms = self.atoms.min(local.ncols());
        if atoms < self.atoms {
            ctx.warn(format!(
                "`atoms` = {} is lowered to the {atoms} that the clips give; raise `local-atoms`",
                self.atoms
            ));
        }
        let clusters =
            KMeans::default().atoms(atoms).spherical(true).fit(&Clips::from_columns(local)?, ctx)?;
        let dictionary = self.factoriser().with_dictionary(clusters.model.centres().clone())?;
        Ok(Fitted::new(ClusteredNmfModel { dictionary }, clusters.trace))
    }

    fn factoriser(&self) -> ConvNmf {
        let shape = ConvNmf::default().atoms(self.local_atoms).atom_frames(self.atom_frames).beta(self.beta);
        let training = shape.iterations(self.iterations).tolerance(self.tolerance).restarts(self.restarts);
        training.encoding_iterations(self.encoding_iterations).encoding_tolerance(0.0)
    }

    /// The segments of clip `index` that are not digital silence.
    fn segments<'a, T: Real>(&self, clips: &'a Clips<T>, index: usize) -> impl Iterator<Item = &'a [T]> {
        let (values, rows, columns) = (clips.clip_slice(index), clips.rows(), clips.span(index).len());
        let length = if self.segment_seconds > 0.0 {
            clips.axes().frames(self.segment_seconds).min(columns)
        } else {
            columns
        };
        let count = (columns + length / 2) / length;
        let segment =
            move |part: usize| &values[part * columns / count * rows..(part + 1) * columns / count * rows];
        (0..count).map(segment).filter(|segment| segment.iter().any(|&value| value > T::zero()))
    }

    /// The atoms of every segment, side by side.
    fn local_dictionaries<T: Real>(&self, data: &dyn Source<T>, ctx: &Context) -> Result<DMatrix<T>> {
        let (factoriser, mut values, mut rows, mut seen) = (self.factoriser(), Vec::new(), None, 0);
        data.for_each_batch(|indices, clips| {
            check::rows(clips.rows(), *rows.get_or_insert(clips.rows()))?;
            check::nonnegative("convolutive NMF", clips.as_slice(), clips.rows())?;
            let segments: Vec<_> = (0..clips.len()).flat_map(|index| self.segments(clips, index)).collect();
            check::size(clips.rows() * self.atom_frames, (seen + segments.len()) * self.local_atoms)?;
            let learn = |(number, &segment): (usize, &&[T])| {
                ctx.check_cancelled()?;
                // The observer hears of clips, not of each small fit.
                let silent = Context::default().with_seed(ctx.fork((seen + number) as u64).seed());
                factoriser.learn(&[segment], clips.rows(), &silent)
            };
            for fitted in segments.par_iter().enumerate().map(learn).collect::<Vec<_>>() {
                values.extend_from_slice(fitted?.model.as_slice());
            }
            seen += segments.len();
            ctx.progress("factorising clips", indices[0] + indices.len(), data.len())
        })?;
        if seen == 0 {
            return Err(Error::data("the training clips hold only silence", "add clips that have sound"));
        }
        Ok(DMatrix::from_vec(values.len() / (seen * self.local_atoms), seen * self.local_atoms, values))
    }
}

impl<T: Real> Fit<T> for ClusteredNmf {
    type Model = ClusteredNmfModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<ClusteredNmfModel<T>>> {
        Fitted::recording(ctx, |ctx| self.learn(data, ctx))
    }

    fn uses_labels(&self) -> bool {
        false
    }
}

/// The dictionary that [`ClusteredNmf`] learns. As a [`Featurizer`], it gives each clip's mean
/// activations, and holds the activations of only one clip for each thread.
#[derive(Clone, Debug, PartialEq)]
pub struct ClusteredNmfModel<T: Real = f32> {
    dictionary: ConvNmfModel<T>,
}

impl<T: Real> ClusteredNmfModel<T> {
    /// The stage whose activations are averaged.
    pub fn encoder(&self) -> &ConvNmfModel<T> {
        &self.dictionary
    }
}

impl<T: Real> Featurizer<T> for ClusteredNmfModel<T> {
    fn features(&self, clips: &Clips<T>) -> Result<DMatrix<T>> {
        let mean = |codes| Pool::default().features(&Clips::single(codes, Axes::default())?);
        Ok(self.dictionary.encode(clips, Axes::default(), mean)?.into_matrix())
    }

    fn feature_dictionary(&self) -> Option<&dyn Dictionary<T>> {
        Some(self)
    }
}

impl<T: Real> Dictionary<T> for ClusteredNmfModel<T> {
    fn atoms(&self) -> DMatrix<T> {
        self.dictionary.atoms()
    }
}

impl<T: Real> Save for ClusteredNmfModel<T> {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        Ok(State::new(Self::KIND).with_part(self.dictionary.save()?))
    }
}

impl<T: Real> Restore for ClusteredNmfModel<T> {
    const KIND: &'static str = "clustered-nmf";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        Ok(Self { dictionary: ConvNmfModel::restore(state.part(0)?)? })
    }
}

serialized_as_state!(ClusteredNmfModel<T>);
