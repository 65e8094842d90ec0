//! The set of a program's behaviours, found by running it again and again with other choices (internal to llvet).
//!
//! An [`Odometer`] enumerates choices, and an [`AddressWatcher`] notices what no enumeration can cover: a run that
//! depends on where its objects lie. A [`Search`] uses both, and so does the testing of compilers. A [`Replay`]
//! file stores the choices of one run.

mod addresses;
mod choices;
mod replay;
mod search;

pub use addresses::AddressWatcher;
pub use choices::Odometer;
pub use replay::{Decision, Follower, Replay};
pub use search::{Behaviour, Budget, Exploration, Search};
