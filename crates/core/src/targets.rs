use crate::error::{Error, Result};
use crate::{check, limits};

/// The class and the group of each clip. A group is one source recording, which splits keep whole.
#[derive(Clone, Debug, PartialEq)]
pub struct Targets {
    labels: Vec<usize>,
    groups: Vec<usize>,
    classes: usize,
}

impl Targets {
    /// Labels in `0..classes`, with each clip in a group of its own.
    pub fn new(labels: Vec<usize>, classes: usize) -> Result<Self> {
        if classes > limits::CLASSES {
            let problem = format!("{classes} classes are over the limit of {}", limits::CLASSES);
            return Err(Error::data(problem, "check that the labels name classes, not clips"));
        }
        if let Some(label) = labels.iter().find(|&&label| label >= classes) {
            let problem = format!("label {label} is not one of {classes} classes");
            return Err(Error::data(problem, "number the classes from 0"));
        }
        Ok(Self { groups: (0..labels.len()).collect(), labels, classes })
    }

    /// Sets each clip's group.
    pub fn with_groups(self, groups: Vec<usize>) -> Result<Self> {
        check::one_for_each_clip("groups", groups.len(), self.labels.len())?;
        Ok(Self { groups, ..self })
    }

    /// Each clip's class.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// Each clip's group.
    pub fn groups(&self) -> &[usize] {
        &self.groups
    }

    /// The number of classes. A subset may have no clip of some of them.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The number of clips in each class.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes];
        self.labels.iter().for_each(|&label| counts[label] += 1);
        counts
    }

    /// The targets of the clips at `indices`.
    pub fn select(&self, indices: &[usize]) -> Result<Self> {
        check::indices(indices, self.labels.len())?;
        let pick = |values: &[usize]| indices.iter().map(|&index| values[index]).collect();
        Ok(Self { labels: pick(&self.labels), groups: pick(&self.groups), classes: self.classes })
    }
}
