//! consistent
