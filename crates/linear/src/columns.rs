//! The label and the weight of each training column.

use sonodict_core::{Clips, Real, Targets};

/// The label of each column, which is that of its clip.
pub fn column_labels<T: Real>(clips: &Clips<T>, targets: &Targets) -> Vec<usize> {
    by_column(&Vec::from_iter(clips.lengths()), targets.labels())
}

fn by_column<V: Copy>(lengths: &[usize], by_clip: &[V]) -> Vec<V> {
    lengths.iter().zip(by_clip).flat_map(|(&length, &value)| std::iter::repeat_n(value, length)).collect()
}

/// What a classifier knows of its training columns. Every weight is above 0.
pub(crate) struct ColumnTargets {
    pub labels: Vec<usize>,
    pub weights: Vec<f64>,
    /// The summed weight of each class, before any balancing.
    pub class_totals: Vec<f64>,
}

impl ColumnTargets {
    /// Each column has the label and the weight of its clip. If `balanced`, the weights are then scaled so that the
    /// classes have equal shares of the same total.
    pub fn new<T: Real>(clips: &Clips<T>, targets: &Targets, weights: &[f64], balanced: bool) -> Self {
        Self::of_lengths(&Vec::from_iter(clips.lengths()), targets, weights, balanced)
    }

    /// The same, for clips of these `lengths`.
    pub fn of_lengths(lengths: &[usize], targets: &Targets, weights: &[f64], balanced: bool) -> Self {
        let (labels, mut weights) = (by_column(lengths, targets.labels()), by_column(lengths, weights));
        let mut class_totals = vec![0.0; targets.classes()];
        labels.iter().zip(&weights).for_each(|(&label, weight)| class_totals[label] += weight);
        if balanced {
            let present = class_totals.iter().filter(|&&total| total > 0.0).count();
            let share = class_totals.iter().sum::<f64>() / present as f64;
            for (weight, &label) in weights.iter_mut().zip(&labels) {
                *weight = share / (class_totals[label] / *weight);
            }
        }
        Self { labels, weights, class_totals }
    }

    pub fn total(&self) -> f64 {
        self.class_totals.iter().sum()
    }

    /// Whether each class has a column.
    pub fn present(&self) -> Vec<bool> {
        self.class_totals.iter().map(|&total| total > 0.0).collect()
    }
}
