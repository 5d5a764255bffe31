//! From a file's bytes to its samples. `reader` is the entry, and each container or codec that needs a repair
//! has a file.

mod aac;
mod codec;
mod container;
mod decoder;
mod errors;
mod flac;
mod frames;
mod mp4;
mod ogg;
mod opus;
mod parts;
mod pcm;
pub(crate) mod reader;
mod section;
mod stream;
mod sun;
mod timeline;
mod track;
mod vorbis;
mod wav;
mod webm;

#[cfg(test)]
mod tests;
