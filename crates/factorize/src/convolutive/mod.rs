//! convolutive
