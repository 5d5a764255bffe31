//! The penalties of sparse coding.

use sonodict_core::{Result, Settings, check, parameters};

parameters! {
    optional_serde;
    /// The elastic net: for a column `v` and a dictionary `W`, the code `h` that minimises
    /// `1/2 |v - Wh|^2 + sparsity |h|_1 + ridge/2 |h|^2`, with `h >= 0` unless `signed`. With no penalty
    /// it is nonnegative least squares.
    ///
    /// A code of `s` active atoms costs about `atoms (rows + s^2)` multiplications, and is exact up to
    /// rounding. The method is the active set of Lawson and Hanson, *Solving Least Squares Problems*, 1974.
    ///
    /// ```
    /// # use sonodict_factorize::{DMatrix, ElasticNet};
    /// let coder = ElasticNet::default().sparsity(0.5).coder(DMatrix::<f32>::identity(3, 3))?;
    /// let codes = coder.encode(DMatrix::from_vec(3, 1, vec![2.0, 0.25, -1.0]).as_view())?;
    /// assert_eq!(codes.as_slice(), [1.5, 0.0, 0.0]);
    /// # Ok::<(), sonodict_factorize::Error>(())
    /// ```
    pub struct ElasticNet {
        /// The weight of the L1 penalty, in the data's units when atoms have unit length.
        sparsity: f64 = 0.0,
        /// The weight of the squared penalty.
        ridge: f64 = 0.0,
        /// Whether activations may be negative.
        signed: bool = false,
    }
}

impl Settings for ElasticNet {
    fn check(&self) -> Result<()> {
        check::not_negative("sparsity", self.sparsity)?;
        check::not_negative("ridge", self.ridge)
    }
}
