//! The operations that functions are translated to, the registers that they work on, and the tables that they index.

mod calls;
mod check;
mod code;
mod op;
mod packer;
pub(crate) mod registers;
mod speculated;

pub(crate) use calls::{HostSite, Link, LinkedSite, ScopedSite};
pub(crate) use check::Check;
pub(crate) use code::{Code, Edge, Fallback, Listed, LoggedBulk, OpSource};
pub(crate) use op::{
    Alloca, Binary, Branch, Bulk, FloatOp, Indexed, LaneOp, Lanes, LogAccess, Near, Op, PointerStep, Reg, Requirement,
    commutes,
};
pub(crate) use packer::{Packer, width_of};
pub(crate) use speculated::Speculated;
