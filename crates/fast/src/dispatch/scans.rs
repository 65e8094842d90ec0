//! The library's functions that only look through bytes, done with no frame. Each gives `None` where the host must be called.

use llvet_memory::{Key, Mode};

use super::{AccessSite, Core};
use crate::backend::Request;
use crate::bytecode::HostSite;

/// Beyond this many bytes the call itself costs little.
const LONGEST_SCAN: u64 = 1024;

impl Core<'_> {
    /// `strlen`
    #[inline(never)]
    pub(super) fn length_of(&mut self, site: &HostSite, string: (u64, u64)) -> Option<u64> {
        let length = self.bytes_at(string, site)?.iter().position(|&byte| byte == 0)? as u64;
        self.inspect(site, string, length + 1)?;
        Some(length)
    }

    /// `strcmp`
    #[inline(never)]
    pub(super) fn compare_strings(&mut self, site: &HostSite, strings: [(u64, u64); 2]) -> Option<u64> {
        self.compare(site, strings, u64::MAX, |x, y| x != y || x == 0)
    }

    /// `memcmp`
    #[inline(never)]
    pub(super) fn compare_bytes(&mut self, site: &HostSite, [a, b]: [(u64, u64); 2], limit: u64) -> Option<u64> {
        // The host judges an operand that may be too short, even if the bytes differ before its end.
        let shorter = self.bytes_at(a, site)?.len().min(self.bytes_at(b, site)?.len());
        (limit <= shorter as u64).then_some(())?;
        self.compare(site, [a, b], limit, |x, y| x != y)
    }

    /// The difference, as an `int`, of the first pair of bytes that `ends` among `limit`.
    #[inline(always)]
    fn compare(
        &mut self,
        site: &HostSite,
        [a, b]: [(u64, u64); 2],
        limit: u64,
        ends: impl Fn(u8, u8) -> bool,
    ) -> Option<u64> {
        let (xs, ys) = (self.bytes_at(a, site)?, self.bytes_at(b, site)?);
        let reach = limit.min(xs.len().min(ys.len()) as u64);
        let (length, difference) = match xs[..reach as usize].iter().zip(ys).position(|(&x, &y)| ends(x, y)) {
            Some(index) => (index as u64 + 1, i32::from(xs[index]) - i32::from(ys[index])),
            None => ((reach == limit).then_some(limit)?, 0),
        };
        if length > 0 {
            self.inspect(site, a, length)?;
            self.inspect(site, b, length)?;
        }
        Some((difference as u32).into())
    }

    /// What the data plane holds from a pointer on, within its object. That may be anything until it has been inspected.
    #[inline(always)]
    fn bytes_at(&self, (address, tag): (u64, u64), site: &HostSite) -> Option<&[u8]> {
        let object = &self.objects[self.objects.slot_of(Key(tag))?];
        let may_be_hidden = site.is_tail && object.kind.is_local() && self.owns(Key(tag).slot());
        let room =
            object.extent.size.checked_sub(address.wrapping_sub(object.extent.base)).filter(|_| !may_be_hidden)?;
        self.planes.unchecked_data(address, room.min(LONGEST_SCAN))
    }

    #[inline(always)]
    fn inspect(&mut self, site: &HostSite, (address, tag): (u64, u64), length: u64) -> Option<()> {
        self.planes.is_data(address, length).then_some(())?;
        self.open_object(AccessSite::Position(site.position), Request::new(Key(tag), address, length), Mode::Read)
            .map(drop)
    }
}
