//! The machine as a debugger sees it.

use llvet_ir::Global;
use llvet_memory::{Pointer, ThreadId};
use llvet_report::{Remark, Site};
use llvet_semantics::{Byte, Origin, Provenance, Value};

use super::{Engine, Machine};
use crate::boundary::Inspector;
use crate::program::Operand;

impl<E: Engine> Inspector for Machine<'_, E> {
    fn steps(&self) -> u64 {
        self.step_count()
    }

    fn thread(&self) -> ThreadId {
        self.thread.id
    }

    fn depth(&self) -> usize {
        self.thread.frames.len()
    }

    fn stack(&self, limit: usize) -> Vec<Site> {
        self.sites(&self.thread.frames, limit)
    }

    fn local(&mut self, operand: Operand) -> Option<Value> {
        E::assigned(self, operand)
    }

    fn address_of(&mut self, global: Global) -> Option<Pointer> {
        self.placed_global(global)
    }

    fn bytes(&mut self, pointer: Pointer, length: u64) -> Vec<Byte> {
        let Some((location, room)) = self.memory.locate(pointer) else { return Vec::new() };
        let mut bytes = vec![Byte::UNWRITTEN; length.min(room) as usize];
        self.memory.read(location, &mut bytes);
        bytes
    }

    fn object(&self, provenance: Provenance) -> Option<(String, u64)> {
        let slot = self.memory.objects().slot_of(provenance.into())?;
        Some((self.describe_object(slot).to_string(), self.memory.objects()[slot].extent.base))
    }

    fn history(&self, origin: Origin) -> Vec<Remark> {
        Machine::history(self, origin)
    }
}
