//! Tests written in the comments of IR files: reading them, and judging each (internal to llvet).

mod assertion;
mod directives;
mod expectation;
mod part;
mod refinement;
mod tester;

pub use tester::{Tally, Tester, test_files_at};
