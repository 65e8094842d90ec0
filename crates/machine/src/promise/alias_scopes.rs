//! Accesses that `!alias.scope` and `!noalias` set apart. `scope_history` finds them; this reports them.

use llvet_semantics::{Rule, Stop};

use super::scope_history::{Overlap, ScopeHistory};
use crate::analysis::ScopedAccess;
use crate::machine::{Engine, Machine};
use crate::memory::{Access, Slot};
use crate::trace::{Point, Trace};

impl<E: Engine> Machine<'_, E> {
    fn scope_history(&mut self) -> &mut ScopeHistory {
        self.thread.histories.of(&mut self.thread.frames, &self.facts)
    }

    /// `llvm.experimental.noalias.scope.decl`.
    pub fn declare_alias_scope(&mut self, scope: u32) {
        self.scope_history().declare(scope);
    }

    pub(super) fn check_alias_scopes(&mut self, access: Access, slot: Slot, site: ScopedAccess) -> Result<(), Stop> {
        let object = self.objects.identify(slot, access.pointer.provenance.into());
        let overlap = self.scope_history().record::<false>(site, object, access.addresses(), access.writes());
        overlap.map_or(Ok(()), |overlap| self.alias_scope_breach(access, slot, overlap))
    }

    #[cold]
    fn alias_scope_breach(&mut self, access: Access, slot: Slot, overlap: Overlap) -> Result<(), Stop> {
        let only_warns = overlap.doubtful && access.writes() && !self.options.strict;
        if only_warns && !self.would_warn(Rule::AliasScope) {
            return Ok(());
        }
        let earlier = if overlap.wrote { "write" } else { "read" };
        let message = format!(
            "{} overlaps an earlier {earlier} that alias scopes set apart from it",
            self.describe_access(access, slot)
        );
        let point = Point { position: overlap.position, ..self.point() };
        let remarks =
            vec![self.remark(Trace::at(point), format!("the earlier {earlier}, with the other half of the promise"))];
        match (only_warns, overlap.doubtful) {
            (true, _) => self.warning(Rule::AliasScope, message, remarks),
            (false, true) => self.breach_unless_speculated(access, Rule::AliasScope, message, remarks),
            (false, false) => self.breach(Rule::AliasScope, message, remarks),
        }
    }
}
