/// The clips to train on and the clips to test on, by index. Splits of one set may overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Split {
    /// What the data set calls it, such as `1`.
    pub name: String,
    /// The clips to train on.
    pub train: Vec<usize>,
    /// The clips to test on.
    pub test: Vec<usize>,
}

impl Split {
    /// A split of any two lists.
    pub fn new(name: impl Into<String>, train: Vec<usize>, test: Vec<usize>) -> Self {
        Self { name: name.into(), train, test }
    }
}
