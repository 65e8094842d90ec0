//! Tests of the engines alone, with a host that has no library.

mod alias_scopes;
mod arithmetic;
mod block_order;
mod compiled;
mod deep_promises;
mod harness;
mod promises;
mod target;
mod variables;
