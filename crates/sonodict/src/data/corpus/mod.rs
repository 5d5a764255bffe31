//! Labelled recordings and their splits.

mod measures;
mod range;
mod spectrograms;

pub(crate) use measures::Measures;
pub(crate) use spectrograms::Spectrograms;

use super::{events::EventCorpus, marks::Mark};
use measures::Measured;
use sonodict_core::labels::{keep_clips, numbered};
use sonodict_core::{Context, Error, Result, Source, Targets};
use sonodict_io::{Columns, Dataset, Split, expand_inputs};
use sonodict_model::{FrontEnd, Input, Reading};
use sonodict_pipeline::stratified_folds;
use spectrograms::Request;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// Labelled clips, with the splits to score on. It keeps the spectrograms that it has computed, so a
/// second recipe with the same front end reads nothing again.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # std::env::set_current_dir(&folder)?;
/// # for (class, clip) in ["dog", "rain"].into_iter().flat_map(|class| (0..5).map(move |clip| (class, clip))) {
/// #     std::fs::create_dir_all(format!("sounds/{class}"))?;
/// #     let values = sonodict_core::DMatrix::from_fn(12, 40, |band, frame| ((band * class.len() + frame * clip) % 7) as f32);
/// #     sonodict::io::npy::write(format!("sounds/{class}/{clip}.npy"), values.as_view())?;
/// # }
/// use sonodict::{Context, Corpus, Recipe};
///
/// let corpus = Corpus::open("sounds")?;
/// let evaluation = Recipe::named("default")?.evaluate(&corpus, &Context::default())?;
/// println!("accuracy {:.3}", evaluation.accuracy);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Corpus {
    inputs: Vec<Input>,
    names: Vec<String>,
    classes: Vec<String>,
    targets: Targets,
    splits: Splits,
    reading: Reading,
    backgrounds: Vec<Input>,
    /// The data set's warnings, which wait here for the first call that has a context.
    warnings: Mutex<Vec<String>>,
    measures: OnceLock<Measured>,
    computed: Mutex<Vec<Arc<Spectrograms>>>,
}

impl Clone for Corpus {
    /// The clone shares the spectrograms that have been computed.
    fn clone(&self) -> Self {
        Self {
            inputs: self.inputs.clone(),
            names: self.names.clone(),
            classes: self.classes.clone(),
            targets: self.targets.clone(),
            splits: self.splits.clone(),
            reading: self.reading.clone(),
            backgrounds: self.backgrounds.clone(),
            warnings: Mutex::new(self.warnings.lock().unwrap_or_else(PoisonError::into_inner).clone()),
            measures: OnceLock::new(),
            computed: Mutex::new(self.computed.lock().unwrap_or_else(PoisonError::into_inner).clone()),
        }
    }
}

#[derive(Clone)]
enum Splits {
    Given(Vec<Split>),
    Folds(usize),
}

impl Corpus {
    /// Clips and their labels. Each clip is a group of its own, and there are five folds.
    pub fn new(inputs: Vec<Input>, labels: &[impl AsRef<str>]) -> Result<Self> {
        if inputs.len() != labels.len() {
            let problem = format!("there are {} labels for {} clips", labels.len(), inputs.len());
            return Err(Error::shape(problem, "give one for each clip"));
        }
        let (classes, labels) = numbered(labels.iter().map(AsRef::as_ref));
        let name = |(index, input): (usize, &Input)| match input {
            Input::File(path) => path.display().to_string(),
            _ => format!("clip {index}"),
        };
        Ok(Self {
            names: inputs.iter().enumerate().map(name).collect(),
            inputs,
            targets: Targets::new(labels, classes.len())?,
            classes,
            splits: Splits::Folds(5),
            reading: Reading::default(),
            backgrounds: Vec::new(),
            warnings: Mutex::default(),
            measures: OnceLock::new(),
            computed: Mutex::default(),
        })
    }

    /// A folder with a subfolder for each class, a manifest, or a published data set as downloaded.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_dataset(&Dataset::open(path, &Columns::default())?)
    }

    /// A data set for a one-class recipe. It may also be a file, a folder or a manifest with no labels, whose
    /// clips all get the label `normal`.
    pub fn open_one_class(path: impl AsRef<Path>, columns: &Columns) -> Result<Self> {
        let path = path.as_ref();
        // Data with labels that fails to open is faulty, and must not pass for data without them.
        match Dataset::open(path, columns).map(Some).or_else(|_| Dataset::open_if_labelled(path, columns))? {
            Some(dataset) => Self::from_dataset(&dataset),
            None => {
                let files = expand_inputs(&[path.into()], columns)?;
                let labels = vec!["normal"; files.len()];
                Self::new(files.into_iter().map(|file| file.path.into()).collect(), &labels)
            }
        }
    }

    /// The clips, groups and splits of a data set.
    pub fn from_dataset(dataset: &Dataset) -> Result<Self> {
        let entries = dataset.entries();
        let labels: Vec<_> = entries.iter().map(|entry| &dataset.classes()[entry.class]).collect();
        let mut corpus =
            Self::new(entries.iter().map(|entry| entry.path.as_path().into()).collect(), &labels)?;
        corpus.names = entries.iter().map(|entry| entry.name.clone()).collect();
        corpus.warnings = Mutex::new(dataset.warnings().to_vec());
        corpus.targets = corpus.targets.with_groups(dataset.targets().groups().to_vec())?;
        if dataset.splits().is_empty() { Ok(corpus) } else { corpus.with_splits(dataset.splits().to_vec()) }
    }

    /// Names each clip's source recording, which folds keep on one side.
    pub fn with_groups(self, groups: &[impl AsRef<str>]) -> Result<Self> {
        let targets = self.targets.with_groups(numbered(groups.iter().map(AsRef::as_ref)).1)?;
        Ok(Self { targets, computed: Mutex::default(), ..self })
    }

    /// Scores on these splits, which may overlap.
    pub fn with_splits(self, splits: Vec<Split>) -> Result<Self> {
        for split in &splits {
            self.targets.select(&split.train).and(self.targets.select(&split.test))?;
        }
        Ok(Self { splits: Splits::Given(splits), measures: OnceLock::new(), ..self })
    }

    /// Scores on this many grouped, stratified folds, in place of any splits that the data came with.
    #[must_use]
    pub fn with_folds(self, folds: usize) -> Self {
        Self { splits: Splits::Folds(folds), measures: OnceLock::new(), ..self }
    }

    /// Adds the clips of `test`, and makes one split that trains on the present clips and scores on those.
    pub fn with_test(self, test: Self) -> Result<Self> {
        let labels =
            [&self, &test].map(|part| part.targets.labels().iter().map(|&class| part.classes[class].clone()));
        let labels: Vec<String> = labels.into_iter().flatten().collect();
        let (train, all) = (self.len(), labels.len());
        let first_new = self.targets.groups().iter().max().map_or(0, |last| last + 1);
        let groups =
            self.targets.groups().iter().copied().chain(test.targets.groups().iter().map(|g| first_new + g));
        let mut both = Self::new([self.inputs, test.inputs].concat(), &labels)?;
        both.targets = both.targets.with_groups(groups.collect())?;
        both.backgrounds = self.backgrounds;
        both.names = [self.names, test.names].concat();
        both.warnings =
            Mutex::new([self.warnings, test.warnings].map(|w| w.into_inner().unwrap_or_default()).concat());
        both.with_reading(self.reading).with_splits(vec![Split::new(
            "test",
            (0..train).collect(),
            (train..all).collect(),
        )])
    }

    /// Sets how the clips are read.
    #[must_use]
    pub fn with_reading(self, reading: Reading) -> Self {
        Self { reading, measures: OnceLock::new(), computed: Mutex::default(), ..self }
    }

    /// Gives recordings of the places where the model will be used, without the sounds of its classes. An
    /// `augment` step with a `noise-share`, as in the `robust` recipe, mixes them in, and so do stress tests.
    #[must_use]
    pub fn with_backgrounds(self, backgrounds: Vec<Input>) -> Self {
        Self { backgrounds, computed: Mutex::default(), ..self }
    }

    /// Just the clips with this label, as a one-class recipe takes them.
    pub fn only(&self, label: &str) -> Result<Self> {
        let class = self.class_named(label)?;
        let kept = Vec::from_iter((0..self.len()).filter(|&clip| self.targets.labels()[clip] == class));
        let mut only = Self::new(
            kept.iter().map(|&clip| self.inputs[clip].clone()).collect(),
            &vec![label; kept.len()],
        )?;
        only.names = kept.iter().map(|&clip| self.names[clip].clone()).collect();
        only.targets = only.targets.with_groups(self.targets.select(&kept)?.groups().to_vec())?;
        only.warnings =
            Mutex::new(self.warnings.lock().unwrap_or_else(PoisonError::into_inner).drain(..).collect());
        Ok(only.with_reading(self.reading.clone()).with_backgrounds(self.backgrounds.clone()))
    }

    /// The same clips, with their labels numbered as in a model's `classes`.
    pub(crate) fn with_classes(&self, classes: &[String]) -> Result<Self> {
        let number = |label: &String| {
            let problem = format!("the model has no class `{label}`");
            let unknown = || Error::data(problem, format!("give clips of {}", classes.join(", ")));
            classes.iter().position(|class| class == label).ok_or_else(unknown)
        };
        let numbers = self.classes.iter().map(number).collect::<Result<Vec<_>>>()?;
        let labels = self.targets.labels().iter().map(|&label| numbers[label]).collect();
        let targets = Targets::new(labels, classes.len())?.with_groups(self.targets.groups().to_vec())?;
        Ok(Self { targets, classes: classes.to_vec(), computed: Mutex::default(), ..self.clone() })
    }

    /// The clips as recordings whose label is a tag. It passes on the warnings of the data set.
    pub(crate) fn tagged(&self, ctx: &Context) -> Result<EventCorpus> {
        self.warnings
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .drain(..)
            .for_each(|warning| ctx.warn(warning));
        let tags = self.targets.labels().iter().map(|&label| vec![Mark::tag(&self.classes[label])]);
        let corpus = EventCorpus::from_marks(self.inputs.iter().cloned().zip(tags).collect())?;
        Ok(corpus
            .with_groups(self.targets.groups())?
            .with_reading(self.reading.clone())
            .with_backgrounds(self.backgrounds.clone()))
    }

    pub(crate) fn class_named(&self, label: &str) -> Result<usize> {
        self.classes.iter().position(|class| class == label).ok_or_else(|| {
            Error::setting(
                "normal",
                format!("no clip has the label `{label}`"),
                format!("choose from {}", self.classes.join(", ")),
            )
        })
    }

    /// The number of clips.
    pub fn len(&self) -> usize {
        self.inputs.len()
    }

    /// Whether there is no clip.
    pub fn is_empty(&self) -> bool {
        self.inputs.is_empty()
    }

    /// The clips.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// Each clip's path as its data set gives it, or `clip N` for one in memory.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The labels: whole numbers by value, and then other text by code point.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// Each clip's class and group.
    pub fn targets(&self) -> &Targets {
        &self.targets
    }

    /// The splits to score on. It warns of any that would mislead.
    pub fn splits(&self, ctx: &Context) -> Result<Vec<Split>> {
        let splits = self.splits_unchecked(ctx)?;
        if splits.is_empty() {
            return Err(Error::data("there is no split to score on", "give at least one"));
        }
        for Split { name, train, test, .. } in &splits {
            let (train, test) = (self.targets.select(train)?, self.targets.select(test)?);
            let counts = train.counts();
            if test.labels().is_empty() || counts.iter().filter(|&&count| count > 0).count() < 2 {
                let problem = format!("fold {name} has no test clip, or fewer than two classes to train on");
                return Err(Error::data(problem, "add clips from more recordings, or change the folds"));
            }
            for class in BTreeSet::from_iter(test.labels()).into_iter().filter(|&&class| counts[class] == 0) {
                ctx.warn(format!(
                    "fold {name} has no training clip of `{}`, so it cannot predict it",
                    self.classes[*class]
                ));
            }
            let shared =
                BTreeSet::from_iter(train.groups()).intersection(&BTreeSet::from_iter(test.groups())).count();
            if shared > 0 {
                ctx.warn(format!("fold {name} has {shared} groups on both sides, which inflates its score"));
            }
        }
        Ok(splits)
    }

    pub(crate) fn splits_unchecked(&self, ctx: &Context) -> Result<Vec<Split>> {
        Ok(match &self.splits {
            Splits::Given(splits) => splits.clone(),
            Splits::Folds(folds) => stratified_folds(&self.targets, *folds, ctx)?,
        })
    }

    /// The spectrograms with their targets. One error lists every clip that cannot be read.
    pub fn clips(&self, front_end: &FrontEnd, ctx: &Context) -> Result<Arc<dyn Source<f32>>> {
        Ok(self.spectrograms(front_end, ctx)?)
    }

    pub(crate) fn spectrograms(&self, front_end: &FrontEnd, ctx: &Context) -> Result<Arc<Spectrograms>> {
        let front_end = &self.fitted(front_end);
        let computed = || self.computed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = computed().iter().find(|spectrograms| spectrograms.serve(front_end)) {
            return Ok(found.clone());
        }
        let (spectrograms, faults) = self.compute(front_end, ctx)?;
        Error::all(faults.into_values().collect())?;
        let spectrograms = Arc::new(spectrograms);
        computed().push(spectrograms.clone());
        Ok(spectrograms)
    }

    /// The spectrograms of the clips that can be read, and what is wrong with each of the others.
    fn compute(&self, front_end: &FrontEnd, ctx: &Context) -> Result<(Spectrograms, BTreeMap<usize, Error>)> {
        self.warnings
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .drain(..)
            .for_each(|warning| ctx.warn(warning));
        if self.is_empty() {
            return Err(Error::data("there are no clips", "give at least one"));
        }
        self.measured().check_range(front_end, ctx);
        let Self { inputs, names, targets, reading, backgrounds, .. } = self;
        Spectrograms::compute(&Request { inputs, names, targets, reading, backgrounds }, front_end, ctx)
    }

    /// `front_end`, with the settings that follow the sample rate fixed for these clips.
    pub(crate) fn fitted(&self, front_end: &FrontEnd) -> FrontEnd {
        /// For arrays, which skip the front end, and for files that cannot be read.
        const ANY_RATE_HZ: u32 = 44_100;
        front_end.clone().for_rate(self.measures().rate_hz.map_or(ANY_RATE_HZ, |hz| hz as u32))
    }

    /// What the rules of a recipe follow.
    pub(crate) fn measures(&self) -> Measures {
        self.measured().measures
    }

    /// Only the clips that some split trains on are measured.
    fn measured(&self) -> &Measured {
        self.measures.get_or_init(|| {
            let clips: BTreeSet<usize> = match &self.splits {
                Splits::Given(splits) => {
                    splits.iter().flat_map(|split| split.train.iter().copied()).collect()
                }
                Splits::Folds(_) => (0..self.len()).collect(),
            };
            Measured::of(&Vec::from_iter(clips.iter().map(|&clip| &self.inputs[clip])), &self.reading)
        })
    }

    /// Reads every clip, leaves out those that cannot be read, and returns what was wrong with them. A
    /// class or a split that this empties is dropped, with a warning.
    pub fn skip_unreadable(&mut self, front_end: &FrontEnd, ctx: &Context) -> Result<Vec<Error>> {
        let (mut spectrograms, faults) = self.compute(&self.fitted(front_end), ctx)?;
        let kept: Vec<usize> = (0..self.len()).filter(|clip| !faults.contains_key(clip)).collect();
        if kept.is_empty() {
            return Error::all(faults.into_values().collect()).map(|()| Vec::new());
        }
        self.inputs = kept.iter().map(|&clip| std::mem::replace(&mut self.inputs[clip], "".into())).collect();
        self.names = kept.iter().map(|&clip| self.names[clip].clone()).collect();
        let splits = if let Splits::Given(splits) = &mut self.splits { splits } else { &mut Vec::new() };
        keep_clips(&kept, &mut self.targets, &mut self.classes, splits)?
            .iter()
            .for_each(|warning| ctx.warn(warning));
        spectrograms.targets = self.targets.clone();
        self.computed = Mutex::new(vec![Arc::new(spectrograms)]);
        Ok(faults.into_values().collect())
    }

    pub(crate) fn require_two_classes(&self) -> Result<()> {
        let labels = self.targets.labels();
        match labels.first() {
            None => Err(Error::data("there are no clips", "give clips of two classes or more")),
            Some(&first) if labels.iter().all(|&label| label == first) => Err(Error::data(
                format!("there is a single class, `{}`", self.classes[first]),
                "add clips of a second class, or choose the recipe `novelty`",
            )),
            Some(_) => Ok(()),
        }
    }
}
