//! Gives old intrinsics their present names and signatures, in declarations and in calls.

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::mangling::{current_name, suffixes};
use super::rewriter::Rewriter;
use super::{debug, lifetimes, statepoints, x86};
use crate::verify::intrinsics::Intrinsic;
use crate::{
    Align, Attribute, AttributeList, BinaryOp, Call, CastOp, Constant, ConstantKind, Error, ErrorKind, Function,
    Global, GlobalData, GlobalKind, Inst, InstData, InstKind, Location, Module, Name, Type, Value,
};

/// Old names and their replacements, without `llvm.`. The first that matches applies.
const RENAMED: &[(&str, &str)] = &[
    ("experimental.vector.reduce.v2", "vector.reduce"),
    ("experimental.vector.reduce", "vector.reduce"),
    ("experimental.vector.extract.last.active", "experimental.vector.extract.last.active"),
    ("experimental.vector.extract", "vector.extract"),
    ("experimental.vector.insert", "vector.insert"),
    ("experimental.vector.splice", "vector.splice"),
    ("experimental.vector.reverse", "vector.reverse"),
    ("experimental.vector.interleave2", "vector.interleave2"),
    ("experimental.vector.deinterleave2", "vector.deinterleave2"),
    ("experimental.vector.partial.reduce", "vector.partial.reduce"),
    ("experimental.stepvector", "stepvector"),
    ("flt.rounds", "get.rounding"),
    ("invariant.group.barrier", "launder.invariant.group"),
    ("returnaddress.p0", "returnaddress"),
    ("clear_cache.p0", "clear_cache"),
];

/// How the calls of one declaration change.
#[derive(Clone)]
enum Change {
    /// Only the callee, which was merged with another declaration.
    Nothing,
    /// These arguments are added.
    Append(Vec<Constant>),
    /// The argument at `from` becomes an `align` attribute of the `pointers`.
    Alignment { from: usize, pointers: &'static [usize] },
    /// The argument at this position is dropped.
    Drop(usize),
    /// The last argument becomes the second.
    FlagSecond,
    /// The integers are zero-extended or truncated, so that the arguments have these types.
    Resize(Vec<Type>),
    /// The result is this literal struct, and is copied into the named or packed one that was declared.
    LiteralResult(Type),
    /// The call becomes plain IR.
    X86(x86::Replacement),
    /// The size is dropped.
    Lifetime,
    /// The `i1` result is dropped, and these arguments are added.
    CoroutineEnd(Vec<Constant>),
    /// The sign of the offset chooses between two intrinsics, whose names end in these suffixes.
    Splice(String),
    /// The arguments beyond the call's own become bundles.
    Statepoint,
    /// The call becomes a debug record.
    Debug(debug::Intrinsic),
    /// The call is dropped.
    Remove,
}

fn change_for(module: &mut Module, name: &str, function: &Function) -> Option<Change> {
    if let Some(replacement) = x86::Replacement::find(module, name, function) {
        return Some(Change::X86(replacement));
    }
    let retyped = literal_result(module, name, function.result).map(Change::LiteralResult);
    if let Some(change) = retyped.or_else(|| resized_parameters(module, name, function).map(Change::Resize)) {
        return Some(change);
    }
    let is = |bases: &[&str]| bases.iter().any(|base| suffixes(name, base).is_some());
    let mut zeros = |ty, count| vec![module.zero(ty); count];
    Some(match function.params.len() {
        2 if is(&["lifetime.start", "lifetime.end"]) && function.result == Type::VOID => Change::Lifetime,
        4 if is(&["masked.load", "masked.gather"]) => Change::Alignment { from: 1, pointers: &[0] },
        4 if is(&["masked.store", "masked.scatter"]) => Change::Alignment { from: 2, pointers: &[1] },
        5 if is(&["memcpy", "memmove"]) => Change::Alignment { from: 3, pointers: &[0, 1] },
        5 if is(&["memset"]) => Change::Alignment { from: 3, pointers: &[0] },
        1 if is(&["ctlz", "cttz"]) => Change::Append(zeros(Type::I1, 1)),
        count @ (2 | 3) if is(&["objectsize"]) => Change::Append(zeros(Type::I1, 4 - count)),
        4 if is(&["var.annotation", "ptr.annotation"]) => Change::Append(zeros(function.params[1].ty, 1)),
        count @ (2 | 3) if name == "coro.end" && function.result == Type::I1 => {
            Change::CoroutineEnd(zeros(Type::TOKEN, 3 - count))
        }
        2 if name == "coro.end.async" && function.result == Type::I1 => Change::CoroutineEnd(Vec::new()),
        3 if is(&["vector.splice"]) && !is(&["vector.splice.left", "vector.splice.right"]) => {
            Change::Splice(suffixes(name, "vector.splice")?.to_owned())
        }
        4 if is(&["vp.abs", "vp.ctlz", "vp.cttz"]) && function.params[3].ty == Type::I1 => Change::FlagSecond,
        5 if name == "instrprof.mcdc.tvbitmap.update" => Change::Drop(2),
        5 if is(&["experimental.gc.statepoint"]) => Change::Statepoint,
        _ if function.result != Type::VOID => return None,
        _ if name == "stackprotectorcheck" => Change::Remove,
        _ => Change::Debug(debug::Intrinsic::from_name(name)?),
    })
}

/// The type that an intrinsic with several results has now, if it was declared to return a named or packed struct.
fn literal_result(module: &mut Module, name: &str, result: Type) -> Option<Type> {
    let declared = module.types.as_struct(result).filter(|data| data.name != Name::None || data.packed)?;
    let (fields, count) = (declared.fields.to_vec(), Intrinsic::find(&format!("llvm.{name}"))?.result_count());
    (count > 1 && fields.len() == count).then(|| module.types.literal_struct(&fields, false))
}

/// The parameters that an intrinsic has now, if some of its integers once had, or could have, another width.
fn resized_parameters(module: &mut Module, name: &str, function: &Function) -> Option<Vec<Type>> {
    let old: Vec<Type> = function.params.iter().map(|param| param.ty).collect();
    let new = match (name, &old[..]) {
        ("xray.customevent", &[pointer, Type::I32]) => vec![pointer, Type::I64],
        ("xray.typedevent", &[Type::I16, pointer, Type::I32]) => vec![Type::I64, pointer, Type::I64],
        (_, &[pointer, mask]) if suffixes(name, "ptrmask").is_some() && module.types.int_width(mask).is_some() => {
            let bits = module.data_layout().pointer(module.types.address_space(pointer)?).index_bits;
            vec![pointer, module.types.int(bits)]
        }
        _ => return None,
    };
    (new != old).then_some(new)
}

pub(super) fn upgrade(module: &mut Module, notes: &mut Vec<Error>) -> Result<(), Error> {
    let mut stale = Vec::new();
    for global in module.globals.ids().to_vec() {
        let Some(function) = module.function(global).filter(|it| module.is_intrinsic(global) && it.is_declaration())
        else {
            continue;
        };
        let (mut function, old) = (function.clone(), module.global_name(global)["llvm.".len()..].to_owned());
        let renamed = RENAMED.iter().find_map(|(old_base, new)| Some(format!("{new}{}", suffixes(&old, old_base)?)));
        let name = renamed.unwrap_or_else(|| old.clone());
        let change = change_for(module, &name, &function);
        if let Some(change) = &change {
            change_declaration(module, &mut function, change);
        }
        let name = current_name(module, &name, &function);
        if change.is_some() || name[5..] != *old.as_bytes() {
            stale.push((global, Name::Text(module.symbols.intern(name)), function, change.unwrap_or(Change::Nothing)));
        }
    }
    if stale.is_empty() {
        return Ok(());
    }
    // The verifier refuses these, and its message is clearer about the text as it was written.
    let misused = misused_functions(module);
    stale.retain(|entry| !misused.contains(entry.0));
    // A statepoint's declaration is the same in every release.
    let removed: FxHashSet<Global> =
        stale.iter().filter(|it| !matches!(it.3, Change::Statepoint)).map(|it| it.0).collect();
    module.globals.retain(|global, _| !removed.contains(&global));
    let mut plans = FxHashMap::default();
    for (old, name, function, change) in stale {
        let new = match change {
            Change::Debug(_) | Change::Splice(_) | Change::Statepoint | Change::Remove | Change::X86(_) => old,
            _ => declare(
                module,
                GlobalData { name, kind: GlobalKind::Function(Box::new(function)), ..module[old].clone() },
            ),
        };
        plans.insert(old, (new, change));
    }
    for global in module.globals.ids().to_vec() {
        module.edit_function(global, |module, function| upgrade_calls(module, function, &plans, notes)).transpose()?;
    }
    Ok(())
}

/// Adds a declaration at the end, as LLVM does, unless there is one with its name and type.
pub(crate) fn declare(module: &mut Module, mut data: GlobalData) -> Global {
    let existing = if let Name::Text(name) = data.name { module.globals.find(name) } else { None };
    let same = |&global: &Global| {
        module.function(global).is_some_and(|it| it.ty == data.value_type())
            && module[global].address_space == data.address_space
    };
    existing.filter(same).unwrap_or_else(|| {
        data.name = module.unused_global_name(data.name);
        module.globals.add(data)
    })
}

/// The globals that are used other than by being called at their own type.
fn misused_functions(module: &Module) -> EntitySet<Global> {
    let mut misused = EntitySet::new();
    let mut note = |constant: Constant| misused.extend(module[constant].kind.global());
    for (constant, data) in module.constants.iter() {
        data.kind.for_each_operand(&mut note);
        if !matches!(data.kind, ConstantKind::Global(_)) {
            note(constant);
        }
    }
    for node in module.metadata.ids() {
        module.node(node).operands.iter().filter_map(|operand| operand.as_constant()).for_each(&mut note);
    }
    for (_, data) in module.globals.iter() {
        data.kind.constants().for_each(&mut note);
        let Some(function) = data.as_function() else { continue };
        for inst in function.layout.insts() {
            let kind = &function[inst].kind;
            let is_plain = |call: &Call| {
                let Some(callee) = module.direct_callee(call) else { return false };
                let may_unwind = || module.global_name(callee).starts_with("llvm.experimental.");
                module[callee].value_type() == call.ty && (!kind.is_terminator() || may_unwind())
            };
            let skipped = usize::from(kind.as_call().is_some_and(is_plain));
            kind.operands().into_iter().skip(skipped).filter_map(Value::as_constant).for_each(&mut note);
            kind.for_each_immediate(&mut note);
            function[inst]
                .debug_records
                .iter()
                .flat_map(|it| it.values())
                .filter_map(Value::as_constant)
                .for_each(&mut note);
        }
    }
    misused
}

fn change_declaration(module: &mut Module, function: &mut Function, change: &Change) {
    let mut params: Vec<Type> = function.params.iter().map(|param| param.ty).collect();
    let mut result = function.result;
    change_list(&mut params, &mut function.attributes, change, |constant| module[constant].ty);
    match change {
        Change::CoroutineEnd(_) => (result, function.attributes.result) = (Type::VOID, Default::default()),
        Change::LiteralResult(ty) => result = *ty,
        Change::Resize(types) => params.clone_from(types),
        _ => {}
    }
    let ty = module.types.function(result, &params, function.variadic);
    let (attributes, convention) = (std::mem::take(&mut function.attributes), function.convention);
    *function = Function { attributes, convention, ..Function::new(&module.types, ty) };
}

/// Applies `change` to the parameters of a declaration or the arguments of a call.
fn change_list<T>(list: &mut Vec<T>, attributes: &mut AttributeList, change: &Change, item: impl Fn(Constant) -> T) {
    let removed = match change {
        Change::Append(extra) | Change::CoroutineEnd(extra) => {
            return list.extend(extra.iter().copied().map(item));
        }
        Change::FlagSecond => {
            attributes.params.resize(list.len(), Default::default());
            attributes.params[1..].rotate_right(1);
            return list[1..].rotate_right(1);
        }
        Change::Alignment { from, .. } | Change::Drop(from) => *from,
        Change::Lifetime => 0,
        _ => return,
    };
    list.remove(removed);
    attributes.remove_param(removed);
}

fn upgrade_calls(
    module: &mut Module,
    function: &mut Function,
    plans: &FxHashMap<Global, (Global, Change)>,
    notes: &mut Vec<Error>,
) -> Result<(), Error> {
    let plan = |inst: Inst| Some((inst, plans.get(&module.as_global(function[inst].kind.as_call()?.callee)?)?));
    let calls: Vec<_> = function.layout.insts().filter_map(plan).collect();
    let (mut markers, mut points, mut records) = (Vec::new(), Vec::new(), Vec::new());
    for (inst, (callee, change)) in calls {
        let location = function[inst].location;
        let Some(call) = function[inst].kind.as_call_mut() else { continue };
        if let Change::Alignment { from, pointers } = change {
            move_alignment(module, call, *from, pointers, location)?;
        }
        change_list(&mut call.args, &mut call.attributes, change, Value::Constant);
        (call.callee, call.ty) = (module.address_of(*callee).into(), module[*callee].value_type());
        match change {
            Change::Splice(suffixes) => choose_splice(module, call, *callee, suffixes, location)?,
            Change::Resize(types) => resize_arguments(Rewriter { module, function, call: inst }, types),
            Change::LiteralResult(ty) => copy_result(Rewriter { module, function, call: inst }, *ty),
            Change::X86(replacement) => replacement.apply(Rewriter { module, function, call: inst }),
            Change::Lifetime => markers.push(inst),
            Change::Statepoint => points.push(inst),
            Change::Debug(intrinsic) => records.push((inst, *intrinsic)),
            Change::Remove => function.remove_inst(inst),
            Change::CoroutineEnd(_) => split_coroutine_end(module, function, inst),
            Change::Nothing | Change::Append(_) | Change::Alignment { .. } | Change::Drop(_) | Change::FlagSecond => {}
        }
    }
    lifetimes::point_at_allocas(module, function, &markers);
    statepoints::use_bundles(module, function, &points);
    debug::make_records(module, function, &records, notes);
    Ok(())
}

fn move_alignment(
    module: &mut Module,
    call: &mut Call,
    from: usize,
    pointers: &[usize],
    location: Location,
) -> Result<(), Error> {
    let name = module.direct_callee(call).map(|callee| module.global_name(callee)).unwrap_or_default();
    let must_state = name.starts_with("llvm.masked.load") || name.starts_with("llvm.masked.store");
    let align = match call.args[from].as_constant().and_then(|constant| module.as_u64(constant)) {
        // No stated alignment; the new forms then assume none.
        Some(0) if !must_state => return Ok(()),
        bytes => bytes.and_then(Align::new),
    };
    let message = "the alignment argument must be a constant power of two";
    let align = align.ok_or_else(|| Error::new(ErrorKind::Invalid, location, message))?;
    for &index in pointers {
        call.attributes.set_param(index, module.with_attribute(call.attributes.param(index), Attribute::Align(align)));
    }
    Ok(())
}

fn resize_arguments(mut rewriter: Rewriter<'_>, types: &[Type]) {
    let Some(mut args) = rewriter.function[rewriter.call].kind.as_call().map(|call| call.args.clone()) else { return };
    for (arg, &ty) in args.iter_mut().zip(types) {
        let [from, to] = [rewriter.type_of(*arg), ty].map(|ty| rewriter.module.types.int_width(ty));
        if from != to {
            let op = if from < to { CastOp::ZExt } else { CastOp::Trunc };
            *arg = rewriter.emit(InstKind::Cast { op, value: *arg }, ty);
        }
    }
    if let Some(call) = rewriter.function[rewriter.call].kind.as_call_mut() {
        call.args = args;
    }
}

/// Has the call give the struct `literal`, and copies that member by member into the struct that its users expect.
fn copy_result(mut rewriter: Rewriter<'_>, literal: Type) {
    let declared = rewriter.function[rewriter.call].ty;
    let source =
        rewriter.insert(InstData { ty: literal, name: Name::None, ..rewriter.function[rewriter.call].clone() });
    let fields = rewriter.module.types.parts(literal).to_vec();
    let mut aggregate = rewriter.module.poison(declared).into();
    for (&ty, index) in fields.iter().zip(0..) {
        let element = rewriter.emit(InstKind::ExtractValue { aggregate: source, indices: [index].into() }, ty);
        let insertion = InstKind::InsertValue { aggregate, element, indices: [index].into() };
        if index as usize + 1 == fields.len() {
            return rewriter.finish(insertion);
        }
        aggregate = rewriter.emit(insertion, declared);
    }
}

fn choose_splice(
    module: &mut Module,
    call: &mut Call,
    old: Global,
    suffixes: &str,
    location: Location,
) -> Result<(), Error> {
    let offset =
        call.args[2].as_constant().and_then(|constant| Some((module[constant].ty, module.as_signed(constant)?)));
    let side = match offset {
        Some((ty, offset @ ..0)) => {
            call.args[2] = module.int(ty, offset.wrapping_neg()).into();
            "right"
        }
        Some(_) => "left",
        None => return Err(Error::new(ErrorKind::Invalid, location, "the offset of this splice must be a constant")),
    };
    let name = module.name(&format!("llvm.vector.splice.{side}{suffixes}"));
    let callee = declare(module, GlobalData { name, ..module[old].clone() });
    call.callee = module.address_of(callee).into();
    Ok(())
}

/// The old result of `llvm.coro.end` is the opposite of `llvm.coro.is_in_ramp`.
fn split_coroutine_end(module: &mut Module, function: &mut Function, inst: Inst) {
    let ty = module.types.function(Type::I1, &[], false);
    let kind = GlobalKind::Function(Box::new(Function::new(&module.types, ty)));
    let name = module.name("llvm.coro.is_in_ramp");
    let query = declare(module, GlobalData::new(name, kind));
    let mut end = InstData { ty: Type::VOID, name: Name::None, ..function[inst].clone() };
    end.kind.as_call_mut().into_iter().for_each(|call| call.attributes.result = Default::default());
    function.insert_before(inst, end);
    let call = Box::new(Call::new(ty, module.address_of(query).into(), Vec::new()));
    let (location, name) = (function[inst].location, function[inst].name);
    let lhs =
        function.insert_before(inst, InstData { location, ..InstData::new(InstKind::Call { call }, Type::I1) }).into();
    let kind = InstKind::Binary { op: BinaryOp::Xor, lhs, rhs: module.int(Type::I1, 1).into() };
    function[inst] = InstData { location, name, ..InstData::new(kind, Type::I1) };
}
