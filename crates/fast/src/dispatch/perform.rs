//! The operations that never jump and are mostly one call. Compiled code has them done here too.

use super::Core;
use super::frames::gather;
use crate::bytecode::registers::{Registers, get, plain, plain_pair, put, shift};
use crate::bytecode::{Code, FloatTask, Op, Reg};
use crate::kernels::{self, float};

#[inline(never)]
fn fill_from_pool(frame: &mut Registers, code: &Code, to: Reg, first: u32, count: u16) {
    let words = code.pool[first as usize..][..count.into()].as_flattened();
    frame[to.into()..][..words.len()].copy_from_slice(words);
}

#[inline(never)]
fn code_word(code: &Code, pc: u32, base: (u64, u64)) -> Option<u64> {
    code.code_words.get(&(pc, base)).copied()
}

#[inline(never)]
fn float_operation(task: &FloatTask, a: u64, b: u64) -> Option<u64> {
    float::on_words(task, [a, b, 0])
}

/// Keeps code out of the loop that is inlined elsewhere.
#[inline(never)]
fn apart(work: impl FnOnce() -> Option<()>) -> Option<()> {
    work()
}

impl Core<'_> {
    /// Does the operation at `pc`. `None` where the general path must take over, and for any that is not of this kind.
    #[inline(always)]
    pub(crate) fn perform(&mut self, frame: &mut Registers, op: &Op, pc: u32) -> Option<()> {
        let code = self.code;
        match *op {
            Op::MoveMany { to, from, count } => {
                frame.copy_within(usize::from(from)..usize::from(from + 2 * count), to.into())
            }
            Op::PooledMany { to, count, first } => fill_from_pool(frame, code, to, first, count),
            Op::Speculated { index } => code.speculated[index as usize].run(frame, self.origins)?,
            Op::Float { ref task, to, a, b } => {
                let (a, b) = plain_pair(frame, a, b)?;
                put(frame, to, (float_operation(task, a, b)?, 0));
            }

            Op::Lanes { index } => {
                let (kernel, lanes) = &code.lanes[index as usize];
                kernel(frame, lanes)?
            }
            Op::Pick { to, vector, lane, count } => {
                let lane = plain(frame, lane).filter(|&lane| lane < count.into())?;
                shift(frame, to, vector + 2 * lane as Reg);
            }
            Op::Gather { to, count, first } => _ = gather(frame, code, to, first, count),
            Op::Repack { widths, to, from, count } => kernels::repack(frame, widths, to, from, count)?,

            Op::CodeWord(ref it) => put(frame, it.value, (code_word(code, pc, get(frame, it.base))?, 0)),
            Op::LoadLanes { ref near, size, count, whole } => self.load_lanes(frame, near, [size, count], whole)?,
            Op::StoreLanes { ref near, size, count } => self.store_lanes(frame, near, [size, count])?,
            Op::LoadParts { ref near, shape } => self.load_parts(frame, near, &code.shapes[shape as usize])?,
            Op::StoreParts { ref near, shape } => self.store_parts(frame, near, &code.shapes[shape as usize])?,
            Op::Alone => self.runs_alone.then_some(())?,
            Op::Update { near, op, operand, size, exposes } => self.update(frame, near, op, operand, size, exposes)?,
            Op::Exchange(ref it) => self.exchange(frame, it, true)?,
            Op::ExchangePointer(ref it) => self.exchange(frame, it, false)?,
            Op::ThreadLocal { to, index } => {
                let known = code.thread_locals[index as usize].known;
                put(frame, to, known.filter(|&(thread, _)| thread == self.thread)?.1);
            }
            Op::Readable { pointer, length } => self.read_for_call(get(frame, pointer), length)?,
            Op::StartList { list } => self.start_list(get(frame, list))?,
            Op::EndList { list } => self.end_list(get(frame, list))?,
            Op::LogAccess(ref it) => _ = self.log_access(frame, it, &code.ops[pc as usize + 1])?,
            Op::DeclareScope { scope } => self.declare_scope(scope),
            Op::Count { index } => code.counters[index as usize].update(|count| count + 1),
            Op::Require { pointer, what } => self.require(get(frame, pointer), what)?,
            Op::Allocated { pointer, size, count } => self.is_allocated(frame, pointer, size, count)?,
            Op::Alloca(ref it) => apart(|| self.alloca(frame, it))?,
            Op::Lifetime { starts, object, position } => apart(|| self.set_lifetime(frame, object, starts, position))?,
            Op::Copy(ref it) => self.copy(frame, it)?,
            Op::Fill(ref it) => self.fill(frame, it)?,
            Op::LoggedBulk { index } => self.logged_bulk(frame, &code.logged_bulks[index as usize])?,
            Op::CallHost { site } => self.call_library(frame, &code.host_sites[site as usize])?,
            _ => return None,
        }
        Some(())
    }
}
