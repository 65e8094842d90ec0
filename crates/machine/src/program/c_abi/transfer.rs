//! Whether what one side of a call gives is what the other takes, and which bytes go where.

use llvet_semantics::Byte;

use super::assignment::{Assignment, Class, Piece, Width};

/// Moves the bytes of the values that one side gives into the values that the other takes.
#[derive(Debug)]
pub(crate) struct Transfer {
    /// Each piece that is given, with the piece that it is taken as.
    moves: Vec<(Piece, Piece)>,
    taken_sizes: Vec<usize>,
}

/// The first piece that is taken but not given.
pub(super) struct Disagreement {
    /// What is given in its stead.
    pub given: Option<Piece>,
    pub taken: Piece,
}

/// Why a byte that is taken has no value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Gap {
    /// The other side's piece is shorter.
    Padding,
    /// A byte above 1 is taken as a `bool`.
    NoBool(u8),
}

impl Transfer {
    /// Both sides list their pieces in the order of the source's arguments, so they must agree one by one. Comparing
    /// them as sets of registers would let `f(int, double)` pass for `f(double, int)`. Further given pieces are allowed.
    pub(super) fn between(given: Assignment, taken: Assignment) -> Result<Self, Box<Disagreement>> {
        let mut given = given.pieces.into_iter();
        let pair = |taken: Piece| match given.next() {
            Some(given) if agree(&given, &taken) => Ok((given, taken)),
            given => Err(Box::new(Disagreement { given, taken })),
        };
        let moves = taken.pieces.into_iter().map(pair).collect::<Result<_, _>>()?;
        Ok(Self { moves, taken_sizes: taken.sizes })
    }

    /// How many of the given values it uses. The rest are variadic, or ignored.
    pub fn values_used(&self) -> usize {
        self.moves.last().map_or(0, |(given, _)| given.value + 1)
    }

    /// The bytes of each value that is taken. `fill` gives those that have no value.
    pub fn apply(&self, given: &[Vec<Byte>], mut fill: impl FnMut(Gap) -> Option<Byte>) -> Vec<Vec<Byte>> {
        let mut taken: Vec<_> = self.taken_sizes.iter().map(|&size| vec![Byte::UNWRITTEN; size]).collect();
        for (from, to) in &self.moves {
            let (source, target) = (&given[from.value][from.bytes.clone()], &mut taken[to.value][to.bytes.clone()]);
            let (shared, padding) = target.split_at_mut(source.len().min(target.len()));
            shared.copy_from_slice(&source[..shared.len()]);
            if to.class != Class::Memory {
                confine_poison(shared);
            }
            if !padding.is_empty() {
                padding.fill(fill(Gap::Padding).unwrap_or(Byte::UNWRITTEN));
            }
            match (from.is_bool, to.is_bool, shared[0]) {
                // Both conventions clear the other seven bits of a `bool`.
                (true, false, byte) if (byte.undef | byte.poison) & 1 == 0 => shared[0] = Byte::defined(byte.bits & 1),
                (false, true, byte) if byte.is_defined() && byte.bits > 1 => {
                    shared[0] = fill(Gap::NoBool(byte.bits)).unwrap_or(byte);
                }
                _ => {}
            }
        }
        taken
    }
}

fn agree(given: &Piece, taken: &Piece) -> bool {
    let in_memory = [given, taken].map(|piece| piece.class == Class::Memory);
    if given.place != taken.place || (given.class != taken.class && in_memory == [false; 2]) {
        return false;
    }
    let may_differ_in_padding = match (given.width, taken.width) {
        (Width::Exact, _) | (_, Width::Exact) => false,
        (Width::Scalar, other) | (other, Width::Scalar) => other == Width::Widened,
        _ => in_memory != [true; 2],
    };
    given.bytes.len() == taken.bytes.len() || may_differ_in_padding
}

/// A poison lane of `<2 x float>` must not spread to the other lane when the register is taken as one `double`.
fn confine_poison(register: &mut [Byte]) {
    if register.iter().any(|byte| byte.poison == 0) {
        register.iter_mut().for_each(|byte| *byte = Byte { undef: byte.undef | byte.poison, poison: 0, ..*byte });
    }
}
