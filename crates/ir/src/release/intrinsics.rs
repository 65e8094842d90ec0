//! Gives intrinsics the names and signatures that they had in a release.

use rustc_hash::FxHashMap;

use super::{Release, edit_functions, expansions};
use crate::upgrade::{declare, suffixes};
use crate::verify::intrinsics::Intrinsic;
use crate::{
    Attribute, AttributeKind, AttributeSet, Error, Flags, Function, Global, GlobalData, GlobalKind, Inst, InstKind,
    Module, Type, Value,
};

/// The first release with each intrinsic that LLVM 10 lacks under any name, from the tables of the releases' libraries.
/// One whose meaning or arguments have changed counts from the release that settled them.
#[rustfmt::skip]
const HISTORY: &[(u32, &str)] = &[
    (11, "call.preallocated.arg call.preallocated.setup call.preallocated.teardown expect.with.probability \
          experimental.constrained.fmuladd experimental.constrained.roundeven matrix.multiply matrix.transpose \
          memcpy.inline read_volatile_register roundeven sdiv.fix.sat udiv.fix.sat vp.add vp.and vp.ashr vp.lshr \
          vp.mul vp.or vp.sdiv vp.shl vp.srem vp.sub vp.udiv vp.urem vp.xor vscale"),
    (12, "abs coro.async.context.alloc coro.async.context.dealloc coro.async.resume coro.id.async coro.prepare.async \
          experimental.noalias.scope.decl fptosi.sat fptoui.sat get.active.lane.mask ptr.annotation smax smin sshl.sat \
          start.loop.iterations ubsantrap umax umin ushl.sat var.annotation vector.extract vector.insert"),
    (13, "arithmetic.fence coro.async.size.replace coro.suspend.async experimental.gc.get.pointer.base \
          experimental.gc.get.pointer.offset objc.clang.arc.noop.use pseudoprobe seh.scope.begin seh.scope.end \
          seh.try.begin seh.try.end set.rounding stepvector swift.async.context.addr test.start.loop.iterations \
          vector.reverse vector.splice.left vector.splice.right vp.fadd vp.fdiv vp.fmul vp.frem vp.fsub vp.gather \
          vp.load vp.scatter vp.store"),
    (14, "asan.check.memaccess coro.align experimental.vp.splice instrprof.cover matrix.column.major.load \
          matrix.column.major.store ptrauth.auth ptrauth.blend ptrauth.resign ptrauth.sign ptrauth.sign.generic \
          ptrauth.strip vp.merge vp.reduce.add vp.reduce.and vp.reduce.fadd vp.reduce.fmax vp.reduce.fmin \
          vp.reduce.fmul vp.reduce.mul vp.reduce.or vp.reduce.smax vp.reduce.smin vp.reduce.umax vp.reduce.umin \
          vp.reduce.xor vp.select"),
    (15, "experimental.vp.strided.load experimental.vp.strided.store fptrunc.round \
          is.fpclass memset.inline public.type.test vp.fcmp vp.fma vp.fneg vp.fpext vp.fptosi vp.fptoui vp.fptrunc \
          vp.icmp vp.inttoptr vp.ptrtoint vp.sext vp.sitofp vp.trunc vp.uitofp vp.zext"),
    (16, "threadlocal.address \
          vp.abs vp.bitreverse vp.bswap vp.ceil vp.copysign vp.ctlz vp.ctpop vp.cttz vp.fabs vp.floor vp.fmuladd \
          vp.fshl vp.fshr vp.maxnum vp.minnum vp.nearbyint vp.rint vp.round vp.roundeven vp.roundtozero vp.smax \
          vp.smin vp.sqrt vp.umax vp.umin"),
    (17, "callbr.landingpad experimental.constrained.ldexp experimental.convergence.anchor \
          experimental.convergence.entry experimental.convergence.loop experimental.get.vector.length frexp get.fpenv \
          instrprof.timestamp ldexp reset.fpenv set.fpenv type.checked.load.relative vector.deinterleave2 \
          vector.interleave2 vector.reduce.fmaximum vector.reduce.fminimum"),
    (18, "coro.end.results exp10 experimental.cttz.elts experimental.vp.reverse get.fpmode instrprof.mcdc.parameters \
          preserve.static.offset reset.fpmode set.fpmode vp.is.fpclass vp.maximum vp.minimum"),
    (19, "acos allow.runtime.check allow.ubsan.check asin atan coro.await.suspend.bool coro.await.suspend.handle \
          coro.await.suspend.void cosh experimental.constrained.acos experimental.constrained.asin \
          experimental.constrained.atan experimental.constrained.cosh experimental.constrained.sinh \
          experimental.constrained.tan experimental.constrained.tanh experimental.vector.compress \
          experimental.vector.histogram.add hwasan.check.memaccess.fixedshadow \
          hwasan.check.memaccess.shortgranules.fixedshadow instrprof.callsite instrprof.mcdc.tvbitmap.update \
          readsteadycounter scmp sinh tan tanh ucmp vector.partial.reduce.add vp.cttz.elts vp.llrint vp.lrint \
          vp.reduce.fmaximum vp.reduce.fminimum vp.sadd.sat vp.ssub.sat vp.uadd.sat vp.usub.sat"),
    (20, "atan2 coro.begin.custom.abi experimental.constrained.atan2 experimental.memset.pattern \
          experimental.vector.extract.last.active experimental.vector.match fake.use maximumnum minimumnum sincos"),
    (21, "experimental.vector.histogram.uadd.sat experimental.vector.histogram.umax experimental.vector.histogram.umin \
          modf objc.claimAutoreleasedReturnValue sincospi vector.deinterleave3 vector.deinterleave4 \
          vector.deinterleave5 vector.deinterleave6 vector.deinterleave7 vector.deinterleave8 vector.interleave3 \
          vector.interleave4 vector.interleave5 vector.interleave6 vector.interleave7 vector.interleave8"),
    (22, "alloc.token.id allow.sanitize.address allow.sanitize.hwaddress allow.sanitize.memory allow.sanitize.thread \
          clmul coro.end coro.end.async coro.is_in_ramp loop.dependence.raw.mask loop.dependence.war.mask \
          protected.field.ptr reloc.none stackaddress vector.partial.reduce.fadd vp.load.ff"),
    (23, "cond.loop masked.sdiv masked.srem masked.udiv masked.urem pdep pext structured.alloca write_volatile_register"),
    (24, "can.load.speculatively mask.beforefirst smulh speculative.load umulh vector.reduce.fmaximumnum \
          vector.reduce.fminimumnum vector.repeat"),
];

fn first_release(name: &str) -> u32 {
    let Some(Intrinsic { name: base, .. }) = Intrinsic::find(name) else { return 0 };
    let on_vectors = name.rsplit('.').next().is_some_and(|suffix| suffix.starts_with(['v', 'n']));
    match base {
        "lrint" | "llrint" if on_vectors => 18,
        "lround" | "llround" if on_vectors => 20,
        "powi" if name.ends_with(".i16") || name.ends_with(".i64") => 13,
        _ => HISTORY.iter().find(|entry| entry.1.split(' ').any(|it| it == base)).map_or(0, |entry| entry.0),
    }
}

/// The name that `llvm.{base}{suffix}` had in `release`.
fn old_name(base: &str, suffix: &str, release: Release) -> String {
    let without_last = suffix.rsplit_once('.').map_or("", |it| it.0);
    let (since, old) = match base {
        "vector.reduce.fadd" | "vector.reduce.fmul" => {
            let element = suffix.rfind(|it: char| !it.is_ascii_digit()).map_or("", |start| &suffix[start..]);
            (12, format!("experimental.{}.{element}{suffix}", base.replace("reduce", "reduce.v2")))
        }
        _ if base.starts_with("vector.reduce.") => (12, format!("experimental.{base}{suffix}")),
        "powi" => (13, format!("{base}{without_last}")),
        "vector.extract" | "vector.insert" => (15, format!("experimental.{base}{suffix}")),
        "vector.reverse" | "vector.interleave2" | "vector.deinterleave2" => {
            (19, format!("experimental.{base}{suffix}"))
        }
        "vector.splice.left" | "vector.splice.right" if release.before(19) => {
            (19, format!("experimental.vector.splice{suffix}"))
        }
        "vector.splice.left" | "vector.splice.right" => (22, format!("vector.splice{suffix}")),
        "stepvector" => (20, format!("experimental.{base}{suffix}")),
        "vector.partial.reduce.add" => (22, format!("experimental.{base}{suffix}")),
        "get.rounding" => (16, "flt.rounds".to_owned()),
        "annotation" | "ptr.annotation" => (16, format!("{base}{without_last}")),
        "var.annotation" => (16, base.to_owned()),
        "stacksave" | "stackrestore" => (18, base.to_owned()),
        "va_start" | "va_end" | "va_copy" | "eh.typeid.for" => (19, base.to_owned()),
        "thread.pointer" => (21, base.to_owned()),
        _ => (0, String::new()),
    };
    if release.before(since) { format!("llvm.{old}") } else { format!("llvm.{base}{suffix}") }
}

/// The position and type of the argument that an intrinsic had until LLVM 22.
fn lost_argument(base: &str, release: Release) -> Option<(usize, Type)> {
    match base {
        _ if !release.before(22) => None,
        "lifetime.start" | "lifetime.end" => Some((0, Type::I64)),
        "masked.load" | "masked.gather" => Some((1, Type::I32)),
        "masked.store" | "masked.scatter" => Some((2, Type::I32)),
        _ => None,
    }
}

struct Plan {
    base: &'static str,
    since: u32,
    callee: Global,
}

pub(super) fn rewrite(module: &mut Module, release: Release) -> Result<(), Error> {
    let mut plans = FxHashMap::default();
    let mut replaced = Vec::new();
    for global in module.globals.ids().to_vec() {
        let name = module.global_name(global).into_owned();
        let (Some(Intrinsic { name: base, .. }), Some(_)) = (Intrinsic::find(&name), module.function(global)) else {
            continue;
        };
        let old = old_name(base, suffixes(&name["llvm.".len()..], base).unwrap_or(""), release);
        let since = first_release(&name);
        if !release.before(since) && (old != name || lost_argument(base, release).is_some()) {
            replaced.push((global, old));
        }
        plans.insert(global, Plan { base, since, callee: global });
    }
    let is_gone = |plan: &Plan| release.before(plan.since);
    let gone = plans.iter().filter(|(_, plan)| is_gone(plan)).map(|(&global, _)| global);
    let gone: rustc_hash::FxHashSet<Global> = gone.chain(replaced.iter().map(|entry| entry.0)).collect();
    module.globals.retain(|global, _| !gone.contains(&global));
    for (global, name) in replaced {
        let Some(plan) = plans.get_mut(&global) else { continue };
        plan.callee = redeclare(module, global, &name, lost_argument(plan.base, release));
    }
    edit_functions(module, |module, function| {
        let plan = |inst: Inst| Some((inst, plans.get(&module.as_global(function[inst].kind.as_call()?.callee)?)?));
        let calls: Vec<_> = function.layout.insts().filter_map(plan).collect();
        let is_scope = |plan: &Plan| plan.base == "experimental.noalias.scope.decl" && release.before(plan.since);
        let (scopes, others): (Vec<_>, Vec<_>) = calls.into_iter().partition(|(_, plan)| is_scope(plan));
        drop_alias_scopes(module, function, scopes.into_iter().map(|(inst, _)| inst).collect());
        others.into_iter().try_for_each(|(inst, plan)| rewrite_call(module, function, inst, plan, release))
    })
}

/// Without its declaration a scope would span the whole function, and so promise more. It therefore goes too.
fn drop_alias_scopes(module: &Module, function: &mut Function, declarations: Vec<Inst>) {
    if declarations.is_empty() {
        return;
    }
    declarations.into_iter().for_each(|inst| function.remove_inst(inst));
    for data in function.insts.values_mut() {
        data.attachments.0.retain(|entry| !matches!(&module[entry.0], b"alias.scope" | b"noalias"));
    }
}

/// Declares `name` like `global`, with no attributes: LLVM gives an intrinsic its own.
fn redeclare(module: &mut Module, global: Global, name: &str, extra: Option<(usize, Type)>) -> Global {
    let Some(mut signature) = module.types.as_function(module[global].value_type()).cloned() else { return global };
    if let Some((index, ty)) = extra.filter(|extra| extra.0 <= signature.params.len()) {
        signature.params = [&signature.params[..index], &[ty], &signature.params[index..]].concat().into();
    }
    let ty = module.types.function(signature.result, &signature.params, signature.variadic);
    let (name, kind) = (module.name(name), GlobalKind::Function(Box::new(Function::new(&module.types, ty))));
    declare(module, GlobalData { name, kind, ..module[global].clone() })
}

fn rewrite_call(
    module: &mut Module,
    function: &mut Function,
    inst: Inst,
    plan: &Plan,
    release: Release,
) -> Result<(), Error> {
    let (location, base) = (function[inst].location, plan.base);
    if release.before(plan.since) && expansions::expand(module, function, inst, base).is_some() {
        return Ok(());
    }
    release.require(plan.since, location, || format!("this `llvm.{base}`"))?;
    let Some(mut call) = function[inst].kind.as_call().cloned() else { return Ok(()) };
    let literal = |module: &Module, value: Value| module.as_u64(value.as_constant()?);
    match base {
        "assume" => call.bundles.retain(|bundle| {
            let since = match (&module[bundle.tag], &bundle.args[..]) {
                (b"separate_storage", _) => 16,
                (b"dereferenceable", &[_, size]) if literal(module, size).is_none() => 21,
                (b"dereferenceable_or_null", &[_, size]) if literal(module, size).is_none() => 23,
                _ => 12,
            };
            !release.before(since)
        }),
        "vector.reduce.fmax" | "vector.reduce.fmin" if !function[inst].flags.contains(Flags::NNAN) => {
            release.require(12, location, || format!("`llvm.{base}` of what may be NaN"))?;
        }
        "memcpy.inline" | "memset.inline" if literal(module, call.args[2]).is_none() => {
            release.require(19, location, || format!("`llvm.{base}` of a variable length"))?;
        }
        "vector.splice.left" | "vector.splice.right" if release.before(22) => {
            let lanes = module.types.lanes(function[inst].ty).map_or(0, |(lanes, _)| u64::from(lanes));
            let (is_left, offset) = (base.ends_with("left"), literal(module, call.args[2]));
            let offset = match offset {
                Some(offset) if is_left && offset < lanes => i128::from(offset),
                Some(offset) if !is_left && (1..=lanes).contains(&offset) => -i128::from(offset),
                _ => return release.require(22, location, || format!("this offset of `llvm.{base}`")),
            };
            call.args[2] = module.int(Type::I32, offset).into();
        }
        _ => {}
    }
    if let Some((index, ty)) = lost_argument(base, release) {
        let number = if index == 0 {
            allocation_size(module, function, call.args[0]).map_or(-1, i128::from)
        } else {
            let pointer = call.attributes.param(index - 1);
            let is_other = |it: &Attribute| it.kind() != AttributeKind::Align;
            call.attributes.set_param(index - 1, module.filter_attributes(pointer, is_other));
            module[pointer].align().map_or(1, |align| align.bytes().min(1 << 30).into())
        };
        call.args.insert(index, module.int(ty, number).into());
        if index < call.attributes.params.len() {
            call.attributes.params.insert(index, AttributeSet::EMPTY);
        }
    }
    (call.callee, call.ty) = (module.address_of(plan.callee).into(), module[plan.callee].value_type());
    if let Some(old) = function[inst].kind.as_call_mut() {
        *old = call;
    }
    Ok(())
}

fn allocation_size(module: &Module, function: &Function, pointer: Value) -> Option<u64> {
    let InstKind::Alloca { allocated, count: None, .. } = function[pointer.as_inst()?].kind else { return None };
    module.layout_of(allocated).filter(|layout| !layout.scalable).map(|layout| layout.size)
}
