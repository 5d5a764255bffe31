//! Matrix and vector kernels for the sonodict crates.

mod apportion;
mod columns;
mod decompose;
mod dispatch;
mod element;
mod elementary;
mod gaussian;
mod multiply;
mod norm;
mod operand;
mod prefetch;
mod product;
mod resample;
mod seeding;
mod softmax;
mod stopping;
mod transpose;
mod vector;

pub use crate::{dispatched, vectorized};
pub use apportion::{apportion, excess};
pub use columns::{columns_of, columns_of_mut};
pub use decompose::*;
pub use dispatch::{dispatch, for_each_instruction_set, vectorized};
pub use element::Element;
pub use gaussian::gaussian_from_products;
pub use norm::{length, normalize, normalize_columns, squared_distance};
pub use operand::{MatMut, MatRef, view, view_mut};
pub use prefetch::prefetch;
pub use product::{copied, gemm, gemm_add, product, sum_blocks};
pub use pulp::{self, Simd, WithSimd};
pub use resample::{Filter, combine_columns, resample};
pub use seeding::kmeans_plus_plus;
pub use softmax::{cross_entropy, softmax, softmax_columns};
pub use stopping::{Budget, Stopping};
pub use transpose::transpose;
pub use vector::{Vector, axpy, dot};
