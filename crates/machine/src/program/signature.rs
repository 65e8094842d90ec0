//! Whether a call fits its callee: the types, the convention, and the attributes that decide how values are passed.

use llvet_ir::{AttributeKind, Convention, Function, InstKind, Module, Type, TypeData};
use llvet_report::CallProblem;
use llvet_semantics::Rule;
use smallvec::SmallVec;

use super::{CallSite, Program};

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

impl<'m> Program<'m> {
    /// Why a call cannot hand its callee the values that it needs, or take its result. No run can go on from that.
    pub fn type_mismatch(&self, site: CallSite<'m>, callee: &Function) -> Option<CallProblem> {
        self.argument_mismatch(site, callee).or_else(|| self.result_mismatch(site, callee))
    }

    /// An optimiser merges functions that differ only in `ptr` and `i64`, and front ends spell a pointer in a structure
    /// as either.
    fn fits(&self, site: CallSite<'m>, callee: &Function, a: Type, b: Type) -> bool {
        let is_lenient = || {
            self.is_lenient_in(site.function)
                || self.is_lenient_in(callee)
                || self.front_ends.differ(self.module, site.function, callee)
        };
        a == b || same_representation(self.module, a, b, is_lenient())
    }

    fn show(&self, ty: Type) -> String {
        self.module.display_type(ty).to_string()
    }

    pub(super) fn argument_mismatch(&self, site: CallSite<'m>, callee: &Function) -> Option<CallProblem> {
        if site.call.args.len() < callee.params.len() {
            return Some(CallProblem::MissingArguments { passed: site.call.args.len(), expected: callee.params.len() });
        }
        for (index, param) in callee.params.iter().enumerate() {
            let passed = site.arg_type(self.module, index);
            if !self.fits(site, callee, passed, param.ty) {
                return Some(CallProblem::ArgumentType {
                    index,
                    passed: self.show(passed),
                    expected: self.show(param.ty),
                });
            }
        }
        None
    }

    pub(super) fn result_mismatch(&self, site: CallSite<'m>, callee: &Function) -> Option<CallProblem> {
        let is_used =
            || site.function.layout.insts().any(|inst| site.function[inst].kind.operands().contains(&site.inst.into()));
        let result_fits =
            site.result() == Type::VOID || self.fits(site, callee, site.result(), callee.result) || !is_used();
        (!result_fits).then(|| CallProblem::ResultType {
            expected: self.show(site.result()),
            returned: Some(self.show(callee.result)),
        })
    }

    /// How a call and its callee disagree on the way in which values are passed.
    pub fn convention_mismatch(&self, site: CallSite<'m>, callee: &Function) -> Option<CallProblem> {
        let checks = self.options.checks;
        if site.call.convention != callee.convention
            && checks.has(Rule::CallingConvention)
            && !self.resumes_nothing(site, callee)
            && !self.both_use_c_abi(site, callee)
        {
            let [call, callee] = [site.call.convention, callee.convention]
                .map(|convention| convention.keyword().map_or(format!("cc {}", convention.0), str::to_owned));
            return Some(CallProblem::Convention { call, callee });
        }
        let in_memory = checks.has(Rule::CallSignature).then(|| self.memory_passing_mismatch(site, callee));
        in_memory.flatten().or_else(|| checks.has(Rule::Abi).then(|| abi_mismatch(self.module, site, callee))?)
    }

    /// Clang resumes every coroutine by `fastcc`, and libstdc++ gives `noop_coroutine` an ordinary function that is empty.
    fn resumes_nothing(&self, site: CallSite<'m>, callee: &Function) -> bool {
        let is_empty = || callee.layout.insts().all(|inst| matches!(callee[inst].kind, InstKind::Ret { value: None }));
        !self.options.strict
            && site.call.convention == Convention::FAST
            && callee.params.len() <= 1
            && is_empty()
            && self.module.direct_callee(site.call).is_none()
    }

    /// `byval` and `sret`.
    pub(super) fn memory_passing_mismatch(&self, site: CallSite<'m>, callee: &Function) -> Option<CallProblem> {
        (0..callee.params.len()).find_map(|index| {
            let sets = [site.call.attributes.param(index), callee.attributes.param(index)];
            let sizes = sets.map(|set| self.param_contract(set).byval.map(|byval| byval.size));
            let returns_struct = sets.map(|set| self.module[set].has(AttributeKind::Sret));
            if sizes[0] != sizes[1] {
                return Some(CallProblem::PassingAttribute(AttributeKind::ByVal, index));
            }
            (returns_struct[0] != returns_struct[1])
                .then_some(CallProblem::PassingAttribute(AttributeKind::Sret, index))
        })
    }
}

/// An attribute that changes how a value is passed, and that only one side has.
fn abi_mismatch(module: &Module, site: CallSite<'_>, callee: &Function) -> Option<CallProblem> {
    // A direct call of the callee's own type takes over the attributes that its own module gives the callee. For a
    // callee in another module, linking has written those on the call.
    let file = site.function[site.inst].location.file;
    let is_in_same_module = module.direct_callee(site.call).is_some_and(|callee| module[callee].location.file == file);
    let inherits = is_in_same_module && site.call.ty == callee.ty;
    let params = (0..callee.params.len())
        .map(|index| (Some(index), site.call.attributes.param(index), callee.attributes.param(index)));
    let result = (site.result() != Type::VOID).then_some((None, site.call.attributes.result, callee.attributes.result));
    params.chain(result).find_map(|(argument, ours, theirs)| {
        let attribute = AttributeKind::ABI.into_iter().find(|&kind| {
            let (ours, theirs) = (module[ours].has(kind), module[theirs].has(kind));
            ours != theirs && !(inherits && theirs)
        })?;
        Some(CallProblem::AbiAttribute { attribute, argument, on_call: module[ours].has(attribute) })
    })
}
