//! The format checks and the verifier, against HotSpot.

#[path = "classfile/library.rs"]
mod library;
#[path = "classfile/mutation.rs"]
mod mutation;
mod support;

mod verifier {
    mod differential;
    mod jdk_classes;
    mod world;
}
