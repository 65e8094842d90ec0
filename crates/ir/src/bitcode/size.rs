//! Holds bitcode to the limits of text.
//!
//! Bitcode writes a type, constant or string once and then names it by number, so a small file can stand for a text
//! of any size. Each use is therefore charged with what it would take to write out.

use super::Reader;
use super::error::{Step, damaged, over_limit};
use crate::{MAX_NESTING, MAX_TEXT_BYTES, Symbol};

/// How many instructions may be made from removed constant expressions, beyond one for each bit of the module.
const SPARE_OPERATIONS: usize = 1 << 20;

/// What something amounts to when it is written out in full.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    /// No more than the bytes of its text.
    bytes: u32,
    /// The instructions that replace the removed constant expressions in it.
    operations: u32,
    depth: u32,
}

impl Size {
    /// That of a number, a keyword or a short name, with what separates it from the next.
    pub const WORD: Self = Self { bytes: 3, operations: 0, depth: 0 };

    pub fn of_text(length: usize) -> Self {
        Self { bytes: u32::try_from(length).unwrap_or(u32::MAX), ..Self::default() }
    }

    /// That of two things side by side.
    pub fn and(self, other: Self) -> Self {
        Self {
            bytes: self.bytes.saturating_add(other.bytes),
            operations: self.operations.saturating_add(other.operations),
            depth: self.depth.max(other.depth),
        }
    }

    /// That of a part within a type or constant.
    pub fn enclosed(self) -> Step<Self> {
        if self.depth >= MAX_NESTING {
            return too_deep();
        }
        let brackets = Self { bytes: 2, operations: self.operations.min(1), depth: self.depth + 1 };
        Ok(self.and(brackets))
    }

    /// The same, for something whose depth does not add to that of its user.
    pub fn flattened(self) -> Self {
        Self { depth: 0, ..self }
    }

    /// That of a removed constant expression whose operands amount to this.
    pub fn with_operation(self) -> Self {
        self.and(Self { operations: 1, ..Self::default() })
    }
}

pub(super) fn too_deep<T>() -> Step<T> {
    over_limit(format_args!("a type or constant nests deeper than the limit of {MAX_NESTING} levels"))
}

/// What a module may still use.
pub(super) struct Budget {
    bytes: usize,
    operations: usize,
    operands: usize,
}

impl Budget {
    pub fn for_module(bits: usize) -> Self {
        // An abbreviation can supply operands that take no bits. In real files those are a few to a record.
        Self {
            bytes: MAX_TEXT_BYTES,
            operations: bits.saturating_add(SPARE_OPERATIONS),
            operands: bits.saturating_mul(4),
        }
    }

    #[inline]
    pub fn count_operands(&mut self, count: usize) -> Step {
        match self.operands.checked_sub(count) {
            Some(left) => self.operands = left,
            None => return damaged("the records have more operands than the file has bits"),
        }
        Ok(())
    }

    /// Counts one use of something.
    #[inline]
    pub fn charge(&mut self, size: Size) -> Step {
        match (self.bytes.checked_sub(size.bytes as usize), self.operations.checked_sub(size.operations as usize)) {
            (Some(bytes), Some(operations)) => (self.bytes, self.operations) = (bytes, operations),
            (None, _) => return over_limit("the module's text would be larger than the limit of 1 GiB"),
            (_, None) => return over_limit("the module's constant expressions would become too many instructions"),
        }
        Ok(())
    }
}

impl Reader<'_> {
    /// Counts one use of a string.
    pub(super) fn mention(&mut self, symbol: Symbol) -> Step<Symbol> {
        self.budget.charge(Size::of_text(self.module[symbol].len())).map(|()| symbol)
    }
}
