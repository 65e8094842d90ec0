//! Works out, once for each call site and callee, what the call must check and keep track of.

use std::rc::Rc;

use llvet_ir::{AttributeKind, EntityRef, Flags, Module, TailKind, Type};
use llvet_semantics::Rule;

use super::Fast;
use super::op::{Op, Reg};
use super::registers::width_of;
use crate::Pointer;
use crate::execute::{CallSite, Callee};
use crate::machine::Machine;
use crate::memory::{Key, Objects};
use crate::promise::{Promise, RegionTerms, ValueTerms};
use crate::trace::Routine;

/// A test that one register keeps its attributes. A value that fails may keep them all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Check {
    /// For an argument, its place in the callee's frame.
    pub register: Reg,
    /// Whether the bytes must be writable, and the key the object's own.
    writable: bool,
    or_null: bool,
    /// It passes if `(bits - lowest) & mask <= span`.
    lowest: u64,
    span: u64,
    mask: u64,
    misalignment: u64,
    dereferenceable: u64,
}

impl Check {
    pub fn new(module: &Module, ty: Type, terms: &ValueTerms) -> Option<Self> {
        let width = width_of(module, ty).filter(|&width| width <= 64 && terms.no_fp_class == 0)?;
        let mask = u64::MAX >> (64 - width);
        let (lowest, span) = match terms.ranges.first() {
            Some(&(lower, upper)) if lower != upper => {
                let (lower, upper) = (module.as_u64(lower)?, module.as_u64(upper)?);
                (lower, upper.wrapping_sub(lower).wrapping_sub(1) & mask)
            }
            Some(_) => return None,
            None if terms.nonnull => (1, mask - 1),
            None => (0, mask),
        };
        Some(Self {
            register: 0,
            writable: terms.writable,
            or_null: terms.dereferenceable == 0,
            lowest,
            span,
            mask,
            misalignment: terms.align.saturating_sub(1),
            dereferenceable: terms.dereferenceable.max(terms.dereferenceable_or_null),
        })
    }

    /// The operation that does all of it with no table, if there is one.
    pub fn as_op(self, value: Reg) -> Option<Op> {
        let Self { lowest, span, mask, misalignment, .. } = self;
        match (self.dereferenceable, misalignment, lowest) {
            (0, 0, 1) if span == mask - 1 => Some(Op::NonZero { value }),
            (0, 0, _) if span <= mask - lowest => Some(Op::InRange { value, lowest: lowest.try_into().ok()?, span }),
            (0, _, 0 | 1) if span == mask - lowest => {
                Some(Op::Aligned { may_be_null: lowest == 0, value, misalignment })
            }
            _ => None,
        }
    }

    pub fn of_register(self, register: Reg) -> Self {
        Self { register, ..self }
    }

    /// The register is neither poison nor undef.
    #[inline(always)]
    pub fn passes(&self, objects: &mut Objects, bits: u64, key: Key) -> bool {
        let mut has_bytes = || {
            (if self.writable {
                objects.may_write(key, bits, self.dereferenceable)
            } else {
                objects.may_read(key, bits, self.dereferenceable)
            }) || (self.or_null && bits == 0)
                || objects.is_dereferenceable(key, bits, self.dereferenceable, self.writable)
        };
        bits.wrapping_sub(self.lowest) & self.mask <= self.span
            && bits & self.misalignment == 0
            && (self.dereferenceable == 0 || has_bytes())
    }
}

/// How a site calls one defined function.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub address: u64,
    pub routine: Routine,
    pub entry: u32,
    pub size: u32,
    /// Its entries of `Code::checks`.
    pub first_check: u32,
    pub check_count: u16,
    /// The argument registers that must be defined, among the first 16; all later ones must.
    pub defined: u16,
    pub is_tail: bool,
    /// Whether only the general path can end it.
    pub leaves_slowly: bool,
    /// Its entry of `Fast::promises`.
    pub promises: Option<u32>,
}

impl Link {
    /// No function lies at its address.
    pub const NONE: Self = Self {
        address: u64::MAX,
        routine: Routine::RUNTIME,
        entry: 0,
        size: u32::MAX,
        first_check: 0,
        check_count: 0,
        defined: 0,
        is_tail: false,
        leaves_slowly: false,
        promises: None,
    };
}

/// A call, with the link that it last used.
#[derive(Clone, Copy, Debug)]
pub(super) struct LinkedSite {
    /// Its entries of `Code::operands`.
    pub first_arg: u32,
    pub arg_count: u16,
    pub result: Reg,
    pub position: u32,
    pub caller_size: u32,
    pub link: Link,
}

impl<'m> Machine<'m, Fast> {
    /// Links a site of the newest frame to the function at `address`, if a plain call can reach that.
    pub(super) fn link(&mut self, index: u32, address: u64) -> bool {
        let link = match self.engine.links.get(&(index, address)) {
            Some(&known) => known,
            None => {
                let link = self.call_site_at(self.thread.depth()).and_then(|site| self.new_link(index, site, address));
                *self.engine.links.entry((index, address)).or_insert(link)
            }
        };
        link.map(|link| self.engine.code.sites[index as usize].link = link).is_some()
    }

    fn new_link(&mut self, index: u32, site: CallSite<'m>, address: u64) -> Option<Link> {
        let routine = self
            .image
            .routine_at(address)
            .filter(|routine| matches!(self.callees.get(routine.index()), Some(Callee::Defined)))?;
        let (module, callee, lists) = (self.module, self.function(routine), self.attribute_lists(Some(site), routine));
        let is_plain = site.call.ty == callee.ty
            && !callee.variadic
            && !site.replaces_caller()
            && !module[site.call.attributes.function].has(AttributeKind::NoReturn)
            && !site.function[site.inst].flags.intersects(Flags::NNAN | Flags::NINF | Flags::NSZ)
            && self.signature_fault(site, callee).is_none()
            && self.broken_call_rule(site, routine).is_none();
        let promises =
            is_plain.then(|| self.call_promises(Some(site), routine)).filter(|promises| promises.returned.is_none())?;
        let translation = self.translation(routine);
        let LinkedSite { caller_size, arg_count, .. } = self.engine.code.sites[index as usize];
        Reg::try_from(caller_size + 2 * u32::from(arg_count)).ok().and(Reg::try_from(translation.size).ok())?;

        let (mut checks, mut register, mut defined) = (Vec::<Check>::new(), 0, 0);
        for (index, param) in callee.params.iter().enumerate() {
            let count = self.engine.packer.count(module, param.ty, self.options.vscale);
            for terms in lists.map(|list| &self.terms[list.param(index).index()]) {
                if terms.byval.is_some() {
                    return None;
                }
                if terms.allocptr || terms.value.needs_defined() || !terms.value.any_defined_value_fits() {
                    (register..register + count).filter(|&it| it < u16::BITS).for_each(|it| defined |= 1 << it);
                }
                if !terms.value.any_defined_value_fits() {
                    let check = Check::new(module, param.ty, &terms.value)?.of_register(2 * register as Reg);
                    checks.extend((!checks.contains(&check)).then_some(check));
                }
            }
            register += count;
        }
        let first_check = self.engine.code.checks.len() as u32;
        let check_count = checks.len().try_into().ok()?;
        self.engine.code.checks.extend(checks);
        let leaves_slowly = promises.scopes.iter().any(|(_, terms, _)| terms.returned != terms.kept);
        let has_promises =
            !promises.scopes.is_empty() || !promises.unrestricted.is_empty() || promises.region != RegionTerms::NONE;
        let promises = has_promises.then(|| {
            self.engine.promises.push(Rc::new(promises));
            self.engine.promises.len() as u32 - 1
        });
        let is_tail = site.call.tail == Some(TailKind::Tail) && self.options.checks.has(Rule::TailCall);
        Some(Link {
            address,
            routine,
            entry: translation.entry,
            size: translation.size,
            first_check,
            check_count,
            defined,
            is_tail,
            leaves_slowly,
            promises,
        })
    }

    /// Puts the frame that a site has just entered under its promises.
    pub(super) fn open_promises(&mut self, index: u32) {
        let (link, depth) = (self.engine.code.sites[index as usize].link, self.thread.depth());
        if link.is_tail {
            self.bar_for_tail_call();
        }
        let Some(promises) = link.promises.map(|index| self.engine.promises[index as usize].clone()) else { return };
        let promise = Promise { call: self.thread.frames[depth - 1].point(), callee: link.routine, param: None };
        if promises.region != RegionTerms::NONE {
            self.open_region(promises.region, promise);
        }
        let mut rekey = |param: u32, change: &mut dyn FnMut(&mut Self, Pointer) -> Key| {
            let super::Home::Register(register) = self.running().homes.of(crate::analysis::Operand::Param(param))
            else {
                return;
            };
            let at = (self.thread.top().window.start + register) as usize;
            let (address, key) = (self.thread.registers[at], Key(self.thread.registers[at + 1]));
            if key.0 as i64 > 0 {
                self.thread.registers[at + 1] = change(self, Pointer { address, provenance: key.provenance() }).0;
            }
        };
        for &param in &promises.unrestricted {
            rekey(param, &mut |machine, pointer| machine.unrestricted(pointer.provenance.into()));
        }
        for &(param, terms, writable) in &promises.scopes {
            rekey(param, &mut |machine, pointer| {
                machine.open_scope(pointer, terms, writable, Promise { param: Some(param), ..promise })
            });
        }
    }
}
