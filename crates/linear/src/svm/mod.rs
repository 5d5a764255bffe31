//! A multiclass support vector machine with a Gaussian kernel.

mod cache;
mod calibrate;
mod gaussian;
mod model;
mod smo;
#[cfg(test)]
mod tests;

pub use model::SvmModel;

use crate::columns::ColumnTargets;
use crate::moments::Moments;
use crate::weighted::{FitWeighted, positively_weighted};
use cache::{Class, KernelCache};
use gaussian::{Embedding, Points};
use smo::Dual;
use sonodict_core::{
    Clips, Context, DMatrix, Fit, Fitted, Real, Result, Settings, Source, Targets, Trace, check, parameters,
};
use sonodict_kernels::parallel::*;

/// Held-out margins only set one slope, so their problems are solved roughly.
const CALIBRATION_TOLERANCE: f64 = 0.1;

parameters! {
    optional_serde;
    /// A support vector machine for each pair of classes, minimising `|w|^2 / 2 + c sum of hinge losses`
    /// with the kernel `exp(-gamma |x - y|^2)`, as libsvm does (Chang and Lin, 2011).
    ///
    /// The kernel of `n` vectors costs `n^2 features` operations. Probabilities come from a sigmoid that is
    /// fitted to the decisions on held-out groups. A [sample weight](FitWeighted) multiplies `c` for its vector, and
    /// changes neither that sigmoid's fit nor the default `gamma`.
    ///
    /// ```
    /// use sonodict_linear::*;
    /// // No line parts these classes.
    /// let (vectors, labels) = (DMatrix::from_row_slice(1, 6, &[-3.0f32, -2.0, -0.2, 0.2, 2.0, 3.0]), [0, 0, 1, 1, 0, 0]);
    /// let model = Svm::default().fit(&Labelled::from_columns(&vectors, &labels)?, &Context::default())?.model;
    /// assert_eq!(model.predict(vectors.as_view())?, labels);
    /// # Ok::<(), Error>(())
    /// ```
    pub struct Svm {
        /// The cost of a margin violation, as in scikit-learn.
        c: f64 = 10.0,
        /// The kernel's `gamma`. Without one, it is the inverse of the sum of the features' variances.
        svm_gamma: Option<f64> = None,
        /// Whether to weight vectors so that every class counts the same.
        class_weights: bool = false,
        /// The largest violation of optimality that is left, as in libsvm.
        classifier_tolerance: f64 = 1e-3,
        /// The memory for kernel values, once for all classes and once for each thread.
        cache_megabytes: usize = 256,
    }
}

impl Settings for Svm {
    fn check(&self) -> Result<()> {
        check::within("c", self.c, 1e-12..=1e12)?;
        self.svm_gamma.map_or(Ok(()), |gamma| check::positive("svm-gamma", gamma))?;
        check::within("classifier-tolerance", self.classifier_tolerance, 0.0..=1.0)?;
        check::within("cache-megabytes", self.cache_megabytes, 0..=16_000)
    }
}

/// The solution for one pair of classes.
struct Machine {
    classes: [usize; 2],
    coefficients: Vec<f64>,
    bias: f64,
    held_out_margins: Vec<f32>,
    converged: bool,
}

impl<T: Real> Fit<T> for Svm {
    type Model = SvmModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        Fitted::recording(ctx, |ctx| self.learn(data, None, ctx))
    }
}

impl<T: Real> FitWeighted<T> for Svm {
    fn fit_weighted(
        &self,
        data: &dyn Source<T>,
        weights: &[f64],
        ctx: &Context,
    ) -> Result<Fitted<Self::Model>> {
        Fitted::recording(ctx, |ctx| self.learn(data, Some(weights), ctx))
    }
}

impl Svm {
    fn learn<T: Real>(
        &self,
        data: &dyn Source<T>,
        weights: Option<&[f64]>,
        ctx: &Context,
    ) -> Result<Fitted<SvmModel<T>>> {
        self.check()?;
        let (data, weights) = positively_weighted(data, weights)?;
        let data: &dyn Source<T> = &data;
        let (targets, clips) = (data.require_targets()?, data.read_all()?);
        check::size(targets.classes(), clips.columns())?;

        let embedding = self.embedding(&clips);
        let classes = self.classes(&clips, targets, &weights, &embedding)?;
        let present = || (0..classes.len()).filter(|&class| classes[class].points.len() > 0);
        let pairs: Vec<_> =
            present().flat_map(|a| present().filter(move |&b| b > a).map(move |b| [a, b])).collect();
        let mut machines = Vec::new();
        for some in pairs.chunks(64) {
            let solved: Result<Vec<_>> =
                some.par_iter().map(|&pair| self.machine(&classes, pair, ctx)).collect();
            machines.extend(solved?);
            ctx.progress("svm", machines.len(), pairs.len())?;
        }
        let converged = machines.iter().all(|machine| machine.converged);
        if !converged {
            ctx.warn("the SVM stopped before it converged; lower `c` or raise `classifier-tolerance`");
        }
        Ok(Fitted::new(assemble(embedding, &classes, &machines)?, Trace::new(Vec::new(), converged)))
    }

    fn budget<T>(&self) -> usize {
        self.cache_megabytes.saturating_mul(1_000_000 / size_of::<T>())
    }

    fn embedding<T: Real>(&self, clips: &Clips<T>) -> Embedding<T> {
        let Moments { means, variances } = Moments::of(clips.matrix());
        let spread: f64 = variances.iter().sum();
        let gamma = self.svm_gamma.unwrap_or(if spread.is_normal() { spread.recip() } else { 1.0 });
        Embedding { means: means.into_iter().map(T::of).collect(), gamma }
    }

    fn classes<T: Real>(
        &self,
        clips: &Clips<T>,
        targets: &Targets,
        weights: &[f64],
        embedding: &Embedding<T>,
    ) -> Result<Vec<Class<T>>> {
        let ColumnTargets { labels, weights, .. } =
            ColumnTargets::new(clips, targets, weights, self.class_weights);
        let kernel_values: f64 = Targets::new(labels, targets.classes())?
            .counts()
            .iter()
            .map(|&count| (count as f64).powi(2))
            .sum();
        let class = |class: usize| {
            let own: Vec<_> = (0..clips.len()).filter(|&clip| targets.labels()[clip] == class).collect();
            let groups = own.iter().flat_map(|&clip| clips.span(clip).map(move |_| targets.groups()[clip]));
            let points = embedding.points(clips.select(&own)?.into_matrix())?;
            Ok(Class {
                kernel: (kernel_values <= self.budget::<T>() as f64).then(|| points.kernel(&points)),
                folds: calibrate::folds(&groups.collect::<Vec<_>>()),
                costs: own
                    .iter()
                    .flat_map(|&clip| clips.span(clip))
                    .map(|column| self.c * weights[column])
                    .collect(),
                points,
            })
        };
        (0..targets.classes()).into_par_iter().map(class).collect()
    }

    fn machine<T: Real>(&self, all: &[Class<T>], classes: [usize; 2], ctx: &Context) -> Result<Machine> {
        let pair = classes.map(|class| &all[class]);
        let sizes = pair.map(|class| class.points.len());
        let values = (sizes[0] + sizes[1]).saturating_pow(2).min(self.budget::<T>());
        check::memory::<T>("cache-megabytes", &[&[values]])?;
        let mut cache = KernelCache::new(pair, self.budget::<T>());
        let mut dual = Dual::new(pair.map(|class| class.costs.as_slice()));
        // The solver ranks gradients in single precision, so it cannot see smaller violations.
        let converged = dual.solve(&mut cache, self.classifier_tolerance.max(1e-6), ctx)?;

        let folds = [pair[0].folds.as_slice(), &pair[1].folds].concat();
        let mut held_out_margins = Vec::new();
        for fold in 0..calibrate::FOLDS {
            let held_out: Vec<_> = (0..folds.len()).filter(|&index| folds[index] == fold).collect();
            if pair.iter().all(|class| class.folds.iter().any(|&other| other != fold)) {
                let mut rest = dual.without(&held_out, &mut cache);
                rest.solve(&mut cache, CALIBRATION_TOLERANCE, ctx)?;
                held_out_margins
                    .extend(rest.margins(&held_out, sizes[0]).iter().map(|&margin| margin as f32));
            }
        }
        Ok(Machine {
            classes,
            bias: dual.bias(),
            coefficients: dual.coefficients,
            held_out_margins,
            converged,
        })
    }
}

/// Keeps the vectors that some machine uses.
fn assemble<T: Real>(
    embedding: Embedding<T>,
    classes: &[Class<T>],
    machines: &[Machine],
) -> Result<SvmModel<T>> {
    let count = classes.len();
    let mut weights: Vec<_> =
        classes.iter().map(|class| DMatrix::<T>::zeros(count, class.points.len())).collect();
    let mut biases = DMatrix::zeros(count, count);
    for &Machine { classes: [a, b], ref coefficients, bias, .. } in machines {
        let (first, second) = coefficients.split_at(classes[a].points.len());
        weights[a].row_mut(b).iter_mut().zip(first).for_each(|(weight, &value)| *weight = T::of(value));
        weights[b].row_mut(a).iter_mut().zip(second).for_each(|(weight, &value)| *weight = T::of(-value));
        (biases[(a, b)], biases[(b, a)]) = (T::of(bias), T::of(-bias));
    }

    let features = embedding.means.len();
    let (mut support, mut coefficients, mut counts) = (Vec::new(), Vec::new(), vec![0; count]);
    for ((class, weights), kept) in classes.iter().zip(&weights).zip(&mut counts) {
        let vectors = class.points.vectors.as_slice().chunks_exact(features);
        for (vector, weights) in vectors.zip(weights.as_slice().chunks_exact(count)) {
            if weights.iter().any(|weight| !weight.is_zero()) {
                support.extend_from_slice(vector);
                coefficients.extend_from_slice(weights);
                *kept += 1;
            }
        }
    }
    let total = counts.iter().sum();
    let margins: Vec<_> = machines.iter().flat_map(|machine| &machine.held_out_margins).copied().collect();
    Ok(SvmModel {
        embedding,
        support: Points::new(DMatrix::from_vec(features, total, support))?,
        coefficients: DMatrix::from_vec(count, total, coefficients),
        slope: calibrate::slope(&margins),
        counts,
        biases,
    })
}
