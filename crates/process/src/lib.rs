//! The one way to find an outside tool and start it (internal to llvet).
//!
//! [`tool`] finds programs on PATH, a [`Process`] runs one to its end, and a [`Scratch`] folder holds its files. A
//! [`Background`] child runs beside llvet.
//! No command's words are ever interpreted by a shell.

mod background;
mod bequest;
pub mod cancel;
mod child;
#[cfg_attr(not(target_os = "linux"), path = "no_confinement.rs")]
mod confine;
mod inherited;
mod restrictions;
mod scratch;
pub mod tool;

pub use background::Background;
pub use bequest::Bequest;
pub use child::{Finished, MOST_OUTPUT, Process, ResourceLimits, Termination};
pub use confine::Confinement;
pub use inherited::inherited_descriptors;
pub use restrictions::Inmate;
pub use scratch::Scratch;
