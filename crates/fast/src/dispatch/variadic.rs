//! Variadic arguments. Each function gives `None` where the general path must take over, and has then changed nothing.

use llvet_machine::engine::{Cleanup, VariadicPlan};
use llvet_memory::{Key, Life, Mode, ObjectKind, Point, StackRequest, Trace};

use super::Core;
use crate::backend::Request;
use crate::bytecode::VariadicCall;

impl Core<'_> {
    /// Lays out those of the newest frame, which has these registers.
    #[inline(never)]
    pub(super) fn lay_out(&mut self, registers: &[u64], variadic: &VariadicCall, call: Point) -> Option<()> {
        let ([first, second], align, depth) = (variadic.plan.sizes(), VariadicPlan::ALIGN, self.depth());
        // Each may start up to twice its alignment further on, and is followed by a gap.
        self.stack.has_room_for(first + second + 6 * align).then_some(())?;
        let mut reserve = |size| {
            let request = StackRequest {
                kind: ObjectKind::Variadic,
                life: Life::Live,
                size,
                align,
                depth,
                made: Trace::at(call),
            };
            let area = self.stack.push(self.objects, request).expect("the stack has room");
            self.planes.forget(area.address, size);
            area
        };
        let areas = [reserve(first), reserve(second)];
        self.variadics.open(self.frames, &variadic.plan, areas);
        variadic.fill(&mut self.planes, registers, areas);
        self.frames.last_mut().map(|top| top.needs(Cleanup::Locals))
    }

    /// `llvm.va_start`
    #[inline(never)]
    pub(super) fn start_list(&mut self, (address, tag): (u64, u64)) -> Option<()> {
        let words = self.variadics.started_list(self.frames)?;
        let request = Request::new(Key(tag), address, 8 * words.len() as u64);
        (address.is_multiple_of(8) && request.has_capability(self.objects, Mode::Write)).then_some(())?;
        let addresses = (address..).step_by(8);
        words
            .iter()
            .zip(addresses)
            .try_for_each(|(word, address)| self.planes.store::<8>(address, word.address, word.key()))
    }
}
