//! Makes and throws the library's own exceptions.

use llvet_machine::Pointer;
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use super::abi::WORD;
use super::exception;
use crate::call::{Call, Failure, Targets};

/// The offsets of the message, and of the code of an exception that has one.
pub(super) const MESSAGE: u64 = WORD;
pub(super) const CODE: u64 = 2 * WORD;
/// That of `filesystem_error`, the largest class.
const MAX_SIZE: u64 = 6 * WORD;

/// How many exceptions share each message, by its address.
#[derive(Clone, Default)]
pub(super) struct Messages(pub(super) FxHashMap<u64, u64>);

/// Gives an exception a message of `length` characters, and gives their place for the caller to fill.
pub(super) fn new_message(c: &mut Call<'_>, object: Pointer, length: u64) -> Result<Pointer, Stop> {
    let message = c.private_block(length.saturating_add(1))?;
    c.guest.write(message.offset(length), &[0])?;
    c.state.get_mut::<Messages>().0.insert(message.address, 1);
    c.store_pointer(object.offset(MESSAGE), message)?;
    Ok(message)
}

pub(super) fn set_message(c: &mut Call<'_>, object: Pointer, text: &[u8]) -> Result<(), Stop> {
    let message = new_message(c, object, text.len() as u64)?;
    c.write_bytes(message, text)
}

/// Throws an object of `class`, whose fields `fill` sets.
pub(super) fn throw_made(
    c: &mut Call<'_>,
    class: &str,
    fill: impl FnOnce(&mut Call<'_>, Pointer) -> Result<(), Stop>,
) -> Failure {
    let made = c.require_target(Targets::Linux64).and_then(|()| c.private_block(MAX_SIZE));
    let filled = made.and_then(|object| fill(c, object).map(|()| object));
    let outcome = filled.map_err(Failure::from).and_then(|object| exception::throw(c, object, class));
    c.divert(outcome)
}

/// Throws an exception that holds nothing.
pub(super) fn throw_plain(c: &mut Call<'_>, class: &str) -> Failure {
    throw_made(c, class, |_, _| Ok(()))
}

/// Throws a `logic_error` or `runtime_error` of this class.
pub(super) fn throw(c: &mut Call<'_>, class: &str, message: impl AsRef<[u8]>) -> Failure {
    throw_made(c, class, |c, object| set_message(c, object, message.as_ref()))
}
