//! Programs run against the library: written as IR, or compiled from `tests/programs`.

mod aarch64;
mod allocator;
mod cxx;
mod files;
mod harness;
mod mappings;
mod maths;
mod misuse;
mod native;
mod posix;
mod refusals;
mod rust;
mod stream_misuse;
mod system;
mod targets;
mod threads;
