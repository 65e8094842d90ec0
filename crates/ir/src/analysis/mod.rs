//! Facts about a function's control flow. They describe the function as it was: recompute them after changing edges.

mod cfg;
mod dominators;

pub use cfg::Cfg;
pub use dominators::DominatorTree;
