//! What passes ask about a function. Only the control flow is computed ahead; all else is answered on demand, within
//! a budget, and the answer on running out is always the one that allows less.

pub mod address;
pub mod conditions;
pub mod effects;
pub mod fact;
pub mod flow;
mod known_bits;
pub mod memory;
pub mod range;
pub mod speculation;
pub mod values;
