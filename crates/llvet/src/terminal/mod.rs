//! The process's own streams and signals: colour, progress, requests to stop, output files, and the report.

pub mod console;
mod ending;
pub mod interrupt;
pub mod logs;
pub mod output;
pub mod progress;
pub mod refusal;
pub mod report;
mod reporter;

pub use ending::{Ending, Failure};
pub use reporter::{ColorChoice, Reporter};
