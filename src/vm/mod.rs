//! The stepping JVM.

pub mod config;
