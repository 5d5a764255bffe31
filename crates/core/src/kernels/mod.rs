//! Matrix and vector kernels for the sonodict crates.

mod decompose;
mod dispatch;
mod element;
mod elementary;
mod prefetch;
mod product;
mod vector;

pub use decompose::*;
pub use dispatch::{dispatch, for_each_instruction_set, vectorized};
pub use element::Element;
pub use faer::{MatMut, MatRef};
pub use prefetch::prefetch;
pub use product::{copied, gemm, gemm_add, product, sum_blocks, view, view_mut};
pub use pulp::{self, Simd, WithSimd};
pub use vector::{Vector, axpy, dot, length};
