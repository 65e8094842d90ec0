//! Programs run against the library: written as IR, or compiled from `tests/programs`.

mod cxx;
mod files;
mod harness;
mod misuse;
mod native;
mod rust;
mod threads;
