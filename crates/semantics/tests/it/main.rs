//! Tests of what each operation means.

mod addresses;
mod decoded;
mod domains;
mod float_environment;
mod floats;
mod harness;
mod instructions;
mod intrinsics;
mod memory;
mod native;
mod undef_sets;
