//! What each atom adds to a decision, found by silencing it and classifying again.

use crate::fitted::{FittedPipeline, Node, logarithms};
use rayon::prelude::*;
use sonodict_core::{Axes, Clips, DMatrix, Piece, Real, Result, Save, Stage};
use sonodict_kernels::copied;

/// The part that one dictionary plays in the decision on one clip.
///
/// ```
/// use sonodict_core::{Context, Fit, Pool, conformance};
/// use sonodict_factorize::SparseNmf;
/// use sonodict_linear::Logistic;
/// use sonodict_pipeline::{ClassWise, Pipeline};
///
/// let data = conformance::sample::<f32>(9, 18, 3);
/// let atoms = Pipeline::new().learned_stage(ClassWise::new(SparseNmf::default().atoms(1)));
/// let fitted = atoms.featurizer(Pool::default()).classifier(Logistic::default()).fit(&data, &Context::default())?;
/// assert_eq!(fitted.model.evidence(data.clips(), 2)?[0].effects.row(2).transpose().imax(), 2);
/// # Ok::<(), sonodict_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evidence<T = f32> {
    /// The dictionary: rows x atoms, with the frames of a convolutive atom stacked.
    pub atoms: DMatrix<T>,
    /// The axes of what the dictionary encodes, which give the frequencies of its rows.
    pub axes: Axes,
    /// Atoms x equal spans of time that cover the clip.
    pub activations: DMatrix<T>,
    /// Classes x atoms: how far a class's log probability, less the mean over classes, falls when the
    /// atom is silenced.
    pub effects: DMatrix<f64>,
}

/// A dictionary, what it gave for a clip, and the steps that lead from there to probabilities.
struct Site<T> {
    atoms: DMatrix<T>,
    time_atoms: Option<DMatrix<T>>,
    axes: Axes,
    output: Clips<T>,
    rest: Vec<Node<T>>,
}

/// Stands in for a branch that silencing an atom does not reach.
struct Unchanged<T>(Clips<T>);

impl<T> Save for Unchanged<T> {}

impl<T: Real> Stage<T> for Unchanged<T> {
    fn transform(&self, _: &Clips<T>) -> Result<Clips<T>> {
        Ok(self.0.clone())
    }
}

impl<T: Real> FittedPipeline<T> {
    /// The evidence of each dictionary in the pipeline for clip `index`. Without one it is empty.
    pub fn evidence(&self, clips: &Clips<T>, index: usize) -> Result<Vec<Evidence<T>>> {
        self.require_classifier()?;
        self.sites(clips.select(&[index])?)?.0.into_iter().map(Site::evidence).collect()
    }

    /// The dictionaries that `clip` passes, and the pipeline's output for it.
    fn sites(&self, mut clip: Clips<T>) -> Result<(Vec<Site<T>>, Clips<T>)> {
        let mut sites: Vec<Site<T>> = Vec::new();
        for node in &self.nodes {
            sites.iter_mut().for_each(|site| site.rest.push(node.clone()));
            let Node::Branch { branches, merge } = node else {
                let output = node.apply(&clip)?;
                if let Node::Piece(piece) = node
                    && let Some(atoms) = piece
                        .as_dictionary()
                        .map(|own| own.atoms())
                        .filter(|atoms| output.rows().is_multiple_of(atoms.ncols()))
                {
                    let time_atoms = piece.as_dictionary().and_then(|own| own.time_atoms());
                    sites.push(Site {
                        atoms,
                        time_atoms,
                        axes: clip.axes().clone(),
                        output: output.clone(),
                        rest: Vec::new(),
                    });
                }
                clip = output;
                continue;
            };
            let results =
                branches.iter().map(|branch| branch.sites(clip.clone())).collect::<Result<Vec<_>>>()?;
            let (inner, outputs): (Vec<_>, Vec<_>) = results.into_iter().unzip();
            let unchanged =
                |output: &Clips<T>| Self::of(vec![Node::Piece(Piece::stage(Unchanged(output.clone())))]);
            for (at, inner) in inner.into_iter().enumerate() {
                for site in inner {
                    let mut branches: Vec<Self> = outputs.iter().map(unchanged).collect();
                    branches[at] = Self::of(site.rest);
                    sites.push(Site { rest: vec![Node::Branch { branches, merge: merge.clone() }], ..site });
                }
            }
            clip = merge.apply(&outputs)?;
        }
        Ok((sites, clip))
    }
}

impl<T: Real> Site<T> {
    fn evidence(self) -> Result<Evidence<T>> {
        let (count, rest) = (self.atoms.ncols(), FittedPipeline::of(self.rest));
        let scores = |output: &Clips<T>| {
            let scores = logarithms(&rest.apply(output)?);
            Ok(scores.add_scalar(-scores.mean()))
        };
        let (full, values) = (scores(&self.output)?, self.output.as_slice());
        // Value `i` belongs to atom `i % count`, in activations and in a flattened Tucker core alike.
        let activations = DMatrix::from_column_slice(count, values.len() / count, values);
        let effect = |atom: usize| {
            if activations.row(atom).iter().all(|value| value.is_zero()) {
                return Ok(vec![0.0; full.len()]);
            }
            let mut silenced = copied(self.output.matrix());
            silenced.iter_mut().skip(atom).step_by(count).for_each(|value| *value = T::zero());
            Ok((&full - scores(&Clips::single(silenced, self.output.axes().clone())?)?).data.into())
        };
        let effects = (0..count).into_par_iter().map(effect).collect::<Result<Vec<Vec<f64>>>>()?;
        let effects = DMatrix::from_vec(full.len(), count, effects.concat());
        let activations = match self.time_atoms.filter(|atoms| atoms.ncols() == activations.ncols()) {
            Some(time_atoms) => activations * time_atoms.transpose(),
            None => activations,
        };
        Ok(Evidence { atoms: self.atoms, axes: self.axes, activations, effects })
    }
}
