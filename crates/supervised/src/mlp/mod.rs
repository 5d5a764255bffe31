//! A multilayer perceptron as a feature learner.

mod adam;
mod pass;
#[cfg(test)]
mod tests;

use adam::Adam;
use pass::Pass;
#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{
    Clips, Context, DMatrix, Error, Fit, Fitted, PoolsByMean, Random, Real, Restore, Result, Save, Settings,
    Source, Stage, Trace, check, parameters,
};
use sonodict_kernels::parallel::*;
use sonodict_linear::column_labels;

/// The columns that one thread takes through the network at once.
const BLOCK: usize = 128;

parameters! {
    optional_serde;
    /// Minimises the cross-entropy of a network of rectified linear layers that classifies single columns,
    /// with dropout and Adam. Its last hidden layer is then the output of the stage.
    ///
    /// An epoch costs `6 columns weights` operations. The defaults are those of Bisot, Serizel, Essid and
    /// Richard (2016) for DCASE. The input should be standardised.
    pub struct Mlp {
        /// The size of each hidden layer.
        hidden_units: Vec<usize> = vec![500, 500, 100],
        /// The passes over the training columns.
        epochs: usize = 100,
        /// The chance that a hidden unit is silenced for one column of one step.
        dropout: f64 = 0.5,
        /// Adam's step size.
        learning_rate: f64 = 0.001,
        /// The columns in one step.
        batch_columns: usize = 256,
    }
}

impl Settings for Mlp {
    fn check(&self) -> Result<()> {
        if !(1..=64).contains(&self.hidden_units.len()) {
            let problem = format!("there are {} layers", self.hidden_units.len());
            return Err(Error::setting("hidden-units", problem, "list from 1 to 64 sizes"));
        }
        self.hidden_units.iter().try_for_each(|&units| check::atoms("hidden-units", units))?;
        check::within("epochs", self.epochs, 1..=1_000_000)?;
        check::within("dropout", self.dropout, 0.0..=0.99)?;
        check::positive("learning-rate", self.learning_rate)?;
        check::within("batch-columns", self.batch_columns, 1..=65_536)?;
        // Adam keeps two more values for each weight, and a batch two for each unit and column.
        check::product(
            "hidden-units",
            &[3, self.hidden_units.windows(2).map(|pair| pair[0] * pair[1]).sum()],
        )?;
        check::product("batch-columns", &[2, self.batch_columns, self.hidden_units.iter().sum()])
    }
}

impl Mlp {
    /// Glorot's uniform weights, and biases of 0.
    fn start<T: Real>(&self, inputs: usize, classes: usize, random: &mut Random) -> Result<Vec<DMatrix<T>>> {
        let sizes = [&[inputs], self.hidden_units.as_slice(), &[classes]].concat();
        let weights = sizes.windows(2).map(|pair| (pair[0] + 1) * pair[1]).sum();
        check::memory::<T>("hidden-units", &[&[3, weights], &[2, self.batch_columns, sizes.iter().sum()]])?;
        let layer = |pair: &[usize]| {
            let bound = (6.0 / (pair[0] + pair[1]) as f64).sqrt();
            DMatrix::from_fn(pair[1], pair[0] + 1, |_, input| {
                T::of(if input < pair[0] { bound * (2.0 * random.uniform::<f64>() - 1.0) } else { 0.0 })
            })
        };
        Ok(sizes.windows(2).map(layer).collect())
    }
}

impl<T: Real> Fit<T> for Mlp {
    type Model = MlpModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        self.check()?;
        let (targets, clips) = (data.require_targets()?, data.read_all()?);
        let labels = column_labels(&clips, targets);
        for &units in &self.hidden_units {
            check::supported("hidden-units", units, labels.len(), "columns")?;
        }
        let mut random = ctx.random(0);
        let mut layers = self.start(clips.rows(), targets.classes(), &mut random)?;
        let mut adam = Adam::new(&layers, self.learning_rate);
        let mut passes: Vec<_> = (0..self.batch_columns.div_ceil(BLOCK)).map(|_| Pass::default()).collect();
        let mut losses = Vec::new();
        for epoch in 0..self.epochs {
            let mut loss = 0.0;
            for batch in random.permutation(labels.len()).chunks(self.batch_columns) {
                let (passes, seed) = (&mut passes[..batch.len().div_ceil(BLOCK)], random.bits());
                let blocks = passes.par_iter_mut().zip(batch.par_chunks(BLOCK)).enumerate();
                blocks.for_each(|(block, (pass, columns))| {
                    pass.forward(
                        &layers,
                        &clips,
                        columns,
                        self.dropout,
                        &mut Random::new(seed, block as u64),
                    );
                    pass.backward(&layers, columns.iter().map(|&column| labels[column]), self.dropout);
                });
                loss += passes.iter().map(|pass| pass.loss).sum::<f64>();
                adam.step(&mut layers, passes, batch.len());
                ctx.check_cancelled()?;
            }
            if !loss.is_finite() || layers.iter().flatten().any(|weight| !weight.is_finite()) {
                let problem = format!("training diverged at {}", self.learning_rate);
                return Err(Error::setting("learning-rate", problem, "lower it, and standardise the input"));
            }
            losses.push(loss / labels.len() as f64);
            ctx.progress("mlp", epoch + 1, self.epochs)?;
        }
        layers.pop();
        Ok(Fitted::new(MlpModel { layers }, Trace::new(losses, false)))
    }
}

/// A fitted [`Mlp`] without its output layer. It maps each column to the last hidden layer's activations, and a
/// clip's features are their mean.
#[derive(Clone, Debug, PartialEq)]
pub struct MlpModel<T = f32> {
    /// Each is outputs x inputs, with the biases as one more column.
    layers: Vec<DMatrix<T>>,
}

impl<T: Real> Stage<T> for MlpModel<T> {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        check::rows(clips.rows(), self.layers[0].ncols() - 1)?;
        let units = self.layers[self.layers.len() - 1].nrows();
        check::size(units, clips.columns())?;
        let mut features = DMatrix::zeros(units, clips.columns());
        let blocks = features.as_mut_slice().par_chunks_mut(units * BLOCK).enumerate();
        blocks.for_each_init(Pass::default, |pass, (block, out)| {
            let columns: Vec<_> = (block * BLOCK..).take(out.len() / units).collect();
            pass.forward(&self.layers, clips, &columns, 0.0, &mut Random::new(0, 0));
            out.iter_mut().zip(pass.output()).for_each(|(out, value)| *out = value.max(T::zero()));
        });
        clips.with_columns(features)
    }
}

impl<T> PoolsByMean for MlpModel<T> {}

sonodict_core::serialized_as_state!(MlpModel<T>);

impl<T: Real> Save for MlpModel<T> {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        let part = |layer| State::new("layer").with_matrix("weights", layer);
        Ok(self.layers.iter().map(part).fold(State::new(Self::KIND), State::with_part))
    }
}

impl<T: Real> Restore for MlpModel<T> {
    const KIND: &'static str = "mlp";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let layers =
            state.parts.iter().map(|part| part.matrix("weights")).collect::<Result<Vec<DMatrix<T>>>>()?;
        let chained = layers.windows(2).all(|pair| pair[0].nrows() + 1 == pair[1].ncols());
        state.check_shapes(chained && !layers.is_empty() && layers.iter().all(|layer| !layer.is_empty()))?;
        Ok(Self { layers })
    }
}
