//! A program that depends on this crate alone.

use sonodict_factorize::{
    Axes, Clips, ClipsView, ClusteredNmf, Context, ConvNmf, DMatrix, Dictionary, Error, Factorize,
    Featurizer, Fit, KMeans, KernelNmf, KernelPca, Nmf, PatchDictionary, Pca, Pooled, Pooling, SparseNmf,
    SparsePca, Stage, Tucker2,
};

const BANDS: usize = 16;
const FRAMES: usize = 24;
const CLASSES: usize = 3;

/// Clip `n` is of class `n % 3`: a low or a high tone, or a train of clicks, over a little noise.
fn sounds(clips: usize, seed: usize) -> DMatrix<f32> {
    DMatrix::from_fn(BANDS, clips * FRAMES, |band, column| {
        let (class, noise) =
            (column / FRAMES % CLASSES, ((band * 31 + column * 17 + seed).pow(2) % 101) as f32 / 2e3);
        let sounding = [band == 3, band == 12, column % 4 == 0][class];
        noise + f32::from(sounding) * (1.0 + 0.05 * ((column / FRAMES + seed) % 5) as f32)
    })
}

/// Learns from six clips, and requires each of six others to lie nearest to one of its own class.
fn tells_the_sounds_apart<L>(learner: L)
where
    L: Fit<f32>,
    L::Model: Featurizer<f32> + Dictionary<f32>,
{
    let (known, new, name) = (sounds(6, 0), sounds(6, 1), std::any::type_name::<L>());
    let [known, new] =
        [&known, &new].map(|frames| ClipsView::new(frames, [FRAMES; 6], Axes::default()).unwrap());
    let model = learner.fit(&known, &Context::default()).unwrap().model;
    let (known, new, atoms) = (model.features(&known).unwrap(), model.features(&new).unwrap(), model.atoms());
    for (clip, features) in new.column_iter().enumerate() {
        let distance = |other: usize| (known.column(other) - features).norm();
        let nearest = (0..6).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap();
        assert_eq!(nearest % CLASSES, clip % CLASSES, "{name}");
    }
    assert!(atoms.nrows() % BANDS == 0 && known.nrows() % atoms.ncols() == 0 && atoms.amax() > 0.0, "{name}");
}

#[test]
fn every_learner_is_a_featurizer_with_a_dictionary() {
    tells_the_sounds_apart(Nmf::default().atoms(4));
    tells_the_sounds_apart(Pooled::new(Nmf::default().atoms(4), [Pooling::Mean, Pooling::Max]));
    tells_the_sounds_apart(SparseNmf::default().atoms(6));
    tells_the_sounds_apart(SparsePca::default().atoms(6));
    tells_the_sounds_apart(ConvNmf::default().atoms(4).atom_frames(2));
    tells_the_sounds_apart(ClusteredNmf::default().atoms(6).local_atoms(2));
    tells_the_sounds_apart(Pca::default().atoms(Some(4)));
    tells_the_sounds_apart(KernelPca::default().atoms(Some(4)));
    tells_the_sounds_apart(KernelNmf::default().atoms(8));
    tells_the_sounds_apart(KMeans::default().atoms(6));
    tells_the_sounds_apart(PatchDictionary::default().atoms(8).patch_bands(4).patch_frames(4).patches(600));
    tells_the_sounds_apart(Tucker2::default().atoms(4).time_atoms(2));
}

#[test]
fn a_fit_returns_its_warnings() {
    fn warns(learner: impl Fit<f32>, word: &str) {
        let clips = Clips::new(sounds(3, 0), [FRAMES; 3], Axes::default()).unwrap();
        let warnings = learner.fit(&clips, &Context::default()).unwrap().warnings;
        assert!(warnings.len() == 1 && warnings[0].contains(word), "{warnings:?}");
    }
    warns(SparseNmf::default().atoms(4).sparsity(1e3), "`sparsity`");
    warns(SparseNmf::default().atoms(4).beta(1.0).sparsity(1e6), "`sparsity`");
    warns(SparsePca::default().atoms(4).sparsity(1e3), "`sparsity`");
    warns(KernelNmf::default().atoms(4).sparsity(2.0), "`sparsity`");
    warns(KernelPca::default().gamma(Some(1e4)), "`gamma`");
    warns(ClusteredNmf::default().local_atoms(2), "`atoms`");
    warns(Tucker2::default().atoms(2).time_atoms(2).sparsity(Some(1e3)), "`sparsity`");
    let factors =
        SparseNmf::default().atoms(4).sparsity(1e3).factorize(sounds(3, 0), &Context::default()).unwrap();
    assert_eq!(factors.warnings.len(), 1);
}

#[test]
fn a_wrong_shape_is_told_from_a_wrong_value() {
    let (data, ctx) = (sounds(3, 0), Context::default());
    let model = Nmf::default().atoms(3).factorize(&data, &ctx).unwrap().model;
    assert!(matches!(model.transform_matrix(data.rows(0, 5)), Err(Error::Shape { .. })));
    assert!(matches!(model.transform_matrix((-data).as_view()), Err(Error::Data { .. })));
}
