//! `qsort` and `bsearch`, which step aside for each comparison.

use std::ops::Range;

use llvet_machine::{Family, Pointer};
use llvet_semantics::{Rule, Stop, Value};

use crate::call::{Call, Errno, LibraryResult, Table, on_linux, portable, sig, signed};

pub(crate) const FUNCTIONS: Table = &[
    portable("qsort", sig!(fn(Ptr, Size, Size, Ptr)), |c| qsort(c, None)).calling_back(),
    on_linux("qsort_r", sig!(fn(Ptr, Size, Size, Ptr, Ptr)), |c| {
        let context = c.pointer(4)?;
        qsort(c, Some(context))
    })
    .calling_back(),
    portable("bsearch", sig!(fn(Ptr, Ptr, Size, Size, Ptr) -> Ptr), |c| {
        let (key, base, count, size, compare) = (c.pointer(0)?, c.pointer(1)?, c.size(2)?, c.size(3)?, c.pointer(4)?);
        search(c, Array { base, size, compare }, key, 0..count)
    })
    .calling_back(),
];

#[derive(Clone, Copy)]
pub(crate) struct Array {
    pub(crate) base: Pointer,
    /// The size of an element.
    pub(crate) size: u64,
    pub(crate) compare: Pointer,
}

impl Array {
    fn element(self, index: u64) -> Pointer {
        self.base.offset(index.wrapping_mul(self.size))
    }
}

/// What a comparison function returned, as the `int` that the library takes it for.
pub(crate) fn ordering(c: &mut Call<'_>, value: &Value) -> Result<i32, Stop> {
    let Value::Scalar(scalar) = value else {
        let why = format_args!("the comparison function of `{}` returns no integer", c.name());
        return Err(c.guest.fatal(Rule::CallSignature, why));
    };
    if scalar.origin().is_some() {
        c.guest.require_defined(Rule::LibraryInput, "the result of the comparison function", scalar)?;
    }
    Ok(if scalar.bits.width() == 1 { scalar.bits.low_u64() as i32 } else { signed(scalar) as i32 })
}

fn search(c: &mut Call<'_>, array: Array, key: Pointer, range: Range<u64>) -> LibraryResult {
    if range.is_empty() {
        return c.give(Pointer::NULL);
    }
    let middle = range.start.midpoint(range.end);
    let args = vec![c.pointer_value(key), c.pointer_value(array.element(middle))];
    c.call_back(array.compare, args, move |c, value| match ordering(c, &value)? {
        0 => c.give(array.element(middle)),
        ..0 => search(c, array, key, range.start..middle),
        _ => search(c, array, key, middle + 1..range.end),
    })
}

/// A top-down merge sort of indices, which makes glibc's comparisons in glibc's order. The elements move at the end.
#[derive(Clone)]
struct Sort {
    array: Array,
    context: Option<Pointer>,
    order: Vec<u64>,
    /// The ranges still to do, last first, each with whether its halves are sorted.
    pending: Vec<(Range<usize>, bool)>,
    /// What is left of the two runs that are being merged, and what has been taken from them.
    left: Range<usize>,
    right: Range<usize>,
    merged: Vec<u64>,
}

fn qsort(c: &mut Call<'_>, context: Option<Pointer>) -> LibraryResult {
    let (array, count) = (Array { base: c.pointer(0)?, size: c.size(2)?, compare: c.pointer(3)? }, c.size(1)?);
    sort(c, array, count, context)
}

/// Sorts, and returns `count` if the function returns anything.
pub(crate) fn sort(c: &mut Call<'_>, array: Array, count: u64, context: Option<Pointer>) -> LibraryResult {
    if count < 2 || array.size == 0 {
        return c.give(count);
    }
    // A count that is too large must be reported before it is used to allocate.
    c.guest.copy(array.base, array.base, count.saturating_mul(array.size))?;
    let (order, pending) = ((0..count).collect(), vec![(0..count as usize, false)]);
    Box::new(Sort { array, context, order, pending, left: 0..0, right: 0..0, merged: Vec::new() }).resume(c)
}

impl Sort {
    fn resume(mut self: Box<Self>, c: &mut Call<'_>) -> LibraryResult {
        while self.left.is_empty() || self.right.is_empty() {
            // What is left of the right run is in place already.
            self.merged.extend_from_slice(&self.order[self.left.clone()]);
            self.order[self.right.start - self.merged.len()..self.right.start].copy_from_slice(&self.merged);
            self.merged.clear();
            (self.left, self.right) = (0..0, 0..0);
            let Some((range, has_sorted_halves)) = self.pending.pop() else { return self.finish(c) };
            let middle = range.start + range.len() / 2;
            if has_sorted_halves {
                (self.left, self.right) = (range.start..middle, middle..range.end);
            } else if range.len() > 1 {
                self.pending.extend([(range.clone(), true), (middle..range.end, false), (range.start..middle, false)]);
            }
        }
        let pair = [self.left.start, self.right.start].map(|at| self.array.element(self.order[at]));
        let args = pair.into_iter().chain(self.context).map(|pointer| c.pointer_value(pointer)).collect();
        c.call_back(self.array.compare, args, move |c, value| {
            let run = if ordering(c, &value)? <= 0 { &mut self.left } else { &mut self.right };
            let taken = run.next().map(|at| self.order[at]);
            self.merged.extend(taken);
            self.resume(c)
        })
    }

    fn finish(&self, c: &mut Call<'_>) -> LibraryResult {
        let (size, total) = (self.array.size, self.array.size * self.order.len() as u64);
        let sorted = c.guest.allocate(Family::Runtime, total, 16, false)?.ok_or(Errno::NOMEM)?;
        for (place, &index) in (0..).zip(&self.order) {
            c.guest.copy(sorted.offset(place * size), self.array.element(index), size)?;
        }
        c.guest.copy(self.array.base, sorted, total)?;
        c.guest.free(Family::Runtime, sorted, None)?;
        c.give(self.order.len())
    }
}
