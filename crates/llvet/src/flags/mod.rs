//! The groups of flags that several commands share, and what each stands for in the libraries.

mod compilers;
mod program;
mod settings;

pub use compilers::{Bounds, ComparisonArgs};
pub use program::ProgramFlags;
pub use settings::{Deny, Engine, SettingFlags};
