//! Exceptions: `invoke`, `landingpad` and `resume`.
//!
//! An exception is a pointer that the environment picks. Whether a pad catches it, and under which selector, is the
//! environment's answer for that exception and those clauses.

use llvet_ir::{Block, Call, Clause, Inst, InstKind};
use llvet_semantics::decoded::PointerContract;

use super::value::{Kind, Scalar, Value, kinds};
use super::{Encoder, State, Unmodelled};
use crate::term::Term;

/// An exception on its way out. The state's path is the whole condition for it.
#[derive(Clone, Copy)]
pub struct Unwinding {
    pub state: State,
    pub exception: Scalar,
}

impl Encoder<'_, '_> {
    /// Whether an exception may leave the current frame, and all those up to the nearest `invoke`.
    pub(super) fn may_unwind(&self) -> bool {
        let first = self.handlers.last().copied().unwrap_or(0);
        self.scopes.iter().skip(first).all(|scope| !scope.call_contract.function.nounwind)
    }

    /// Leaves by an exception, if `condition` holds.
    pub(super) fn unwind_if(&mut self, condition: Term, exception: Scalar) {
        let path = self.guard() & condition;
        if !path.is_never() {
            self.behaviour.unwindings.push(Unwinding { state: State { path, ..self.state }, exception });
            self.behaviour.stopped |= path;
        }
    }

    fn pass_on(&mut self, exception: Scalar) {
        self.undefined_if(Term::truth(!self.may_unwind()), "an exception leaves a `nounwind` function");
        self.unwind_if(Term::truth(true), exception);
    }

    pub(super) fn resume(&mut self, value: llvet_ir::Value) -> Result<(), Unmodelled> {
        let value = self.operand(value)?;
        let exception = *value.first().filter(|first| first.provenance.is_some()).ok_or("`resume` at this type")?;
        self.cut_if(exception.is_indefinite(), "`resume` of poison or undef");
        let is_value =
            |caught: &Value| Term::all(caught.iter().zip(&value).map(|(a, b)| a.bits.equals(b.bits) & !b.poison));
        let is_as_caught = Term::any(self.caught.iter().map(is_value));
        self.unchecked_if(!is_as_caught, "`resume` of something other than what a landing pad gave");
        let is_dying = |it: &PointerContract| it.dead_on_unwind || it.dead_on_return.is_some();
        let dying = self.marks_of_promise(|contract, index| is_dying(&contract.params[index].pointer));
        self.unchecked_if(Term::truth(dying != 0), "what `dead_on_unwind` says at a `resume`");
        self.pass_on(Scalar { poison: Term::truth(false), ..exception.pinned() });
        Ok(())
    }

    pub(super) fn invoke(&mut self, inst: Inst, call: &Call, [normal, unwind]: [Block; 2]) -> Result<(), Unmodelled> {
        let (function, site, earlier) = (self.frame().function, self.site, self.behaviour.unwindings.len());
        self.behaviour.has_handlers = true;
        self.handlers.push(self.scopes.len());
        let result = self.call(&function[inst], call);
        self.handlers.pop();
        let (mut returned, thrown) = (self.state, self.behaviour.unwindings.split_off(earlier));
        self.site = site;
        for unwinding in thrown {
            self.behaviour.stopped &= !unwinding.state.path;
            returned.path &= !unwinding.state.path;
            self.state = unwinding.state;
            if let Err(Unmodelled(what)) = self.land(unwind, unwinding.exception) {
                self.cut_if(Term::truth(true), &what);
            }
        }
        self.state = returned;
        self.define(inst, result?);
        self.go(normal, Term::truth(true))
    }

    fn land(&mut self, block: Block, exception: Scalar) -> Result<(), Unmodelled> {
        let (function, ids) = (self.frames[self.frames.len() - 1].function, &self.world.pair.ids[self.side as usize]);
        let pad = function.layout.block_insts(block).map(|inst| &function[inst]).find(|data| data.kind.is_pad());
        let Some((ty, InstKind::LandingPad { cleanup, clauses })) = pad.map(|pad| (pad.ty, &pad.kind)) else {
            return Err("funclets".into());
        };
        let [Kind::Pointer(_), Kind::Integer(width)] = kinds(self.module, ty)?[..] else {
            return Err("`landingpad` at this type".into());
        };
        let clauses = clauses.iter().map(|clause| match *clause {
            Clause::Catch(caught) => Clause::Catch(ids.of_constant(caught)),
            Clause::Filter(allowed) => Clause::Filter(ids.of_constant(allowed)),
        });
        let handler = (function.personality.map(|it| ids.of_constant(it)), clauses.collect::<Vec<_>>());
        let key = [self.world.shared_name(exception.object()), exception.bits];
        let lands = Term::truth(*cleanup) | Term::ask(&format!("{handler:?} catches"), &key, 1);
        let value: Value = vec![exception, Scalar::plain(Term::ask(&format!("{handler:?} selects"), &key, width))];
        self.caught.push(value.clone());
        self.go_with(block, lands, Some(value))?;
        self.state.path &= !lands;
        self.pass_on(exception);
        Ok(())
    }
}
