//! The dispatch loop: runs operations until one meets anything unusual.

use llvet_ir::{BinaryOp, CastOp, Flags, IntPredicate};
use llvet_memory::Key;
use llvet_semantics::float::Format;
use llvet_semantics::int::{self, IntOp, Word};

use super::Core;
use super::frames::Arrival;
use crate::bytecode::registers::{get, plain, plain_pair, put, shift, window};
use crate::bytecode::{FloatOp, FloatTask, Op, Reg};
use crate::kernels::{defined, float};

/// Why the loop stopped. The newest frame's `pc` says where.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Exit {
    /// The operation at `pc` did not happen.
    GaveUp,
    /// A backward jump reached the deadline, at the block that starts at this position.
    Due { position: u32 },
    /// This call site entered its callee, which has promises to open or has reached the deadline.
    Entered { site: u32 },
    /// The operation at `pc` calls the host from this site.
    HostCall { site: u32 },
    /// The watcher has asked for it, before the operation at `pc`.
    Watched,
}

/// Follows the loop from one operation to the next.
pub(crate) trait Watcher {
    /// Whether the loop stops before the operation at `next`, now that the one at `done` has happened.
    fn stops(&mut self, core: &mut Core<'_>, done: usize, next: usize) -> bool;
}

impl Watcher for () {
    #[inline(always)]
    fn stops(&mut self, _: &mut Core<'_>, _: usize, _: usize) -> bool {
        false
    }
}

/// Arithmetic that makes a NaN.
#[cold]
#[inline(never)]
fn nan(core: &Core<'_>, op: BinaryOp, format: Format, a: u64, b: u64) -> Option<u64> {
    let task = FloatTask { op: FloatOp::Binary(op), format, only_finite: false, allows_nan: core.code.allows_nan };
    float::words_by_definition(&task, a, b, 0)
}

#[inline(never)]
fn intrinsic(op: IntOp, width: u8, operands: [u64; 3]) -> Option<u64> {
    defined(int::intrinsic(Word::new(width.into()), op, operands))
}

/// Gives why it stopped, and the `pc` to go on at.
#[inline(never)]
pub(crate) fn run(
    core: &mut Core<'_>,
    registers: &mut [u64],
    first: Arrival,
    watcher: &mut impl Watcher,
) -> (Exit, u32) {
    let ops = &core.code.ops[..];
    let last = ops.len().checked_sub(1).expect("a function is running");
    let (mut next, mut frame) = (first.pc as usize, window(registers, first.start));
    'run: loop {
        // The macros are the rows of the table below. Each reads its operands, and leaves the loop if one is not plain.
        macro_rules! pc {
            () => {
                next as u32 - 1
            };
        }
        macro_rules! go {
            ($pc:expr) => {
                next = $pc as usize
            };
        }
        macro_rules! or_give_up {
            ($attempt:expr) => {
                match $attempt {
                    Some(value) => value,
                    None => {
                        std::hint::cold_path();
                        break 'run;
                    }
                }
            };
        }
        macro_rules! operands {
            (registers $it:ident) => {
                or_give_up!(plain_pair(frame, $it.a, $it.b as Reg))
            };
            (constant $it:ident) => {
                (or_give_up!(plain(frame, $it.a)), $it.b)
            };
            (unsigned $it:ident) => {
                (or_give_up!(plain(frame, $it.a)), u64::from($it.b))
            };
            (signed $it:ident) => {
                (or_give_up!(plain(frame, $it.a)), $it.b as i32 as u64)
            };
        }
        macro_rules! compute {
            ($form:ident $it:ident, |$a:ident, $b:ident| $result:expr) => {{
                let ($a, $b) = operands!($form $it);
                put(frame, $it.to, (or_give_up!($result), 0));
            }};
        }
        macro_rules! binary {
            ($form:ident $it:ident, $op:ident) => {
                binary!($form $it, $op, $it.width.into(), $it.flags)
            };
            ($form:ident $it:ident, $op:ident, $width:expr, $flags:expr) => {
                compute!($form $it, |a, b| defined(int::binary(Word::new($width), BinaryOp::$op, $flags, a, b)))
            };
        }
        macro_rules! compare {
            ($form:ident $it:ident, $predicate:ident) => {
                compute!($form $it, |a, b| defined(int::compare(Word::new($it.width.into()), IntPredicate::$predicate, Flags::NONE, a, b)))
            };
        }
        macro_rules! same_sign {
            ($form:ident $it:ident) => {{
                let (a, b) = operands!($form $it);
                or_give_up!(defined(int::compare(Word::new($it.width.into()), IntPredicate::Eq, Flags::SAMESIGN, a, b)));
            }};
        }
        macro_rules! cast {
            ($it:ident, $op:ident) => {
                compute!(constant $it, |a, to| defined(int::cast(Word::new($it.width.into()), Word::new(to as u32), CastOp::$op, $it.flags, a)))
            };
        }
        macro_rules! extremum {
            ($it:ident, $op:ident) => {
                compute!(registers $it, |a, b| defined(int::intrinsic(Word::new($it.width.into()), IntOp::$op, [a, b, 0])))
            };
        }
        macro_rules! float {
            ($it:ident, $op:ident, $format:ident) => {
                compute!(registers $it, |a, b| float::on_host(FloatOp::Binary(BinaryOp::$op), Format::$format, [a, b, 0])
                    .or_else(|| nan(core, BinaryOp::$op, Format::$format, a, b)))
            };
        }
        macro_rules! load {
            ($it:ident, $size:literal, exposing $exposes:literal) => {
                or_give_up!(core.load::<$size, $exposes>(frame, $it))
            };
        }
        macro_rules! store {
            ($it:ident, $size:literal) => {
                or_give_up!(core.store::<$size>(frame, $it))
            };
        }
        macro_rules! jump {
            ($it:expr, $position:expr) => {{
                core.fuel -= i64::from($it.steps);
                if core.fuel <= 0 {
                    std::hint::cold_path();
                    if $it.steps > 0 {
                        return (Exit::Due { position: $position }, $it.target);
                    }
                }
                go!($it.target);
            }};
            ($it:expr) => {
                jump!($it, core.code.sources[pc!() as usize].next)
            };
        }
        macro_rules! branch {
            ($form:ident $it:ident, $predicate:ident, $flags:ident) => {
                branch!($form $it, $predicate, $flags, $it.width.into())
            };
            ($form:ident $it:ident, $predicate:ident, $flags:ident, $width:expr) => {{
                let (a, b) = operands!($form $it);
                if or_give_up!(defined(int::compare(Word::new($width), IntPredicate::$predicate, Flags::$flags, a, b))) != 0 {
                    jump!($it)
                }
            }};
        }
        macro_rules! call {
            ($index:expr, $site:expr, $link:expr) => {{
                let link = $link;
                let (start, goes_on) = or_give_up!(core.call(frame, $site, link, pc!() + 1));
                if !goes_on {
                    return (Exit::Entered { site: $index }, link.entry);
                }
                go!(link.entry);
                frame = window(registers, start);
            }};
        }
        const BOTH: Flags = Flags::NSW.union(Flags::NUW);

        // `next` is never past the end. Saying so by `min` leaves no branch between an operation and the dispatch.
        let (op, running) = (&ops[next.min(last)], next);
        next += 1;
        match *op {
            Op::General | Op::Edge { .. } | Op::Unlinked { .. } => break,
            Op::CallHost { site } => {
                if core.perform(frame, op, pc!()).is_none() {
                    return (Exit::HostCall { site }, pc!());
                }
            }

            Op::Move { to, from } => shift(frame, to, from),
            Op::MoveTwo { to, from } => {
                shift(frame, to[0], from[0]);
                shift(frame, to[1], from[1]);
            }
            Op::MoveFour { to, from } => {
                for offset in [0, 2, 4, 6] {
                    shift(frame, to.wrapping_add(offset), from.wrapping_add(offset));
                }
            }
            Op::MoveDefined { to, from } => {
                or_give_up!(plain(frame, from));
                shift(frame, to, from);
            }
            Op::Constant { to, bits } => put(frame, to, (bits, 0)),
            Op::Pooled { to, index } => put(frame, to, core.code.pool[index as usize].into()),
            Op::Select { to, condition, if_true, if_false } => {
                let from =
                    std::hint::select_unpredictable(or_give_up!(plain(frame, condition)) != 0, if_true, if_false);
                shift(frame, to, from);
            }

            Op::Add32(ref it) => binary!(registers it, Add, 32, Flags::NONE),
            Op::Add32Imm(ref it) => binary!(constant it, Add, 32, Flags::NONE),
            Op::Add32Nsw(ref it) => binary!(registers it, Add, 32, Flags::NSW),
            Op::Add32NswImm(ref it) => binary!(constant it, Add, 32, Flags::NSW),
            Op::Add32BothImm(ref it) => binary!(constant it, Add, 32, BOTH),
            Op::Add64(ref it) => binary!(registers it, Add, 64, Flags::NONE),
            Op::Add64Imm(ref it) => binary!(constant it, Add, 64, Flags::NONE),
            Op::Add64Nsw(ref it) => binary!(registers it, Add, 64, Flags::NSW),
            Op::Add64NswImm(ref it) => binary!(constant it, Add, 64, Flags::NSW),
            Op::Add64BothImm(ref it) => binary!(constant it, Add, 64, BOTH),
            Op::Add32Both(ref it) => binary!(registers it, Add, 32, BOTH),
            Op::Add32NuwImm(ref it) => binary!(constant it, Add, 32, Flags::NUW),
            Op::Add64Both(ref it) => binary!(registers it, Add, 64, BOTH),
            Op::Add64Nuw(ref it) => binary!(registers it, Add, 64, Flags::NUW),
            Op::Add64NuwImm(ref it) => binary!(constant it, Add, 64, Flags::NUW),
            Op::Add(ref it) => binary!(registers it, Add),
            Op::AddImm(ref it) => binary!(constant it, Add),
            Op::Sub32(ref it) => binary!(registers it, Sub, 32, Flags::NONE),
            Op::Sub32Nsw(ref it) => binary!(registers it, Sub, 32, Flags::NSW),
            Op::Sub64(ref it) => binary!(registers it, Sub, 64, Flags::NONE),
            Op::Sub64Nsw(ref it) => binary!(registers it, Sub, 64, Flags::NSW),
            Op::Sub64Nuw(ref it) => binary!(registers it, Sub, 64, Flags::NUW),
            Op::Sub(ref it) => binary!(registers it, Sub),
            Op::Mul32(ref it) => binary!(registers it, Mul, 32, Flags::NONE),
            Op::Mul32Imm(ref it) => binary!(constant it, Mul, 32, Flags::NONE),
            Op::Mul64(ref it) => binary!(registers it, Mul, 64, Flags::NONE),
            Op::Mul64Imm(ref it) => binary!(constant it, Mul, 64, Flags::NONE),
            Op::Mul32Nsw(ref it) => binary!(registers it, Mul, 32, Flags::NSW),
            Op::Mul32NswImm(ref it) => binary!(constant it, Mul, 32, Flags::NSW),
            Op::Mul64NswImm(ref it) => binary!(constant it, Mul, 64, Flags::NSW),
            Op::Mul(ref it) => binary!(registers it, Mul),
            Op::MulImm(ref it) => binary!(constant it, Mul),
            Op::And(ref it) => binary!(registers it, And, 64, Flags::NONE),
            Op::AndImm(ref it) => binary!(constant it, And, 64, Flags::NONE),
            Op::Or(ref it) => binary!(registers it, Or, 64, it.flags),
            Op::OrImm(ref it) => binary!(constant it, Or, 64, it.flags),
            Op::Xor(ref it) => binary!(registers it, Xor, 64, Flags::NONE),
            Op::XorImm(ref it) => binary!(constant it, Xor, 64, Flags::NONE),
            Op::Shl32Imm(ref it) => binary!(constant it, Shl, 32, Flags::NONE),
            Op::Shl64Imm(ref it) => binary!(constant it, Shl, 64, Flags::NONE),
            Op::Shl32BothImm(ref it) => binary!(constant it, Shl, 32, BOTH),
            Op::Shl64BothImm(ref it) => binary!(constant it, Shl, 64, BOTH),
            Op::Shl64NswImm(ref it) => binary!(constant it, Shl, 64, Flags::NSW),
            Op::Shl(ref it) => binary!(registers it, Shl),
            Op::ShlImm(ref it) => binary!(constant it, Shl),
            Op::LShr32Imm(ref it) => binary!(constant it, LShr, 32, Flags::NONE),
            Op::LShr64Imm(ref it) => binary!(constant it, LShr, 64, Flags::NONE),
            Op::LShr(ref it) => binary!(registers it, LShr),
            Op::LShrImm(ref it) => binary!(constant it, LShr),
            Op::AShr32Imm(ref it) => binary!(constant it, AShr, 32, Flags::NONE),
            Op::AShr64Imm(ref it) => binary!(constant it, AShr, 64, Flags::NONE),
            Op::AShr(ref it) => binary!(registers it, AShr),
            Op::AShrImm(ref it) => binary!(constant it, AShr),
            Op::UDiv(ref it) => binary!(registers it, UDiv),
            Op::SDiv(ref it) => binary!(registers it, SDiv),
            Op::URem(ref it) => binary!(registers it, URem),
            Op::SRem(ref it) => binary!(registers it, SRem),

            Op::Eq(ref it) => compare!(registers it, Eq),
            Op::EqImm(ref it) => compare!(constant it, Eq),
            Op::Ne(ref it) => compare!(registers it, Ne),
            Op::NeImm(ref it) => compare!(constant it, Ne),
            Op::Ult(ref it) => compare!(registers it, Ult),
            Op::UltImm(ref it) => compare!(constant it, Ult),
            Op::Ule(ref it) => compare!(registers it, Ule),
            Op::UgtImm(ref it) => compare!(constant it, Ugt),
            Op::Slt(ref it) => compare!(registers it, Slt),
            Op::SltImm(ref it) => compare!(constant it, Slt),
            Op::Sle(ref it) => compare!(registers it, Sle),
            Op::SgtImm(ref it) => compare!(constant it, Sgt),
            Op::SameSign(ref it) => same_sign!(registers it),
            Op::SameSignImm(ref it) => same_sign!(constant it),

            Op::Trunc(ref it) => cast!(it, Trunc),
            Op::ZExt(ref it) => cast!(it, ZExt),
            Op::SExt(ref it) => cast!(it, SExt),
            Op::SExt32To64(ref it) => {
                compute!(constant it, |a, _to| defined(int::cast(Word::new(32), Word::new(64), CastOp::SExt, Flags::NONE, a)))
            }
            Op::PtrToInt { to, from } => {
                let bits = or_give_up!(plain(frame, from));
                core.objects.expose(Key(get(frame, from).1));
                put(frame, to, (bits, 0));
            }
            Op::Intrinsic { op, width, to, operands: [a, b, c] } => {
                let ((a, b), c) = (or_give_up!(plain_pair(frame, a, b)), or_give_up!(plain(frame, c)));
                put(frame, to, (or_give_up!(intrinsic(op, width, [a, b, c])), 0));
            }
            Op::UMin(ref it) => extremum!(it, UMin),
            Op::UMax(ref it) => extremum!(it, UMax),
            Op::SMin(ref it) => extremum!(it, SMin),
            Op::SMax(ref it) => extremum!(it, SMax),
            Op::WithOverflow { op, width, to, a, b } => {
                let (a, b) = or_give_up!(plain_pair(frame, a, b));
                let (value, overflowed) = int::with_overflow(Word::new(width.into()), op, a, b);
                put(frame, to, (value, 0));
                put(frame, to.wrapping_add(2), (overflowed.into(), 0));
            }

            Op::FAdd64(ref it) => float!(it, FAdd, Double),
            Op::FSub64(ref it) => float!(it, FSub, Double),
            Op::FMul64(ref it) => float!(it, FMul, Double),
            Op::FDiv64(ref it) => float!(it, FDiv, Double),
            Op::FAdd32(ref it) => float!(it, FAdd, Single),
            Op::FSub32(ref it) => float!(it, FSub, Single),
            Op::FMul32(ref it) => float!(it, FMul, Single),
            Op::FDiv32(ref it) => float!(it, FDiv, Single),

            Op::Offset(ref it) => or_give_up!(core.step(frame, it, it.stride.into())),
            Op::Index(ref it) => or_give_up!(core.index(frame, it)),
            Op::Load8(ref it) => load!(it, 1, exposing false),
            Op::Load16(ref it) => load!(it, 2, exposing false),
            Op::Load32(ref it) => load!(it, 4, exposing false),
            Op::Load64(ref it) => load!(it, 8, exposing true),
            Op::LoadPointer(ref it) => load!(it, 8, exposing false),
            Op::Load8At(ref it) => load!(it, 1, exposing false),
            Op::Load16At(ref it) => load!(it, 2, exposing false),
            Op::Load32At(ref it) => load!(it, 4, exposing false),
            Op::Load64At(ref it) => load!(it, 8, exposing true),
            Op::LoadPointerAt(ref it) => load!(it, 8, exposing false),
            Op::Store8(ref it) => store!(it, 1),
            Op::Store16(ref it) => store!(it, 2),
            Op::Store32(ref it) => store!(it, 4),
            Op::Store64(ref it) => store!(it, 8),
            Op::Store8At(ref it) => store!(it, 1),
            Op::Store16At(ref it) => store!(it, 2),
            Op::Store32At(ref it) => store!(it, 4),
            Op::Store64At(ref it) => store!(it, 8),
            Op::LogAccess(ref it) => next += usize::from(or_give_up!(core.log_access(frame, it, &ops[next.min(last)]))),

            Op::NonZero { value } => _ = or_give_up!(plain(frame, value).filter(|&bits| bits != 0)),
            Op::InRange { value, lowest, span } => {
                or_give_up!(plain(frame, value).filter(|bits| bits.wrapping_sub(lowest.into()) <= span));
            }
            Op::Aligned { value, may_be_null, misalignment } => {
                or_give_up!(plain(frame, value).filter(|&bits| bits & misalignment == 0 && (bits != 0 || may_be_null)));
            }
            Op::Check { value, check } => {
                let (bits, key) = (or_give_up!(plain(frame, value)), Key(get(frame, value).1));
                or_give_up!(core.code.checks[check as usize].passes(core.objects, bits, key).then_some(()));
            }

            Op::Jump(ref it) => jump!(it),
            Op::MoveAndJump(ref it) => {
                shift(frame, it.a, it.b as Reg);
                jump!(it)
            }
            Op::IfEq(ref it) => branch!(registers it, Eq, NONE),
            Op::IfNe(ref it) => branch!(registers it, Ne, NONE),
            Op::IfUlt(ref it) => branch!(registers it, Ult, NONE),
            Op::IfUge(ref it) => branch!(registers it, Uge, NONE),
            Op::IfSlt32(ref it) => branch!(registers it, Slt, NONE, 32),
            Op::IfSge32(ref it) => branch!(registers it, Sge, NONE, 32),
            Op::IfSlt(ref it) => branch!(registers it, Slt, NONE),
            Op::IfSge(ref it) => branch!(registers it, Sge, NONE),
            Op::IfSameSignLt(ref it) => branch!(registers it, Ult, SAMESIGN),
            Op::IfSameSignGe(ref it) => branch!(registers it, Uge, SAMESIGN),
            Op::IfEqImm(ref it) => branch!(unsigned it, Eq, NONE),
            Op::IfNeImm(ref it) => branch!(unsigned it, Ne, NONE),
            Op::IfUltImm(ref it) => branch!(unsigned it, Ult, NONE),
            Op::IfUgeImm(ref it) => branch!(unsigned it, Uge, NONE),
            Op::IfSlt32Imm(ref it) => branch!(unsigned it, Slt, NONE, 32),
            Op::IfSge32Imm(ref it) => branch!(unsigned it, Sge, NONE, 32),
            Op::IfSlt64Imm(ref it) => branch!(signed it, Slt, NONE, 64),
            Op::IfSge64Imm(ref it) => branch!(signed it, Sge, NONE, 64),
            Op::IfSameSignLtImm(ref it) => branch!(unsigned it, Ult, SAMESIGN),
            Op::IfSameSignGeImm(ref it) => branch!(unsigned it, Uge, SAMESIGN),
            Op::Table { value, lowest, count, first } => {
                let index = or_give_up!(plain(frame, value)).wrapping_sub(lowest.into()).min(count.into());
                let edge = &core.code.edges[first as usize + index as usize];
                jump!(edge, edge.position)
            }
            Op::Search { value, count, first } => {
                let (value, edges) =
                    (or_give_up!(plain(frame, value)), &core.code.edges[first as usize..][..=count as usize]);
                let found = edges[..count as usize].binary_search_by_key(&value, |edge| edge.case);
                let edge = &edges[found.unwrap_or(count as usize)];
                jump!(edge, edge.position)
            }

            Op::Call { site: index } => {
                let site = &core.code.sites[index as usize];
                call!(index, site, &site.link)
            }
            Op::CallIndirect { callee, site: index } => {
                let link = or_give_up!(core.code.link_to(index, or_give_up!(plain(frame, callee))));
                call!(index, &core.code.sites[index as usize], link)
            }
            Op::TailCall { callee, site } => {
                let link = or_give_up!(core.code.link_to(site, or_give_up!(plain(frame, callee))));
                if !or_give_up!(core.tail_call(frame, &core.code.sites[site as usize], link)) {
                    return (Exit::Entered { site }, link.entry);
                }
                go!(link.entry);
            }
            Op::Return { from, count, position } => {
                let arrival = or_give_up!(core.leave(registers, from, count, position));
                go!(arrival.pc);
                frame = window(registers, arrival.start);
            }
            _ => or_give_up!(core.perform(frame, op, pc!())),
        }
        if watcher.stops(core, running, next) {
            return (Exit::Watched, next as u32);
        }
    }
    (Exit::GaveUp, next as u32 - 1)
}
