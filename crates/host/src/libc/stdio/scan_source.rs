//! The text that `scanf` reads, as bytes or as wide characters.

use super::input::byte_at;
use super::orientation::Orientation;
use super::wide::{Next, character_at};
use super::{AT_END, StreamId, stream_state};
use crate::call::{Call, Failure};

pub(super) enum Origin {
    Stream(StreamId, Orientation),
    Bytes(Vec<u8>),
    Wide(Vec<u32>),
}

/// A place in the text. A stream's bytes stay unread until [`finish`](Self::finish), so that the scan can start again.
pub(super) struct Source {
    origin: Origin,
    /// How many characters have been passed.
    pub(super) count: usize,
    /// How many bytes of a stream they are.
    offset: usize,
    /// The next character and its length, once it has been looked at. The end of the text is final.
    next: Option<Option<(u32, usize)>>,
}

impl Source {
    pub(super) fn new(origin: Origin) -> Self {
        Self { origin, count: 0, offset: 0, next: None }
    }

    pub(super) fn is_wide(&self) -> bool {
        matches!(self.origin, Origin::Stream(_, Orientation::Wide) | Origin::Wide(_))
    }

    #[inline]
    pub(super) fn peek(&mut self, c: &mut Call<'_>) -> Result<Option<u32>, Failure> {
        let next = match (self.next, &self.origin) {
            (Some(next), _) => next,
            (_, Origin::Bytes(text)) => text.get(self.count).map(|&byte| (byte.into(), 1)),
            (_, Origin::Wide(text)) => text.get(self.count).map(|&wide| (wide, 1)),
            (_, &Origin::Stream(stream, Orientation::Narrow)) => {
                byte_at(c, stream, self.offset)?.map(|byte| (byte.into(), 1))
            }
            (_, &Origin::Stream(stream, Orientation::Wide)) => match character_at(c, stream, self.offset)? {
                Next::Character(wide, length) => Some((wide, length)),
                Next::End | Next::Invalid => None,
            },
        };
        self.next = Some(next);
        Ok(next.map(|(character, _)| character))
    }

    /// Whether the end of the text has been met.
    pub(super) fn has_ended(&self) -> bool {
        self.next == Some(None)
    }

    /// Whether the text came from a stream that could not be read further.
    pub(super) fn has_failed(&self, c: &mut Call<'_>) -> bool {
        matches!(self.origin, Origin::Stream(stream, _) if stream_state(c, stream).flags & AT_END == 0)
    }

    /// Passes the character that [`peek`](Self::peek) gave.
    #[inline]
    pub(super) fn advance(&mut self) {
        if let Some(Some((_, length))) = self.next {
            (self.count, self.offset, self.next) = (self.count + 1, self.offset + length, None);
        }
    }

    /// Consumes what has been passed.
    pub(super) fn finish(&self, c: &mut Call<'_>) {
        if let Origin::Stream(stream, _) = self.origin {
            stream_state(c, stream).consumed += self.offset;
        }
    }
}
