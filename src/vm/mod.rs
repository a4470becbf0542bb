//! The stepping JVM.

pub mod config;
pub mod format;
pub mod verifier;
