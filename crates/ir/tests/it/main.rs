//! Tests of the crate through its public interface.

mod saved_files;
mod verifier_cases;
mod verifier_in_memory;
