//! Constant folding. It runs the interpreter's own definition of each operation, and gives up wherever that asks for
//! an address, meets `undef` or undefined behaviour, or has a choice to make.

use std::fmt;

use llvet_ir::{Block, Constant, ConstantKind, Global, Inst, InstKind, Module, Type, TypeData};
use llvet_semantics::{
    Choice, Context, Denormals, Extent, Origin, Provenance, Rule, Scalar, State, Stop, Symbols, Value,
};

use crate::body::Body;
use crate::program::CalleeKind;

/// The largest value that is folded, in bytes.
const MOST_BYTES: u64 = 1024;

/// The result of `inst` if its operands, less any callee, were `operands`.
pub(crate) fn fold(body: &mut Body, inst: Inst, operands: &[Constant]) -> Option<Constant> {
    let (module, data) = (&*body.module, &body[inst]);
    let types: Vec<Type> = operands.iter().map(|&operand| module[operand].ty).collect();
    let is_foldable = |&ty: &Type| {
        module.layout_of(ty).is_some_and(|layout| !layout.scalable && (1..=MOST_BYTES).contains(&layout.size))
            && (module.types.float_kind(module.types.scalar(ty)).is_none() || has_default_floats(body))
    };
    if matches!(data.kind, InstKind::Gep { .. }) || !types.iter().chain([&data.ty]).all(is_foldable) {
        return None;
    }
    let mut folder = Folder { undetermined: false };
    let values = operands.iter().map(|&operand| llvet_semantics::constant(&mut folder, module, operand));
    let values = values.collect::<Result<Vec<_>, _>>().ok()?;
    let result = match body.callee(inst) {
        Some(CalleeKind::Total(intrinsic)) => {
            llvet_semantics::call_intrinsic(&mut folder, module, body.function(), data, intrinsic, &values)
        }
        _ => llvet_semantics::evaluate(&mut folder, module, body.function(), inst, &values),
    };
    let (ty, result) = (data.ty, result.ok().filter(|_| !folder.undetermined)?);
    to_constant(body.module, ty, &result)
}

/// Whether the function computes with floats as IEEE 754 does by default.
pub(crate) fn has_default_floats(body: &Body) -> bool {
    let contract = &body.contract(body.function().attributes.function).function;
    !contract.strictfp && contract.denormals == Denormals::IEEE
}

fn to_constant(module: &mut Module, ty: Type, value: &Value) -> Option<Constant> {
    match value {
        Value::List(parts) => {
            let types = module.types.parts(ty).to_vec();
            let members = parts.iter().zip(types.into_iter().cycle()).map(|(part, ty)| to_constant(module, ty, part));
            let members = members.collect::<Option<_>>()?;
            Some(module.aggregate(ty, members))
        }
        Value::Scalar(Scalar { bits, state }) => match (state, &module[ty]) {
            (State::Poison(_), _) => Some(module.poison(ty)),
            (State::Defined, TypeData::Int(_)) => Some(module.big_int(ty, bits.to_big().into())),
            (State::Defined, TypeData::Float(_)) => {
                Some(module.constants.intern(ty, ConstantKind::Float(bits.low_u128())))
            }
            _ => None,
        },
    }
}

struct Folder {
    /// Whether the result is only one of several.
    undetermined: bool,
}

impl Context for Folder {
    fn poison(&mut self, _: Rule, _: fmt::Arguments<'_>) -> Option<Origin> {
        Some(Origin::UNWRITTEN)
    }

    fn undefined(&mut self, _: Rule, _: fmt::Arguments<'_>) -> Result<(), Stop> {
        Err(Stop)
    }

    fn require_defined(&mut self, _: Rule, _: &str, value: &Scalar) -> Result<(), Stop> {
        value.origin().map_or(Ok(()), |_| Err(Stop))
    }

    fn warn(&mut self, _: Rule, _: fmt::Arguments<'_>, _: Option<Origin>) -> Result<(), Stop> {
        Err(Stop)
    }

    fn unsupported(&mut self, _: fmt::Arguments<'_>) -> Stop {
        Stop
    }

    fn choose(&mut self, _: Choice, options: u64) -> u64 {
        self.undetermined |= options > 1;
        0
    }

    fn choices_incomplete(&mut self, _: &'static str) {
        self.undetermined = true;
    }

    fn extent(&mut self, _: Option<Provenance>, _: u64) -> Option<Extent> {
        None
    }

    fn expose(&mut self, _: Provenance) {}

    fn vscale(&self) -> u32 {
        1
    }
}

impl Symbols for Folder {
    fn global(&mut self, _: Global) -> Result<Scalar, Stop> {
        Err(Stop)
    }

    fn block_address(&mut self, _: Global, _: Block) -> Result<Scalar, Stop> {
        Err(Stop)
    }

    fn literal_origin(&mut self, poison: bool) -> Origin {
        self.undetermined |= !poison;
        Origin::UNWRITTEN
    }
}
