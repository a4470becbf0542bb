//! A terminal debugger for Java class loading. `docs/architecture.md` is the map.

pub mod classfile;
pub mod classpath;
pub mod cli;
pub mod debugger;
pub mod explorer;
pub mod findings;
pub mod launch;
pub mod report;
pub mod tui;
pub mod vm;
