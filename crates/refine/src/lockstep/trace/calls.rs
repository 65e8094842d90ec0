//! Calls. Each is a computation, a pick or an event, by what is known of its callee. None is followed.

use llvet_ir::{AttributeKind, Call, Inst, InstKind, MemoryLocation, TailKind, TypeData, Value};
use llvet_semantics::decoded::{BulkForm, Contract, Effect, FunctionContract, Intrinsic, ParamContract};
use llvet_semantics::{Arithmetic, Hint, Pure, VectorOp};

use super::Tracer;
use crate::Side;
use crate::encode::requires_defined;
use crate::lockstep::graph::{Form, Node, Operation, SidedType};
use crate::lockstep::memory::Write;
use crate::lockstep::paths::Paths;
use crate::lockstep::steps::{Cases, Occasion, Property};
use crate::lockstep::subjects::promises_memory;
use crate::term::Term;

enum Treatment {
    Ignored,
    /// It gives its first argument.
    Identity,
    Assumption,
    Computed,
    Picked {
        may_have_ub: bool,
    },
    Event,
}

impl Tracer<'_, '_> {
    /// Gives the paths on which an `invoke` goes to its pad.
    pub(super) fn call(&mut self, inst: Inst, call: &Call) -> Option<Paths> {
        let (module, data) = (self.module, &self.function[inst]);
        let contract = self.subjects.contract_of_call(self.side, data, call);
        let callee =
            module.direct_callee(call).filter(|&it| !module.is_intrinsic(it)).and_then(|it| module.function(it));
        if contract.function.returns_twice || callee.is_some_and(|callee| callee.convention != call.convention) {
            return None;
        }
        let (treatment, mut operands) = (self.treatment(inst, call, &contract), self.operands(inst)?);
        let (paths, mut unwinding) = (self.state.paths, Paths::NONE);
        for (operand, param) in operands[1..].iter_mut().zip(&contract.params) {
            *operand = self.graph.promised(*operand, &param.value);
        }
        let arguments = operands[1..].to_vec();
        let result = match treatment {
            Treatment::Ignored => return Some(Paths::NONE),
            Treatment::Identity => arguments[0],
            Treatment::Assumption => {
                self.require(arguments[0], Property::Among(Cases { values: vec![Term::truth(true)], are_taken: true }));
                return Some(Paths::NONE);
            }
            Treatment::Computed => self.apply(inst, arguments.clone()),
            Treatment::Picked { may_have_ub } => {
                if may_have_ub {
                    operands.extend(self.memory_read_by(&arguments, &contract));
                }
                self.pick(inst, operands, may_have_ub && !self.is_speculatable(inst, call))
            }
            Treatment::Event => {
                let (result, unwinds) = self.call_event(inst, call, operands, &contract);
                unwinding = unwinds;
                result
            }
        };
        // These come after the call, so that its arguments have been matched by the time that they are proved.
        let returned = std::mem::replace(&mut self.state.paths, paths);
        arguments.iter().zip(&contract.params).for_each(|(&argument, param)| self.require_of(argument, param));
        self.state.paths = returned;
        if contract.function.noreturn {
            self.end_with_ub();
        }
        let returned = contract.params.iter().position(|param| param.returned).map(|index| arguments[index]);
        let returned = returned.filter(|&argument| self.graph[argument].ty.common == self.graph[result].ty.common);
        let result = self.enforce(returned.unwrap_or(result), &contract.result);
        self.values.insert(Value::Inst(inst), result);
        Some(unwinding)
    }

    /// All the memory that a quiet callee may read.
    fn memory_read_by(&mut self, arguments: &[Node], contract: &Contract) -> Vec<Node> {
        let (reads, memory) = (|place| contract.function.memory.get(place).reads(), self.state.memory);
        let is_pointer = |&&it: &&Node| {
            let ty = self.graph[it].ty;
            let types = &self.subjects.of(ty.side).0.types;
            !matches!(self.subjects.of(ty.side).0[types.scalar(ty.own)], TypeData::Int(_) | TypeData::Float(_))
        };
        let pointers: Vec<Node> = arguments.iter().filter(is_pointer).copied().collect();
        // That memory exists is true only for a time.
        let is_timed = |param: &ParamContract| {
            param.byval.is_some() || promises_memory(&param.value) && !reads(MemoryLocation::Argument)
        };
        let is_pinned = contract.params.iter().any(is_timed) || promises_memory(&contract.result.value);
        match () {
            () if is_pinned
                || MemoryLocation::ALL.iter().any(|&place| place != MemoryLocation::Argument && reads(place)) =>
            {
                vec![memory]
            }
            () if !reads(MemoryLocation::Argument) => Vec::new(),
            // The state of memory is not known yet, so this does not look into it.
            () => pointers
                .into_iter()
                .map(|it| self.graph.node(Form::Operation(Operation::Load, vec![memory, it]), SidedType::VOID))
                .collect(),
        }
    }

    /// Whether the callee itself has `speculatable`, and the call promises nothing that an argument could break.
    fn is_speculatable(&self, inst: Inst, call: &Call) -> bool {
        let (declared, _) = self.subjects.describe_callee(self.side, &self.function[inst], call);
        let site = Contract::of(self.module, &call.attributes, call.args.len());
        let adds_nothing = |it: &ParamContract| it.pointer.is_empty() && !requires_defined(it) && !it.returned;
        let reads = MemoryLocation::ALL.iter().any(|&place| declared.function.memory.get(place).reads());
        // A definition may come to call the function that is being checked, and then that call need not return.
        self.module.direct_callee(call).is_some_and(|callee| self.module[callee].is_declaration())
            && declared.function.speculatable
            && declared.params.iter().all(|param| param.byval.is_none() && !promises_memory(&param.value))
            && !requires_defined(&declared.result)
            && site.function == FunctionContract::default()
            && site.params.iter().chain([&site.result]).all(adds_nothing)
            && (!reads || self.subjects.may_read_anything())
    }

    fn treatment(&self, inst: Inst, call: &Call, contract: &Contract) -> Treatment {
        let (module, data, function) = (self.module, &self.function[inst], &contract.function);
        if !call.bundles.is_empty() || call.tail == Some(TailKind::MustTail) || function.convergent || function.noreturn
        {
            return Treatment::Event;
        }
        if module.direct_callee(call).is_none_or(|callee| !module.is_intrinsic(callee)) {
            let writes = MemoryLocation::ALL.iter().any(|&place| function.memory.get(place).writes());
            let is_quiet = !writes && function.willreturn && function.nounwind && !contract.result.pointer.noalias;
            return if is_quiet { Treatment::Picked { may_have_ub: true } } else { Treatment::Event };
        }
        // Of an intrinsic that is no event, only the promises about values are checked.
        let is_plain = contract
            .params
            .iter()
            .chain([&contract.result])
            .all(|param| param.pointer.is_empty() && !param.returned && !promises_memory(&param.value));
        let is_integer = module.types.int_width(module.types.scalar(data.ty)).is_some();
        let is_coroutine = module[self.function.attributes.function].has(AttributeKind::PresplitCoroutine);
        match Intrinsic::called_by(module, call) {
            _ if !is_plain || self.subjects.has_promises(self.side, inst) => Treatment::Event,
            Some(Intrinsic::Effect(Effect::Nothing)) if contract.params.iter().all(|it| it.value.is_empty()) => {
                Treatment::Ignored
            }
            Some(Intrinsic::Effect(Effect::Assume)) => Treatment::Assumption,
            // A coroutine may go on in another thread.
            Some(Intrinsic::Effect(Effect::ThreadLocalAddress)) if !is_coroutine => Treatment::Identity,
            Some(Intrinsic::Pure(pure)) => match pure {
                Pure::Hint(Hint::Identity) if is_integer => Treatment::Identity,
                Pure::Int(_)
                | Pure::WithOverflow(_)
                | Pure::Arithmetic(Arithmetic::ThreeWay(_) | Arithmetic::PointerMask | Arithmetic::VScale) => {
                    Treatment::Computed
                }
                Pure::Vector(VectorOp::Reduce(_)) if module.types.int_width(data.ty).is_some() => Treatment::Computed,
                Pure::Fabs | Pure::Sqrt | Pure::FmulAdd | Pure::Maths(_) => Treatment::Picked { may_have_ub: false },
                _ => Treatment::Event,
            },
            _ => Treatment::Event,
        }
    }

    /// Gives the result, and the paths on which an `invoke` goes to its pad.
    fn call_event(&mut self, inst: Inst, call: &Call, operands: Vec<Node>, contract: &Contract) -> (Node, Paths) {
        let (data, function) = (&self.function[inst], &contract.function);
        let (writes, surely_returns) = match self.effects_of_intrinsic(call, &operands[1..]) {
            Some(writes) => (writes, true),
            None => (writes_of(&operands[1..], contract), function.willreturn && function.nounwind),
        };
        // The target's atom takes the value of the source's.
        let returns =
            if surely_returns && self.side == Side::Source { Paths::ALL } else { Paths::of(self.graph.next_moment()) };
        let may_land = matches!(data.kind, InstKind::Invoke { .. }) && !function.nounwind;
        let lands = may_land.then(|| Paths::of(self.graph.next_moment()));
        let event = self.event(Occasion::Instruction(inst), operands, self.ty(data.ty));
        (event.writes, event.decisions) = (writes, [returns].into_iter().chain(lands).collect());
        let (result, going_on) = (event.result, self.state.paths & returns);
        self.state.paths = going_on.without(lands.unwrap_or(Paths::NONE));
        (result, going_on & lands.unwrap_or(Paths::NONE))
    }

    /// What an intrinsic writes, if that is known and it always returns.
    fn effects_of_intrinsic(&self, call: &Call, arguments: &[Node]) -> Option<Vec<Write>> {
        let length = call.args.get(2).and_then(|it| u64::try_from(self.module.as_signed(it.as_constant()?)?).ok());
        Some(match Intrinsic::called_by(self.module, call)?.as_effect()? {
            Effect::MemCopy(form) | Effect::MemMove(form) | Effect::MemSet(form)
                if form != BulkForm::ElementAtomic && !form.is_volatile(self.module, call) =>
            {
                let pointer = arguments[0];
                vec![
                    length
                        .filter(|&size| size > 0)
                        .map_or(Write::Through(pointer), |size| Write::Bytes { pointer, size }),
                ]
            }
            Effect::LifetimeStart | Effect::LifetimeEnd => vec![Write::Through(*arguments.last()?)],
            Effect::Assume | Effect::ScopeDeclaration | Effect::SideEffect | Effect::StackSave => Vec::new(),
            _ => return None,
        })
    }
}

fn writes_of(arguments: &[Node], contract: &Contract) -> Vec<Write> {
    let memory = contract.function.memory;
    let is_written = |index: usize| {
        let access = contract.params.get(index).map(|param| param.pointer.access());
        access.is_none_or(|access| access.intersect(memory.get(MemoryLocation::Argument)).writes())
    };
    let through = (0..arguments.len()).filter(|&index| is_written(index)).map(|index| Write::Through(arguments[index]));
    through.chain(contract.function.other_memory().writes().then_some(Write::Shared)).collect()
}
