//! Tests of generated programs. `LLVET_SEEDS=A..B` makes the tests that go through seeds take those instead.

mod coverage;
mod findings;
mod harness;
mod llvm;
mod running;
