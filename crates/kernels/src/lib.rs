//! The loops that sonodict tunes, for the scalar type [`Real`].
//!
//! A kernel is written once over [`Vector`], and [`dispatch`] picks its instruction set at run time. Work on several
//! threads is cut at fixed sizes and summed in a fixed order, so no result depends on their number.
//!
//! | Feature | Adds |
//! |---|---|
//! | `linalg` | Matrix products, eigenvectors and Cholesky factors, by faer. |
//! | `threads` | Rayon behind [`parallel`]. Without it, all runs on the calling thread. |

mod apportion;
#[cfg(feature = "linalg")]
mod cholesky;
mod dispatch;
#[cfg(feature = "linalg")]
mod eigen;
mod element;
mod elementary;
mod error;
mod gaussian;
mod norm;
#[cfg(feature = "linalg")]
mod operand;
pub mod parallel;
mod prefetch;
#[cfg(feature = "linalg")]
mod product;
mod random;
mod real;
mod resample;
mod rounded;
mod seeding;
mod softmax;
mod transpose;
mod vector;

pub use apportion::{apportion, excess};
#[cfg(feature = "threads")]
pub use dispatch::for_each_instruction_set;
pub use dispatch::{dispatch, vectorized};
pub use element::Element;
pub use error::NumericalError;
pub use gaussian::gaussian_from_products;
pub use norm::{length, normalize, normalize_columns, peak, squared_distance};
pub use parallel::sum_blocks;
pub use prefetch::prefetch;
pub use pulp::{self, Simd, WithSimd};
pub use random::Random;
pub use real::{Real, is_single, same_type};
pub use resample::{Filter, combine_columns, resample};
pub use rounded::Rounded;
pub use seeding::kmeans_plus_plus;
pub use softmax::{cross_entropy, softmax, softmax_columns};
pub use transpose::{copied, transpose};
pub use vector::{Vector, axpy, dot};
#[cfg(feature = "linalg")]
pub use {
    cholesky::{Cholesky, whitener},
    eigen::{leading_eigen, symmetric_eigen},
    faer::{MatMut, MatRef},
    operand::{columns_of, columns_of_mut, view, view_mut},
    product::{gemm, gemm_add, product},
};
