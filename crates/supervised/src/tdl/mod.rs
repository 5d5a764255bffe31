//! tdl
