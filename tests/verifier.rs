//! The format checks and the verifier, against HotSpot.

#[path = "verifier/cases.rs"]
mod cases;
#[path = "classfile/library.rs"]
mod library;
#[path = "classfile/mutation.rs"]
mod mutation;
#[path = "verifier/oracle.rs"]
mod oracle;
mod support;

mod verifier {
    mod differential;
    mod jdk_classes;
    mod mutants;
    mod world;
}
