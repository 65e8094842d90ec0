//! The C library functions that are modelled. All others are outside calls like any.

use llvet_ir::{Call, InstData};
use llvet_semantics::int::IntOp;
use llvet_semantics::{Maths, Pure};

use super::access::Transfer;
use super::intrinsics::{LaneTypes, integer};
use super::memory::Byte;
use super::strings::KNOWN_BYTES;
use super::value::{Choose, Kind, Scalar, Value, kinds};
use super::{Encoder, Unmodelled};
use crate::term::Term;

/// The most bytes that `memcmp` looks at where its length is unknown.
const UNKNOWN_BYTES: u64 = 16;

impl Encoder<'_, '_> {
    /// The result of a call of the C function `name`, or `None` if that is not modelled.
    pub(super) fn library(
        &mut self,
        name: &str,
        data: &InstData,
        call: &Call,
        args: &[Value],
    ) -> Result<Option<Value>, Unmodelled> {
        use Kind::{Float, Integer, Pointer};
        let caller = self.frame().function;
        if !crate::library::is_available(self.module, caller, name) || args.iter().any(|arg| arg.len() != 1) {
            return Ok(None);
        }
        let types: Vec<_> = call.args.iter().map(|&arg| self.type_of(arg)).collect();
        let params = types.into_iter().map(|ty| Kind::of(self.module, ty)).collect::<Result<Vec<_>, _>>();
        let (Ok(params), results, args) = (params, kinds(self.module, data.ty)?, args.concat()) else {
            return Ok(None);
        };
        let result = match (name, &params[..], &results[..]) {
            ("malloc", [Integer(_)], [Pointer(_)]) | ("calloc", [Integer(_), Integer(_)], [Pointer(_)]) => {
                let size = self.block_size(&args);
                self.malloc(size, if name == "calloc" { Byte::known(0) } else { Byte::unwritten() })?
            }
            ("free", [Pointer(_)], []) => {
                self.free(args[0]);
                return Ok(Some(Value::new()));
            }
            ("memcpy" | "memmove", [Pointer(_), Pointer(_), Integer(_)], [Pointer(_)])
            | ("memset", [Pointer(_), Integer(8..), Integer(_)], [Pointer(_)]) => {
                let transfer = match name {
                    "memcpy" => Transfer::Copy,
                    "memmove" => Transfer::Move,
                    _ => Transfer::Fill,
                };
                self.transfer(transfer, [args[0], args[1], args[2]])
            }
            ("memcmp" | "bcmp", [Pointer(_), Pointer(_), Integer(_)], &[Integer(width @ 2..)]) => {
                self.compare_bytes([args[0], args[1], args[2]], width, name == "memcmp")
            }
            ("ffs" | "ffsl" | "ffsll", [Integer(_)], &[Integer(width)]) => {
                let position = integer(IntOp::Cttz, &args).bits.resize(width).plus(1);
                Scalar::new(args[0].bits.is_zero().ite(Term::zero(width), position), args[0].poison)
            }
            ("abs" | "labs" | "llabs", [Integer(from)], [Integer(to)]) if from == to => {
                integer(IntOp::Abs, &[args[0], Scalar::plain(Term::truth(true))])
            }
            ("fabs" | "fabsf" | "copysign" | "copysignf", [Float(_), ..], &[result])
                if params == vec![result; if name.starts_with("fabs") { 1 } else { 2 }] =>
            {
                let intrinsic = if params.len() == 1 { Pure::Fabs } else { Pure::Maths(Maths::CopySign) };
                let lane =
                    self.intrinsic_lane(intrinsic, LaneTypes { operand: result, result, flags: data.flags }, &args)?;
                return Ok(lane.map(|lane| vec![lane]));
            }
            _ if self.depth.follows_calls
                && let Some(result) = self.string_function(name, (&params, &results), &args)? =>
            {
                result
            }
            _ => {
                let is_standard = llvet_host::has_function(name);
                self.doubt_until_replayed(
                    Term::truth(is_standard),
                    &format!("what the library function `{name}` does"),
                );
                return Ok(None);
            }
        };
        Ok(Some(vec![result]))
    }

    /// `memcmp` if `is_ordered`, and otherwise `bcmp`. Only the sign of the result is fixed.
    fn compare_bytes(&mut self, [a, b, length]: [Scalar; 3], width: u32, is_ordered: bool) -> Scalar {
        let length = self.length(length, "the length");
        let [(a, a_is_poison), (b, b_is_poison)] = [a, b].map(|pointer| self.access(pointer, length, 1, false));
        let count = length.small_value().map_or(UNKNOWN_BYTES, |count| count.min(KNOWN_BYTES));
        self.cut_if(self.world.word(count).ult(length), "a comparison of this many bytes");
        let negative = if is_ordered { None } else { Some(self.choice(1, "bcmp")) };
        let bytes: Vec<_> = (0..count)
            .map(|index| (self.world.word(index).ult(length), self.byte_at(a, index), self.byte_at(b, index)))
            .collect();
        // Whether they differ, above whether the first is less.
        let (same, mut is_spoilt) = (Scalar::plain(Term::zero(2)), Term::truth(false));
        let outcome = bytes.into_iter().rev().fold(same, |rest, (is_inside, x, y)| {
            is_spoilt |= is_inside & (x.poison | y.poison);
            let difference = Scalar::plain(Term::truth(true).concat(x.bits.ult(y.bits)));
            let here = Scalar::choose(x.bits.equals(y.bits), &rest, &difference).poisoned_if(x.poison | y.poison);
            Scalar::choose(is_inside, &here, &same)
        });
        let answer = self.order(negative.unwrap_or(outcome.bits.bit(0)), width);
        let is_poison = (a_is_poison | b_is_poison) & !length.is_zero() | is_spoilt.only_if(self.spreads_copies());
        Scalar::new(outcome.bits.bit(1).ite(answer, Term::zero(width)), outcome.poison | is_poison)
    }
}
