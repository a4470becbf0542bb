//! Class files as people read them. Nothing here runs Java code or knows of a terminal.
//!
//! A [`catalog`] has the classes of some targets. Each one's bytes make a [`tree`], which all the rest reads: [`javap`]
//! and [`json`] print it; [`describe`], [`links`] and [`listing`] put it into words for the screen; and [`search`],
//! [`duplicates`] and [`diff`] work across classes.

pub mod catalog;
pub mod declaration;
pub mod describe;
pub mod diff;
pub mod disassemble;
pub mod duplicates;
pub mod flags;
pub mod fuzzy;
mod glossary;
pub mod javap;
pub mod json;
pub mod links;
pub mod listing;
pub mod opcodes;
pub mod search;
pub mod signature;
pub mod text;
pub mod tree;
pub mod uses;
