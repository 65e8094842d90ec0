//! Which objects exist, and where they lie (LangRef, "Allocated Objects").

mod exposure;
mod object;
mod observer;
mod pages;
mod released;
mod space;
mod stack;
mod table;
mod tracked;

pub use object::{Life, Object, ObjectKind, Watchers};
pub use observer::{Observer, Watch};
pub(crate) use pages::Usage;
pub use pages::{Mirror, PAGE_SIZE, Pages, Protection, intersection};
pub use space::AddressSpace;
pub(crate) use space::{GRAIN, Span, exactly_aligned};
pub use stack::{Local, Stack, StackRequest};
pub use table::Objects;
