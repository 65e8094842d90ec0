//! Facts about a function's control flow and statepoints. They describe the function as it was: recompute them after
//! changing it.

mod cfg;
mod dominators;
pub(crate) mod relocations;

pub use cfg::Cfg;
pub use dominators::DominatorTree;
pub use relocations::relocated_pointers;
