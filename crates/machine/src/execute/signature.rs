//! Whether a call fits its callee: the types, the convention, and the attributes that decide how values are passed.

use llvet_ir::{AttributeKind, Function, Module, Type, TypeData};
use llvet_semantics::{Rule, Stop, Value};
use smallvec::SmallVec;

use super::CallSite;
use crate::Remark;
use crate::machine::{Engine, Machine};
use crate::trace::{Point, Routine, Trace};

/// Whether two types pass the same values. With `lenient`, a pointer matches an integer of its width.
pub(crate) fn same_representation(module: &Module, a: Type, b: Type, lenient: bool) -> bool {
    let mut work = SmallVec::<[_; 4]>::from_elem((a, b), 1);
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some((a, b)) = work.pop() {
        let same = match (&module[a], &module[b]) {
            _ if a == b || !seen.insert((a, b)) => continue,
            (&TypeData::Pointer(space), &TypeData::Int(width)) | (&TypeData::Int(width), &TypeData::Pointer(space)) => {
                lenient && module.data_layout().pointer(space).bits == width
            }
            (TypeData::Struct(a), TypeData::Struct(b)) => a.fields.len() == b.fields.len(),
            (TypeData::Array { length: a, .. }, TypeData::Array { length: b, .. }) => a == b,
            _ => false,
        };
        if !same {
            return false;
        }
        work.extend(module.types.parts(a).iter().copied().zip(module.types.parts(b).iter().copied()));
    }
    true
}

impl<'m, E: Engine> Machine<'m, E> {
    /// What is wrong between a call and its callee, and whether the run could go on from it.
    pub fn signature_fault(&self, site: CallSite<'m>, callee: &Function) -> Option<(Rule, String, bool)> {
        let (module, call, lenient) = (self.module, site.call, !self.options.strict);
        let show = |ty| module.display_type(ty).to_string();
        if call.args.len() < callee.params.len() {
            return Some((
                Rule::CallSignature,
                format!("passes {} of its {} arguments", call.args.len(), callee.params.len()),
                false,
            ));
        }
        for (index, param) in callee.params.iter().enumerate() {
            let passed = site.arg_type(module, index);
            if !same_representation(module, passed, param.ty, lenient) {
                return Some((
                    Rule::CallSignature,
                    format!("passes {} as argument {}, which is {}", show(passed), index + 1, show(param.ty)),
                    false,
                ));
            }
        }
        let is_used =
            || site.function.layout.insts().any(|inst| site.function[inst].kind.operands().contains(&site.inst.into()));
        if site.result() != Type::VOID
            && !same_representation(module, site.result(), callee.result, lenient)
            && is_used()
        {
            return Some((
                Rule::CallSignature,
                format!("expects {}, but it returns {}", show(site.result()), show(callee.result)),
                false,
            ));
        }
        if call.convention != callee.convention && self.options.checks.has(Rule::CallingConvention) {
            let [ours, theirs] = [call.convention, callee.convention]
                .map(|it| it.keyword().map_or(format!("cc {}", it.0), str::to_owned));
            return Some((Rule::CallingConvention, format!("uses {ours}, but it is {theirs}"), true));
        }
        for index in 0..callee.params.len() {
            let [ours, theirs] = [call.attributes.param(index), callee.attributes.param(index)].map(|set| &module[set]);
            let size = |set: &llvet_ir::Attributes| {
                set.type_of(AttributeKind::ByVal).map(|ty| module.layout_of(ty).map(|it| it.size))
            };
            let differs =
                match (size(ours) != size(theirs), ours.has(AttributeKind::Sret) != theirs.has(AttributeKind::Sret)) {
                    (true, _) => "byval",
                    (_, true) => "sret",
                    _ => continue,
                };
            if self.options.checks.has(Rule::CallSignature) {
                return Some((
                    Rule::CallSignature,
                    format!("differs from it in `{differs}` on argument {}", index + 1),
                    true,
                ));
            }
        }
        self.options
            .checks
            .has(Rule::Abi)
            .then(|| abi_fault(module, site, callee))
            .flatten()
            .map(|fault| (Rule::Abi, fault, true))
    }

    pub(super) fn check_signature(&mut self, site: CallSite<'m>, routine: Routine, args: &[Value]) -> Result<(), Stop> {
        let callee = self.function(routine);
        if let Some((rule, fault, can_go_on)) = self.signature_fault(site, callee) {
            let message = format!("this call of {} {fault}", self.routine_name(routine));
            let remarks = vec![self.definition_remark(routine)];
            if !can_go_on {
                return Err(self.end_at_ub(self.finding(Some(rule), message, remarks)));
            }
            self.breach(rule, message, remarks)?;
        }
        for (index, (arg, param)) in args.iter().zip(&callee.params).enumerate() {
            self.expose_if_retyped(arg, site.arg_type(self.module, index), param.ty);
        }
        Ok(())
    }

    pub(super) fn definition_remark(&self, routine: Routine) -> Remark {
        self.remark(Trace::at(Point::header(routine)), "the callee is defined here")
    }

    /// A pointer that arrives as an integer is exposed, as it would be by a store and a load.
    pub(super) fn expose_if_retyped(&mut self, value: &Value, from: Type, to: Type) {
        if from != to {
            value.for_each_scalar(&mut |scalar| self.objects.expose(scalar.provenance().into()));
        }
    }
}

/// An attribute that changes how a value is passed, and that only one side has.
fn abi_fault(module: &Module, site: CallSite<'_>, callee: &Function) -> Option<String> {
    use AttributeKind::{InAlloca, InReg, Nest, Preallocated, SignExt, SwiftAsync, SwiftError, SwiftSelf, ZeroExt};
    // A direct call of the callee's own type takes over the callee's attributes.
    let inherits = module.direct_callee(site.call).is_some() && site.call.ty == callee.ty;
    let params = (0..callee.params.len())
        .map(|index| (Some(index), site.call.attributes.param(index), callee.attributes.param(index)));
    let result = (site.result() != Type::VOID).then_some((None, site.call.attributes.result, callee.attributes.result));
    params.chain(result).find_map(|(index, ours, theirs)| {
        let kind = [ZeroExt, SignExt, InReg, Nest, InAlloca, Preallocated, SwiftSelf, SwiftAsync, SwiftError]
            .into_iter()
            .find(|&kind| {
                let (ours, theirs) = (module[ours].has(kind), module[theirs].has(kind));
                ours != theirs && !(inherits && theirs)
            })?;
        let place = index.map_or("the result".to_owned(), |index| format!("argument {}", index + 1));
        let side = if module[ours].has(kind) { "only the call" } else { "only the callee" };
        Some(format!("differs from it on {place}: {side} has `{}`", kind.keyword()))
    })
}
