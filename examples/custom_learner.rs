//! Registers a classifier of your own once. It then works in recipes, settings, tuning, comparison and model files.

use sonodict::{Classifier, Context, DMatrix, DMatrixView, Error, Featurizer, Fit, Fitted, Model, Pool};
use sonodict::{Recipe, Register, Restore, Result, Save, Settings, Source, Standing, State, Trace, Tuning};

sonodict::parameters! {
    /// Labels a vector by the nearest mean of a class.
    pub struct NearestMean {
        /// A class's probability goes as its distance to minus this power.
        sharpness: f32 = 2.0,
    }
}

impl Settings for NearestMean {
    fn check(&self) -> Result<()> {
        let usable = (0.1..=10.0).contains(&self.sharpness);
        usable
            .then_some(())
            .ok_or_else(|| Error::setting("sharpness", "it is out of range", "choose 0.1 to 10"))
    }
}

/// A fitted [`NearestMean`].
pub struct Means {
    means: DMatrix<f32>,
    sharpness: f32,
}

impl Fit<f32> for NearestMean {
    type Model = Means;

    fn fit(&self, data: &dyn Source<f32>, _: &Context) -> Result<Fitted<Means>> {
        let (targets, vectors) = (data.require_targets()?, Pool::default().features(&*data.read_all()?)?);
        let (counts, mut means) = (targets.counts(), DMatrix::zeros(vectors.nrows(), targets.classes()));
        for (vector, &class) in vectors.column_iter().zip(targets.labels()) {
            means.column_mut(class).axpy(1.0 / counts[class] as f32, &vector, 1.0);
        }
        Ok(Fitted::new(Means { means, sharpness: self.sharpness }, Trace::default()))
    }
}

impl Classifier<f32> for Means {
    fn probabilities(&self, vectors: DMatrixView<f32>) -> Result<DMatrix<f32>> {
        let mut nearness = DMatrix::from_fn(self.means.ncols(), vectors.ncols(), |class, vector| {
            (1.0 + self.means.column(class).metric_distance(&vectors.column(vector))).powf(-self.sharpness)
        });
        nearness.column_iter_mut().for_each(|mut column| column /= column.sum());
        Ok(nearness)
    }
}

impl Save for Means {
    fn save(&self) -> Result<State> {
        Ok(State::new(Self::KIND).with("sharpness", &self.sharpness).with_matrix("means", &self.means))
    }
}

impl Restore for Means {
    const KIND: &str = "example.means";

    fn restore(state: &State) -> Result<Self> {
        Ok(Self { means: state.matrix("means")?, sharpness: state.get("sharpness")? })
    }
}

const RECIPE: &str = r#"
steps = [{ kind = "compress" }, { kind = "pool" }, { kind = "nearest-mean" }]
tune = { sharpness = [1.0, 4.0], pooling = ["mean", "quantiles"] }
"#;

fn main() -> Result<()> {
    let mut catalog = sonodict::catalog();
    catalog.classifier::<NearestMean>("nearest-mean");
    let (corpus, ctx) =
        (sonodict::synthetic::Sounds::default().clips_per_class(5).corpus(0)?, Context::default());

    let own = Recipe::from_toml_with(RECIPE, &catalog)?;
    assert!(own.set("sharpness", "0")?.train(&corpus, &ctx).is_err());
    let tuned = Tuning::default().tune(&own, &corpus, &ctx)?.recipe;
    let swapped = Recipe::open_with("statistics", &catalog)?.set("classifier", "nearest-mean")?;
    let evaluate = |(name, recipe): (&str, &Recipe)| Ok((name.into(), recipe.evaluate(&corpus, &ctx)?));
    let evaluations: Result<_> = [("own", &own), ("swapped", &swapped)].into_iter().map(evaluate).collect();
    for row in Standing::rank(evaluations?)? {
        println!("{}: macro-F1 {:.3}", row.recipe, row.evaluation.macro_f1);
    }

    let (model, clip) = (tuned.train(&corpus, &ctx)?, &corpus.inputs()[0]);
    let reloaded = Model::from_bytes_with(&model.to_bytes()?, catalog.registry())?;
    assert_eq!(reloaded.predict(clip, &ctx)?, model.predict(clip, &ctx)?);
    Ok(())
}
