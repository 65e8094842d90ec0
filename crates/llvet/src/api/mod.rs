//! The library, but for building. The folders beside this one belong to the command, which sees only what is public.

mod event;
#[cfg(feature = "load")]
pub mod load;
#[cfg(feature = "run")]
pub mod rules;
#[cfg(feature = "run")]
pub mod run;
pub mod text;
#[cfg(feature = "tools")]
pub mod tools;
mod watcher;

pub use event::{Event, Progress};
