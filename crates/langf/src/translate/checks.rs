//! What [`Mode::Checked`] adds: calls that have llvet report an operand of the wrong kind, which natively is undefined.
//!
//! The functions are those of llvet's own runtime. None collects, so they are plain calls. Where an instruction or two
//! can tell that all is well, the call is made only otherwise.

use llvet_builder::{BinaryOp, IntPredicate, Type, Value};

use super::words::{raw, tagged};
use super::{Mode, Result, Translator, WORD};
use crate::program::Atom;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Integer,
    Boolean,
    String,
    Reference,
    /// A tuple that has this field.
    Field(u32),
    /// A function of this many parameters.
    Label(usize),
}

/// The last check that a variable passed.
#[derive(Clone, Copy, Default)]
pub(super) struct Known(Option<Wanted>);

impl Known {
    fn satisfies(self, wanted: Wanted) -> bool {
        match (self.0, wanted) {
            (Some(Wanted::Field(last)), Wanted::Field(index)) => index <= last,
            (known, _) => known == Some(wanted),
        }
    }
}

impl Translator<'_> {
    fn tell_runtime(&mut self, name: &str, args: &[Value]) -> Result {
        let function = self.external(name, Type::VOID, args)?;
        self.b.call(function, args).map(drop)
    }

    fn tell_runtime_unless(&mut self, is_fine: Value, name: &str, atoms: &[Atom]) -> Result {
        let (doubtful, checked) = (self.new_block("doubtful")?, self.new_block("checked")?);
        self.b.cond_br(is_fine, checked, doubtful)?;
        self.b.switch_to(doubtful)?;
        let args = self.words(atoms)?;
        self.tell_runtime(name, &args)?;
        self.b.br(checked)?;
        self.b.switch_to(checked)
    }

    pub(super) fn check(&mut self, atom: Atom, wanted: Wanted) -> Result {
        if self.mode == Mode::Native {
            return Ok(());
        }
        if let Atom::Variable(index) = atom {
            if self.known[index].satisfies(wanted) {
                return Ok(());
            }
            self.known[index] = Known(Some(wanted));
        }
        let (name, detail) = match (wanted, self.value(atom)?.ty()) {
            (Wanted::Integer, Type::I64 | Type::I1) | (Wanted::Boolean, Type::I1) => return Ok(()),
            (Wanted::Integer, _) => {
                let is_integer = self.bits(atom).and_then(|bits| self.has_tag(IntPredicate::Ne, bits))?;
                return self.tell_runtime_unless(is_integer, "check_integer", &[atom]);
            }
            (Wanted::Boolean, _) => {
                let as_true = self.bits(atom).and_then(|bits| self.b.binary(BinaryOp::Or, bits, raw(2)))?;
                let is_boolean = self.b.icmp(IntPredicate::Eq, as_true, tagged(1))?;
                return self.tell_runtime_unless(is_boolean, "check_boolean", &[atom]);
            }
            (Wanted::String, _) => ("check_string", None),
            (Wanted::Reference, _) => ("check_reference", None),
            (Wanted::Field(index), _) => ("check_field", Some(raw(index.into()))),
            (Wanted::Label(params), _) => ("check_call", Some(raw(params as i64))),
        };
        let args = Vec::from_iter([self.word(atom)?].into_iter().chain(detail));
        self.tell_runtime(name, &args)
    }

    /// Two strings may not be compared.
    pub(super) fn check_comparable(&mut self, a: Atom, b: Atom) -> Result {
        if self.mode == Mode::Native || self.value(a)?.ty() != WORD || self.value(b)?.ty() != WORD {
            return Ok(());
        }
        let (left, right) = (self.bits(a)?, self.bits(b)?);
        let either = self.b.binary(BinaryOp::Or, left, right)?;
        let has_integer = self.has_tag(IntPredicate::Ne, either)?;
        self.tell_runtime_unless(has_integer, "check_comparable", &[a, b])
    }

    /// Nothing in a reference tells it from a tuple of one field.
    pub(super) fn note_reference(&mut self, cell: Value) -> Result {
        if self.mode == Mode::Native { Ok(()) } else { self.tell_runtime("note_reference", &[cell]) }
    }

    pub(super) fn note_labels(&mut self) -> Result {
        for (index, function) in self.program.functions.iter().enumerate() {
            if self.mode == Mode::Checked && function.is_label {
                let args = [self.label(index)?, raw(function.entry().params as i64)];
                self.tell_runtime("note_label", &args)?;
            }
        }
        Ok(())
    }
}
