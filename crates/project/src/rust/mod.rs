//! Cargo's builds: `cargo llvet`, and a package as an input.
//!
//! Cargo does all that it would for the user, in a folder of llvet's own. It starts [scripts](tools) in place of its
//! compilers, so the program's crates and their C become IR, and llvet is their [linker](link).

mod arguments;
mod cargo;
mod linker;
mod package;
mod tools;

pub use self::cargo::{CargoBuild, CargoCommand, CargoTask};
pub use self::linker::link;
pub use self::package::build_package;
