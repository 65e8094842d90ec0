//! Runs a unit on one input, to learn whether it has exactly one behaviour there.
//!
//! The operations are those of `llvet_semantics`, but the reading is cautious: whatever LangRef leaves open, or some
//! release reads differently, counts as poison (see `caution`). So a run that succeeds has one result under every
//! choice. This shares nothing with the machine's engines or memory, which lets generated programs test those.

mod caution;
mod memory;
mod world;

use llvet_ir::{Block, Call, Constant, Flags, Global, Inst, InstKind, Module};
use llvet_semantics::decoded::{BulkForm, Effect, Intrinsic, MemoryOperation, ParamContract, alloca_align};
use llvet_semantics::{Bits, Origin, Scalar, Stop, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::memory::Traffic;
pub use self::world::{Site, World};
use crate::unit::{Argument, Input, Role, Unit};

/// The most instructions in one run. It is also what makes every loop and recursion of a program end.
const MOST_STEPS: u32 = 1500;
const MOST_FRAMES: u32 = 12;

/// What a run needs to know of the program around the unit.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub module: &'a Module,
    pub roles: &'a FxHashMap<Global, Role>,
    pub buffers: &'a [Global],
}

/// Told of the values in a run.
pub trait Watcher {
    /// A parameter or instruction got a value. That of a `ret` is what it returns.
    fn value(&mut self, routine: usize, name: llvet_ir::Value, value: &Value);

    /// Flags that might be added to an instruction. Those that would change its result are taken away.
    fn proposed_flags(&mut self, _site: Site) -> Option<&mut Flags> {
        None
    }
}

/// Runs one unit, any number of times.
pub struct Trial<'a> {
    setting: Setting<'a>,
    unit: &'a Unit,
    world: World,
    constants: FxHashMap<Constant, Value>,
    /// The instructions executed by the last run.
    pub steps: u32,
}

/// One call that is running.
struct Activation {
    routine: usize,
    arguments: Vec<Value>,
    results: Vec<Value>,
    depth: u32,
}

impl<'a> Trial<'a> {
    pub fn new(setting: Setting<'a>, unit: &'a Unit) -> Self {
        Self { setting, unit, world: World::default(), constants: FxHashMap::default(), steps: 0 }
    }

    /// On failure, gives the instruction that is most to blame, if there is one.
    pub fn run(&mut self, input: &Input, watcher: &mut dyn Watcher) -> Result<Traffic, Option<Site>> {
        self.steps = 0;
        self.world.start(self.setting, self.unit, input.window);
        let arguments = input.arguments.iter().enumerate().map(|(position, argument)| match *argument {
            Argument::Value(ref value) => value.clone(),
            Argument::Pointer { buffer, offset } => memory::pointer(buffer, offset, Some(position)).into(),
        });
        let result = self.enter(self.unit.routines.len() - 1, arguments.collect(), 0, watcher);
        let observed = result.and_then(|result| self.world.require_whole(&result));
        observed.and_then(|()| self.world.finish()).map_err(|Stop| self.world.culprit())
    }

    fn enter(
        &mut self,
        routine: usize,
        arguments: Vec<Value>,
        depth: u32,
        watcher: &mut dyn Watcher,
    ) -> Result<Value, Stop> {
        let f = &self.unit.routines[routine].function;
        for (position, argument) in arguments.iter().enumerate() {
            watcher.value(routine, llvet_ir::Value::Param(position as u32), argument);
        }
        let mut frame = Activation { routine, arguments, results: vec![Value::VOID; f.insts.len()], depth };
        let mut block = f.layout.entry().ok_or(Stop)?;
        loop {
            for inst in f.layout.block_insts(block).skip_while(|&inst| f[inst].kind.is_phi()) {
                self.steps += 1;
                self.world.here = Site { routine, inst }.origin();
                if self.steps > MOST_STEPS || depth > MOST_FRAMES {
                    return Err(self.world.fail(Origin::UNWRITTEN));
                }
                let mut operands = SmallVec::<[Value; 3]>::new();
                match &f[inst].kind {
                    InstKind::Switch { value, .. } => operands.push(self.operand(&frame, *value)),
                    InstKind::Call { call } => operands.extend(call.args.iter().map(|&it| self.operand(&frame, it))),
                    kind => kind.for_each_operand(|operand| operands.push(self.operand(&frame, operand))),
                }
                let target = match &f[inst].kind {
                    InstKind::Ret { .. } => {
                        let result = operands.pop().unwrap_or(Value::VOID);
                        watcher.value(routine, inst.into(), &result);
                        return Ok(result);
                    }
                    InstKind::Unreachable => return Err(self.world.fail(self.world.here)),
                    &InstKind::Br { target } => target,
                    &InstKind::CondBr { if_true, if_false, .. } => {
                        if self.world.number(&operands[0])? == 1 {
                            if_true
                        } else {
                            if_false
                        }
                    }
                    InstKind::Switch { default, cases, .. } => {
                        self.world.require_whole(&operands[0])?;
                        let case = cases.iter().find(|case| self.operand(&frame, case.0.into()) == operands[0]);
                        case.map_or(*default, |case| case.1)
                    }
                    _ => {
                        let result = self.execute(&frame, inst, &operands, watcher)?;
                        frame.assign(inst, result, watcher);
                        continue;
                    }
                };
                self.follow(&mut frame, block, target, watcher);
                block = target;
            }
        }
    }

    fn follow(&mut self, frame: &mut Activation, from: Block, to: Block, watcher: &mut dyn Watcher) {
        let f = &self.unit.routines[frame.routine].function;
        let mut arriving = SmallVec::<[(Inst, Value); 6]>::new();
        for phi in f.phis(to) {
            let InstKind::Phi { incoming } = &f[phi].kind else { continue };
            let entry = incoming.iter().find(|entry| entry.1 == from).expect("a phi covers every edge");
            arriving.push((phi, self.operand(frame, entry.0)));
        }
        arriving.into_iter().for_each(|(phi, value)| frame.assign(phi, value, watcher));
    }

    fn operand(&mut self, frame: &Activation, operand: llvet_ir::Value) -> Value {
        match operand {
            llvet_ir::Value::Inst(inst) => frame.results[inst.as_u32() as usize].clone(),
            llvet_ir::Value::Param(position) => frame.arguments[position as usize].clone(),
            llvet_ir::Value::Constant(constant) => {
                let evaluate = || self.world.constant(self.setting.module, constant);
                self.constants.entry(constant).or_insert_with(evaluate).clone()
            }
            llvet_ir::Value::Metadata(_) => Value::VOID,
        }
    }

    fn execute(
        &mut self,
        frame: &Activation,
        inst: Inst,
        operands: &[Value],
        watcher: &mut dyn Watcher,
    ) -> Result<Value, Stop> {
        let (m, routine) = (self.setting.module, &self.unit.routines[frame.routine]);
        let (f, world) = (&routine.function, &mut self.world);
        if let Some(operation) = MemoryOperation::of(m, f, inst) {
            return world.access(m, &f[inst].kind, operation, operands);
        }
        let intrinsic = match f[inst].kind {
            InstKind::Alloca { allocated, align, .. } => {
                let size = m.layout_of(allocated).map_or(0, |layout| layout.size);
                return Ok(world.allocate(size, alloca_align(m, allocated, align)).into());
            }
            InstKind::Call { ref call } => {
                let callee = m.direct_callee(call).ok_or(Stop)?;
                match self.setting.roles.get(&callee) {
                    Some(&Role::Intrinsic(Intrinsic::Pure(intrinsic))) => Some(intrinsic),
                    Some(&Role::Intrinsic(Intrinsic::Effect(effect))) => {
                        return world.perform(effect, operands).map(|()| Value::VOID);
                    }
                    Some(Role::Observe) => return world.require_whole(&operands[0]).map(|()| Value::VOID),
                    Some(Role::Ignore) => return Ok(Value::VOID),
                    None => return self.call(callee, call, operands, frame.depth, watcher),
                }
            }
            _ => None,
        };
        let operation = caution::Computation { m, f, inst, intrinsic, operands };
        let mut result = operation.evaluate(world, f[inst].flags)?;
        if let Some(proposed) = watcher.proposed_flags(Site { routine: frame.routine, inst }) {
            for flag in crate::release::each_flag(*proposed) {
                if !operation
                    .evaluate(world, f[inst].flags | flag)
                    .is_ok_and(|flagged| caution::alike(&flagged, &result))
                {
                    *proposed = proposed.without(if flag.contains(Flags::INBOUNDS) { Flags::INBOUNDS } else { flag });
                }
            }
        }
        if let Some(&(lower, upper)) = routine.ranges.get(&inst) {
            result.for_each_scalar_mut(&mut |lane| {
                let from_lower = |bits: u128| Bits::new(lane.width(), bits.wrapping_sub(lower)).low_u128();
                if lane.origin().is_some() || from_lower(lane.bits.low_u128()) >= from_lower(upper) {
                    *lane = Scalar::poison(lane.width(), lane.origin().unwrap_or(world.here));
                }
            });
        }
        Ok(result)
    }

    fn call(
        &mut self,
        callee: Global,
        call: &Call,
        operands: &[Value],
        depth: u32,
        watcher: &mut dyn Watcher,
    ) -> Result<Value, Stop> {
        let m = self.setting.module;
        let routine = self.unit.routines.iter().position(|routine| routine.global == callee).ok_or(Stop)?;
        let mut arguments = operands.to_vec();
        for (position, argument) in arguments.iter_mut().enumerate() {
            let contract = ParamContract::of(m, call.attributes.param(position));
            if let Some((byval, align)) = contract.byval.zip(contract.byval_align()) {
                let copy = self.world.allocate(byval.size, align).into();
                let length = Scalar::int(64, byval.size).into();
                self.world
                    .perform(Effect::MemCopy(BulkForm::Plain), &[Value::clone(&copy), argument.clone(), length])?;
                *argument = copy;
            }
        }
        self.enter(routine, arguments, depth + 1, watcher)
    }
}

impl Activation {
    fn assign(&mut self, inst: Inst, value: Value, watcher: &mut dyn Watcher) {
        watcher.value(self.routine, inst.into(), &value);
        self.results[inst.as_u32() as usize] = value;
    }
}

/// The result of an instruction whose operands are all constants, if it is defined.
pub fn fold(setting: Setting<'_>, f: &llvet_ir::Function, inst: Inst) -> Option<Value> {
    let (m, mut world) = (setting.module, World::default());
    let constants = f[inst].kind.operands().into_iter().map(|operand| Some(world.constant(m, operand.as_constant()?)));
    let operands = constants.collect::<Option<Vec<_>>>()?;
    let result =
        caution::Computation { m, f, inst, intrinsic: None, operands: &operands }.evaluate(&mut world, Flags::NONE);
    result.ok().filter(|result| world.require_whole(result).is_ok())
}
