//! Sizes past which input is refused before anything is allocated. All lie far above real use.

/// Atoms in a dictionary, components, clusters or units in a layer.
pub const ATOMS: usize = 16_384;
/// Atoms or frames that a learner takes even where the data has far fewer columns to fill them.
pub const SIZE_ON_ANY_DATA: usize = 4096;
/// Bands in a spectrogram.
pub const BANDS: usize = 16_384;
/// Values in one array, and so in one matrix held in memory.
pub const ARRAY_VALUES: u64 = 1 << 32;
/// Bytes in a model file.
pub const MODEL_BYTES: u64 = 8 << 30;
/// Channels in an audio file.
pub const CHANNELS: usize = 64;
/// The lowest sample rate, in Hz.
pub const LOWEST_RATE_HZ: u32 = 100;
/// The highest sample rate, in Hz.
pub const HIGHEST_RATE_HZ: u32 = 1_536_000;
/// Classes in a data set.
pub const CLASSES: usize = 10_000;
