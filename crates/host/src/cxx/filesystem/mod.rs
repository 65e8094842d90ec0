//! `<filesystem>`. Paths are worked on as bytes, and the operations go through the C library, as libstdc++'s do.

mod copy;
pub(super) mod error;
pub(super) mod iterator;
mod lexical;
pub(super) mod operations;
pub(super) mod owner;
pub(super) mod path;
mod status;
mod tree;
