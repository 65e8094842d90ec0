//! The dispatch loop: runs operations until one meets anything unusual.

use llvet_ir::{BinaryOp, CastOp, Flags, IntPredicate};
use llvet_semantics::int::{self, IntOp, Word};

use super::lanes::{self, arithmetic, defined};
use super::op::{Bulk, Indexed, Near, Op, Reg, Step};
use super::registers::{Frame, is_tainted, map_origin};
use super::{Code, Fast, POOLED};
use crate::machine::Machine;
use crate::memory::{Key, Life, ObjectKind, Objects, Planes};
use crate::thread::{self, Thread, Window};
use crate::trace::{Callers, Point, Trace};

/// Why the loop stopped. The newest frame's `pc` says where.
#[derive(Clone, Copy, Debug)]
pub(super) enum Exit {
    /// The operation at `pc` did not happen.
    GaveUp,
    /// A backward jump reached the deadline, at the block that starts at this position.
    Due { position: u32 },
    /// This call site entered its callee, which has promises to open or has reached the deadline.
    Entered { site: u32 },
}

#[inline(always)]
fn get(frame: &Frame, register: Reg) -> (u64, u64) {
    (frame[usize::from(register)], frame[usize::from(register) + 1])
}

#[inline(always)]
fn put(frame: &mut Frame, register: Reg, (bits, tag): (u64, u64)) {
    (frame[usize::from(register)], frame[usize::from(register) + 1]) = (bits, tag);
}

/// A register that is neither poison nor undef.
#[inline(always)]
fn plain(frame: &Frame, register: Reg) -> Option<u64> {
    let (bits, tag) = get(frame, register);
    (!is_tainted(tag)).then_some(bits)
}

#[inline(always)]
fn plain_pair(frame: &Frame, a: Reg, b: Reg) -> Option<(u64, u64)> {
    let ((a, a_tag), (b, b_tag)) = (get(frame, a), get(frame, b));
    (!is_tainted(a_tag | b_tag)).then_some((a, b))
}

/// An entry of `Code::operands`.
#[inline(always)]
fn listed(frame: &Frame, code: &Code, entry: u32) -> (u64, u64) {
    if entry & POOLED == 0 { get(frame, entry as Reg) } else { code.pool[(entry & !POOLED) as usize].into() }
}

/// Whether `length` bytes at an address are plainly open to a key.
trait Permit: Fn(Key, u64, u64) -> bool {}
impl<T: Fn(Key, u64, u64) -> bool> Permit for T {}

/// The address of an access. Checking from the base on also shows that the step to it stays in bounds.
#[inline(always)]
fn near_address(frame: &Frame, near: Near, size: u64, permit: impl Permit) -> Option<u64> {
    let ((base, tag), offset) = (get(frame, near.base), u64::from(near.offset));
    let address = base.wrapping_add(offset);
    (permit(Key(tag), base, offset + size) && address & u64::from(near.align) == 0).then_some(address)
}

#[inline(always)]
fn indexed_address(frame: &Frame, at: Indexed, size: u64, permit: impl Permit) -> Option<u64> {
    let (base, tag) = get(frame, at.near.base);
    let index = i32::try_from(Word::new(at.index_width.into()).signed(plain(frame, at.index)?)).ok()?;
    let offset = i64::from(index) * i64::from(at.stride) + i64::from(at.near.offset);
    let address = base.wrapping_add_signed(offset);
    let permitted = if index >= 0 {
        permit(Key(tag), base, offset as u64 + size)
    } else {
        at.may_step_back && permit(Key(tag), address, size.max(offset.unsigned_abs()))
    };
    (permitted && address & u64::from(at.near.align) == 0).then_some(address)
}

/// A pointer `offset` further on, if no flag of `getelementptr` could make that poison.
#[inline(always)]
fn stepped(frame: &Frame, objects: &Objects, step: Step, offset: i64) -> Option<(u64, u64)> {
    let (base, tag) = get(frame, step.base);
    let address = base.checked_add_signed(offset)?;
    (!is_tainted(tag) && (objects.spans(Key(tag), base, address) || !step.inbounds || offset == 0))
        .then_some((address, tag))
}

#[inline(always)]
fn bulk_length(frame: &Frame, bulk: Bulk) -> Option<u64> {
    let least = u64::from(bulk.least);
    { bulk.length }.map_or(Some(least), |length| plain(frame, length.get() - 1).filter(|&length| length >= least))
}

/// Whether a pointer is open to a copy or fill. For none of no bytes, it need only keep its attributes.
#[inline(always)]
fn is_open((address, tag): (u64, u64), length: u64, align: u8, permit: impl Permit) -> bool {
    address & u64::from(align) == 0
        && (permit(Key(tag), address, length) || length == 0 && address != 0 && !is_tainted(tag))
}

#[inline(never)]
fn copy(frame: &Frame, objects: &Objects, planes: &mut Planes<'_>, bulk: Bulk) -> Option<()> {
    let (to, from, length) = (get(frame, bulk.to), get(frame, bulk.from), bulk_length(frame, bulk)?);
    let is_allowed = is_open(to, length, bulk.aligns[0], |key, at, length| objects.may_write(key, at, length))
        && is_open(from, length, bulk.aligns[1], |key, at, length| objects.may_read(key, at, length))
        && (bulk.may_overlap || to.0 == from.0 || to.0.abs_diff(from.0) >= length);
    if length == 0 { is_allowed.then_some(()) } else { is_allowed.then(|| planes.copy(to.0, from.0, length))? }
}

#[inline(never)]
fn fill(frame: &Frame, objects: &Objects, planes: &mut Planes<'_>, bulk: Bulk) -> Option<()> {
    let (to, byte, length) = (get(frame, bulk.to), plain(frame, bulk.from)?, bulk_length(frame, bulk)?);
    is_open(to, length, bulk.aligns[0], |key, at, length| objects.may_write(key, at, length)).then_some(())?;
    if length > 0 {
        planes.fill(to.0, length, byte as u8);
    }
    Some(())
}

#[inline(always)]
fn window(registers: &mut [u64], start: u32) -> &mut Frame {
    registers[start as usize..].first_chunk_mut().expect("a whole window is reserved past every frame")
}

pub(super) fn dispatch(machine: &mut Machine<'_, Fast>) -> Exit {
    let Machine { engine: Fast { code, .. }, objects, storage, thread, origins, options, counter, deadline, .. } =
        machine;
    let Thread { frames, registers, stack, scopes, regions, extras, .. } = thread;
    let (code, ops, mut planes): (&Code, &[Op], _) = (code, &code.ops, storage.planes());
    // The last word at which a callee's frame may end.
    let room = registers.len() - size_of::<Frame>() / 8;
    let top = frames.last().expect("a function is running");
    let (mut pc, mut frame) = (top.pc as usize, window(registers, top.window.start));
    let mut fuel = *deadline - *counter;

    let exit = 'run: loop {
        macro_rules! sure {
            ($attempt:expr) => {
                match $attempt {
                    Some(value) => value,
                    None => break 'run Exit::GaveUp,
                }
            };
        }
        macro_rules! operands {
            (registers $it:ident) => {
                sure!(plain_pair(frame, $it.a, $it.b as Reg))
            };
            (constant $it:ident) => {
                (sure!(plain(frame, $it.a)), $it.b)
            };
            (small $it:ident) => {
                (sure!(plain(frame, $it.a)), i64::from($it.b) as u64 & Word::new($it.width.into()).mask())
            };
        }
        macro_rules! compute {
            ($form:ident $it:ident, |$a:ident, $b:ident| $result:expr) => {{
                let ($a, $b) = operands!($form $it);
                put(frame, $it.to, (sure!($result), 0));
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
                compute!($form $it, |a, b| defined(int::compare(Word::new($it.width.into()), IntPredicate::$predicate, $it.flags, a, b)))
            };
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
            ($it:ident, $op:ident, $width:literal) => {
                compute!(registers $it, |a, b| arithmetic(BinaryOp::$op, $width, a, b))
            };
        }
        macro_rules! load {
            ($address:ident $it:ident, $to:expr, $size:literal, exposing $exposes:literal) => {{
                let address = sure!($address(frame, $it, $size, |key, at, length| objects.may_read(key, at, length)));
                let (bits, key) = sure!(planes.load::<$size>(address));
                if $exposes && key.0 != 0 {
                    objects.expose(key);
                }
                put(frame, $to, (bits, key.0));
            }};
        }
        macro_rules! store {
            ($address:ident $it:ident, $from:expr, $size:literal) => {{
                let address = sure!($address(frame, $it, $size, |key, at, length| objects.may_write(key, at, length)));
                let (bits, tag) = get(frame, $from);
                sure!(planes.store::<$size>(address, bits, Key(tag)));
            }};
        }
        macro_rules! jump {
            ($it:expr, $position:expr) => {{
                fuel -= i64::from($it.steps);
                if fuel <= 0 && $it.steps > 0 {
                    std::hint::cold_path();
                    let position = $position;
                    pc = $it.target as usize;
                    break 'run Exit::Due { position };
                }
                pc = $it.target as usize;
                continue 'run;
            }};
        }
        macro_rules! branch {
            ($form:ident $it:ident, $predicate:ident, $flags:ident) => {{
                let (a, b) = operands!($form $it);
                if sure!(defined(int::compare(Word::new($it.width.into()), IntPredicate::$predicate, Flags::$flags, a, b))) != 0 {
                    jump!($it, code.sources[pc].next)
                }
            }};
        }
        macro_rules! call {
            ($index:expr, $site:expr) => {{
                let (site, link, depth) = ($site, &$site.link, frames.len());
                let caller = sure!(frames.last_mut());
                let start = caller.window.end;
                if depth > options.max_frames || start as usize + link.size as usize > room {
                    break 'run Exit::GaveUp;
                }
                let (mut to, mut tags) = (site.caller_size as Reg, 0);
                for &entry in &code.operands[site.first_arg as usize..][..site.arg_count.into()] {
                    let value = listed(frame, code, entry);
                    put(frame, to, value);
                    (to, tags) = (to.wrapping_add(2), tags | value.1);
                }
                let args = site.caller_size as usize..usize::from(to);
                if is_tainted(tags) {
                    std::hint::cold_path();
                    let point = Point { routine: caller.routine, position: site.position };
                    sure!(pass_tainted(&mut frame[args], link.defined, |origin| origins.after(
                        origin,
                        point,
                        crate::origins::Step::Passed
                    )));
                }
                for check in &code.checks[link.first_check as usize..][..link.check_count.into()] {
                    let (bits, tag) = get(frame, (site.caller_size as Reg).wrapping_add(check.register));
                    sure!(check.passes(objects, bits, Key(tag)).then_some(()));
                }
                (caller.position, caller.pc) = (site.position, pc as u32 + 1);
                let has_promises = link.promises.is_some() || (link.is_tail && caller.needs_cleanup);
                frames.push(thread::Frame {
                    routine: link.routine,
                    position: 0,
                    pc: link.entry,
                    window: Window { start, end: start + link.size },
                    result: site.result,
                    callers: Callers::UNKNOWN,
                    needs_cleanup: false,
                    leaves_slowly: link.leaves_slowly,
                });
                fuel -= i64::from(site.position) + 1;
                pc = link.entry as usize;
                if has_promises || fuel <= 0 {
                    break 'run Exit::Entered { site: $index };
                }
                frame = window(registers, start);
                continue 'run;
            }};
        }
        const BOTH: Flags = Flags::NSW.union(Flags::NUW);

        match ops[pc] {
            Op::General | Op::Edge { .. } | Op::Annotated(_) | Op::DeclareScope { .. } | Op::Unlinked { .. } => {
                break Exit::GaveUp;
            }

            Op::Move { to, from } => put(frame, to, get(frame, from)),
            Op::MoveTwo { to, from } => {
                put(frame, to[0], get(frame, from[0]));
                put(frame, to[1], get(frame, from[1]));
            }
            Op::MoveMany { to, from, count } => {
                frame.copy_within(usize::from(from)..usize::from(from + 2 * count), to.into())
            }
            Op::MoveDefined { to, from } => {
                sure!(plain(frame, from));
                put(frame, to, get(frame, from));
            }
            Op::Constant { to, bits } => put(frame, to, (bits, 0)),
            Op::Pooled { to, index } => put(frame, to, code.pool[index as usize].into()),
            Op::PooledMany { to, count, first } => {
                let words = code.pool[first as usize..][..count.into()].as_flattened();
                frame[to.into()..][..words.len()].copy_from_slice(words);
            }
            Op::Select { to, condition, if_true, if_false } => {
                let from = std::hint::select_unpredictable(sure!(plain(frame, condition)) != 0, if_true, if_false);
                put(frame, to, get(frame, from));
            }

            Op::Add32(it) => binary!(registers it, Add, 32, Flags::NONE),
            Op::Add32Imm(it) => binary!(constant it, Add, 32, Flags::NONE),
            Op::Add32Nsw(it) => binary!(registers it, Add, 32, Flags::NSW),
            Op::Add32NswImm(it) => binary!(constant it, Add, 32, Flags::NSW),
            Op::Add32BothImm(it) => binary!(constant it, Add, 32, BOTH),
            Op::Add64(it) => binary!(registers it, Add, 64, Flags::NONE),
            Op::Add64Imm(it) => binary!(constant it, Add, 64, Flags::NONE),
            Op::Add64Nsw(it) => binary!(registers it, Add, 64, Flags::NSW),
            Op::Add64NswImm(it) => binary!(constant it, Add, 64, Flags::NSW),
            Op::Add64BothImm(it) => binary!(constant it, Add, 64, BOTH),
            Op::Add(it) => binary!(registers it, Add),
            Op::AddImm(it) => binary!(constant it, Add),
            Op::Sub32(it) => binary!(registers it, Sub, 32, Flags::NONE),
            Op::Sub32Nsw(it) => binary!(registers it, Sub, 32, Flags::NSW),
            Op::Sub64(it) => binary!(registers it, Sub, 64, Flags::NONE),
            Op::Sub(it) => binary!(registers it, Sub),
            Op::Mul32(it) => binary!(registers it, Mul, 32, Flags::NONE),
            Op::Mul32Imm(it) => binary!(constant it, Mul, 32, Flags::NONE),
            Op::Mul64(it) => binary!(registers it, Mul, 64, Flags::NONE),
            Op::Mul64Imm(it) => binary!(constant it, Mul, 64, Flags::NONE),
            Op::Mul(it) => binary!(registers it, Mul),
            Op::MulImm(it) => binary!(constant it, Mul),
            Op::And(it) => binary!(registers it, And, 64, Flags::NONE),
            Op::AndImm(it) => binary!(constant it, And, 64, Flags::NONE),
            Op::Or(it) => binary!(registers it, Or, 64, it.flags),
            Op::OrImm(it) => binary!(constant it, Or, 64, it.flags),
            Op::Xor(it) => binary!(registers it, Xor, 64, Flags::NONE),
            Op::XorImm(it) => binary!(constant it, Xor, 64, Flags::NONE),
            Op::Shl32Imm(it) => binary!(constant it, Shl, 32, Flags::NONE),
            Op::Shl64Imm(it) => binary!(constant it, Shl, 64, Flags::NONE),
            Op::Shl(it) => binary!(registers it, Shl),
            Op::ShlImm(it) => binary!(constant it, Shl),
            Op::LShr32Imm(it) => binary!(constant it, LShr, 32, Flags::NONE),
            Op::LShr64Imm(it) => binary!(constant it, LShr, 64, Flags::NONE),
            Op::LShr(it) => binary!(registers it, LShr),
            Op::LShrImm(it) => binary!(constant it, LShr),
            Op::AShr(it) => binary!(registers it, AShr),
            Op::AShrImm(it) => binary!(constant it, AShr),
            Op::UDiv(it) => binary!(registers it, UDiv),
            Op::SDiv(it) => binary!(registers it, SDiv),
            Op::URem(it) => binary!(registers it, URem),
            Op::SRem(it) => binary!(registers it, SRem),

            Op::Eq(it) => compare!(registers it, Eq),
            Op::EqImm(it) => compare!(constant it, Eq),
            Op::Ne(it) => compare!(registers it, Ne),
            Op::NeImm(it) => compare!(constant it, Ne),
            Op::Ult(it) => compare!(registers it, Ult),
            Op::UltImm(it) => compare!(constant it, Ult),
            Op::Ule(it) => compare!(registers it, Ule),
            Op::UgtImm(it) => compare!(constant it, Ugt),
            Op::Slt(it) => compare!(registers it, Slt),
            Op::SltImm(it) => compare!(constant it, Slt),
            Op::Sle(it) => compare!(registers it, Sle),
            Op::SgtImm(it) => compare!(constant it, Sgt),

            Op::Trunc(it) => cast!(it, Trunc),
            Op::ZExt(it) => cast!(it, ZExt),
            Op::SExt(it) => cast!(it, SExt),
            Op::PtrToInt { to, from } => {
                let bits = sure!(plain(frame, from));
                objects.expose(Key(get(frame, from).1));
                put(frame, to, (bits, 0));
            }
            Op::Intrinsic { op, width, to, operands: [a, b, c] } => {
                let ((a, b), c) = (sure!(plain_pair(frame, a, b)), sure!(plain(frame, c)));
                put(frame, to, (sure!(defined(int::intrinsic(Word::new(width.into()), op, [a, b, c]))), 0));
            }
            Op::UMin(it) => extremum!(it, UMin),
            Op::UMax(it) => extremum!(it, UMax),
            Op::SMin(it) => extremum!(it, SMin),
            Op::SMax(it) => extremum!(it, SMax),
            Op::WithOverflow { op, width, to, a, b } => {
                let (a, b) = sure!(plain_pair(frame, a, b));
                let (value, overflowed) = int::with_overflow(Word::new(width.into()), op, a, b);
                put(frame, to, (value, 0));
                put(frame, to.wrapping_add(2), (overflowed.into(), 0));
            }

            Op::FAdd64(it) => float!(it, FAdd, 64),
            Op::FSub64(it) => float!(it, FSub, 64),
            Op::FMul64(it) => float!(it, FMul, 64),
            Op::FDiv64(it) => float!(it, FDiv, 64),
            Op::FAdd32(it) => float!(it, FAdd, 32),
            Op::FSub32(it) => float!(it, FSub, 32),
            Op::FMul32(it) => float!(it, FMul, 32),
            Op::FDiv32(it) => float!(it, FDiv, 32),
            Op::Float { op, width, to, a, b } => {
                let (a, b) = sure!(plain_pair(frame, a, b));
                put(frame, to, (sure!(lanes::float(op, width, a, b)), 0));
            }

            Op::Lanes { index } => sure!(lanes::lanewise(frame, &code.lanes[index as usize])),
            Op::Gather { mut to, count, first } => {
                for &entry in &code.operands[first as usize..][..count.into()] {
                    put(frame, to, listed(frame, code, entry));
                    to = to.wrapping_add(2);
                }
            }
            Op::Repack { widths, to, from, count } => sure!(lanes::repack(frame, widths, to, from, count)),

            Op::Offset(it) => put(frame, it.to, sure!(stepped(frame, objects, it, it.stride.into()))),
            Op::Index(it) => {
                let index = Word::new(it.index_width.into()).signed(sure!(plain(frame, it.index)));
                let offset = sure!(index.checked_mul(it.stride.into()).filter(|_| index >= 0 || it.may_step_back));
                put(frame, it.to, sure!(stepped(frame, objects, it, offset)));
            }
            Op::Load8(it) => load!(near_address it, it.value, 1, exposing false),
            Op::Load16(it) => load!(near_address it, it.value, 2, exposing false),
            Op::Load32(it) => load!(near_address it, it.value, 4, exposing false),
            Op::Load64(it) => load!(near_address it, it.value, 8, exposing true),
            Op::LoadPointer(it) => load!(near_address it, it.value, 8, exposing false),
            Op::Load8At(it) => load!(indexed_address it, it.near.value, 1, exposing false),
            Op::Load16At(it) => load!(indexed_address it, it.near.value, 2, exposing false),
            Op::Load32At(it) => load!(indexed_address it, it.near.value, 4, exposing false),
            Op::Load64At(it) => load!(indexed_address it, it.near.value, 8, exposing true),
            Op::LoadPointerAt(it) => load!(indexed_address it, it.near.value, 8, exposing false),
            Op::Store8(it) => store!(near_address it, it.value, 1),
            Op::Store16(it) => store!(near_address it, it.value, 2),
            Op::Store32(it) => store!(near_address it, it.value, 4),
            Op::Store64(it) => store!(near_address it, it.value, 8),
            Op::Store8At(it) => store!(indexed_address it, it.near.value, 1),
            Op::Store16At(it) => store!(indexed_address it, it.near.value, 2),
            Op::Store32At(it) => store!(indexed_address it, it.near.value, 4),
            Op::Store64At(it) => store!(indexed_address it, it.near.value, 8),
            Op::LoadLanes { near, size, count, whole } => {
                let address =
                    sure!(near_address(frame, near, u64::from(size) * u64::from(count), |key, at, length| objects
                        .may_read(key, at, length)));
                sure!(lanes::load(
                    &mut frame[near.value.into()..][..2 * usize::from(count)],
                    &planes,
                    objects,
                    address,
                    size,
                    whole
                ));
            }
            Op::StoreLanes { near, size, count } => {
                let address =
                    sure!(near_address(frame, near, u64::from(size) * u64::from(count), |key, at, length| objects
                        .may_write(key, at, length)));
                sure!(lanes::store(&frame[near.value.into()..][..2 * usize::from(count)], &mut planes, address, size));
            }
            Op::Alloca { dormant, to, size, align, position } => {
                let (depth, top) = (frames.len() as u32 - 1, sure!(frames.last_mut()));
                let kind = (ObjectKind::Stack, if dormant { Life::Dormant } else { Life::Live });
                let made = Trace::at(Point { routine: top.routine, position });
                let (address, key) = sure!(stack.push(objects, depth, (size.into(), align.into()), kind, made));
                top.needs_cleanup = true;
                if !dormant {
                    planes.forget(address, size.into());
                }
                put(frame, to, (address, key.0));
            }
            Op::Lifetime { starts, object, position } => {
                let (address, key) = (sure!(plain(frame, object)), Key(get(frame, object).1));
                let at = Trace::at(Point { routine: sure!(frames.last()).routine, position });
                if let Some((_, extent)) =
                    objects.set_lifetime(key, address, if starts { Life::Live } else { Life::Dormant }, at)
                    && starts
                {
                    planes.forget(extent.base, extent.size);
                }
            }
            Op::Copy(bulk) => sure!(copy(frame, objects, &mut planes, bulk)),
            Op::Fill(bulk) => sure!(fill(frame, objects, &mut planes, bulk)),

            Op::NonZero { value } => _ = sure!(plain(frame, value).filter(|&bits| bits != 0)),
            Op::Check { value, check } => {
                let (bits, key) = (sure!(plain(frame, value)), Key(get(frame, value).1));
                sure!(code.checks[check as usize].passes(objects, bits, key).then_some(()));
            }

            Op::Jump(it) => jump!(it, code.sources[pc].next),
            Op::MoveAndJump(it) => {
                put(frame, it.a, get(frame, it.b as Reg));
                jump!(it, code.sources[pc].next)
            }
            Op::IfEq(it) => branch!(registers it, Eq, NONE),
            Op::IfNe(it) => branch!(registers it, Ne, NONE),
            Op::IfUlt(it) => branch!(registers it, Ult, NONE),
            Op::IfUge(it) => branch!(registers it, Uge, NONE),
            Op::IfSlt(it) => branch!(registers it, Slt, NONE),
            Op::IfSge(it) => branch!(registers it, Sge, NONE),
            Op::IfSameSignLt(it) => branch!(registers it, Ult, SAMESIGN),
            Op::IfSameSignGe(it) => branch!(registers it, Uge, SAMESIGN),
            Op::IfEqImm(it) => branch!(small it, Eq, NONE),
            Op::IfNeImm(it) => branch!(small it, Ne, NONE),
            Op::IfUltImm(it) => branch!(small it, Ult, NONE),
            Op::IfUleImm(it) => branch!(small it, Ule, NONE),
            Op::IfUgtImm(it) => branch!(small it, Ugt, NONE),
            Op::IfUgeImm(it) => branch!(small it, Uge, NONE),
            Op::IfSltImm(it) => branch!(small it, Slt, NONE),
            Op::IfSleImm(it) => branch!(small it, Sle, NONE),
            Op::IfSgtImm(it) => branch!(small it, Sgt, NONE),
            Op::IfSgeImm(it) => branch!(small it, Sge, NONE),
            Op::IfSameSignLtImm(it) => branch!(small it, Ult, SAMESIGN),
            Op::IfSameSignLeImm(it) => branch!(small it, Ule, SAMESIGN),
            Op::IfSameSignGtImm(it) => branch!(small it, Ugt, SAMESIGN),
            Op::IfSameSignGeImm(it) => branch!(small it, Uge, SAMESIGN),
            Op::Table { value, lowest, count, first } => {
                let index = sure!(plain(frame, value)).wrapping_sub(lowest.into()).min(count.into());
                let edge = &code.edges[first as usize + index as usize];
                jump!(edge, edge.position)
            }
            Op::Search { value, count, first } => {
                let (value, edges) = (sure!(plain(frame, value)), &code.edges[first as usize..][..=count as usize]);
                let edge = &edges
                    [edges[..count as usize].binary_search_by_key(&value, |edge| edge.case).unwrap_or(count as usize)];
                jump!(edge, edge.position)
            }

            Op::Call { site } => call!(site, &code.sites[site as usize]),
            Op::CallIndirect { callee, site: index } => {
                let site = &code.sites[index as usize];
                sure!(plain(frame, callee).filter(|&address| address == site.link.address));
                call!(index, site)
            }
            Op::Return { from, count } => {
                let [.., caller, callee] = frames[..] else { break Exit::GaveUp };
                let first = get(frame, from);
                let results = usize::from(from)..usize::from(from) + 2 * usize::from(count);
                let is_defined = match count {
                    0 => true,
                    1 => !is_tainted(first.1),
                    _ => !frame[results.clone()].as_chunks().0.iter().any(|&[_, tag]| is_tainted(tag)),
                };
                if callee.leaves_slowly || !is_defined {
                    break Exit::GaveUp;
                }
                let (depth, position) = (frames.len() - 1, code.sources[pc].position);
                if callee.needs_cleanup {
                    if scopes.last().is_some_and(|scope| scope.depth as usize == depth)
                        || regions.last().is_some_and(|region| region.depth as usize == depth)
                        || extras.last().is_some_and(|extra| extra.depth == depth)
                    {
                        break Exit::GaveUp;
                    }
                    stack.pop_while(objects, Trace::at(Point { routine: callee.routine, position }), |_, local| {
                        local.depth as usize >= depth
                    });
                }
                frames.truncate(depth);
                fuel -= i64::from(position) - i64::from(caller.position);
                if count > 1 {
                    let start = callee.window.start as usize;
                    registers.copy_within(
                        start + results.start..start + results.end,
                        caller.window.start as usize + usize::from(callee.result),
                    );
                }
                (pc, frame) = (caller.pc as usize, window(registers, caller.window.start));
                if count == 1 {
                    put(frame, callee.result, first);
                }
                continue;
            }
        }
        pc += 1;
    };
    frames.last_mut().expect("a function is running").pc = pc as u32;
    *counter = *deadline - fuel;
    exit
}

/// Adds a step to the path of each poison or undef register, unless one of them must be defined.
#[inline(never)]
pub(super) fn pass_tainted(
    words: &mut [u64],
    defined: u16,
    mut step: impl FnMut(llvet_semantics::Origin) -> llvet_semantics::Origin,
) -> Option<()> {
    let registers = words.as_chunks_mut::<2>().0;
    let may_be_tainted = |index: usize| index < u16::BITS as usize && defined >> index & 1 == 0;
    registers.iter().enumerate().all(|(index, &[_, tag])| !is_tainted(tag) || may_be_tainted(index)).then_some(())?;
    registers
        .iter_mut()
        .filter(|register| is_tainted(register[1]))
        .for_each(|register| register[1] = map_origin(register[1], &mut step));
    Some(())
}
