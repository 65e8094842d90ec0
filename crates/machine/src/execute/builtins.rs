//! The intrinsics that touch memory or the machine.

use llvet_ir::{EntityRef, InstKind, TailKind};
use llvet_semantics::{Byte, Context, Rule, Scalar, Stop, Value, encode_scalar};

use super::memory::Place;
use super::{Builtin, CallSite};
use crate::analysis::{Operand, underlying_object};
use crate::machine::{Engine, Machine};
use crate::memory::{Access, Life, Mode, ObjectKind, Storage, Style};
use crate::trace::Trace;
use crate::{Kind, Outcome, Pointer};

impl CallSite<'_> {
    /// Whether a memory intrinsic's last argument says `volatile`, or gives the element size of an atomic one.
    pub fn bulk_style(&self, module: &llvet_ir::Module) -> Style {
        match self.call.args.get(3).and_then(|last| last.as_constant()) {
            Some(last) if module[last].ty != llvet_ir::Type::I1 => Style::Atomic,
            Some(last) if !module.is_zero(last) => Style::Volatile,
            _ => Style::Bulk,
        }
    }

    /// Whether it is marked `tail`, and yet plainly passes one of the caller's allocas.
    pub fn passes_local_in_tail_call(&self) -> bool {
        let is_local = |&arg: &Operand| {
            underlying_object(self.function, arg)
                .as_inst()
                .is_some_and(|inst| matches!(self.function[inst].kind, InstKind::Alloca { .. }))
        };
        self.call.tail == Some(TailKind::Tail) && self.call.args.iter().any(is_local)
    }
}

impl<'m, E: Engine> Machine<'m, E> {
    pub(super) fn address(&mut self, value: &Value) -> Result<Pointer, Stop> {
        self.require_defined(Rule::UndefinedAddress, "the address", value.scalar())
            .map(|()| Pointer::of(value.scalar()))
    }

    fn length(&mut self, value: &Value) -> Result<u64, Stop> {
        self.require_defined(Rule::UndefinedOperand, "the length", value.scalar())?;
        Ok(value.scalar().bits.low_u128().try_into().unwrap_or(u64::MAX))
    }

    pub(super) fn builtin(&mut self, site: CallSite<'m>, builtin: Builtin, args: &[Value]) -> Result<Value, Stop> {
        let width = self.width_of_pointer(site.result());
        let pointer_result = |pointer: Pointer| Ok(pointer.to_scalar(width).into());
        // A marker on poison does nothing.
        let marked = |index: usize| Some(args[index].scalar()).filter(|it| it.origin().is_none()).map(Pointer::of);
        match builtin {
            Builtin::MemCopy | Builtin::MemMove | Builtin::MemSet => {
                let bars = site.passes_local_in_tail_call() && self.options.checks.has(Rule::TailCall);
                let depth = self.thread.depth() as u32;
                let barred = bars && self.bar_locals(depth, true);
                self.bulk_memory(builtin, site.bulk_style(self.module), args)?;
                if barred {
                    self.bar_locals(depth, false);
                }
            }
            Builtin::MemSetPattern => {
                let (ty, count) = (site.arg_type(self.module, 1), self.length(&args[2])?);
                let (_, stride, _) = self.measure(ty)?;
                for index in 0..if stride == 0 { 0 } else { count } {
                    let pointer = self.address(&args[0])?.offset(index.wrapping_mul(stride));
                    self.store_value(Place { pointer, ty, align: Some(1), style: Style::Bulk }, args[1].clone())?;
                }
            }
            Builtin::LifetimeStart | Builtin::LifetimeEnd => {
                if let Some(pointer) = marked(args.len() - 1).filter(|_| self.options.checks.has(Rule::Lifetime)) {
                    self.set_lifetime(
                        pointer,
                        if builtin == Builtin::LifetimeStart { Life::Live } else { Life::Dormant },
                    );
                }
            }
            Builtin::InvariantStart => {
                if let Some((location, room)) = marked(1).and_then(|pointer| self.locate(pointer)) {
                    let length = args[0].scalar().bits.low_u64().min(room);
                    self.declare_invariant(location.slot, location.address..location.address + length, true);
                }
                return pointer_result(Pointer::NULL);
            }
            Builtin::InvariantEnd => {
                if let Some((location, _)) = marked(2).and_then(|pointer| self.locate(pointer)) {
                    self.end_invariant(location.slot, location.address);
                }
            }
            Builtin::ScopeDeclaration => {
                if let Some(scope) = self.facts_of(self.thread.top().routine).annotations.declared_scope(site.inst) {
                    self.declare_alias_scope(scope);
                }
            }
            Builtin::Assume => self.assume(site, args[0].scalar())?,
            Builtin::Trap => return Err(self.end_with(Outcome::Abort, format_args!("the program trapped"))),
            Builtin::VaStart | Builtin::VaCopy | Builtin::VaEnd => {
                let list = self.address(&args[0])?;
                match builtin {
                    Builtin::VaStart => self.va_start(list)?,
                    Builtin::VaCopy => self.address(&args[1]).and_then(|source| self.va_copy(list, source))?,
                    _ => self.va_end(list)?,
                }
            }
            Builtin::StackSave => return pointer_result(Pointer::from_address(1 + self.own_locals().count() as u64)),
            Builtin::StackRestore => {
                let saved = self.address(&args[0])?;
                let Some(kept) = saved.address.checked_sub(1).filter(|_| saved.provenance.is_none()) else {
                    return Err(self.unsupported(format_args!("restoring a pointer that no `llvm.stacksave` gave")));
                };
                let doomed = (self.own_locals().count() as u64).saturating_sub(kept) as usize;
                let (first, at) = (self.thread.stack.locals.len() - doomed, Trace::at(self.point()));
                self.thread.stack.pop_while(&mut self.objects, at, |index, _| index >= first);
            }
            Builtin::LoadRelative => {
                let table = self.address(&args[0])?;
                self.require_defined(Rule::UndefinedAddress, "the offset", args[1].scalar())?;
                let signed = |scalar: &Scalar| {
                    llvet_semantics::int::Word::new(scalar.bits.width().min(64)).signed(scalar.bits.low_u64()) as u64
                };
                let entry = self.load_scalar(table.offset(signed(args[1].scalar())), Kind::Int(32), Style::Plain)?;
                self.require_defined(Rule::UndefinedAddress, "the table's entry", &entry)?;
                return pointer_result(Pointer::from_address(table.offset(signed(&entry)).address));
            }
            Builtin::ThreadLocalAddress => return Ok(args[0].clone()),
            Builtin::TypeId => return Ok(Scalar::int(32, self.type_id(args[0].scalar().bits.low_u64()) as u64).into()),
            Builtin::Masked(masked) => {
                let aligns = self.attribute_lists(
                    Some(site),
                    self.module.direct_callee(site.call).expect("intrinsics are called directly").into(),
                );
                let align =
                    aligns.iter().flat_map(|list| &list.params).map(|set| self.terms[set.index()].value.align).max();
                return self.masked(site, masked, args, align.unwrap_or(1).max(1));
            }
            // Deeper calls get lower addresses, as on real stacks.
            Builtin::FrameAddress => {
                return pointer_result(Pointer::from_address(
                    (1 << (width.min(47) - 1)) - 16 * self.thread.depth() as u64,
                ));
            }
            Builtin::CycleCounter => return Ok(Scalar::int(64, self.clock()).into()),
            Builtin::Spin => self.scheduler.switch_offered = true,
            Builtin::Statepoint(hook) => return self.run_hook(hook, args),
            Builtin::Nothing => {}
        }
        Ok(Value::VOID)
    }

    /// The newest frame's stack objects that take addresses, newest first.
    fn own_locals(&self) -> impl Iterator<Item = &crate::memory::Local> {
        let own = self.thread.stack.locals.iter().rev().take_while(|local| local.depth as usize == self.thread.depth());
        own.filter(|local| self.objects[local.slot].kind == ObjectKind::Stack)
    }

    /// With a length of zero, the pointers may be anything.
    fn bulk_memory(&mut self, builtin: Builtin, style: Style, args: &[Value]) -> Result<(), Stop> {
        let length = self.length(&args[2])?;
        if length == 0 {
            return Ok(());
        }
        let element = args.get(3).filter(|_| style == Style::Atomic).map_or(1, |size| size.scalar().bits.low_u64());
        if !length.is_multiple_of(element) {
            self.undefined(
                Rule::ElementSize,
                format_args!("the length {length} is no multiple of the element size {element}"),
            )?;
        }
        let write = Access { style, ..Access::bulk(Mode::Write, self.address(&args[0])?, length) };
        if builtin == Builtin::MemSet {
            let mut byte = [Byte::UNWRITTEN];
            encode_scalar(args[1].scalar(), false, &mut byte);
            return self.write_with(write, |storage, location| storage.fill(location, length, byte[0]));
        }
        let read = Access { style, ..Access::bulk(Mode::Read, self.address(&args[1])?, length) };
        if builtin == Builtin::MemCopy {
            self.check_overlap(write.pointer, read.pointer, length)?;
        }
        self.copy_bytes(write, read)
    }
}
