//! `atomicrmw` and `cmpxchg` in a thread that runs alone. Each gives `None` where the general path must take over.

use llvet_ir::RmwOp;
use llvet_memory::{Key, Mode};
use llvet_semantics::int::{self, Domain, IntOp, Word};

use super::Core;
use super::access::Addressing;
use crate::bytecode::registers::{Registers, get, plain, put};
use crate::bytecode::{Exchange, Near, Reg};

/// What an update other than an exchange writes.
fn updated(word: Word, op: RmwOp, old: u64, operand: u64) -> Option<u64> {
    let clamped = |op| int::intrinsic(word, op, [old, operand, 0]).value;
    Some(match op {
        RmwOp::Add => word.add(&old, &operand),
        RmwOp::Sub => word.sub(&old, &operand),
        RmwOp::And => old & operand,
        RmwOp::Nand => old & operand ^ word.mask(),
        RmwOp::Or => old | operand,
        RmwOp::Xor => old ^ operand,
        RmwOp::Max => clamped(IntOp::SMax),
        RmwOp::Min => clamped(IntOp::SMin),
        RmwOp::UMax => clamped(IntOp::UMax),
        RmwOp::UMin => clamped(IntOp::UMin),
        _ => return None,
    })
}

impl Core<'_> {
    /// The address and the contents of bytes that may be read and written with no record.
    #[inline(always)]
    fn open_update(&mut self, frame: &Registers, near: Near, size: u8, exposes: bool) -> Option<(u64, (u64, u64))> {
        let request = near.request(frame, size.into())?;
        let is_open = [Mode::Read, Mode::Write].into_iter().all(|mode| request.has_capability(self.objects, mode));
        let (bits, key) = (self.runs_alone && is_open).then(|| self.planes.load_sized(request.address, size))??;
        if exposes && key.0 != 0 {
            self.objects.expose(key);
        }
        Some((request.address, (bits, key.0)))
    }

    #[inline(never)]
    pub(super) fn update(
        &mut self,
        frame: &mut Registers,
        near: Near,
        op: RmwOp,
        operand: Reg,
        size: u8,
        exposes: bool,
    ) -> Option<()> {
        let ((address, old), bits) = (self.open_update(frame, near, size, exposes)?, plain(frame, operand)?);
        let (bits, tag) = match op {
            RmwOp::Xchg => get(frame, operand),
            _ => (updated(Word::new(8 * u32::from(size)), op, old.0, bits)?, 0),
        };
        self.planes.store_sized(address, size, bits, Key(tag))?;
        put(frame, near.value, old);
        Some(())
    }

    #[inline(never)]
    pub(super) fn exchange(&mut self, frame: &mut Registers, exchange: &Exchange, exposes: bool) -> Option<()> {
        let Exchange { near, expected, replacement, size } = *exchange;
        let (address, old) = self.open_update(frame, near, size, exposes)?;
        let is_equal = old.0 == plain(frame, expected)?;
        if is_equal {
            let (bits, tag) = get(frame, replacement);
            self.planes.store_sized(address, size, bits, Key(tag))?;
        }
        put(frame, near.value, old);
        put(frame, near.value.wrapping_add(2), (is_equal.into(), 0));
        Some(())
    }
}
