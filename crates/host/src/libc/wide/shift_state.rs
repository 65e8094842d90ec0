//! An `mbstate_t` in the program's memory. Its first `int` is zero exactly in the initial state, as in glibc.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use crate::call::Call;

const SIZE: u64 = 8;
const LONGEST_UNFINISHED: u8 = 5;
/// The first byte of a state that holds half of a surrogate pair. Otherwise it counts the bytes that follow it.
const HOLDS_SURROGATE: u8 = 0x80;

#[derive(Clone, Copy)]
pub(super) struct ShiftState(Pointer);

impl ShiftState {
    /// A state that the library keeps for one function.
    pub(super) fn own(c: &mut Call<'_>, name: &'static str) -> Result<Self, Stop> {
        c.variable(name, SIZE, |_, _| Ok(())).map(Self)
    }

    /// Null stands for the function's own.
    pub(super) fn argument(c: &mut Call<'_>, index: usize, own: &'static str) -> Result<Self, Stop> {
        let state = c.pointer(index)?;
        if state.is_null() { Self::own(c, own) } else { Ok(Self(state)) }
    }

    pub(super) fn clear(self, c: &mut Call<'_>) -> Result<(), Stop> {
        c.zero(self.0, SIZE)
    }

    /// The bytes of a character that has been started.
    pub(super) fn unfinished(self, c: &mut Call<'_>) -> Result<Vec<u8>, Stop> {
        match c.guest.inspect(self.0, 1)?[0] {
            0 => Ok(Vec::new()),
            count @ ..=LONGEST_UNFINISHED => Ok(c.guest.inspect(self.0.offset(1), count.into())?.to_vec()),
            _ => Err(c.misuse(format_args!("gets a conversion state that it cannot have left"))),
        }
    }

    pub(super) fn set_unfinished(self, c: &mut Call<'_>, bytes: &[u8]) -> Result<(), Stop> {
        self.clear(c)?;
        c.guest.write(self.0, &[&[bytes.len() as u8], bytes].concat())
    }

    /// Takes out the half of a surrogate pair that is waiting, if one is.
    pub(super) fn take_surrogate(self, c: &mut Call<'_>) -> Result<Option<u16>, Stop> {
        if c.guest.inspect(self.0, 1)?[0] != HOLDS_SURROGATE {
            return Ok(None);
        }
        let unit = c.load_int(self.0.offset(4))?;
        self.clear(c).map(|()| Some(unit as u16))
    }

    pub(super) fn set_surrogate(self, c: &mut Call<'_>, unit: u16) -> Result<(), Stop> {
        c.write_record(self.0, SIZE, &[(0, 1, HOLDS_SURROGATE.into()), (4, 4, unit.into())])
    }
}
