//! Tests of what each operation means.

mod addresses;
mod domains;
mod floats;
mod harness;
mod instructions;
mod intrinsics;
mod memory;
mod native;
mod undef_sets;
