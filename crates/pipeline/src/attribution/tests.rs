use super::*;
use crate::chain::Fusion;
use crate::steps::Pipeline;
use sonodict_core::Random;
use sonodict_core::most_probable;
use sonodict_core::{
    Classifier, Context, DMatrixView, Fit, Fitted, Labelled, Pool, Pooling, Save, Source, Targets,
};
use sonodict_factorize::{ConvNmf, Nmf, PatchDictionary, Tucker2};
use sonodict_linear::{Logistic, LogisticModel, Standardize, Svm};

/// Faint noise, with a burst in three bands that tell the class, from frame `onset` on.
fn burst(class: usize, onset: usize, seed: u64) -> DMatrix<f32> {
    let mut random = Random::new(seed, 0);
    let inside = |band: usize, frame: usize| band / 3 == 1 + 2 * class && (onset..onset + 4).contains(&frame);
    DMatrix::from_fn(15, 30, |band, frame| 0.02 * random.uniform::<f32>() + f32::from(inside(band, frame)))
}

fn pass(pipeline: &Pipeline) -> Pass {
    let clips = Vec::from_iter((0..24).map(|clip| burst(clip % 2, clip, clip as u64)));
    let targets = Targets::new((0..24).map(|clip| clip % 2).collect(), 2).unwrap();
    let data = Labelled::new(Clips::from_matrices(&clips, Axes::default()).unwrap(), targets).unwrap();
    let fitted = pipeline.fit(&data, &Context::default()).unwrap().model;
    Pass::new(&fitted, Clips::single(burst(1, 20, 99), Axes::default()).unwrap()).unwrap()
}

fn pooled(steps: Pipeline) -> Pipeline {
    steps
        .featurizer(Pool::default().pooling(vec![Pooling::Mean, Pooling::Max]))
        .learned_stage(Standardize::default())
}

/// A user's classifier, which has no gradient.
struct Opaque<M>(M);

impl Fit<f32> for Opaque<Logistic> {
    type Model = Opaque<LogisticModel>;

    fn fit(&self, data: &dyn Source<f32>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        self.0.fit(data, ctx).map(|fitted| Fitted::new(Opaque(fitted.model), fitted.trace))
    }
}

impl Save for Opaque<LogisticModel> {}

impl Classifier<f32> for Opaque<LogisticModel> {
    fn probabilities(&self, vectors: DMatrixView<'_, f32>) -> Result<DMatrix<f32>> {
        self.0.probabilities(vectors)
    }
}

#[test]
fn the_burst_speaks_for_its_class_and_against_the_other_through_every_kind_of_step() {
    let (new, logistic) = (Pipeline::new, Logistic::default);
    let patches =
        PatchDictionary::default().atoms(4).patch_bands(5).patch_frames(4).both_signs(true).patches(2000);
    let pipelines = [
        pooled(new()).classifier(logistic()),
        pooled(new()).classifier(Svm::default()),
        pooled(new()).classifier(Opaque(logistic())),
        new().classifier(Opaque(logistic())),
        pooled(new().learned_stage(Nmf::default().atoms(3))).classifier(logistic()),
        pooled(new().learned_stage(ConvNmf::default().atoms(2).atom_frames(3))).classifier(logistic()),
        pooled(new().learned_stage(patches)).calibrated(new().classifier(logistic()), 2),
        new().learned_featurizer(Tucker2::default().atoms(2).time_atoms(3)).classifier(logistic()),
        new().join(vec![pooled(new()), new().featurizer(Pool::default())]).classifier(logistic()),
        new().fuse(
            Fusion::Mean,
            vec![(1.0, pooled(new()).classifier(logistic())), (3.0, new().classifier(logistic()))],
        ),
    ];
    for (index, pass) in pipelines.iter().map(pass).enumerate() {
        let [other, own] = [0, 1].map(|class| pass.evidence(class).unwrap());
        // The burst is a fortieth of the cells.
        let (inside, all) = (own.view((9, 20), (3, 4)).sum(), own.map(|value| value.max(0.0)).sum());
        assert!(inside > 0.5 * all, "{index}: {inside} of {all}");
        assert!((own + other).amax() < 1e-4 * all, "{index}");
    }
}

#[test]
fn the_evidence_of_nonnegative_features_adds_up_to_their_part_of_the_log_odds() {
    let steps = Pipeline::new().learned_stage(Nmf::default().atoms(3)).featurizer(Pool::default());
    let pass = pass(&steps.classifier(Logistic::default()));
    let Step::Piece(_, classifier) = &pass.steps[2].0 else { panic!() };
    let odds = |probabilities: &[f32]| (probabilities[1] / probabilities[0]).ln();
    let of_silence =
        sonodict_core::Stage::transform_matrix(classifier, DMatrix::zeros(3, 1).as_view()).unwrap();
    let expected = odds(pass.output().as_slice()) - odds(of_silence.as_slice());
    let by_atom = pass.totals_of_atoms(1, &pass.dictionaries()).unwrap();
    for found in [pass.evidence(1).unwrap().sum(), by_atom[0].evidence.iter().sum()] {
        assert!(expected > 0.0 && (found / expected - 1.0).abs() < 1e-3, "{found} for {expected}");
    }
}

#[test]
fn the_most_telling_atom_peaks_on_the_burst() {
    let steps = Pipeline::new().learned_stage(Nmf::default().atoms(3)).learned_stage(Nmf::default().atoms(2));
    let pass = pass(&pooled(steps).classifier(Logistic::default()));
    let dictionaries = pass.dictionaries();
    assert_eq!(dictionaries.len(), 1);
    let atom = most_probable(&pass.totals_of_atoms(1, &dictionaries).unwrap()[0].evidence);
    assert!(pass.cells_of_peak(&dictionaries[0], atom).unwrap().view((9, 20), (3, 4)).sum() > 0.95);
}
