//! The part of the trainer that computes statistics, which is all that a worker needs.

use super::gradient::{ClipCodes, backward};
use super::head::{Head, Loss};
use super::settings::{Tdl, TdlGradient, TdlUpdate};
use sonodict_core::{Clips, DMatrix, Error, Pooling, Real, Result, Statistics};
#[cfg(feature = "serde")]
use sonodict_core::{Restore, Save, Settings, State};
use sonodict_factorize::{SparseCoder, Supports};
use sonodict_kernels::sum_blocks;
use std::collections::BTreeMap;
use std::ops::Range;

/// The [slack](sonodict_factorize::SparseSolver::with_slack) of the codes in a supervised pass.
const SLACK: f64 = 0.4;

#[derive(Clone, Debug)]
pub(super) struct Task<T: Real> {
    pub settings: Tdl,
    pub coder: SparseCoder<T>,
    /// None during the first pass, which only gathers features.
    pub head: Option<Head>,
    pub clips: BTreeMap<usize, ClipRecord>,
    /// Whether the supports of more clips may be kept.
    pub keeps_supports: bool,
}

/// What is known of one clip.
#[derive(Clone, Debug)]
pub(super) struct ClipRecord {
    pub label: usize,
    /// Its sample weight. Their mean is 1.
    pub weight: f64,
    /// The supports of its last codes, which start the next ones. Empty if they are not kept.
    pub supports: Supports,
}

/// The sums of some clips, and their features and supports.
struct Part<T> {
    gradient: Vec<T>,
    head_gradient: DMatrix<f64>,
    loss: f64,
    reports: Statistics,
}

impl<T: Real> Task<T> {
    pub fn statistics(&self, ids: &[usize], clips: &Clips<T>) -> Result<Statistics> {
        const PARTS: usize = 8;
        self.coder.check_batch(ids, clips)?;
        let add = |left: Result<Part<T>>, right: Result<Part<T>>| {
            let (mut left, right) = (left?, right?);
            left.gradient.iter_mut().zip(right.gradient).for_each(|(sum, part)| *sum += part);
            left.head_gradient += right.head_gradient;
            left.loss += right.loss;
            left.reports.merge(right.reports)?;
            Ok(left)
        };
        let whole =
            sum_blocks(ids.len(), ids.len().div_ceil(PARTS), |range| self.part(ids, clips, range), add)?;
        let (rows, atoms) = self.coder.dictionary().shape();
        let gradient: Vec<f64> = whole.gradient.iter().map(|value| value.as_f64()).collect();
        if self.head.is_none() {
            return Ok(whole.reports);
        }
        Ok(whole
            .reports
            .with_sum("gradient", DMatrix::from_vec(rows, atoms, gradient))
            .with_sum("head-gradient", whole.head_gradient)
            .with_sum("loss", DMatrix::from_element(1, 1, whole.loss)))
    }

    fn part(&self, ids: &[usize], clips: &Clips<T>, range: Range<usize>) -> Result<Part<T>> {
        let (dictionary, pool) = (self.coder.dictionary(), self.settings.pool());
        let mut loss =
            self.head.as_ref().map(|head| head.loss(self.settings.update == TdlUpdate::Stochastic));
        let mut part = Part {
            gradient: vec![T::zero(); dictionary.len()],
            head_gradient: DMatrix::zeros(0, 0),
            loss: 0.0,
            reports: Statistics::default(),
        };
        // The next visit to a clip starts from this one's atoms, and finds any that it missed.
        let mut solver = self.coder.solver().with_slack(if self.head.is_some() { SLACK } else { 0.0 });
        for index in range {
            let (id, clip) = (ids[index], clips.clip_slice(index));
            let record = self.clips.get(&id).ok_or_else(|| {
                Error::data(format!("the trainer knows no clip {id}"), "give it the clips of its next batch")
            })?;
            let encoded =
                ClipCodes::new(&mut solver, dictionary.shape(), clip, &record.supports, loss.is_some())?;
            let features = pool.forward(encoded.codes.as_view())?;
            if let Some(loss) = &mut loss {
                let derivatives = self.derivatives(loss, &encoded.codes, &features, record)?;
                backward(&encoded, dictionary, clip, derivatives.as_slice(), &mut part.gradient);
            }
            part.reports.by_clip.insert(id, features.iter().map(|value| value.as_f64()).collect());
            if self.keeps_supports || record.supports.to_numbers().len() > 0 {
                part.reports.indices_by_clip.insert(id, encoded.supports.to_numbers().collect());
            }
        }
        part.loss = loss.as_ref().map_or(0.0, |loss| loss.total);
        if let Some(gradient) = loss.and_then(Loss::gradient) {
            part.head_gradient = gradient;
        }
        Ok(part)
    }

    /// The gradient of a clip's loss in its codes.
    fn derivatives(
        &self,
        loss: &mut Loss,
        codes: &DMatrix<T>,
        features: &[T],
        &ClipRecord { label, weight, .. }: &ClipRecord,
    ) -> Result<DMatrix<T>> {
        let (pool, (atoms, columns)) = (self.settings.pool(), codes.shape());
        let mut slope = vec![T::zero(); features.len()];
        if self.settings.gradient == TdlGradient::Clip {
            loss.add(features, label, weight, &mut slope)?;
            return pool.backward(codes.as_view(), &slope);
        }
        let (mut derivatives, share) = (vec![T::zero(); codes.len()], weight / columns as f64);
        for (column, derivatives) in derivatives.chunks_exact_mut(atoms).enumerate() {
            if pool.pooling == [Pooling::Mean] {
                // The mean of one column is that column.
                loss.add(&codes.as_slice()[column * atoms..][..atoms], label, share, derivatives)?;
            } else {
                let code = codes.columns(column, 1);
                slope.fill(T::zero());
                loss.add(&pool.forward(code)?, label, share, &mut slope)?;
                derivatives.copy_from_slice(pool.backward(code, &slope)?.as_slice());
            }
        }
        Ok(DMatrix::from_vec(atoms, columns, derivatives))
    }

    /// Keeps what is known of the clips `ids` alone.
    #[cfg(feature = "serde")]
    pub fn save<'a>(&self, ids: impl IntoIterator<Item = &'a usize>) -> Result<State> {
        let records: Vec<_> = ids.into_iter().filter_map(|id| self.clips.get_key_value(id)).collect();
        let table: Vec<_> = records
            .iter()
            .flat_map(|&(&id, record)| [id, record.label, record.supports.to_numbers().len()])
            .collect();
        let members: Vec<_> = records.iter().flat_map(|(_, record)| record.supports.to_numbers()).collect();
        let state = State::new("tdl-task")
            .with("settings", &self.settings)
            .with("keeps-supports", &self.keeps_supports);
        let state = state
            .with_indices("clips", &table)
            .with_vector("weights", &Vec::from_iter(records.iter().map(|(_, record)| record.weight)))
            .with_indices("supports", &members)
            .with_part(self.coder.save()?);
        Ok(self.head.iter().fold(state, |state, head| state.with_part(head.save())))
    }

    #[cfg(feature = "serde")]
    pub fn restore(state: &State) -> Result<Self> {
        let settings: Tdl = state.get("settings")?;
        settings.check().map_err(|cause| state.damaged(cause))?;
        let head = state.parts.get(1).map(Head::restore).transpose()?;
        let members = state.indices("supports")?;
        let (mut rest, mut clips) = (members.as_slice(), BTreeMap::new());
        let (table, weights) = (state.indices("clips")?, state.vector("weights")?);
        state.check_shapes(table.len() == 3 * weights.len())?;
        for (&[id, label, count], weight) in table.as_chunks().0.iter().zip(weights) {
            let words = rest.split_off(..count).ok_or_else(|| state.damaged("it is cut short"))?;

            state.check_shapes(head.as_ref().is_none_or(|head| label < head.weights.nrows()))?;
            clips.insert(id, ClipRecord { label, weight, supports: Supports::from_numbers(words) });
        }
        let coder = SparseCoder::restore(state.part(0)?)?;
        Ok(Self { settings, coder, head, clips, keeps_supports: state.get("keeps-supports")? })
    }
}
