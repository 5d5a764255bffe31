//! The classifier on top of the pooled codes.

#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{ClipsView, Context, DMatrix, Fit, Real, Result, check};
use sonodict_kernels::{cross_entropy, vectorized};
use sonodict_linear::{LogisticModel, Standardize};

/// Rarely used atoms would otherwise have huge features and gradients.
const DEVIATION_FLOOR: f64 = 0.1;

/// Scores are `weights [(features - means) / deviations; 1]`. The standardiser stays as first fitted.
#[derive(Clone, Debug)]
pub(super) struct Head {
    /// Classes x features, then a column of intercepts.
    pub weights: DMatrix<f64>,
    means: Vec<f64>,
    deviations: Vec<f64>,
}

/// The cross-entropy of feature vectors and its gradient in the head's weights, as running sums. Most
/// features are zero, and only the others cost time.
pub(super) struct Loss<'a> {
    head: &'a Head,
    /// The scores of a vector of zeros.
    zero_scores: Vec<f64>,
    pub total: f64,
    /// The sum of `errors [features; 1]'`, before standardising, if the gradient is wanted.
    products: Option<DMatrix<f64>>,
    /// Room for a vector's features that are not zero, and for its errors.
    active: Vec<usize>,
    errors: Vec<f64>,
}

impl Head {
    /// A head that standardises `features` (features x clips), and finds all classes equally likely.
    pub fn new<T: Real>(features: &DMatrix<T>, classes: usize) -> Result<Self> {
        check::size(classes, features.nrows() + 1)?;
        let vectors = ClipsView::from_columns(features)?;
        let scaler = Standardize::default().floor(DEVIATION_FLOOR).fit(&vectors, &Context::default())?.model;
        let double = |values: &[T]| values.iter().map(|value| value.as_f64()).collect();
        let weights = DMatrix::zeros(classes, features.nrows() + 1);
        Ok(Self { weights, means: double(scaler.means()), deviations: double(scaler.deviations()) })
    }

    pub fn features(&self) -> usize {
        self.means.len()
    }

    pub fn standardise<T: Real>(&self, features: &DMatrix<T>) -> DMatrix<T> {
        let mut features = features.clone();
        for column in features.as_mut_slice().chunks_exact_mut(self.features()) {
            for (value, (mean, deviation)) in column.iter_mut().zip(self.means.iter().zip(&self.deviations)) {
                *value = T::of((value.as_f64() - mean) / deviation);
            }
        }
        features
    }

    /// Takes the weights of a model of the standardised features.
    pub fn adopt<T: Real>(&mut self, model: &LogisticModel<T>) {
        let values = model.weights().iter().chain(model.intercepts());
        self.weights.iter_mut().zip(values).for_each(|(to, from)| *to = from.as_f64());
    }

    /// The same classifier on features that are not standardised.
    pub fn model<T: Real>(&self) -> Result<LogisticModel<T>> {
        let (classes, features) = (self.weights.nrows(), self.features());
        let weights =
            DMatrix::from_fn(classes, features, |class, at| self.weights[(class, at)] / self.deviations[at]);
        let shift =
            |class: usize| weights.row(class).iter().zip(&self.means).map(|(w, mean)| w * mean).sum::<f64>();
        let intercepts = (0..classes).map(|class| T::of(self.weights[(class, features)] - shift(class)));
        LogisticModel::new(weights.map(T::of), intercepts.collect())
    }

    /// `|A|^2 / 2`, without the intercepts.
    pub fn penalty(&self) -> f64 {
        0.5 * self.weights.columns(0, self.features()).norm_squared()
    }

    pub fn loss(&self, with_gradient: bool) -> Loss<'_> {
        let (classes, inputs) = self.weights.shape();
        let silence = self.means.iter().zip(&self.deviations).map(|(mean, deviation)| -mean / deviation);
        let mut zero_scores = vec![0.0; classes];
        for (weights, value) in self.weights.as_slice().chunks_exact(classes).zip(silence.chain([1.0])) {
            add_scaled(&mut zero_scores, value, weights);
        }
        let products = with_gradient.then(|| DMatrix::zeros(classes, inputs));
        Loss {
            head: self,
            errors: zero_scores.clone(),
            zero_scores,
            total: 0.0,
            products,
            active: Vec::new(),
        }
    }

    #[cfg(feature = "serde")]
    pub fn save(&self) -> State {
        let state = State::new("tdl-head").with_matrix("weights", &self.weights);
        state.with_vector("means", &self.means).with_vector("deviations", &self.deviations)
    }

    #[cfg(feature = "serde")]
    pub fn restore(state: &State) -> Result<Self> {
        let (means, deviations) = (state.vector("means")?, state.vector("deviations")?);
        let head = Self { weights: state.matrix("weights")?, means, deviations };
        let features = head.features();
        state.check_shapes(features > 0 && head.deviations.len() == features)?;
        state.check_shapes(head.weights.nrows() > 0 && head.weights.ncols() == features + 1)?;
        if head.deviations.iter().any(|&deviation| deviation <= 0.0) {
            return Err(state.damaged("a deviation is not above zero"));
        }
        Ok(head)
    }
}

impl Loss<'_> {
    /// Counts `share` of a vector's loss, and writes the gradient of that to `slope` for each feature
    /// that is not zero. The others come from inactive atoms, which pass no gradient on.
    pub fn add<T: Real>(&mut self, features: &[T], label: usize, share: f64, slope: &mut [T]) -> Result<()> {
        check::rows(features.len(), self.head.features())?;
        let Self { head, zero_scores, total, products, active, errors } = self;
        let (classes, deviations) = (zero_scores.len(), &head.deviations);
        let weights = |feature: usize| &head.weights.as_slice()[feature * classes..][..classes];
        find_nonzero(features, active);

        errors.copy_from_slice(zero_scores);
        for &feature in &*active {
            add_scaled(errors, features[feature].as_f64() / deviations[feature], weights(feature));
        }
        *total += share * cross_entropy(errors, label);
        errors.iter_mut().for_each(|error| *error *= share);

        for &feature in &*active {
            let derivative: f64 =
                weights(feature).iter().zip(&*errors).map(|(weight, error)| weight * error).sum();
            slope[feature] = T::of(derivative / deviations[feature]);
        }
        if let Some(products) = products.as_mut().map(DMatrix::as_mut_slice) {
            add_scaled(&mut products[features.len() * classes..], 1.0, errors);
            for &feature in &*active {
                add_scaled(&mut products[feature * classes..], features[feature].as_f64(), errors);
            }
        }
        Ok(())
    }

    /// The gradient of the summed loss in the head's weights, if it was asked for.
    pub fn gradient(self) -> Option<DMatrix<f64>> {
        let (classes, mut products) = (self.zero_scores.len(), self.products?);
        let (sums, errors) = products.as_mut_slice().split_at_mut(self.head.features() * classes);
        let scales = self.head.means.iter().zip(&self.head.deviations);
        for (sums, (mean, deviation)) in sums.chunks_exact_mut(classes).zip(scales) {
            sums.iter_mut().zip(&*errors).for_each(|(sum, error)| *sum = (*sum - mean * error) / deviation);
        }
        Some(products)
    }
}

fn find_nonzero<T: Real>(values: &[T], places: &mut Vec<usize>) {
    places.clear();
    vectorized!(|| {
        for (first, values) in (0..).step_by(32).zip(values.chunks(32)) {
            let bit = |(place, value): (usize, &T)| u32::from(!value.is_zero()) << place;
            let mut bits = values.iter().enumerate().map(bit).fold(0, |bits, bit| bits | bit);
            while bits != 0 {
                places.push(first + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
    });
}

#[inline]
fn add_scaled(sums: &mut [f64], scale: f64, values: &[f64]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
}
