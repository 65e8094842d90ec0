//! Typed pointers in a function's body: the types of results, and the casts that operands need.

use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::{cast, gep_result};
use super::{Retyper, calls, plain, with_pointee};
use crate::{CastOp, Function, Global, GlobalKind, Inst, InstData, InstKind, Module, Type, Value};

/// Removes the casts from `ptr` to `ptr` that typed text is read with, so that they do not pile up.
pub(in crate::release) fn remove_idle_casts(module: &Module, function: &mut Function) {
    let idle_source = |inst: Inst| match function[inst].kind {
        InstKind::Cast { op: CastOp::BitCast, value } if module.type_of(function, value) == function[inst].ty => {
            Some(value)
        }
        _ => None,
    };
    // A use inside metadata is not an operand, and would be left behind.
    let mut wrapped = FxHashSet::default();
    for operand in function.layout.insts().flat_map(|inst| function[inst].kind.operands()) {
        if let Value::Metadata(node) = operand {
            wrapped.extend(module.node(node).operands.iter().filter_map(|it| it.as_value()));
        }
    }
    let mut sources = FxHashMap::default();
    for inst in function.layout.insts().filter(|&inst| !wrapped.contains(&inst.into())) {
        // Only the first cast of a chain goes, which needs no search and ends on a cycle in unreachable code.
        let source = idle_source(inst).filter(|source| source.as_inst().and_then(idle_source).is_none());
        sources.extend(source.map(|source| (inst, source)));
    }
    function.map_values(|value| value.as_inst().and_then(|inst| sources.get(&inst).copied()).unwrap_or(value));
    for inst in function.layout.insts().filter(|inst| sources.contains_key(inst)).collect::<Vec<_>>() {
        function.remove_inst(inst);
    }
}

/// The type that an operand must have; `None` where any pointee will do.
pub(super) type Wanted = Option<Type>;

struct Body<'a, 'm> {
    retyper: &'a mut Retyper<'m>,
    function: Function,
    /// The one cast to a plain pointer of each value that needs it.
    plain_values: FxHashMap<Value, Value>,
}

impl Retyper<'_> {
    pub(super) fn function(&mut self, global: Global) {
        // The module keeps a declaration meanwhile, for a recursive call to look at.
        let take_body = |_: &mut Module, function: &mut Function| {
            let body = (std::mem::take(&mut function.insts), std::mem::take(&mut function.layout));
            Function { insts: body.0, layout: body.1, ..function.clone() }
        };
        let Some(mut function) = self.module.edit_function(global, take_body) else { return };
        for constant in [&mut function.prefix, &mut function.prologue, &mut function.personality].into_iter().flatten()
        {
            *constant = self.constants.typed(*constant);
        }
        let insts: Vec<Inst> = function.layout.insts().collect();
        let mut body = Body { retyper: self, function, plain_values: FxHashMap::default() };
        // A use may come before its definition in the text.
        insts.iter().for_each(|&inst| body.retype_result(inst));
        insts.iter().for_each(|&inst| body.retype_operands(inst));
        let function = body.function;
        self.module[global].kind = GlobalKind::Function(Box::new(function));
    }
}

impl Body<'_, '_> {
    fn retype_result(&mut self, inst: Inst) {
        let (module, data) = (&mut *self.retyper.module, &mut self.function[inst]);
        data.ty = match &data.kind {
            &InstKind::Alloca { allocated, .. } => with_pointee(&mut module.types, data.ty, allocated),
            InstKind::Gep { source, indices, .. } => gep_result(module, data.ty, *source, indices.iter().copied()),
            InstKind::Call { call } => calls::result_type(module, call, data.ty),
            _ => data.ty,
        };
    }

    fn retype_operands(&mut self, inst: Inst) {
        let mut kind = std::mem::replace(&mut self.function[inst].kind, InstKind::Unreachable);
        let Retyper { module, constants, .. } = &mut *self.retyper;
        let retype_constant = |value: &mut Value| {
            if let Value::Constant(constant) = value {
                *constant = constants.typed(*constant);
            }
        };
        kind.for_each_operand_mut(retype_constant);
        self.function[inst].debug_records.iter_mut().for_each(|record| record.for_each_value_mut(retype_constant));
        kind.for_each_immediate_mut(|constant| *constant = constants.plain(module, *constant));

        let mut wanted = self.wanted_types(&mut kind, self.function[inst].ty).into_iter();
        kind.for_each_operand_mut(|operand| {
            if let Some(ty) = wanted.next().flatten() {
                *operand = self.convert(*operand, ty, inst);
            }
        });
        self.function[inst].kind = kind;
    }

    /// For each operand, in order.
    fn wanted_types(&mut self, kind: &mut InstKind, result: Type) -> Vec<Wanted> {
        let module = &mut *self.retyper.module;
        let mut types: Vec<Type> = kind.operands().iter().map(|&it| module.type_of(&self.function, it)).collect();
        types.iter_mut().for_each(|ty| *ty = plain(&mut module.types, *ty));
        if let Some(call) = kind.as_call_mut() {
            return self.retyper.call(call, &types, result);
        }
        let address = match *kind {
            InstKind::Cast { .. } | InstKind::CatchPad { .. } | InstKind::CleanupPad { .. } => return Vec::new(),
            InstKind::Load { .. } => Some((0, result)),
            InstKind::Store { .. } => Some((1, types[0])),
            InstKind::CmpXchg { .. } | InstKind::AtomicRmw { .. } => Some((0, types[1])),
            InstKind::Gep { source, .. } => Some((0, source)),
            _ => None,
        };
        if let Some((index, pointee)) = address {
            types[index] = with_pointee(&mut module.types, types[index], pointee);
        }
        types.into_iter().map(Some).collect()
    }

    /// `value` at the type `wanted`, for `user`.
    fn convert(&mut self, value: Value, wanted: Type, user: Inst) -> Value {
        let module = &mut *self.retyper.module;
        if module.type_of(&self.function, value) == wanted {
            return value;
        }
        if let Value::Constant(constant) = value {
            return cast(module, constant, wanted).into();
        }
        let data = InstData::new(InstKind::Cast { op: CastOp::BitCast, value }, wanted);
        if wanted != plain(&mut module.types, wanted) {
            return self.function.insert_before(user, data).into();
        }
        // The user may be a phi, so this cast follows the definition, which is never a phi or a terminator.
        let function = &mut self.function;
        *self.plain_values.entry(value).or_insert_with(|| {
            let first = function.layout.entry().and_then(|entry| function.layout.first_inst(entry));
            match value {
                Value::Inst(definition) => function.insert_after(definition, data).into(),
                _ => function.insert_before(first.unwrap_or(user), data).into(),
            }
        })
    }
}
