//! The checks of UBSan that clang is asked for only to learn what its plain IR does not show.
//!
//! Plain IR has no trace of an overflow of constants, or of a pointer that is bound to a reference but never accessed.
//! UBSan's checks for those come at nearly every operation. So each is taken out again if a run makes it on the IR anyway.

use std::collections::HashMap;

use llvet_ir::analysis::Cfg;
use llvet_ir::{
    Align, Attribute, AttributeKind, AttributeSet, BinaryOp, Call, CastOp, Constant, ConstantKind, EntitySet, Flags,
    Function, Global, Inst, InstKind, IntPredicate, Module, Value,
};
use llvet_semantics::decoded::{Gep, GepOffset};

use super::blocks::{Detour, callee_starts_with, clear_away, is_instrumentation};

/// The attribute of a function whose value lists the groups of checks that llvet has asked for, and the user has not.
pub(super) const MARK: &str = "llvet-checks";

/// Checks that share their handlers.
pub(super) struct Group {
    pub name: &'static str,
    pub checks: [&'static str; 2],
    /// If `-fsanitize=` or `-fno-sanitize=` has one of these names or of the checks, the user has decided.
    pub related: &'static [&'static str],
    /// The starts of the flags with which the faults are defined, or which clang would overrule if it had the checks.
    pub excluding_flags: &'static [&'static str],
}

const ARITHMETIC: Group = Group {
    name: "arithmetic",
    checks: ["signed-integer-overflow", "integer-divide-by-zero"],
    related: &["integer"],
    excluding_flags: &["-fwrapv", "-ftrapv", "-fno-strict-overflow", "-fms-compatibility"],
};

const POINTERS: Group = Group {
    name: "pointers",
    checks: ["null", "alignment"],
    related: &["object-size"],
    excluding_flags: &["-fno-delete-null-pointer-checks"],
};

pub(super) const GROUPS: [Group; 2] = [ARITHMETIC, POINTERS];

/// Clang's numbers for what is done with a pointer.
const BINDS_REFERENCE: u64 = 2;
const TAKES_MEMBER: u64 = 3;
const ASSIGNS_NONNULL: u64 = 10;

/// How many steps through members and elements are followed in search of an access.
const DEEPEST_MEMBER: u32 = 16;

/// What becomes of a check.
enum Fate {
    Stays,
    /// It stays with this condition, and these `ptrtoint`s of it must not expose their object.
    StaysUnexposing(Value, Vec<Inst>),
    Goes,
    /// It goes, and this instruction, which took the result apart, does the arithmetic with `nsw`.
    GoesInto(Inst, InstKind),
}

/// Takes the needless checks out of a function, and adds their records to `unused`.
pub(super) fn take_out(module: &mut Module, function: &mut Function, unused: &mut EntitySet<Global>) {
    let Some(groups) = module.string_attribute(function.attributes.function, MARK) else { return };
    let has = |group: Group| module.symbols.text(groups).split(',').any(|name| name == group.name);
    let judge = Judge::new(module, function, has(ARITHMETIC), has(POINTERS));
    let cfg = Cfg::new(function);
    let detours = function.layout.blocks().filter_map(|block| Detour::after(module, function, &cfg, block));
    let fates: Vec<_> = detours.filter_map(|detour| judge.fate_of(&detour)).collect();

    let nosanitize = module.symbols.find("nosanitize");
    for (branch, handler, fate) in fates {
        match fate {
            Fate::Stays => continue,
            Fate::StaysUnexposing(tested, casts) => {
                if let InstKind::CondBr { condition, .. } = &mut function[branch].kind {
                    *condition = tested;
                }
                for cast in casts {
                    if let InstKind::Cast { op, .. } = &mut function[cast].kind {
                        *op = CastOp::PtrToAddr;
                    }
                }
                continue;
            }
            Fate::Goes => {}
            Fate::GoesInto(inst, arithmetic) => {
                let data = &mut function[inst];
                (data.kind, data.flags) = (arithmetic, Flags::NSW);
                nosanitize.into_iter().for_each(|kind| data.attachments.remove(kind));
            }
        }
        unused.extend(function[handler].kind.as_call().and_then(|call| module.as_global(*call.args.first()?)));
        function.remove_inst(handler);
    }
    clear_away(module, function);
    let mark = module.symbols.find(MARK);
    let is_not_mark = |attribute: &Attribute| !matches!(attribute, Attribute::String { key, .. } if Some(*key) == mark);
    function.attributes.function = module.filter_attributes(function.attributes.function, is_not_mark);
}

struct Judge<'a> {
    module: &'a Module,
    function: &'a Function,
    users: HashMap<Inst, Vec<Inst>>,
    has_arithmetic: bool,
    has_pointers: bool,
}

impl<'a> Judge<'a> {
    fn new(module: &'a Module, function: &'a Function, has_arithmetic: bool, has_pointers: bool) -> Self {
        let mut users = HashMap::<_, Vec<_>>::new();
        for user in function.layout.insts() {
            let operands = function[user].kind.operands();
            operands.into_iter().filter_map(Value::as_inst).for_each(|it| users.entry(it).or_default().push(user));
        }
        Self { module, function, users, has_arithmetic, has_pointers }
    }

    fn users_of(&self, inst: Inst) -> impl Iterator<Item = Inst> {
        self.users.get(&inst).into_iter().flatten().copied()
    }

    fn kind_of(&self, value: Value) -> Option<&'a InstKind> {
        Some(&self.function[value.as_inst()?].kind)
    }

    /// With its branch and the call of its handler.
    fn fate_of(&self, check: &Detour) -> Option<(Inst, Inst, Fate)> {
        let handler = self.function.layout.previous_inst(self.function.terminator(check.arm)?)?;
        let call = self.function[handler].kind.as_call()?;
        let name = self.module.global_name(self.module.direct_callee(call)?);
        let fate = match name.strip_prefix("__ubsan_handle_")? {
            "add_overflow" | "sub_overflow" | "mul_overflow" | "negate_overflow" if self.has_arithmetic => {
                self.fate_of_overflow(check)?
            }
            "divrem_overflow" if self.has_arithmetic => self.fate_of_division(check),
            "type_mismatch_v1" if self.has_pointers => self.fate_of_pointer(check, call)?,
            "alignment_assumption" if self.has_pointers => Fate::Goes,
            _ => Fate::Stays,
        };
        (!self.users.contains_key(&handler)).then_some((check.branch, handler, fate))
    }

    /// Clang does not fold the intrinsic, even for constants.
    fn fate_of_overflow(&self, check: &Detour) -> Option<Fate> {
        let first_operand = |value: Value| self.kind_of(value)?.operands().first().copied();
        // The branch is on the negation of the second part of the intrinsic's result.
        let pair = first_operand(first_operand(first_operand(check.branch.into())?)?)?.as_inst()?;
        let kind = &self.function[pair].kind;
        let names = [("sadd", BinaryOp::Add), ("ssub", BinaryOp::Sub), ("smul", BinaryOp::Mul)];
        let is_called = |name: &str| callee_starts_with(self.module, kind, &format!("llvm.{name}.with.overflow."));
        let (_, op) = names.into_iter().find(|(name, _)| is_called(name))?;
        let &[lhs, rhs] = &kind.as_call()?.args[..] else { return None };
        let is_result = |&user: &Inst| matches!(&self.function[user].kind, InstKind::ExtractValue { indices, .. } if **indices == [0]);
        Some(Fate::GoesInto(self.users_of(pair).find(is_result)?, InstKind::Binary { op, lhs, rhs }))
    }

    /// A division of constants has been folded to poison, and so has its check's condition to `false`.
    fn fate_of_division(&self, check: &Detour) -> Fate {
        use BinaryOp::{SDiv, SRem, UDiv, URem};
        let first = self.function.layout.first_inst(check.join).map(|inst| &self.function[inst].kind);
        let Some(&InstKind::Binary { op: SDiv | SRem | UDiv | URem, rhs, .. }) = first else { return Fate::Stays };
        let is_folded = self.function[check.branch].kind.operands()[0].as_constant().is_some();
        let divides_by_zero = rhs.as_constant().is_some_and(|divisor| self.module.is_zero(divisor));
        if !is_folded || divides_by_zero { Fate::Goes } else { Fate::Stays }
    }

    fn fate_of_pointer(&self, check: &Detour, handler: &Call) -> Option<Fate> {
        let &[record, address] = &handler.args[..] else { return None };
        let &[_, _, log_align, purpose] = fields_of(self.module, self.module.as_global(record)?) else { return None };
        let align = 1u64.checked_shl(self.module.as_u64(log_align)?.try_into().ok()?)?;
        let purpose = self.module.as_u64(purpose)?;
        let pointer = match (purpose, self.kind_of(address)) {
            (ASSIGNS_NONNULL, _) => return Some(Fate::Stays),
            (BINDS_REFERENCE | TAKES_MEMBER, Some(&InstKind::Cast { value: Value::Inst(pointer), .. })) => pointer,
            (BINDS_REFERENCE, None) if address.as_constant().is_some_and(|it| self.module.is_zero(it)) => {
                return Some(Fate::Stays);
            }
            (BINDS_REFERENCE | TAKES_MEMBER, None)
                if self.alignment_in_global(address.as_constant()?).is_some_and(|known| known < align) =>
            {
                return Some(Fate::Stays);
            }
            // A member of a constant may be an offset, as in `&((T *)0)->field`. An access or a call is checked by the run.
            _ => return Some(Fate::Goes),
        };
        let kind = &self.function[pointer].kind;
        let is_returned_reference = kind.as_call().is_some_and(|call| self.is_reference(call.attributes.result));
        // The struct that has the member has had its own check.
        let needs_no_check = purpose == TAKES_MEMBER && (self.is_inner_struct(kind) || self.starts_at_null(pointer));
        if needs_no_check || is_returned_reference || self.is_accessed(pointer, align, DEEPEST_MEMBER) {
            return Some(Fate::Goes);
        }
        let mut condition = self.function[check.branch].kind.operands()[0];
        if purpose == TAKES_MEMBER && self.users_of(pointer).any(|user| self.steps_to_later_member(user)) {
            // A run reports a step from null, so of "not null, and aligned" only the second part is left.
            match self.kind_of(condition)? {
                &InstKind::Binary { op: BinaryOp::And, rhs, .. } => condition = rhs,
                InstKind::ICmp { predicate: IntPredicate::Ne, .. } => return Some(Fate::Goes),
                _ => {}
            }
        }
        let is_exposing = |&user: &Inst| {
            let data = &self.function[user];
            matches!(data.kind, InstKind::Cast { op: CastOp::PtrToInt, .. })
                && is_instrumentation(self.module, data)
                && self.module.check_cast(CastOp::PtrToAddr, self.function[pointer].ty, data.ty)
        };
        Some(Fate::StaysUnexposing(condition, self.users_of(pointer).filter(is_exposing).collect()))
    }

    /// Whether it gives the address of a member that is a struct itself, and not of bytes that are cast to one.
    fn is_inner_struct(&self, kind: &InstKind) -> bool {
        let InstKind::Gep { source, indices, .. } = kind else { return false };
        let is_struct = |ty| self.module.types.as_struct(ty).is_some();
        matches!(**indices, [_, field] if is_struct(*source) && self.module.gep_step(*source, field).is_some_and(is_struct))
    }

    /// The alignment that an address is sure to have, if it is in a global that states one.
    fn alignment_in_global(&self, address: Constant) -> Option<u64> {
        match self.module[address].kind {
            ConstantKind::Global(global) => self.module[global].align.map(Align::bytes),
            ConstantKind::Cast { value, .. } => self.alignment_in_global(value),
            _ => {
                let gep = Gep::of_constant(self.module, address)?;
                Some(self.alignment_after(&gep, self.alignment_in_global(gep.base.as_constant()?)?))
            }
        }
    }

    /// What is left of the alignment of its base.
    fn alignment_after(&self, gep: &Gep, align: u64) -> u64 {
        let bits = gep.steps.iter().map(|step| match step.offset(self.module) {
            Some(GepOffset::Fixed(bytes) | GepOffset::Scaled { stride: bytes, .. }) => bytes as u64,
            None => 1,
        });
        1 << bits.fold(align, |all, one| all | one).trailing_zeros()
    }

    /// Whether it is a part of `*(T *)0`, whose address serves as an offset.
    fn starts_at_null(&self, pointer: Inst) -> bool {
        let base =
            |&value: &Value| if let InstKind::Gep { base, .. } = self.kind_of(value)? { Some(*base) } else { None };
        let root = std::iter::successors(Some(pointer.into()), base).take(DEEPEST_MEMBER as usize).last();
        let is_null = |kind: &ConstantKind| *kind == ConstantKind::Null;
        root.and_then(Value::as_constant).is_some_and(|root| self.module.any_part(root, is_null))
    }

    fn steps_to_later_member(&self, inst: Inst) -> bool {
        let InstKind::Gep { indices, .. } = &self.function[inst].kind else { return false };
        indices.last().and_then(|index| index.as_constant()).is_some_and(|index| !self.module.is_zero(index))
    }

    /// Whether a run checks the pointer, or a part of its object. Before any pass, a result serves only one expression.
    ///
    /// An access must claim `align`. Clang claims less if it sees that the pointer was cast from an array of bytes.
    fn is_accessed(&self, pointer: Inst, align: u64, depth: u32) -> bool {
        let value = Value::from(pointer);
        let suffices = |claimed: Option<Align>| claimed.map_or(1, Align::bytes) >= align;
        let is_passed = |call: &Call, is_checked: &dyn Fn(AttributeSet) -> bool| {
            (0..call.args.len()).any(|index| call.args[index] == value && is_checked(call.attributes.param(index)))
        };
        self.users_of(pointer).any(|user| match &self.function[user].kind {
            InstKind::Load { pointer, align, .. }
            | InstKind::Store { pointer, align, .. }
            | InstKind::AtomicRmw { pointer, align, .. }
            | InstKind::CmpXchg { pointer, align, .. } => *pointer == value && suffices(*align),
            InstKind::Gep { .. } | InstKind::Cast { op: CastOp::BitCast, .. } => {
                let gep = Gep::of_instruction(self.module, &self.function[user]);
                let align = gep.map_or(align, |gep| self.alignment_after(&gep, align));
                depth > 0 && self.is_accessed(user, align, depth - 1)
            }
            InstKind::Ret { .. } => self.is_reference(self.function.attributes.result),
            kind @ InstKind::Call { call } if callee_starts_with(self.module, kind, "llvm.mem") => {
                is_passed(call, &|attributes| suffices(self.module[attributes].align()))
            }
            kind => kind.as_call().is_some_and(|call| is_passed(call, &|attributes| self.is_reference(attributes))),
        })
    }

    fn is_reference(&self, attributes: AttributeSet) -> bool {
        self.module[attributes].has(AttributeKind::NonNull)
    }
}

/// The members of a variable's initialiser.
fn fields_of(module: &Module, record: Global) -> &[Constant] {
    match module[record].as_variable().and_then(|variable| variable.initializer).map(|it| &module[it].kind) {
        Some(ConstantKind::Aggregate(fields)) => fields,
        _ => &[],
    }
}

/// Removes those of the `unused` records that nothing refers to, with the descriptions of types that only they had.
pub(super) fn remove_records(module: &mut Module, mut unused: EntitySet<Global>) {
    let fields = unused.iter().flat_map(|record| fields_of(module, record));
    let descriptions: Vec<_> = fields.filter_map(|&field| module[field].kind.global()).collect();
    unused.extend(descriptions);

    let mut pending = Vec::new();
    for (global, data) in module.globals.iter() {
        if !unused.contains(global) || !data.linkage.is_local() {
            unused.remove(global);
            pending.extend(data.kind.constants());
        }
        for function in data.as_function().into_iter() {
            for inst in function.layout.insts() {
                function[inst].kind.for_each_operand(|operand| pending.extend(operand.as_constant()));
            }
        }
    }
    let mut seen = EntitySet::new();
    while let Some(constant) = pending.pop() {
        if !seen.insert(constant) {
            continue;
        }
        let kind = &module[constant].kind;
        kind.for_each_operand(|operand| pending.push(operand));
        if let Some(global) = kind.global().filter(|&global| unused.remove(global)) {
            pending.extend(module[global].kind.constants());
        }
    }
    module.globals.retain(|global, _| !unused.contains(global));
}
