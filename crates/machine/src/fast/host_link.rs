//! Calls of the host whose arguments and result are all plain words: what they must check is worked out once.

use llvet_ir::{AttributeKind, EntityRef, Flags};
use llvet_semantics::{Scalar, State, Stop, Value};

use super::link::Check;
use super::op::Reg;
use super::registers::is_tainted;
use super::{Fast, POOLED};
use crate::execute::{CallSite, Flow, HostTerms, kind_of};
use crate::machine::Machine;
use crate::memory::Key;
use crate::trace::Routine;
use crate::{HostFunction, Kind, Pointer};

#[derive(Debug)]
pub(super) struct HostSite {
    routine: Routine,
    function: HostFunction,
    /// Each as an entry of `Code::operands`, with its width.
    args: Vec<(u32, u32)>,
    kinds: Vec<Kind>,
    /// Each has the index of its argument for a register.
    checks: Vec<Check>,
    terms: HostTerms,
    result: (Kind, Reg),
    /// Whether only the general path can end it.
    leaves_slowly: bool,
}

impl<'m> Machine<'m, Fast> {
    fn width_of_word(&self, kind: Kind) -> Option<u32> {
        match kind {
            Kind::Int(width @ ..=64) | Kind::Float(width @ ..=64) => Some(width),
            Kind::Pointer => Some(self.pointer_width).filter(|&width| width <= 64),
            _ => None,
        }
    }

    /// `entries` are where the arguments lie, one register each.
    pub(super) fn link_host(
        &self,
        site: CallSite<'m>,
        function: HostFunction,
        entries: &[u32],
        result: Reg,
    ) -> Option<HostSite> {
        let (module, routine) = (self.module, Routine::from(self.module.direct_callee(site.call)?));
        let lists = self.attribute_lists(Some(site), routine);
        let word = |ty| {
            let kind = kind_of(module, ty);
            self.width_of_word(kind).filter(|_| module.types.address_space(ty).unwrap_or(0) == 0).map(|it| (kind, it))
        };
        let (mut args, mut kinds, mut checks) = (Vec::new(), Vec::new(), Vec::new());
        for index in 0..site.call.args.len() {
            let ty = site.arg_type(module, index);
            let (kind, width) = word(ty)?;
            args.push((*entries.get(index)?, width));
            kinds.push(kind);
            for terms in lists.map(|list| &self.terms[list.param(index).index()].value) {
                if !terms.any_defined_value_fits() {
                    checks.push(Check::new(module, ty, terms)?.of_register(index.try_into().ok()?));
                }
            }
        }
        let result_kind = kind_of(module, site.result());
        let leaves_slowly = lists.iter().any(|list| module[list.function].has(AttributeKind::NoReturn))
            || site.function[site.inst].flags.intersects(Flags::NNAN | Flags::NINF | Flags::NSZ)
            || result_kind != Kind::Void && word(site.result()).is_none();
        let terms = self.host_terms(Some(site), routine, args.len());
        Some(HostSite { routine, function, args, kinds, checks, terms, result: (result_kind, result), leaves_slowly })
    }

    /// Enters the host from the operation at `pc`, unless an argument needs the general path.
    pub(super) fn call_host(&mut self, index: u32, pc: u32) -> Result<Option<Flow>, Stop> {
        let (code, call) = (&self.engine.code, &mut self.host_call);
        let site = &code.host_sites[index as usize];
        let registers = &self.thread.registers[self.thread.top().window.start as usize..];
        let read = |entry: u32| match entry & POOLED {
            0 => [registers[entry as usize], registers[entry as usize + 1]],
            _ => code.pool[(entry & !POOLED) as usize],
        };
        let passes = |check: &Check| {
            let [bits, tag] = read(site.args[usize::from(check.register)].0);
            check.passes(&mut self.objects, bits, Key(tag))
        };
        if site.args.iter().any(|&(entry, _)| is_tainted(read(entry)[1])) || !site.checks.iter().all(passes) {
            return Ok(None);
        }
        call.args.clear();
        call.args.extend(site.args.iter().map(|&(entry, width)| {
            let [address, tag] = read(entry);
            Value::Scalar(Pointer { address, provenance: Key(tag).provenance() }.to_scalar(width))
        }));
        call.kinds.clone_from(&site.kinds);
        call.result = site.result.0;
        let HostSite { routine, function, terms, leaves_slowly, .. } = *site;
        self.thread.top_mut().pc = pc + 1;
        let flow = self.begin_host_call(routine, function, terms)?;
        let frame = self.thread.top_mut();
        (frame.pc, frame.leaves_slowly) = (index, leaves_slowly);
        Ok(Some(flow))
    }

    /// Puts the result of the newest frame, which [`call_host`](Self::call_host) made, in its caller's register, unless
    /// it needs the general path.
    pub(super) fn take_host_result(&mut self, value: &Value) -> bool {
        let [.., caller, callee] = &self.thread.frames[..] else { return false };
        let (kind, register) = self.engine.code.host_sites[callee.pc as usize].result;
        let (bits, tag) = match (kind, value) {
            (Kind::Void, _) => return true,
            (_, Value::Scalar(Scalar { bits, state: State::Defined })) => (bits, 0),
            (Kind::Pointer, Value::Scalar(Scalar { bits, state: State::Pointer(key) })) => (bits, key.0.get()),
            _ => return false,
        };
        let fits = self.width_of_word(kind) == Some(bits.width());
        if fits {
            let at = caller.window.start as usize + usize::from(register);
            (self.thread.registers[at], self.thread.registers[at + 1]) = (bits.low_u64(), tag);
        }
        fits
    }
}
