//! Joins a featurizer of your own with one of ours, then saves the model and loads it again.

use sonodict::linear::{Logistic, Standardize};
use sonodict::tfr::{Compress, Cqt};
use sonodict::{
    Clips, Context, DMatrix, Featurizer, Model, Piece, Pipeline, Pool, Restore, Result, Save, State,
};
use sonodict::{System, conformance, synthetic::Sounds};

/// The mean and the deviation over time of the loudest band's index.
struct PeakBand;

impl Featurizer<f32> for PeakBand {
    fn features(&self, clips: &Clips) -> Result<DMatrix<f32>> {
        let mut features = DMatrix::zeros(2, clips.len());
        for (index, mut column) in features.column_iter_mut().enumerate() {
            let clip = clips.clip(index);
            let peaks = DMatrix::from_fn(1, clip.ncols(), |_, frame| clip.column(frame).imax() as f32);
            column.copy_from_slice(&[peaks.mean(), peaks.variance().sqrt()]);
        }
        Ok(features)
    }
}

impl Save for PeakBand {
    fn save(&self) -> Result<State> {
        Ok(State::new(Self::KIND))
    }
}

impl Restore for PeakBand {
    const KIND: &str = "example.peak-band";

    fn restore(_: &State) -> Result<Self> {
        Ok(Self)
    }
}

fn main() -> Result<()> {
    let mut registry = sonodict::registry();
    registry.featurizer::<PeakBand>();
    conformance::check(&Piece::featurizer(PeakBand), conformance::sample(12, 6, 2).clips(), &registry)?;

    let pipeline = Pipeline::new()
        .stage(Compress::default())
        .join(vec![Pipeline::new().featurizer(PeakBand), Pipeline::new().featurizer(Pool::default())])
        .learned_stage(Standardize::default())
        .classifier(Logistic::default());
    let (system, ctx) = (System::new(Cqt::default(), pipeline), Context::default());
    let corpus = Sounds::default().corpus(0)?;
    println!("accuracy {:.3}", system.evaluate(&corpus, &ctx)?.accuracy);

    let path = std::env::temp_dir().join("peak-band.sonodict");
    system.train(&corpus, &ctx)?.save(&path)?;
    let model = Model::load_with(&path, &registry)?;
    println!("the reloaded model hears a {}", model.predict(&corpus.inputs()[0], &ctx)?.label);
    Ok(())
}
