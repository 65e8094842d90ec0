//! The C library functions that are modelled. All others are outside calls like any.

use llvet_ir::{Access, BinaryOp, Call, Flags, InstData, MemoryEffects, MemoryLocation};
use llvet_semantics::int::IntOp;
use llvet_semantics::{Maths, Pure};

use super::access::Transfer;
use super::intrinsics::{LaneTypes, integer};
use super::memory::{Byte, Cell, Change, Contents};
use super::objects::{NOWHERE, Storage, WILD, is_object, object_id};
use super::operations::binary;
use super::value::{Choose, Kind, Scalar, Value, kinds};
use super::{Encoder, Unmodelled};
use crate::term::Term;

/// The alignment of a heap block.
const MALLOC_ALIGN: u64 = 16;
/// The most bytes that `strlen` and `memcmp` look at, where the answer so far is unknown and where it is known.
const UNKNOWN_BYTES: u64 = 16;
const KNOWN_BYTES: u64 = 4096;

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
        let caller = self.frame().function.attributes.function;
        let is_off = |key: &str| self.module.string_attribute(caller, key).is_some();
        if is_off("no-builtins") || is_off(&format!("no-builtin-{name}")) || args.iter().any(|arg| arg.len() != 1) {
            return Ok(None);
        }
        let types: Vec<_> = call.args.iter().map(|&arg| self.type_of(arg)).collect();
        let params = types.into_iter().map(|ty| Kind::of(self.module, ty)).collect::<Result<Vec<_>, _>>();
        let (Ok(params), results, args) = (params, kinds(self.module, data.ty)?, args.concat()) else {
            return Ok(None);
        };
        let result = match (name, &params[..], &results[..]) {
            ("malloc", [Integer(_)], [Pointer(_)]) => {
                let size = self.length(args[0], "the size");
                self.allocate(Scalar::plain(size), Byte::unwritten())?
            }
            ("calloc", [Integer(_), Integer(_)], [Pointer(_)]) => {
                let [count, each] = [args[0], args[1]].map(|arg| Scalar::plain(self.length(arg, "the size")));
                self.allocate(binary(BinaryOp::Mul, Flags::NUW, count, each).0, Byte::known(0))?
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
            ("strlen", [Pointer(_)], &[Integer(width)]) => Scalar::plain(self.string_length(args[0]).resize(width)),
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

    /// A heap block, or null. A poison `size` is one that overflowed.
    fn allocate(&mut self, size: Scalar, fill: Byte) -> Result<Scalar, Unmodelled> {
        self.use_allocator();
        self.allocations += 1;
        let is_unlucky = self.world.rare_freedom("an allocation that fails")
            & Term::ask("fails", &[Term::number(32, self.allocations)], 1);
        let fails = size.poison | size.bits.sign() | is_unlucky;
        let length = fails.ite(self.world.word(0), size.bits);
        let index = self.reserve(Storage::Heap, length, MALLOC_ALIGN)?;
        let at = self.enliven(index);
        self.change(Change::Write { at, length, contents: Contents::Repeated(fill) });
        Ok(Scalar::choose(fails, &Scalar::pointer(object_id(NOWHERE), at.bits), &at))
    }

    /// The allocator keeps its state in memory that the module cannot reach.
    fn use_allocator(&mut self) {
        let allows = |memory: MemoryEffects| memory.get(MemoryLocation::Inaccessible) == Access::ReadWrite;
        let is_allowed = self.all_scopes_allow(|function| allows(function.memory));
        self.unchecked_if(Term::truth(!is_allowed), "what `memory(...)` says of the allocator");
    }

    fn free(&mut self, pointer: Scalar) {
        self.use_allocator();
        let pointer = self.require_defined(pointer, "the pointer to free");
        let (object, frees, before) = (pointer.object(), !self.world.is_null(pointer), self.state.memory);
        self.cut_if(frees & is_object(object, WILD), "freeing a pointer made from an integer");
        let is_block = self.world.is_heap(object) & pointer.bits.is_zero() & self.world.is_alive(before, object);
        self.undefined_if(frees & !is_block, "the pointer to free is not the start of a live heap block");
        let is_promised = Term::any(self.scopes.iter().map(|scope| {
            let is_older = !self.world.is_local(object, |index, _| index >= scope.first_local);
            is_older.only_if(scope.call_contract.function.nofree)
                | scope.is_from(pointer.based_on(), |contract| contract.pointer.nofree)
        }));
        self.undefined_if(
            frees & (is_promised | !self.rights(pointer.based_on()).writes),
            "an attribute forbids the free",
        );
        self.change(Change::Life { object, is_alive: false });
        self.state.memory = self.world.history.choose(frees, self.state.memory, before);
    }

    fn byte_at(&mut self, pointer: Scalar, index: u64) -> Scalar {
        let byte = self.world.read(self.state.memory, Cell::at(pointer, index));
        self.expose_bytes(pointer.object(), &[byte], Term::truth(true));
        Scalar::new(byte.loaded(), !byte.poison.is_zero()).look(crate::term::Role::Undef)
    }

    /// `memcmp` if `is_ordered`, and otherwise `bcmp`. Only the sign of the result is fixed.
    fn compare_bytes(&mut self, [a, b, length]: [Scalar; 3], width: u32, is_ordered: bool) -> Scalar {
        let length = self.length(length, "the length");
        let [(a, a_is_poison), (b, b_is_poison)] = [a, b].map(|pointer| self.access(pointer, length, 1, false));
        let count = length.small_value().map_or(UNKNOWN_BYTES, |count| count.min(KNOWN_BYTES));
        self.cut_if(self.world.word(count).ult(length), "a comparison of this many bytes");
        let any = self.choice(width - 1, "memcmp");
        let negative = if is_ordered { None } else { Some(self.choice(1, "bcmp")) };
        let result = (0..count).rev().fold(Scalar::plain(Term::zero(width)), |rest, index| {
            let (x, y) = (self.byte_at(a, index), self.byte_at(b, index));
            let is_less = negative.unwrap_or(x.bits.ult(y.bits));
            let answer = is_less.concat((!is_less & any.is_zero()).ite(Term::number(width - 1, 1), any));
            let here =
                Scalar::choose(x.bits.equals(y.bits), &rest, &Scalar::plain(answer)).poisoned_if(x.poison | y.poison);
            Scalar::choose(self.world.word(index).ult(length), &here, &Scalar::plain(Term::zero(width)))
        });
        result.poisoned_if((a_is_poison | b_is_poison) & !length.is_zero())
    }

    fn string_length(&mut self, pointer: Scalar) -> Term {
        let (path, mut length, mut unknown) = (self.state.path, self.world.word(0), 0);
        let mut goes_on = Term::truth(true);
        for index in 0..KNOWN_BYTES {
            self.state.path = path & goes_on;
            if self.state.path.is_never() || unknown == UNKNOWN_BYTES {
                break;
            }
            let (at, is_poison) =
                self.access(Scalar { bits: pointer.bits.plus(index as i64), ..pointer }, self.world.word(1), 1, false);
            let byte = self.byte_at(at, 0);
            let is_end = self
                .require_defined(Scalar::new(byte.bits.is_zero(), byte.poison | is_poison), "a byte of the string")
                .bits;
            length = goes_on.ite(self.world.word(index), length);
            goes_on &= !is_end;
            unknown += u64::from(!is_end.is_constant());
        }
        self.state.path = path;
        self.cut_if(goes_on, "the length of a string this long");
        length
    }
}
