//! What a run of the program computed and where it went, as constants that edits can put in.

use std::ops::ControlFlow;

use llvet_ir::{
    Block, Constant, ConstantGep, ConstantKind, Flags, Global, Inst, Module, Type, TypeData, Value as Operand,
};
use llvet_machine::{EngineKind, Inspector, Monitor, Options, Site};
use llvet_semantics::{Scalar, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::behaviour::{Chooser, observe};

/// How many of an operand's first values are kept.
const MOST_SAMPLES: usize = 24;
/// How much of a run is watched.
const MOST_STEPS: u64 = 300_000;

#[derive(Default)]
pub(super) struct Profile {
    /// The first values of each result and parameter. A pointer into the stack or the heap has no constant.
    samples: FxHashMap<(Global, Operand), Vec<Option<Constant>>>,
    reached: FxHashSet<(Global, Block)>,
}

impl Profile {
    /// Runs `module`, and adds to it the constants that it was seen to compute.
    pub fn of(module: &mut Module, options: &Options) -> Self {
        let max_steps = options.max_steps.min(Some(MOST_STEPS));
        let options = Options { engine: EngineKind::Reference, max_steps, ..options.clone() };
        let (values, reached, objects) = Default::default();
        let mut recorder = Recorder { module, values, reached, objects };
        observe(module, &options, &mut Chooser::natural(), &mut recorder);
        let Recorder { values, reached, objects, .. } = recorder;
        let mut samples = FxHashMap::default();
        for ((global, operand), values) in values {
            let Some(ty) = module.function(global).map(|function| module.type_of(function, operand)) else { continue };
            samples.insert((global, operand), values.iter().map(|it| constant(module, &objects, ty, it)).collect());
        }
        Self { samples, reached }
    }

    pub fn samples(&self, function: Global, operand: impl Into<Operand>) -> &[Option<Constant>] {
        self.samples.get(&(function, operand.into())).map_or(&[], Vec::as_slice)
    }

    /// The first value of `operand`, if it had one that a constant can stand for.
    pub fn first(&self, function: Global, operand: impl Into<Operand>) -> Option<Constant> {
        *self.samples(function, operand).first()?
    }

    pub fn reached(&self, function: Global, block: Block) -> bool {
        self.reached.contains(&(function, block))
    }
}

/// The global that each pointer seen points into, and how far.
type Objects = FxHashMap<u64, Option<(Global, u64)>>;

struct Recorder<'a> {
    module: &'a Module,
    values: FxHashMap<(Global, Operand), Vec<Value>>,
    reached: FxHashSet<(Global, Block)>,
    objects: Objects,
}

impl Recorder<'_> {
    fn record(&mut self, function: Global, operand: Operand, value: &Value, state: &mut dyn Inspector) {
        let values = self.values.entry((function, operand)).or_default();
        if values.len() == MOST_SAMPLES {
            return;
        }
        values.push(value.clone());
        value.for_each_scalar(&mut |scalar| {
            let Some((_, base)) = scalar.provenance().and_then(|provenance| state.object(provenance)) else { return };
            let address = scalar.bits.low_u64();
            self.objects.entry(address).or_insert_with(|| {
                let mut globals = self.module.globals.ids().iter().copied();
                let global = globals.find(|&global| state.address_of(global).is_some_and(|it| it.address == base))?;
                Some((global, address.wrapping_sub(base)))
            });
        });
    }
}

impl Monitor for Recorder<'_> {
    fn follows_steps(&self) -> bool {
        true
    }

    fn before(&mut self, Site { global, inst }: Site, state: &mut dyn Inspector) -> ControlFlow<()> {
        if let Some((function, inst)) = self.module.function(global).zip(inst)
            && let Some(block) = function.layout.inst_block(inst)
        {
            self.reached.insert((global, block));
            if function.layout.entry() == Some(block) && function.layout.first_inst(block) == Some(inst) {
                for param in (0..function.params.len() as u32).map(Operand::Param) {
                    state.local(param).inspect(|value| self.record(global, param, value, state));
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn assigned(&mut self, site: Site, value: &Value, state: &mut dyn Inspector) {
        site.inst.inspect(|&inst: &Inst| self.record(site.global, inst.into(), value, state));
    }
}

/// Poison and undef become the bits that hardware would have had, so that reducing never adds either.
fn constant(module: &mut Module, objects: &Objects, ty: Type, value: &Value) -> Option<Constant> {
    match (value, &module[ty]) {
        (Value::Scalar(scalar), TypeData::Int(_)) => Some(module.big_int(ty, scalar.bits.to_big().into())),
        (Value::Scalar(scalar), TypeData::Float(_)) => {
            Some(module.constants.intern(ty, ConstantKind::Float(scalar.bits.low_u128())))
        }
        (Value::Scalar(scalar), TypeData::Pointer(_)) => pointer(module, objects, ty, scalar),
        (
            Value::List(parts),
            TypeData::Vector { scalable: false, .. } | TypeData::Array { .. } | TypeData::Struct(_),
        ) => {
            let types = module.types.parts(ty).to_vec();
            let members = types.iter().cycle().zip(parts).map(|(&ty, part)| constant(module, objects, ty, part));
            let members = members.collect::<Option<_>>()?;
            Some(module.aggregate(ty, members))
        }
        _ => None,
    }
}

fn pointer(module: &mut Module, objects: &Objects, ty: Type, scalar: &Scalar) -> Option<Constant> {
    if scalar.bits.is_zero() || scalar.origin().is_some() {
        return Some(module.zero(ty));
    }
    let (global, offset) = (*objects.get(&scalar.bits.low_u64())?)?;
    let base = module.address_of(global);
    if offset == 0 {
        return Some(base);
    }
    let indices = Box::new([module.int(Type::I64, offset.into())]);
    let gep = ConstantGep { flags: Flags::NONE, in_range: None, source: Type::I8, base, indices };
    Some(module.constants.intern(ty, ConstantKind::Gep(Box::new(gep))))
}
