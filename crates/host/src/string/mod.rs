//! `<string.h>`. Each function inspects exactly the bytes that C lets it, a run at a time.

pub(crate) mod compare;
pub(crate) mod copy;
pub(crate) mod search;

use llvet_machine::Pointer;
use llvet_semantics::{Rule, Stop};

use crate::call::Call;

/// How many bytes a scan looks at first. Most strings are short, and later runs double.
const FIRST_RUN: u64 = 32;

impl Call<'_> {
    /// Inspects at most `limit` bytes, up to and including the first that `stops`. Gives how many came before that
    /// byte, and the byte if there was one.
    #[inline]
    pub(crate) fn span(
        &mut self,
        start: Pointer,
        limit: u64,
        mut stops: impl FnMut(u8) -> bool,
    ) -> Result<(u64, Option<u8>), Stop> {
        let mut done = 0;
        while done < limit {
            let here = start.offset(done);
            let run = self.guest.peek(here, (limit - done).min(done.max(FIRST_RUN)));
            if run.is_empty() {
                let byte = self.guest.inspect(here, 1)?[0];
                if stops(byte) {
                    return Ok((done, Some(byte)));
                }
                done += 1;
            } else if let Some(index) = run.iter().position(|&byte| stops(byte)) {
                let byte = run[index];
                self.guest.inspect(here, index as u64 + 1)?;
                return Ok((done + index as u64, Some(byte)));
            } else {
                let length = run.len() as u64;
                self.guest.inspect(here, length)?;
                done += length;
            }
        }
        Ok((limit, None))
    }

    /// Reports UB if what a function writes overlaps what it reads. Each is a start and a length.
    #[inline]
    pub(crate) fn require_disjoint(
        &mut self,
        (to, written): (Pointer, u64),
        (from, read): (Pointer, u64),
    ) -> Result<(), Stop> {
        let is_apart =
            to.address.wrapping_sub(from.address) >= read && from.address.wrapping_sub(to.address) >= written;
        // Ranges in different objects meet only if one is out of bounds, which is the better report.
        if is_apart || written == 0 || read == 0 || self.object_of(to) != self.object_of(from) {
            return Ok(());
        }
        let (name, to, from) = (self.name, to.address, from.address);
        let why = format_args!(
            "`{name}` writes {written} bytes at {to:#x}, which overlap the {read} that it reads at {from:#x}"
        );
        self.guest.undefined(Rule::Overlap, why)
    }

    fn object_of(&mut self, pointer: Pointer) -> Option<u64> {
        self.guest.extent(pointer.provenance, pointer.address).map(|extent| extent.base)
    }
}
