//! The operations that functions are translated to, the registers that they work on, and the tables that they index.

mod calls;
mod check;
mod code;
mod lanes;
mod op;
mod packer;
pub(crate) mod registers;
mod shapes;
mod speculated;

pub(crate) use calls::{ByValue, HostSite, Link, LinkedSite, PromisedArgument, ScopedSite, VariadicCall};
pub use check::Check;
pub use code::Rival;
pub(crate) use code::{Code, Edge, Fallback, Listed, LoggedBulk, OpSource, ThreadLocal};
pub use lanes::{FloatOp, FloatTask, Fusion, LaneOp};
pub(crate) use lanes::{Kernel, LaneRegisters, Lanes};
pub use op::Reg;
pub(crate) use op::{
    Alloca, Binary, Branch, Bulk, Exchange, Indexed, LogAccess, Near, Op, PointerStep, Requirement, commutes,
};
pub(crate) use packer::{Packer, width_of};
pub(crate) use shapes::{Part, PartKind, Shape};
pub(crate) use speculated::Speculated;
