//! Time-frequency representations of sound, in `f32` and `f64`.
//!
//! | Transform | Gives | Inverse | Live |
//! |---|---|---|---|
//! | [`Stft`] | Complex spectra, for any window, hop and length | Exact | Both ways |
//! | [`Cqt`] | Magnitudes in bands of equal pitch, with constant or variable Q | | Yes |
//! | [`InvertibleCqt`] | Complex values in such bands | Exact | |
//! | [`Mel`] | Magnitudes in mel bands | | Yes |
//!
//! Settings make a plan for a sample rate, and the plan transforms clips or starts a stream. Streams can run in an
//! audio callback. The other types are [stages](Stage) and [featurizers](Featurizer) that compress, slice and
//! describe spectrograms.
//!
//! ```
//! use sonodict_tfr::{Mel, Mfcc, Stage};
//!
//! let samples: Vec<f32> = (0..16_000).map(|n| (0.1 * n as f32).sin()).collect();
//! let bands = Mel::default().bands(40).hop_seconds(0.01).plan(16_000)?.transform(&samples)?;
//! let cepstra = Mfcc::default().coefficients(13).transform_matrix(bands.as_view())?;
//! assert_eq!(cepstra.shape(), (3 * 13, 100));
//! # Ok::<(), sonodict_tfr::Error>(())
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `threads` (default) | Stages share their clips among the threads of the current rayon pool. |
//! | `serde` (default) | Settings can be serialised, saved and restored. |
//! | `format` | The bytes of a model file. It needs a C compiler. |
//! | `ndarray` | Arrays of ndarray as input. |

#![forbid(unsafe_code)]

mod audio;
mod describe;
mod fourier;
mod front;
mod invertible;
mod shape;
mod stft;
mod window;

pub use describe::{Coarsen, Describe, Descriptor, DropSilence, Level, Patches, Segments, TimeScales, Weigh};
pub use front::{Cqt, CqtMode, Mel, Plan, Stream};
pub use invertible::{InvertibleCqt, InvertibleCqtPlan};
pub use realfft::num_complex::Complex;
pub use shape::{Compress, Compression, HogSpd, Mfcc, Resize, Slice};
#[cfg(feature = "format")]
pub use sonodict_core::format;
pub use sonodict_core::prelude::*;
pub use stft::{InverseStftStream, SoftMasks, Stft, StftFilter, StftPlan, StftStream};
pub use window::Window;
