//! A dictionary for each class.

use sonodict_core::{
    Context, DMatrix, Dictionary, Fit, Fitted, FromAtoms, Real, Result, Source, Subset, Trace,
};

/// Learns a dictionary on each class's clips, and encodes on all of them side by side. The settings'
/// number of atoms is that of one class. In a recipe, this is `class-wise = true`.
///
/// ```
/// use sonodict_core::{Context, Dictionary, Fit, conformance};
/// use sonodict_factorize::SparseNmf;
/// use sonodict_pipeline::ClassWise;
///
/// let data = conformance::sample::<f32>(8, 12, 3);
/// let model = ClassWise::new(SparseNmf::default().atoms(2)).fit(&data, &Context::default())?.model;
/// assert_eq!(model.atoms().ncols(), 6);
/// # Ok::<(), sonodict_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ClassWise<F>(F);

impl<F> ClassWise<F> {
    /// Uses `settings` for every class.
    pub fn new(settings: F) -> Self {
        Self(settings)
    }
}

impl<T: Real, F: FromAtoms<T, Model: Dictionary<T>>> Fit<T> for ClassWise<F> {
    type Model = F::Model;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<F::Model>> {
        let targets = data.require_targets()?;
        let (mut values, mut rows) = (Vec::new(), 1);
        for class in 0..targets.classes() {
            let members: Vec<usize> =
                (0..data.len()).filter(|&clip| targets.labels()[clip] == class).collect();
            if members.is_empty() {
                continue;
            }
            let atoms = self.0.fit(&Subset::new(data, members)?, &ctx.fork(class as u64))?.model.atoms();
            rows = atoms.nrows();
            values.extend_from_slice(atoms.as_slice());
        }
        let model = self.0.model_from_atoms(DMatrix::from_vec(rows, values.len() / rows, values))?;
        Ok(Fitted::new(model, Trace::default()))
    }
}
