//! The groups of flags that several commands share, and what each stands for in the library.

mod compilers;
mod program;
mod reports;
mod settings;
mod values;

pub use compilers::{Bounds, ComparisonArgs};
pub use program::ProgramFlags;
pub use reports::ReportFlags;
pub use settings::{Deny, Engine, SettingFlags};
pub use values::{parse_count, parse_release, parse_seconds};
