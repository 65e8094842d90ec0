//! The dispatch loop: runs operations until one meets anything unusual.

use llvet_ir::{BinaryOp, CastOp, Flags, IntPredicate};
use llvet_semantics::int::{self, IntOp, Word};

use super::lanes::{self, arithmetic, defined};
use super::op::{Op, Reg};
use super::registers::{Frame, get, is_tainted, map_origin, plain, plain_pair, put, shift, window};
use super::{Code, Fast, POOLED, access};
use crate::machine::Machine;
use crate::memory::{Key, Life, Mode, ObjectKind};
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

/// Copies an entry of `Code::operands` to a register, and gives its tag.
#[inline(always)]
fn put_listed(frame: &mut Frame, code: &Code, to: Reg, entry: u32) -> u64 {
    match entry & POOLED {
        0 => shift(frame, to, entry as Reg),
        _ => put(frame, to, code.pool[(entry & !POOLED) as usize].into()),
    }
    get(frame, to).1
}

pub(super) fn dispatch(machine: &mut Machine<'_, Fast>) -> Exit {
    let Machine {
        engine: Fast { code, .. },
        objects,
        storage,
        thread,
        origins,
        options,
        counter,
        deadline,
        races,
        facts,
        ..
    } = machine;
    let Thread { frames, registers, stack, scopes, regions, extras, histories, .. } = thread;
    let (code, ops, mut planes): (&Code, &[Op], _) = (code, &code.ops, storage.planes());
    // The last word at which a callee's frame may end.
    let room = registers.len() - size_of::<Frame>() / 8;
    let top = frames.last().expect("a function is running");
    // The operations from the next on. Following a pointer takes fewer instructions than indexing.
    let (mut rest, mut frame) = (ops[top.pc as usize..].iter(), window(registers, top.window.start));
    let mut fuel = *deadline - *counter;

    let exit = 'run: loop {
        macro_rules! pc {
            () => {
                ops.len() - rest.len() - 1
            };
        }
        macro_rules! go {
            ($pc:expr) => {
                rest = ops[$pc as usize..].iter()
            };
        }
        macro_rules! sure {
            ($attempt:expr) => {
                match $attempt {
                    Some(value) => value,
                    None => {
                        std::hint::cold_path();
                        break 'run Exit::GaveUp;
                    }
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
            ($it:ident, $size:literal, exposing $exposes:literal) => {
                sure!(access::load::<$size, $exposes>(frame, objects, races, &planes, $it))
            };
        }
        macro_rules! store {
            ($it:ident, $size:literal) => {
                sure!(access::store::<$size>(frame, objects, races, &mut planes, $it))
            };
        }
        macro_rules! jump {
            ($it:expr, $position:expr) => {{
                fuel -= i64::from($it.steps);
                if fuel <= 0 && $it.steps > 0 {
                    std::hint::cold_path();
                    let position = $position;
                    go!($it.target);
                    break 'run Exit::Due { position };
                }
                go!($it.target);
                continue 'run;
            }};
        }
        macro_rules! branch {
            ($form:ident $it:ident, $predicate:ident, $flags:ident) => {{
                let (a, b) = operands!($form $it);
                if sure!(defined(int::compare(Word::new($it.width.into()), IntPredicate::$predicate, Flags::$flags, a, b))) != 0 {
                    jump!($it, code.sources[pc!()].next)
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
                    tags |= put_listed(frame, code, to, entry);
                    to = to.wrapping_add(2);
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
                (caller.position, caller.pc) = (site.position, pc!() as u32 + 1);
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
                    has_history: false,
                });
                fuel -= i64::from(site.position) + 1;
                go!(link.entry);
                if has_promises || fuel <= 0 {
                    break 'run Exit::Entered { site: $index };
                }
                frame = window(registers, start);
                continue 'run;
            }};
        }
        const BOTH: Flags = Flags::NSW.union(Flags::NUW);

        match *rest.next().expect("a function ends in a terminator") {
            Op::General | Op::Edge { .. } | Op::CallHost { .. } | Op::Unlinked { .. } => {
                break Exit::GaveUp;
            }

            Op::Move { to, from } => shift(frame, to, from),
            Op::MoveTwo { to, from } => {
                shift(frame, to[0], from[0]);
                shift(frame, to[1], from[1]);
            }
            Op::MoveMany { to, from, count } => {
                frame.copy_within(usize::from(from)..usize::from(from + 2 * count), to.into())
            }
            Op::MoveDefined { to, from } => {
                sure!(plain(frame, from));
                shift(frame, to, from);
            }
            Op::Constant { to, bits } => put(frame, to, (bits, 0)),
            Op::Pooled { to, index } => put(frame, to, code.pool[index as usize].into()),
            Op::PooledMany { to, count, first } => {
                let words = code.pool[first as usize..][..count.into()].as_flattened();
                frame[to.into()..][..words.len()].copy_from_slice(words);
            }
            Op::Select { to, condition, if_true, if_false } => {
                let from = std::hint::select_unpredictable(sure!(plain(frame, condition)) != 0, if_true, if_false);
                shift(frame, to, from);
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
            Op::Speculated { index } => sure!(code.speculated[index as usize].run(frame, origins)),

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
                    put_listed(frame, code, to, entry);
                    to = to.wrapping_add(2);
                }
            }
            Op::Repack { widths, to, from, count } => sure!(lanes::repack(frame, widths, to, from, count)),

            Op::Offset(it) => sure!(access::step(frame, objects, it, it.stride.into())),
            Op::Index(it) => {
                let index = Word::new(it.index_width.into()).signed(sure!(plain(frame, it.index)));
                let offset = sure!(index.checked_mul(it.stride.into()).filter(|_| index >= 0 || it.may_step_back));
                sure!(access::step(frame, objects, it, offset));
            }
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
            Op::LoadLanes { near, size, count, whole } => {
                let length = u64::from(size) * u64::from(count);
                let address = sure!(access::lanes(frame, objects, races, near, length, Mode::Read));
                let registers = &mut frame[near.value.into()..][..2 * usize::from(count)];
                sure!(lanes::load(registers, &planes, objects, address, size, whole));
            }
            Op::StoreLanes { near, size, count } => {
                let length = u64::from(size) * u64::from(count);
                let address = sure!(access::lanes(frame, objects, races, near, length, Mode::Write));
                sure!(lanes::store(&frame[near.value.into()..][..2 * usize::from(count)], &mut planes, address, size));
            }
            Op::Note(ref note) => {
                sure!(access::note(frame, objects, histories.of(frames, facts), note, &code.scoped[note.site as usize]))
            }
            Op::DeclareScope { scope } => histories.of(frames, facts).declare(scope),
            Op::Require { pointer, what } => sure!(access::require(objects, get(frame, pointer), what)),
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
            Op::Copy(bulk) => sure!(access::copy(frame, objects, races, &mut planes, bulk)),
            Op::Fill(bulk) => sure!(access::fill(frame, objects, races, &mut planes, bulk)),

            Op::NonZero { value } => _ = sure!(plain(frame, value).filter(|&bits| bits != 0)),
            Op::Check { value, check } => {
                let (bits, key) = (sure!(plain(frame, value)), Key(get(frame, value).1));
                sure!(code.checks[check as usize].passes(objects, bits, key).then_some(()));
            }

            Op::Jump(it) => jump!(it, code.sources[pc!()].next),
            Op::MoveAndJump(it) => {
                shift(frame, it.a, it.b as Reg);
                jump!(it, code.sources[pc!()].next)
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
                let (depth, position) = (frames.len() - 1, code.sources[pc!()].position);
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
                go!(caller.pc);
                frame = window(registers, caller.window.start);
                if count == 1 {
                    put(frame, callee.result, first);
                }
            }
        }
    };
    let pc = ops.len() - rest.len() - usize::from(matches!(exit, Exit::GaveUp));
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
