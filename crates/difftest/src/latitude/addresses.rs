//! Whether a run depends on where its objects lie.
//!
//! Moving the objects about cannot show this: only some layouts put two of them side by side, or one above 2^32. So a
//! run is watched for any use of an address other than copying it, stepping within its object, and comparing it in a
//! way that no layout changes. An integer counts as an address if it has the value of one that was converted, which
//! errs on the side of doubt.

use std::ops::ControlFlow;

use llvet_ir::{
    BinaryOp, CastOp, Function, FunctionPrinter, InstData, InstKind, IntPredicate, Module, Value as Operand,
};
use llvet_machine::{EngineKind, Inspector, Monitor, Options, Pointer, Site};
use llvet_semantics::{Note, Scalar, Value};
use rustc_hash::FxHashMap;

use crate::behaviour::{Chooser, observe};

/// The longest run that is watched; watching is a hundred times slower than running.
const MOST_STEPS: u64 = 20_000_000;
/// A placement whose addresses are no round numbers, which a program might also have as plain data.
const PLACEMENT: u64 = 7;

/// Why the run of `module` may depend on its addresses, if it may.
pub(super) fn dependence(module: &Module, options: &Options) -> Option<String> {
    if !may_look_at_addresses(module) {
        return None;
    }
    let options = Options { engine: EngineKind::Reference, max_steps: Some(MOST_STEPS), ..options.clone() };
    let mut watch = Watch { module, converted: FxHashMap::default(), stepping: None, culprit: None };
    let observation = observe(module, &options, &mut Chooser::natural().with_placement(PLACEMENT), &mut watch);
    match watch.culprit {
        Some(Site { global, inst }) => {
            let text = FunctionPrinter::new(module, module.function(global)?).inst(inst?);
            Some(format!("the input may depend on where its objects lie, through `{text}`"))
        }
        None if observation.behaviour.is_some() => None,
        None => Some("the input runs too long to tell whether it depends on where its objects lie".to_owned()),
    }
}

/// Whether any pointer is compared, converted or put in memory.
fn may_look_at_addresses(module: &Module) -> bool {
    let has_addresses = module.constants.iter().any(|(_, constant)| {
        let mut has_pointer = false;
        constant.kind.for_each_operand(|part| has_pointer |= is_pointer(module, module[part].ty));
        has_pointer
    });
    let mut variables = module.globals.iter().filter_map(|(_, data)| data.as_variable());
    let is_exposing = |function, inst: &InstData| match inst.kind {
        InstKind::Cast { value, .. } | InstKind::ICmp { lhs: value, .. } | InstKind::Store { value, .. } => {
            let ty = module.type_of(function, value);
            is_pointer(module, ty) || module.types.is_aggregate(ty)
        }
        InstKind::CmpXchg { .. } | InstKind::AtomicRmw { .. } => true,
        _ => false,
    };
    has_addresses
        || super::library::uses(module, "llvm.ptrmask")
        || variables.any(|variable| is_pointer(module, variable.ty))
        || module.functions().any(|(_, it)| it.layout.insts().any(|inst| is_exposing(it, &it[inst])))
}

fn is_pointer(module: &Module, ty: llvet_ir::Type) -> bool {
    module.types.address_space(module.types.scalar(ty)).is_some()
}

/// A value that depends on where one object lies.
#[derive(Clone, Copy)]
struct Address {
    /// Where the object starts, if that is still known.
    object: Option<u64>,
    pointer: Pointer,
}

struct Watch<'a> {
    module: &'a Module,
    /// The integers that came from pointers.
    converted: FxHashMap<u64, Address>,
    /// The addresses, lane by lane, that the instruction under way makes its result from.
    stepping: Option<Vec<Option<Address>>>,
    culprit: Option<Site>,
}

impl Watch<'_> {
    fn address(&self, scalar: &Scalar, state: &dyn Inspector) -> Option<Address> {
        match scalar.provenance() {
            Some(provenance) => {
                let object = state.object(provenance).map(|(_, base)| base);
                Some(Address { object, pointer: Pointer::of(scalar) })
            }
            None if scalar.width() == self.pointer_bits() => self.converted.get(&scalar.bits.low_u64()).copied(),
            None => None,
        }
    }

    fn pointer_bits(&self) -> u32 {
        self.module.data_layout().pointer(0).bits
    }

    /// The address, if any, in each scalar of an operand.
    fn addresses(&self, operand: Operand, state: &mut dyn Inspector) -> Vec<Option<Address>> {
        let mut found = Vec::new();
        match operand {
            Operand::Constant(constant) => {
                let mut pending = vec![constant];
                while let Some(constant) = pending.pop() {
                    let kind = &self.module[constant].kind;
                    kind.for_each_operand(|part| pending.push(part));
                    let Some(pointer) = kind.global().and_then(|global| state.address_of(global)) else { continue };
                    // An expression's offset is not worked out, so it is taken to lie outside the object.
                    let is_plain = self.module.as_global(operand).is_some();
                    let object = Some(pointer.address).filter(|_| found.is_empty());
                    found = vec![Some(Address { object, pointer: if is_plain { pointer } else { Pointer::NULL } })];
                }
            }
            _ => {
                let value = state.local(operand).unwrap_or(Value::VOID);
                value.for_each_scalar(&mut |scalar| found.push(self.address(scalar, state)));
            }
        }
        if found.is_empty() { vec![None] } else { found }
    }

    /// Whether the address is inside a live object that can be told from every other.
    fn is_distinct(&self, address: Address, state: &mut dyn Inspector) -> bool {
        let mut mergeable = self.module.globals.iter().filter(|(_, data)| data.unnamed_addr.is_some());
        !state.bytes(address.pointer, 1).is_empty()
            && !mergeable.any(|(global, _)| state.address_of(global).map(|it| it.address) == address.object)
    }

    fn is_harmless(&mut self, function: &Function, inst: &InstData, state: &mut dyn Inspector) -> bool {
        let operands: Vec<_> = inst.kind.operands().iter().map(|&operand| self.addresses(operand, state)).collect();
        let has_none = |operands: &[Vec<Option<Address>>]| operands.iter().flatten().all(Option::is_none);
        let pairs = || {
            let lanes = operands[0].len().max(operands[1].len());
            operands[0].iter().copied().cycle().zip(operands[1].iter().copied().cycle()).take(lanes)
        };
        let share_object = |a: Address, b: Address| a.object.is_some() && a.object == b.object;
        let result_bits = self.module.types.primitive_bits(self.module.types.scalar(inst.ty));
        match &inst.kind {
            InstKind::Load { pointer, .. } => self.loads_whole_pointers(*pointer, inst, state),
            _ if has_none(&operands) => true,
            InstKind::Cast { op: CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::BitCast, .. } => {
                self.stepping = Some(operands[0].clone());
                result_bits.is_none_or(|bits| bits == self.pointer_bits())
            }
            InstKind::Binary { op: op @ (BinaryOp::Add | BinaryOp::Sub), .. } => {
                let lanes = pairs().map(|pair| match (pair, op) {
                    ((Some(a), Some(b)), BinaryOp::Sub) if share_object(a, b) => Some(None),
                    ((only, None), _) | ((None, only), BinaryOp::Add) => Some(only),
                    _ => None,
                });
                self.stepping = lanes.collect();
                self.stepping.is_some()
            }
            InstKind::ICmp { predicate, lhs, rhs } => {
                let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
                let is_null = |operand: &Operand| match operand.as_constant() {
                    Some(constant) => self.module.is_zero(constant),
                    None => {
                        state.local(*operand).is_some_and(|it| it.parts().iter().all(|it| it.scalar().bits.is_zero()))
                    }
                };
                let has_null = [lhs, rhs].into_iter().any(is_null);
                pairs().all(|pair| match pair {
                    (None, None) => true,
                    (Some(a), Some(b)) if share_object(a, b) => true,
                    (Some(a), Some(b)) => is_equality && self.is_distinct(a, state) && self.is_distinct(b, state),
                    _ => has_null,
                })
            }
            InstKind::Gep { .. } | InstKind::CmpXchg { .. } | InstKind::AtomicRmw { .. } => has_none(&operands[1..]),
            InstKind::Call { call } | InstKind::Invoke { call, .. } => {
                let callee = self.module.direct_callee(call).filter(|&callee| self.module[callee].is_declaration());
                let passes_number = call.args.iter().zip(&operands[1..]).any(|(&arg, addresses)| {
                    !is_pointer(self.module, self.module.type_of(function, arg))
                        && addresses.iter().any(Option::is_some)
                });
                callee.is_none_or(|it| !passes_number && !self.module.global_name(it).starts_with("llvm.ptrmask"))
            }
            InstKind::Cast { op, .. } => matches!(op, CastOp::IntToPtr | CastOp::AddrSpaceCast),
            InstKind::Binary { .. } | InstKind::FCmp { .. } | InstKind::Switch { .. } | InstKind::Alloca { .. } => {
                false
            }
            _ => true,
        }
    }

    /// Whether a load takes each pointer that it touches as one piece, so that the result is seen to be an address.
    fn loads_whole_pointers(&self, pointer: Operand, load: &InstData, state: &mut dyn Inspector) -> bool {
        let size = self.module.layout_of(load.ty).map_or(0, |layout| layout.store_size);
        let bytes = match self.addresses(pointer, state)[0] {
            Some(Address { pointer, .. }) if !pointer.is_null() => state.bytes(pointer, size),
            // Somewhere in a global, through a constant expression.
            Some(Address { object: Some(base), .. }) => {
                let mut starts = self.module.globals.ids().iter().filter_map(|&global| state.address_of(global));
                starts.find(|start| start.address == base).map_or(Vec::new(), |start| state.bytes(start, 1 << 12))
            }
            _ => Vec::new(),
        };
        let scalar = self.module.types.scalar(load.ty);
        is_pointer(self.module, scalar)
            || self.module.types.is_aggregate(scalar)
            || self.module.types.primitive_bits(scalar) == Some(self.pointer_bits())
            || !bytes.iter().any(|byte| matches!(byte.note, Note::Pointer { .. }))
    }
}

impl Monitor for Watch<'_> {
    fn follows_steps(&self) -> bool {
        true
    }

    fn before(&mut self, site: Site, state: &mut dyn Inspector) -> ControlFlow<()> {
        self.stepping = None;
        let Some((function, inst)) = self.module.function(site.global).zip(site.inst) else {
            return ControlFlow::Continue(());
        };
        if self.is_harmless(function, &function[inst], state) {
            return ControlFlow::Continue(());
        }
        self.culprit = Some(site);
        ControlFlow::Break(())
    }

    fn assigned(&mut self, _: Site, value: &Value, _: &mut dyn Inspector) {
        for (lane, from) in value.parts().iter().zip(self.stepping.take().into_iter().flatten().cycle()) {
            if let (Value::Scalar(lane), Some(from)) = (lane, from) {
                let address = lane.bits.low_u64();
                self.converted.insert(address, Address { pointer: Pointer { address, ..from.pointer }, ..from });
            }
        }
    }
}
