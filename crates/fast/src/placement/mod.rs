//! Decides where each value of a function lives: in a register, or nowhere because its users work it out.

mod allocate;
mod coalesce;
mod plan;

pub(crate) use allocate::{Home, Homes, MOST_LANES, constant_lane, member_offset};
pub(crate) use coalesce::loop_depths;
pub(crate) use plan::{Plan, address_of};
