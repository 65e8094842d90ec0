//! Turns what llvet finds into diagnostics, as text and as JSON (internal to llvet).
//!
//! A tool is given a [`Reporter`], emits each [`Diagnostic`] through it, and ends with a verdict or a [`Failure`].
//! A [`Narrator`] words the findings of a run. Nothing here knows where the text goes: the reporter's owner decides.

mod abridge;
pub mod demangle;
mod diagnostic;
mod failure;
mod headline;
mod narrator;
mod render;
mod reporter;
pub mod source_map;
mod sources;
mod stack;
mod wording;

pub use diagnostic::{Detail, Diagnostic, Place, Severity};
pub use failure::Failure;
pub use narrator::Narrator;
pub use render::{Style, render};
pub use reporter::{Notice, Reporter};
pub use sources::{Author, Sources, module_name};
pub use stack::{Frame, frames};
pub use wording::{count, suggestion, visible};
