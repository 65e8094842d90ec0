//! One fragment: its `let`s and its exit.

use llvet_builder::{Block, Value};

use super::checks::{Known, Wanted};
use super::{Result, Translator, WORD};
use crate::program::{Atom, CheckedExit, Fragment, Jump, Operation};

impl<'a> Translator<'a> {
    pub(super) fn fragment(&mut self, fragment: &'a Fragment, params: Vec<Value>) -> Result {
        (self.variables, self.known, self.live, self.last_uses) = (vec![], vec![], vec![], fragment.last_uses());
        self.spills = None;
        for param in params {
            self.bind(fragment, param, true)?;
        }
        for (step, (at, operation)) in fragment.lets.iter().enumerate() {
            self.step = step;
            self.locate(*at);
            let value = self.operation(operation)?;
            self.bind(fragment, value, !matches!(operation, Operation::Copy(_)))?;
        }
        self.locate(fragment.exit.0);
        self.exit(&fragment.exit.1)
    }

    fn bind(&mut self, fragment: &Fragment, value: Value, is_new: bool) -> Result {
        let index = self.variables.len();
        self.variables.push(value);
        self.known.push(Known::default());
        self.live.push(index);
        match fragment.variables[index].as_str() {
            name if is_new && name != "_" => self.b.set_name(value, name),
            _ => Ok(()),
        }
    }

    fn operation(&mut self, operation: &Operation) -> Result<Value> {
        match *operation {
            Operation::Copy(atom) => self.value(atom),
            Operation::Primop(primop, ref args) => self.primop(primop, args),
            Operation::Runtime(function, ref args) => self.call_runtime(function, args),
            Operation::Call(callee, ref args) => self.call(callee, args),
            Operation::Alloc(ref fields) => self.allocate(fields),
            Operation::Select(index, tuple) => {
                self.check(tuple, Wanted::Field(index))?;
                self.load_field(tuple, index as usize)
            }
        }
    }

    pub(super) fn load_field(&mut self, tuple: Atom, index: usize) -> Result<Value> {
        let tuple = self.word(tuple)?;
        let address = self.field(tuple, index)?;
        self.b.load(WORD, address)
    }

    fn exit(&mut self, exit: &CheckedExit) -> Result {
        match exit {
            CheckedExit::Ret(atom) => self.word(*atom).and_then(|result| self.b.ret(result)),
            CheckedExit::Apply(callee, args) => self.tail_call(*callee, args),
            CheckedExit::Goto(jump) => self.goto(jump),
            CheckedExit::If(test, [yes, no]) => {
                self.check(*test, Wanted::Boolean)?;
                let (test, if_true) = (self.bit(*test)?, self.pass_arguments(yes)?);
                if yes.fragment != no.fragment {
                    let if_false = self.pass_arguments(no)?;
                    return self.b.cond_br(test, if_true, if_false);
                }
                // A phi has one value for each predecessor, so the second edge needs a block of its own.
                let detour = self.new_block("else")?;
                self.b.cond_br(test, if_true, detour)?;
                self.b.switch_to(detour)?;
                self.goto(no)
            }
        }
    }

    fn goto(&mut self, jump: &Jump) -> Result {
        let target = self.pass_arguments(jump)?;
        self.b.br(target)
    }

    /// Fills in the target's phis for an edge from the current block, and gives the target.
    fn pass_arguments(&mut self, jump: &Jump) -> Result<Block> {
        let (target, phis) =
            self.targets[jump.fragment].clone().expect("what a reachable fragment goes to is reachable");
        let source = self.b.current_block().expect("a fragment is being translated");
        for (phi, value) in phis.into_iter().zip(self.words(&jump.args)?) {
            self.b.add_incoming(phi, value, source)?;
        }
        Ok(target)
    }
}
