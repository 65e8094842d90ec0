//! `getelementptr` (LangRef, "'getelementptr' Instruction").
//!
//! `inbounds` asks nothing of a step whose byte offsets are all zero, nor of a pointer whose object is unknown.

use std::fmt;

use llvet_ir::{BinaryOp, CastOp, Flags, Module, Type};
use smallvec::SmallVec;

use crate::decoded::{Gep, GepStep};
use crate::int::{self, Domain, Wide};
use crate::shape::{lane, lane_count, vector};
use crate::undef::{Cube, opaque};
use crate::{Bits, Context, Extent, Origin, Provenance, Rule, Scalar, State, Value, integer};

/// What a `getelementptr` is, apart from the values of its operands.
#[derive(Clone, Copy)]
pub(crate) struct AddressOperation<'a> {
    pub gep: &'a Gep,
    /// The type of the result.
    pub pointer: Type,
    /// Whether null may point into an object even in the default address space.
    pub null_is_valid: bool,
}

/// An offset of `index * stride` bytes.
#[derive(Clone)]
struct ScaledIndex {
    index: Scalar,
    stride: u64,
}

type Steps = SmallVec<[ScaledIndex; 8]>;

/// How a flag was broken.
enum Breach {
    IndexTruncated { index: Bits, width: u32, signed: bool },
    ProductWraps { index: Bits, stride: u64, signed: bool },
    SumWraps { sum: Bits, offset: Bits },
    AddressWraps { address: Bits, offset: Bits, signed: bool },
    FromNull { offset: Bits },
    StartsOutside { position: i128, size: u64 },
    Leaves { position: i128, offset: Bits, size: u64 },
}

impl fmt::Display for Breach {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = |signed: &bool| if *signed { "" } else { "unsigned " };
        match self {
            Self::IndexTruncated { index, width, signed } => {
                write!(out, "the index {} does not fit in {}i{width}", index.decimal(*signed), kind(signed))
            }
            Self::ProductWraps { index, stride, signed } => {
                write!(
                    out,
                    "the offset {} * {stride} overflows {}i{}",
                    index.decimal(*signed),
                    kind(signed),
                    index.width()
                )
            }
            Self::SumWraps { sum, offset } => {
                write!(out, "the offset {} + {} overflows i{}", sum.decimal(true), offset.decimal(true), sum.width())
            }
            Self::AddressWraps { address, offset, signed } => {
                write!(
                    out,
                    "a step of {} bytes from {:#x} wraps around the address space",
                    offset.decimal(*signed),
                    address.low_u128()
                )
            }
            Self::FromNull { offset } => write!(out, "a step of {} bytes starts from null", offset.decimal(true)),
            Self::StartsOutside { position, size } => {
                write!(out, "the base is at offset {position}, outside its object of {size} bytes")
            }
            Self::Leaves { position, offset, size } => {
                write!(
                    out,
                    "a step of {} bytes from offset {position} leaves an object of {size} bytes",
                    offset.decimal(true)
                )
            }
        }
    }
}

/// The arithmetic of one lane.
struct Walker {
    domain: Wide,
    flags: Flags,
    null_is_valid: bool,
}

/// Where a walk ends, and its first breach of each rule.
struct Walk {
    address: Bits,
    outside: Option<Breach>,
    wrapped: Option<Breach>,
}

impl Walk {
    fn poison(&self, cx: &mut dyn Context, remark: &str) -> Option<Origin> {
        [(Rule::Inbounds, &self.outside), (Rule::GepWrap, &self.wrapped)]
            .into_iter()
            .find_map(|(rule, breach)| cx.poison(rule, format_args!("{}{remark}", breach.as_ref()?)))
    }
}

impl AddressOperation<'_> {
    /// The result for a base and its indices.
    pub fn evaluate(self, cx: &mut dyn Context, m: &Module, operands: &[Value]) -> Value {
        let space = m.types.address_space(m.types.scalar(self.pointer)).unwrap_or(0);
        let domain = Wide::new(m.data_layout().pointer(space).index_bits);
        let walker = Walker { domain, flags: self.gep.flags, null_is_valid: self.null_is_valid || space != 0 };
        let vscale = cx.vscale();
        let mut apply = |at| {
            let steps = self.gep.steps.iter().zip(&operands[1..]).map(|(step, index)| match step {
                // Two bits, so that the index is 1 when it is read as signed.
                GepStep::Field(offset) => ScaledIndex { index: Scalar::int(2, 1), stride: offset.at(vscale) },
                GepStep::Element { stride, .. } => {
                    ScaledIndex { index: lane(index, at).clone(), stride: stride.at(vscale) }
                }
            });
            walker.apply(cx, lane(&operands[0], at), steps.collect())
        };
        match lane_count(operands) {
            None => apply(0).into(),
            Some(count) => vector((0..count).map(apply)),
        }
    }
}

impl Walker {
    fn apply(&self, cx: &mut dyn Context, base: &Scalar, steps: Steps) -> Scalar {
        let walk = self.walk(cx, &base.bits, base.provenance(), &steps);
        let inputs = || [base].into_iter().chain(steps.iter().map(|step| &step.index));
        let is_undef = inputs().any(|input| input.origin().is_some());
        let poison = inputs()
            .find_map(Scalar::poison_origin)
            .or_else(|| if is_undef { self.poison_at_corners(cx, base, &steps) } else { walk.poison(cx, "") });
        if let Some(origin) = poison {
            return Scalar { bits: walk.address, state: State::Poison(origin) };
        }
        if is_undef {
            let result = self.undef_address(base, &steps);
            match result.origin() {
                Some(_) if base.width() != self.domain.width() => return opaque(inputs(), walk.address),
                Some(_) => return result,
                None => {}
            }
        }
        Scalar { bits: walk.address, state: base.provenance().map_or(State::Defined, State::Pointer) }
    }

    /// The address, with the undef bits that plain arithmetic gives it.
    fn undef_address(&self, base: &Scalar, steps: &Steps) -> Scalar {
        steps.iter().fold(base.clone(), |address, step| {
            let index = integer::resize_signed(&step.index, self.domain.width());
            let offset = integer::wrapping_by(BinaryOp::Mul, &index, step.stride);
            integer::wrapping(BinaryOp::Add, &address, &integer::resize(&offset, base.width()))
        })
    }

    /// Tries the extremes of each undef operand in turn, with the others at their witnesses.
    fn poison_at_corners(&self, cx: &mut dyn Context, base: &Scalar, steps: &Steps) -> Option<Origin> {
        if !self.flags.intersects(Flags::GEP) {
            return None;
        }
        let corners = |scalar| Cube::within(scalar).into_iter().flat_map(|cube| cube.corners(None));
        let mut attempt = |address: &Bits, steps: &Steps| {
            self.walk(cx, address, base.provenance(), steps).poison(cx, ", for one choice of undef bits")
        };
        corners(base).find_map(|address| attempt(&address, steps)).or_else(|| {
            steps.iter().enumerate().filter(|(_, step)| step.index.origin().is_some()).find_map(|(position, step)| {
                let mut varied = steps.clone();
                corners(&step.index).find_map(|index| {
                    varied[position].index.bits = index;
                    attempt(&base.bits, &varied)
                })
            })
        })
    }

    fn walk(&self, cx: &mut dyn Context, base: &Bits, provenance: Option<Provenance>, steps: &Steps) -> Walk {
        let d = self.domain;
        let (mut address, mut sum) = (base.resize(d.width()), d.constant(0));
        let (mut outside, mut wrapped, mut extent) = (None, None, None);
        for step in steps {
            let offset = self.offset(step, &mut wrapped);
            if offset.is_zero() {
                continue;
            }
            if self.flags.contains(Flags::INBOUNDS) && outside.is_none() {
                if base.is_zero() && provenance.is_none() && !self.null_is_valid {
                    outside = Some(Breach::FromNull { offset: offset.clone() });
                } else if let Some(extent) = *extent.get_or_insert_with(|| cx.extent(provenance, base.low_u64())) {
                    outside = leaves(extent, &with_low_bits(base, &address), &offset);
                }
            }
            wrapped = wrapped.or_else(|| self.step_wraps(&address, &sum, &offset));
            (address, sum) = (&address + &offset, &sum + &offset);
        }
        Walk { address: with_low_bits(base, &address), outside, wrapped }
    }

    /// The readings, signed or unsigned, in which nothing may wrap, each with the flag that says so of arithmetic.
    fn promises(&self) -> impl Iterator<Item = (bool, Flags)> {
        let signed = self.flags.contains(Flags::NUSW).then_some((true, Flags::NSW));
        signed.into_iter().chain(self.flags.contains(Flags::NUW).then_some((false, Flags::NUW)))
    }

    fn offset(&self, step: &ScaledIndex, wrapped: &mut Option<Breach>) -> Bits {
        let (d, written) = (self.domain, &step.index.bits);
        let (index, stride) = (written.resize_signed(d.width()), d.constant(step.stride));
        for (signed, flag) in self.promises() {
            if written.width() > d.width()
                && int::cast(Wide::of(written), d, CastOp::Trunc, flag, written.clone()).poison
            {
                wrapped.get_or_insert(Breach::IndexTruncated { index: written.clone(), width: d.width(), signed });
            }
            if if signed { d.smul_overflows(&index, &stride) } else { d.umul_overflows(&index, &stride) } {
                wrapped.get_or_insert(Breach::ProductWraps { index: index.clone(), stride: step.stride, signed });
            }
        }
        &index * &stride
    }

    fn step_wraps(&self, address: &Bits, sum: &Bits, offset: &Bits) -> Option<Breach> {
        self.promises().find_map(|(signed, _)| {
            if signed && self.domain.sadd_overflows(sum, offset) {
                return Some(Breach::SumWraps { sum: sum.clone(), offset: offset.clone() });
            }
            // Read as unsigned, a negative offset carries exactly when it stays above zero.
            let wraps = self.domain.uadd_overflows(address, offset) != (signed && offset.is_negative());
            wraps.then(|| Breach::AddressWraps { address: address.clone(), offset: offset.clone(), signed })
        })
    }
}

/// `pointer` with `low` in place of its lowest bits: arithmetic leaves those above the index width alone.
fn with_low_bits(pointer: &Bits, low: &Bits) -> Bits {
    &pointer.lshr(low.width()).shl(low.width()) | &low.resize(pointer.width())
}

fn leaves(Extent { base, size }: Extent, address: &Bits, offset: &Bits) -> Option<Breach> {
    let position = i128::from(address.low_u64()) - i128::from(base);
    let inside = |position| (0..=i128::from(size)).contains(&position);
    if !inside(position) {
        return Some(Breach::StartsOutside { position, size });
    }
    let end = position.saturating_add(offset.resize_signed(128).low_u128() as i128);
    (!inside(end)).then(|| Breach::Leaves { position, offset: offset.clone(), size })
}
