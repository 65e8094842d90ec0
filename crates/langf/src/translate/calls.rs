//! Calls, tail calls and allocation.

use llvet_builder::{Callee, CastOp, Linkage, Type, Value, Variable};

use super::checks::Wanted;
use super::{Result, Translator, WORD, signature};
use crate::primitive::Runtime;
use crate::program::{Atom, CheckedExit, Operation};

/// The arguments that x86-64 passes in registers. Any on the stack would break both tail calls and the collector's walk,
/// so the others go through a global array. It is no root: the callee empties it before anything can collect.
pub(super) const REGISTER_PARAMS: usize = 6;

impl Translator<'_> {
    /// The values of the current function's parameters.
    pub(super) fn parameters(&mut self, count: usize) -> Result<Vec<Value>> {
        let mut params = self.b.params(self.functions[self.function])?;
        for index in params.len()..count {
            let address = self.extra_argument(index)?;
            params.push(self.b.load(WORD, address)?);
        }
        Ok(params)
    }

    /// The address of an argument that no register holds.
    fn extra_argument(&mut self, index: usize) -> Result<Value> {
        let array = match self.extra_arguments {
            Some(array) => array,
            None => {
                let ty = self.b.array_type(WORD, (self.most_arguments() - REGISTER_PARAMS) as u64)?;
                self.b.variable("lf.extra.arguments", &Variable::new(Value::zero(ty), Linkage::Internal))?
            }
        };
        self.extra_arguments = Some(array);
        self.field(array, index - REGISTER_PARAMS)
    }

    /// An indirect call may pass more arguments than any function takes.
    fn most_arguments(&self) -> usize {
        let mut most = 0;
        for function in &self.program.functions {
            most = most.max(function.entry().params);
            for fragment in &function.fragments {
                let calls = fragment
                    .lets
                    .iter()
                    .filter_map(|(_, it)| if let Operation::Call(_, args) = it { Some(args) } else { None });
                let tail_call = if let CheckedExit::Apply(_, args) = &fragment.exit.1 { Some(args) } else { None };
                most = calls.chain(tail_call).map(Vec::len).fold(most, usize::max);
            }
        }
        most
    }

    /// The callee and the arguments in registers, once the other arguments are stored.
    fn prepare_call(&mut self, callee: Atom, args: &[Atom]) -> Result<(Callee, Vec<Value>)> {
        let callee = match callee {
            Atom::Label(function) => self.functions[function].into(),
            _ => {
                self.check(callee, Wanted::Label(args.len()))?;
                let label = self.word(callee)?;
                Callee::indirect(self.b.cast(CastOp::AddrSpaceCast, label, Type::PTR)?, &signature(args.len()))
            }
        };
        let mut args = self.words(args)?;
        for (index, &arg) in args.iter().enumerate().skip(REGISTER_PARAMS) {
            let address = self.extra_argument(index)?;
            self.b.store(arg, address)?;
        }
        args.truncate(REGISTER_PARAMS);
        Ok((callee, args))
    }

    /// Gets ready for a call that may collect, after which only the `let` numbered `next_use` and later steps use variables.
    /// This may itself collect, so the call's arguments are read afterwards.
    fn prepare_to_collect(&mut self, next_use: usize) -> Result {
        self.forget_dead(self.step);
        self.spill()?;
        self.forget_dead(next_use);
        Ok(())
    }

    fn forget_dead(&mut self, next_use: usize) {
        self.live
            .retain(|&variable| self.last_uses[variable] >= Some(next_use) && self.variables[variable].ty() == WORD);
    }

    /// A call that may collect. It relocates the live variables.
    pub(super) fn relocating(&mut self, callee: Callee, args: &[Value]) -> Result<Value> {
        let variables = self.live.iter().map(|&variable| self.variables[variable]);
        let live: Vec<_> = variables.chain(self.spills.as_ref().map(|spills| spills.tuple)).collect();
        let (result, relocated) = self.b.statepoint(callee, args, &live)?;
        self.live.iter().zip(&relocated).for_each(|(&variable, &value)| self.variables[variable] = value);
        if let (Some(spills), Some(&tuple)) = (&mut self.spills, relocated.last()) {
            spills.tuple = tuple;
        }
        Ok(result)
    }

    pub(super) fn call(&mut self, callee: Atom, args: &[Atom]) -> Result<Value> {
        self.prepare_to_collect(self.step + 1)?;
        let (callee, args) = self.prepare_call(callee, args)?;
        self.relocating(callee, &args)
    }

    pub(super) fn tail_call(&mut self, callee: Atom, args: &[Atom]) -> Result {
        let (callee, args) = self.prepare_call(callee, args)?;
        self.b.tail_call(callee, &args)
    }

    /// The runtime checks the kinds of its own arguments, when llvet runs it.
    pub(super) fn call_runtime(&mut self, function: Runtime, args: &[Atom]) -> Result<Value> {
        if function.may_collect() {
            self.prepare_to_collect(self.step + 1)?;
        }
        let args = self.words(args)?;
        let callee = self.external(function.name(), WORD, &args)?;
        if function.may_collect() { self.relocating(callee.into(), &args) } else { self.b.call(callee, &args) }
    }

    /// The callee and the argument that make a tuple of this many fields.
    pub(super) fn allocator(&mut self, fields: usize) -> Result<(Callee, [Value; 1])> {
        let size = [Value::int(Type::I32, fields as i128)];
        Ok((self.external("alloc", WORD, &size)?.into(), size))
    }

    /// The fields are stored after the call that makes room for them, so they are live across it.
    pub(super) fn allocate(&mut self, fields: &[Atom]) -> Result<Value> {
        self.prepare_to_collect(self.step)?;
        let (allocator, size) = self.allocator(fields.len())?;
        let tuple = self.relocating(allocator, &size)?;
        for (index, &atom) in fields.iter().enumerate() {
            let (contents, address) = (self.word(atom)?, self.field(tuple, index)?);
            self.b.store(contents, address)?;
        }
        Ok(tuple)
    }
}
