//! Atoms as curves over frequency.

use sonodict_pipeline::Evidence;

/// An atom as `(hertz, weight)` in rising order, or as `(row, weight)` when frequencies are unknown, with
/// a peak of one. Rows of one frequency, such as the frames of a patch, are added up.
pub(crate) fn spectrum(evidence: &Evidence, atom: usize) -> Vec<(f64, f64)> {
    let place = |row: usize| match &evidence.axes.frequencies_hz {
        Some(hz) => hz[row % hz.len()],
        None => row as f64,
    };
    let atom = evidence.atoms.column(atom);
    let mut points: Vec<_> =
        atom.iter().enumerate().map(|(row, &weight)| (place(row), f64::from(weight))).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let add = |rows: &[(f64, f64)]| (rows[0].0, rows.iter().map(|row| row.1).sum::<f64>());
    let points: Vec<_> = points.chunk_by(|a, b| a.0 == b.0).map(add).collect();
    let peak = points.iter().fold(f64::MIN_POSITIVE, |peak, point| peak.max(point.1.abs()));
    points.into_iter().map(|(place, weight)| (place, weight / peak)).collect()
}

/// An atom of one of a model's dictionaries, and what it does for a class.
pub(crate) struct Telling {
    pub(crate) dictionary: usize,
    pub(crate) atom: usize,
    pub(crate) effect: f64,
    pub(crate) name: String,
}

/// Up to `most` atoms that speak for `class`, strongest first, by their mean effect over the evidence of `clips`.
pub(crate) fn telling(clips: &[Vec<Evidence>], class: usize, most: usize) -> Vec<Telling> {
    let dictionaries = clips.first().map_or(&[][..], Vec::as_slice);
    let mut atoms = Vec::new();
    for (dictionary, evidence) in dictionaries.iter().enumerate() {
        for atom in 0..evidence.atoms.ncols() {
            let total: f64 =
                clips.iter().filter_map(|clip| clip.get(dictionary)?.effects.get((class, atom))).sum();
            let name = match dictionaries.len() {
                1 => format!("atom {atom}"),
                _ => format!("atom {dictionary}.{atom}"),
            };
            atoms.push(Telling { dictionary, atom, effect: total / clips.len() as f64, name });
        }
    }
    atoms.retain(|atom| atom.effect > 0.0);
    atoms.sort_by(|a, b| b.effect.total_cmp(&a.effect));
    atoms.truncate(most);
    atoms
}
