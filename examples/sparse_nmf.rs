//! Sparse NMF alone, on a plain matrix: finds the notes that a set of chords is made of.

use sonodict::factorize::SparseNmf;
use sonodict::{Context, DMatrix, Factorize, Result, Stage};

const BANDS: usize = 64;
const PITCHES: [usize; 5] = [5, 7, 9, 11, 13];

/// The spectrum of a note: harmonics at the multiples of `pitch`, each weaker than the last.
fn note(pitch: usize) -> DMatrix<f32> {
    let level =
        |band: usize| if band > 0 && band.is_multiple_of(pitch) { pitch as f32 / band as f32 } else { 0.0 };
    DMatrix::from_fn(BANDS, 1, |band, _| level(band))
}

fn main() -> Result<()> {
    let mut chords = DMatrix::zeros(BANDS, 1000);
    for (index, mut chord) in chords.column_iter_mut().enumerate() {
        chord += note(PITCHES[index % 5]) * (1.0 + (index as f32).sin());
        chord += note(PITCHES[index / 5 % 5]) * (1.0 + (index as f32).cos());
    }

    let learner = SparseNmf::default().atoms(PITCHES.len()).sparsity(0.1).restarts(3);
    let factors = learner.factorize(chords.clone(), &Context::default())?;
    let dictionary = factors.model.dictionary();
    let error = (dictionary * &factors.activations - &chords).norm() / chords.norm();
    println!("{} atoms fit {} chords within {:.1} %", dictionary.ncols(), chords.ncols(), 100.0 * error);

    // The model encodes columns that it has never seen.
    let code = factors.model.transform_matrix((note(7) + note(11) * 3.0).as_view())?;
    for (atom, activation) in dictionary.column_iter().zip(&code) {
        println!("the atom that peaks at band {:2} has activation {activation:.2}", atom.imax());
    }
    Ok(())
}
