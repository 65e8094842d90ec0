//! What a run can find (internal to llvet).
//!
//! A [`Finding`] is a [`Fault`] with the calls that were active and [`Remark`]s on other places. All of it is data:
//! whoever needs to know what happened matches on that, and the English comes only from the `Display` implementations.

mod fault;
mod finding;
mod library;
mod memory;
mod note;
mod outcome;
mod subject;

pub use fault::{BrokenValue, CallProblem, Fault, Limit, NotDereferenceable, Taint};
pub use finding::{Finding, Remark, Site, Suppressible};
pub use library::{is_library_file, source_path};
pub use memory::{EarlierAccess, MemoryFault, Problem};
pub use note::{Hop, Note};
pub use outcome::{Outcome, Run};
pub use subject::{Action, Allocator, Bytes, CollectorUse, DescribedObject, Mode, ObjectName, Place, Promiser, Role};
