//! The two words beside a function's code that `-fsanitize=function` reads before an indirect call.
//!
//! The first is a signature, and the second stands for the function's type. Since release 17 clang puts them before the
//! entry, by `!func_sanitize`. Earlier they were its prologue.

use llvet_memory::{ObjectKind, Pointer, Routine};
use llvet_semantics::{Scalar, Stop, Value};

use crate::state::{Engine, Machine};

impl<E: Engine> Machine<'_, E> {
    /// What a load of an `i32` gives, if it is that of such a check. Where there are no such words it gives zero, which
    /// is no signature, so that the call itself is judged.
    pub(super) fn function_type_word(&mut self, pointer: Pointer) -> Result<Option<Value>, Stop> {
        let is_code =
            self.memory.object_of(pointer).is_none_or(|slot| self.memory.objects()[slot].kind == ObjectKind::Code);
        if !is_code
            || !self.instruction().is_some_and(|(function, inst)| self.program.is_instrumentation(function, inst))
        {
            return Ok(None);
        }
        for index in 0..2 {
            let first_word = pointer.address.wrapping_sub(4 * index as u64);
            if let Some(word) =
                self.image.routine_at(first_word.wrapping_add(8)).and_then(|it| self.word_before(it, index))
            {
                return Ok(Some(Scalar::int(32, word).into()));
            }
            let function = self.image.routine_at(first_word).and_then(|routine| self.program.declaration(routine));
            if let Some(prologue) = function.and_then(|function| function.prologue)
                && let Value::List(words) = self.constant(prologue)?
                && let Some(Value::Scalar(word)) = words.get(index).filter(|_| words.len() == 2)
                && word.width() == 32
            {
                return Ok(Some(word.clone().into()));
            }
        }
        Ok(Some(Scalar::int(32, 0).into()))
    }

    fn word_before(&self, routine: Routine, index: usize) -> Option<u64> {
        self.program.declaration(routine)?;
        let words = self.module[routine.global()].attachments.get(self.program.func_sanitize?)?;
        self.module.node(words).int_operand(index)
    }
}
