//! The two kinds of set: a cube, which rules take, and a spread, which they give.

use smallvec::{SmallVec, smallvec};

use crate::{Bits, Origin, Scalar, State, Undef};

/// Every value that agrees with `bits` outside `mask`.
#[derive(Clone, Debug)]
pub(crate) struct Cube {
    /// One member.
    pub bits: Bits,
    pub mask: Bits,
}

/// Members of a cube at which a monotone function has its extremes.
pub(crate) type Corners = SmallVec<[Bits; 6]>;

impl Cube {
    /// The set of one value.
    pub fn point(bits: Bits) -> Self {
        Self { mask: Bits::zero(bits.width()), bits }
    }

    /// A cube that covers `scalar`.
    pub fn around(scalar: &Scalar) -> Self {
        match &scalar.state {
            State::Undef(undef) => Self { bits: scalar.bits.clone(), mask: undef.mask.clone() },
            _ => Self::point(scalar.bits.clone()),
        }
    }

    /// Cubes of values that `scalar` surely may take, the witness first. They are all of its values unless it is loose.
    pub fn within(scalar: &Scalar) -> SmallVec<[Self; 2]> {
        match &scalar.state {
            State::Undef(Undef { inexact: true, tied: 0, .. }) => smallvec![Self::point(scalar.bits.clone())],
            State::Undef(Undef { inexact: true, tied, mask, .. }) => {
                let tied = Bits::new(mask.width(), (*tied).into());
                let mask = mask & &!&tied;
                smallvec![
                    Self { bits: scalar.bits.clone(), mask: mask.clone() },
                    Self { bits: &scalar.bits ^ &tied, mask }
                ]
            }
            _ => smallvec![Self::around(scalar)],
        }
    }

    pub fn width(&self) -> u32 {
        self.bits.width()
    }

    pub fn is_point(&self) -> bool {
        self.mask.is_zero()
    }

    /// The least member, unsigned.
    pub fn least(&self) -> Bits {
        &self.bits & &!&self.mask
    }

    /// The greatest member, unsigned.
    pub fn greatest(&self) -> Bits {
        &self.bits | &self.mask
    }

    /// The member that follows `pattern` wherever it is free to.
    pub fn nearest(&self, pattern: &Bits) -> Bits {
        &self.least() | &(pattern & &self.mask)
    }

    /// The witness, the unsigned and the signed extremes, and the member nearest to `probe`.
    pub fn corners(&self, probe: Option<&Bits>) -> Corners {
        let mut corners: Corners = smallvec![self.bits.clone()];
        if !self.is_point() {
            let sign = Bits::sign_bit(self.width());
            let extremes = [self.least(), self.greatest(), self.nearest(&sign), self.nearest(&!&sign)];
            let probed = probe.filter(|probe| probe.width() == self.width()).map(|probe| self.nearest(probe));
            for corner in extremes.into_iter().chain(probed) {
                if !corners.contains(&corner) {
                    corners.push(corner);
                }
            }
        }
        corners
    }

    /// The image under a function that only moves, drops or zero-fills bits.
    pub fn moved(&self, relocate: impl Fn(&Bits) -> Bits) -> Self {
        Self { bits: relocate(&self.bits), mask: relocate(&self.mask) }
    }
}

/// How well a mask describes a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fit {
    /// The set is the cube.
    Exact,
    /// The set is the part of the cube where these bits all follow the witness, or all do not.
    Tied(u64),
    /// The set lies in the cube and holds the witness.
    Loose,
}

/// What is known of the set of an operation's results.
#[derive(Clone, Debug)]
pub(crate) struct Spread {
    pub cube: Cube,
    fit: Fit,
}

impl Spread {
    /// All of `cube`.
    pub fn exact(cube: Cube) -> Self {
        Self { cube, fit: Fit::Exact }
    }

    /// A set within `mask` of its member `bits`, known to have at least `2^freedom` members.
    pub fn within(bits: Bits, mask: Bits, freedom: u32) -> Self {
        let fit = if mask.count_ones() <= freedom { Fit::Exact } else { Fit::Loose };
        Self { cube: Cube { bits, mask }, fit }
    }

    /// A set of which only the member `bits` is known.
    pub fn unknown(bits: Bits) -> Self {
        let mask = Bits::ones(bits.width());
        Self::within(bits, mask, 0)
    }

    /// A truth value: `witness`, and also its opposite if it `varies`.
    pub fn truth(witness: bool, varies: bool) -> Self {
        Self::exact(Cube { bits: Bits::new(1, witness.into()), mask: Bits::new(1, varies.into()) })
    }

    /// The union, with the witness of `self`.
    pub fn join(self, other: Self) -> Self {
        let (a, b) = (self.cube, other.cube);
        let apart = &a.bits ^ &b.bits;
        let mask = &(&a.mask | &b.mask) | &apart;
        let fit = match (self.fit, other.fit) {
            (Fit::Exact, _) if mask == a.mask => Fit::Exact,
            (_, Fit::Exact) if mask == b.mask => Fit::Exact,
            (Fit::Exact, Fit::Exact) if a.mask == b.mask => match &mask ^ &a.mask {
                tied if tied.count_ones() == 1 => Fit::Exact,
                tied if tied.significant_bits() <= 64 => Fit::Tied(tied.low_u64()),
                _ => Fit::Loose,
            },
            (Fit::Tied(tied), Fit::Tied(same))
                if tied == same
                    && mask == a.mask
                    && mask == b.mask
                    && [0, tied].contains(&(apart.low_u64() & tied)) =>
            {
                Fit::Tied(tied)
            }
            _ => Fit::Loose,
        };
        Self { cube: Cube { bits: a.bits, mask }, fit }
    }

    /// The set that lies between `self`, which covers it, and `part`, which it covers.
    pub fn above(self, part: &Self) -> Self {
        let freedom = if part.fit == Fit::Exact { part.cube.mask.count_ones() } else { 0 };
        Self::within(self.cube.bits, self.cube.mask, freedom)
    }

    /// The scalar that stands for this set, with `bits` as its witness.
    pub fn into_scalar(self, bits: Bits, origin: Origin) -> Scalar {
        if self.cube.is_point() {
            return Scalar::defined(bits);
        }
        let tied = if let Fit::Tied(tied) = self.fit { tied } else { 0 };
        Scalar {
            bits,
            state: State::Undef(Undef {
                mask: self.cube.mask,
                inexact: self.fit != Fit::Exact,
                tied,
                is_poison: false,
                origin,
            }),
        }
    }
}

/// Calls `visit` on every way to take one item from each list, starting with the first of each, until it gives a result.
pub(crate) fn find_combination<T, R, const N: usize>(
    lists: [&[T]; N],
    mut visit: impl FnMut([&T; N]) -> Option<R>,
) -> Option<R> {
    (0..lists.iter().map(|list| list.len()).product()).find_map(|mut rest: usize| {
        visit(lists.map(|list| {
            let item = &list[rest % list.len()];
            rest /= list.len();
            item
        }))
    })
}

/// [`find_combination`] over the corners of `cubes`.
pub(crate) fn find_corner<R, const N: usize>(
    cubes: [&Cube; N],
    probe: Option<&Bits>,
    visit: impl FnMut([&Bits; N]) -> Option<R>,
) -> Option<R> {
    let corners = cubes.map(|cube| cube.corners(probe));
    find_combination(corners.each_ref().map(|corners| &corners[..]), visit)
}
