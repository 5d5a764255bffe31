//! How evidence passes from the output of one piece to its input. A piece may have a rule of its own. The others,
//! a user's among them, are judged by their atoms and their shapes.

use crate::chain::logarithms;
use sonodict_core::{Classifier, Clips, DMatrix, Piece, Result, Stage};
use sonodict_kernels::{Filter, apportion, excess, gemm_add, product, resample, view, view_mut};

/// The evidence in each cell of `input`.
pub(super) fn locate(
    piece: &Piece,
    input: &Clips,
    output: &Clips,
    evidence: DMatrix<f32>,
) -> Result<DMatrix<f32>> {
    if !evidence.as_slice().iter().any(|&value| value != 0.0) {
        return Ok(DMatrix::zeros(input.rows(), input.columns()));
    }
    let own = match piece {
        Piece::Stage(stage) => stage.locate(input, output, &evidence),
        Piece::Featurizer(featurizer) => {
            featurizer.locate_features(input, output.as_slice(), evidence.as_slice())
        }
        Piece::Classifier(classifier) => Some(of_classifier(&**classifier, input, &evidence)?),
        _ => None,
    };
    let coarse = own.unwrap_or_else(|| match atoms(piece, input, output) {
        Some(atoms) => {
            let time_atoms = piece.as_dictionary().and_then(|own| own.time_atoms());
            through_atoms(&atoms, time_atoms, input, &evidence)
        }
        None => by_shape(piece, input, output, evidence),
    });
    Ok(if coarse.shape() == input.matrix().shape() { coarse } else { spread(&coarse, input) })
}

/// The dictionary of `piece`, if it has one that fits its input and its output.
pub(super) fn atoms(piece: &Piece, input: &Clips, output: &Clips) -> Option<DMatrix<f32>> {
    let fits = |atoms: &DMatrix<f32>| {
        !atoms.is_empty()
            && atoms.nrows().is_multiple_of(input.rows())
            && output.rows().is_multiple_of(atoms.ncols())
    };
    piece.as_dictionary().map(|own| own.atoms()).filter(fits)
}

/// A feature's evidence is the gradient in it times its value, if that is above zero. A standardised feature below zero
/// says that something is missing, which has no place in the spectrogram.
fn of_classifier(
    classifier: &dyn Classifier<f32>,
    input: &Clips,
    weights: &DMatrix<f32>,
) -> Result<DMatrix<f32>> {
    /// A classifier with no gradient has its features silenced in this many runs.
    const RUNS: usize = 16;
    let (contrast, share) = (weights.add_scalar(-weights.mean()), (input.columns() as f32).recip());
    if let Some(mut gradient) = classifier.gradient(input.matrix(), contrast.as_slice())? {
        gradient.iter_mut().zip(input.as_slice()).for_each(|(slope, value)| *slope *= share * value.max(0.0));
        return Ok(gradient);
    }
    let scores = |vectors: &Clips| {
        let scores = logarithms(&vectors.with_columns(classifier.probabilities(vectors.matrix())?)?);
        sonodict_core::check::rows(scores.nrows(), contrast.nrows())?;
        Ok(product(view(&contrast).transpose(), view(&scores.map(|score| score as f32))))
    };
    if input.columns() > 1 {
        return scores(input).map(|by_frame| by_frame * share);
    }
    let (rows, runs) = (input.rows(), RUNS.min(input.rows()));
    let silenced = DMatrix::from_fn(rows, runs + 1, |row, run| match input.as_slice()[row] {
        value if row * runs / rows == run => value.min(0.0),
        value => value,
    });
    let scores = scores(&Clips::from_columns(silenced)?)?;
    Ok(DMatrix::from_fn(runs, 1, |run, _| scores[runs] - scores[run]))
}

/// An activation's evidence goes to each cell in proportion to the cell's value times the atom's, where both are
/// positive. That of a pooled activation goes to the frames that match the atom.
fn through_atoms(
    atoms: &DMatrix<f32>,
    time_atoms: Option<DMatrix<f32>>,
    input: &Clips,
    evidence: &DMatrix<f32>,
) -> DMatrix<f32> {
    let (bands, frames, count) = (input.rows(), input.columns(), atoms.ncols());
    let (atoms, values) = (atoms.map(|value| value.max(0.0)), input.matrix().map(|value| value.max(0.0)));
    let delays = (0..frames.min(atoms.nrows() / bands))
        .map(|delay| (delay, view(&atoms).subrows(delay * bands, bands)));
    let mut matches = DMatrix::zeros(count, frames);
    for (delay, spectra) in delays.clone() {
        let onsets = view_mut(&mut matches).subcols_mut(0, frames - delay);
        gemm_add(onsets, 1.0, spectra.transpose(), view(&values).subcols(delay, frames - delay));
    }

    let evidence = DMatrix::from_column_slice(count, evidence.len() / count, evidence.as_slice());
    let mut rates = match time_atoms.filter(|atoms| atoms.ncols() == evidence.ncols() && !atoms.is_empty()) {
        Some(time_atoms) => {
            let envelopes =
                resample(time_atoms.abs().transpose().as_slice(), evidence.ncols(), frames, Filter::Area);
            let totals = product(view(&matches), view(&envelopes).transpose());
            let rates = evidence.zip_map(&totals, ratio);
            product(view(&rates), view(&envelopes)).component_mul(&matches)
        }
        None if evidence.ncols() == frames => evidence,
        None => shared(&evidence, matches.as_slice(), (count, frames)),
    };
    rates.zip_apply(&matches, |evidence, total| *evidence = ratio(*evidence, total));

    let mut cells = DMatrix::zeros(bands, frames);
    for (delay, spectra) in delays {
        let later = view_mut(&mut cells).subcols_mut(delay, frames - delay);
        gemm_add(later, 1.0, spectra, view(&rates).subcols(0, frames - delay));
    }
    cells.component_mul(&values)
}

fn ratio(amount: f32, total: f32) -> f32 {
    if total.is_normal() { amount / total } else { 0.0 }
}

/// A stage that keeps its bands, or stacks or resamples them, keeps the evidence in them. Any other piece keeps
/// only the time.
fn by_shape(piece: &Piece, input: &Clips, output: &Clips, evidence: DMatrix<f32>) -> DMatrix<f32> {
    let [had_bands, has_bands] = [input, output].map(|clips| clips.axes().frequencies_hz.is_some());
    let rows = match matches!(piece, Piece::Stage(_)) && had_bands == has_bands {
        true if output.rows().is_multiple_of(input.rows()) => input.rows(),
        true if has_bands => output.rows(),
        _ => 1,
    };
    if rows == output.rows() {
        return evidence;
    }
    let mut folded = DMatrix::zeros(rows, output.columns());
    for (sums, column) in
        folded.as_mut_slice().chunks_exact_mut(rows).zip(evidence.as_slice().chunks_exact(output.rows()))
    {
        column
            .chunks_exact(rows)
            .for_each(|block| sums.iter_mut().zip(block).for_each(|(sum, own)| *sum += own));
    }
    folded
}

/// Shares each value of `coarse` among the cells of `input` that it covers, by their loudness.
fn spread(coarse: &DMatrix<f32>, input: &Clips) -> DMatrix<f32> {
    shared(coarse, &excess(input.as_slice()), input.matrix().shape())
}

/// Lays `amounts` over a matrix of `weights` of any shape, and shares each among the cells under it.
fn shared(amounts: &DMatrix<f32>, weights: &[f32], (rows, columns): (usize, usize)) -> DMatrix<f32> {
    let (high, wide) = (amounts.nrows().min(rows), amounts.ncols().min(columns));
    let mut blocks = DMatrix::<f32>::zeros(high, wide);
    for (column, own) in amounts.as_slice().chunks_exact(amounts.nrows()).enumerate() {
        let sums = &mut blocks.as_mut_slice()[column * wide / amounts.ncols() * high..][..high];
        own.iter().enumerate().for_each(|(row, amount)| sums[row * high / own.len()] += amount);
    }
    let block_of = Vec::from_iter((0..rows).map(|row| row * high / rows));
    let mut cells = vec![0.0; weights.len()];
    for (span, amounts) in blocks.as_slice().chunks_exact(high).enumerate() {
        let own = (span * columns).div_ceil(wide) * rows..((span + 1) * columns).div_ceil(wide) * rows;
        // The smallest weight lets a block of silence share its amount evenly.
        let mut by_row = vec![f32::MIN_POSITIVE; rows];
        for column in weights[own.clone()].chunks_exact(rows) {
            by_row.iter_mut().zip(column).for_each(|(sum, weight)| *sum += weight);
        }
        let mut totals = vec![0.0; high];
        block_of.iter().zip(&by_row).for_each(|(&block, weight)| totals[block] += weight);
        by_row
            .iter_mut()
            .zip(&block_of)
            .for_each(|(own, &block)| *own = amounts[block] * (*own / totals[block]));
        apportion(&by_row, &weights[own.clone()], &mut cells[own]);
    }
    DMatrix::from_vec(rows, columns, cells)
}
