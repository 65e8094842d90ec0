//! The records that promises about memory need. `state` decides what they mean for an access.
//!
//! | promise | record |
//! |---|---|
//! | about one pointer argument: `noalias`, `captures`, `readonly`, `initializes`, ... | a *scope* on the object |
//! | about all that a call does: `memory(...)`, `nofree` | a *region* of the thread |
//! | a `noalias` result | a log on the object, for the caller |
//! | `!invariant.load`, `llvm.invariant.start` | ranges of the object |
//! | `!alias.scope` and `!noalias` | a log for each call |
//! | `llvm.loop.parallel_accesses` | a log for each run of the loop |
//! | `!tbaa` | the tag of each byte's last store |

mod alias_classes;
mod alias_log;
mod byte_set;
mod captures;
mod folded;
mod footprints;
mod invariants;
mod iterations;
mod journal;
mod line;
mod lineage;
mod region;
mod results;
mod scope;
mod scope_list;
mod stored_types;
mod tracking;

pub use alias_classes::{AliasClasses, BLOCK_SCOPE, ClassScopes, Declarations, LoggedAccess, Overlap, RivalClass};
pub use alias_log::{AliasLog, AliasLogs, PlainLog};
pub use byte_set::runs;
pub(crate) use captures::RecentCaptures;
pub use footprints::{Footprints, ScopedTouch};
pub(crate) use invariants::Vow;
pub use iterations::{Dependence, IterationLog};
pub use journal::Touch;
pub use lineage::Lineage;
pub use region::Effects;
pub(crate) use region::{Objection, Regions};
pub(crate) use results::ResultLog;
pub use scope::{ArgumentPromises, Departure, Route, Scope};
pub(crate) use stored_types::StoredTypes;
pub use tracking::{Shortcuts, Tracking};
