//! The running thread, as memory sees it.

use llvet_ir::Metadata;
use llvet_memory::{Actor, Memory, Point, Routine, Trace};
use llvet_semantics::decoded::TbaaTag;

use super::callers::CallerTable;
use super::thread::running_point;
use super::{Engine, Frame, Machine};
use crate::program::Program;

pub(crate) struct RunningThread<'a, 'm> {
    program: &'a Program<'m>,
    frames: &'a mut [Frame],
    callers: &'a mut CallerTable,
    evaluating_for: Option<Point>,
}

impl<'m, E: Engine> Machine<'m, E> {
    /// Memory, and the one who asks it.
    #[inline]
    pub(crate) fn memory_and_actor(&mut self) -> (&mut Memory<E::Backend>, RunningThread<'_, 'm>) {
        let Self { program, thread, callers, evaluating_for, memory, .. } = self;
        (memory, RunningThread { program, frames: &mut thread.frames, callers, evaluating_for: *evaluating_for })
    }

    /// Whether the running instruction may find memory at null.
    pub(crate) fn null_may_be_valid(&self) -> bool {
        null_may_be_valid(&self.program, self.point())
    }
}

/// The instruction's function says so, or it uses another address space.
fn null_may_be_valid(program: &Program<'_>, point: Point) -> bool {
    let Some((function, inst)) = program.instruction_at(point) else { return false };
    let types = &program.module.types;
    let is_elsewhere = |operand| {
        types.address_space(types.scalar(program.module.type_of(function, operand))).is_some_and(|space| space != 0)
    };
    program.header_contract(point.routine).null_pointer_is_valid
        || function[inst].kind.operands().into_iter().any(is_elsewhere)
}

impl Actor for RunningThread<'_, '_> {
    fn point(&self) -> Point {
        self.evaluating_for.unwrap_or_else(|| running_point(self.frames))
    }

    fn trace(&mut self) -> Trace {
        self.callers.trace(self.program.module, self.frames).unwrap_or_else(|| Trace::at(self.point()))
    }

    fn depth(&self) -> u32 {
        self.frames.len() as u32 - 1
    }

    fn point_at(&self, depth: u32) -> Point {
        self.frames[depth as usize].point()
    }

    fn null_may_be_valid(&self) -> bool {
        null_may_be_valid(self.program, self.point())
    }

    /// Optimisers replace a pointer with a global's address once the two compare equal. So in a function that makes such
    /// a comparison, and in its callees, that address may stand for an argument.
    fn may_substitute(&self, global: Point, depth: u32) -> bool {
        let compares_it = |frame: &Frame| {
            !frame.is_host()
                && self.program.is_lenient_at(frame.point())
                && self.program.outline(frame.routine).compared_globals.contains(&global.routine.global())
        };
        self.program.compared_globals.contains(global.routine.global())
            && self.frames.iter().skip(depth as usize).any(compares_it)
    }

    /// What was inaccessible to one module may be another's variable after a link, as the state of a program's own
    /// `malloc` is. It counts as such if the other module both made it and has been called.
    fn is_inaccessible(&self, made: Point, depth: u32) -> bool {
        let file_of = |routine: Routine| {
            (routine.index() < self.program.global_count()).then(|| self.program.module[routine.global()].location.file)
        };
        let home = file_of(self.frames[depth as usize].routine);
        let is_foreign = |frame: &Frame| !frame.is_host() && file_of(frame.routine) != home;
        file_of(made.routine) != home && self.frames[depth as usize..].iter().any(is_foreign)
    }

    /// LLVM declares `qsort`, `fclose` and others `nofree`, although they or their callbacks free.
    fn is_excused_free(&self, depth: u32) -> bool {
        let is_declared_nofree = |frame: &Frame| {
            self.program.declaration(frame.routine).is_none() || self.program.header_contract(frame.routine).nofree
        };
        let mut library = self.frames.iter().skip(depth as usize).filter(|frame| frame.is_host());
        // A frame that is gone, or the library's own, is taken for optimised.
        let promiser = self.frames.get(depth as usize).map_or(Point::NONE, Frame::point);
        self.program.is_lenient_at(promiser) && library.any(is_declared_nofree)
    }

    fn tags_may_alias(&self, first: Metadata, second: Metadata) -> bool {
        let module = self.program.module;
        TbaaTag::read(module, first).zip(TbaaTag::read(module, second)).is_none_or(|(a, b)| a.may_alias(module, b))
    }

    fn describe_tag(&self, tag: Metadata) -> String {
        let module = self.program.module;
        TbaaTag::read(module, tag).map_or("?".to_owned(), |tag| tag.describe(module))
    }
}
