//! Tests of the crate through its public interface.

mod bitcode;
mod bitcode_writer;
mod limits;
mod linking;
mod model;
mod reading;
mod recovery;
mod releases;
mod text;
mod verifier_cases;
mod verifier_in_memory;
