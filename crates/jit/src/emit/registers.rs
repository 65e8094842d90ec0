//! The frame's registers. Each is loaded at most once between two heads, and stored as soon as its operation is sure.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use llvet_fast::tier::{Input, Reg};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Emitter;
use super::builder::{Int, ZERO};
use super::condition::Condition;
use super::memory::Checked;
use crate::plan::Fact;
use crate::runtime::Shared;

/// The bits and the tag of a value.
pub(super) type Tagged = (Int, Int);

/// What the code since the last head has at hand.
#[derive(Clone, Default)]
pub(super) struct Known {
    /// What the frame holds, by the index of the word.
    words: FxHashMap<u32, Int>,
    /// The tags that are neither poison nor undef.
    defined: FxHashSet<Int>,
    /// The fields of [`Shared`] that only a call changes, by their offset.
    fields: FxHashMap<usize, Int>,
    /// The address of the frame, in an ordinary register. Each operation takes it anew, so that it is never spilled.
    pub frame: Option<Int>,
    pub checked: Checked,
}

impl Emitter<'_, '_> {
    /// A word of [`Shared`] that only a call changes.
    pub(super) fn field(&mut self, offset: usize) -> Int {
        *self.known.fields.entry(offset).or_insert_with(|| self.out.load(8, self.context, offset as i32))
    }

    pub(super) fn frame(&mut self) -> Int {
        *self.known.frame.get_or_insert_with(|| self.out.frame())
    }

    pub(super) fn fuel(&self) -> Int {
        self.out.load(8, self.context, offset_of!(Shared, fuel) as i32)
    }

    pub(super) fn set_fuel(&self, fuel: Int) {
        self.out.store(8, self.context, offset_of!(Shared, fuel) as i32, fuel);
    }

    fn word(&mut self, index: u32) -> Int {
        let frame = self.frame();
        *self.known.words.entry(index).or_insert_with(|| self.out.load(8, frame, 8 * index as i32))
    }

    fn unstored(&self, register: Reg) -> Option<Tagged> {
        self.results.iter().rfind(|&&(its, _)| its == register).map(|&(_, value)| value)
    }

    pub(super) fn bits(&mut self, input: Input) -> Int {
        match input {
            Input::Constant(bits, _) => Int::Known(bits),
            Input::Register(register) => self.unstored(register).map_or_else(|| self.word(register.into()), |it| it.0),
        }
    }

    pub(super) fn tag(&mut self, input: Input) -> Int {
        let register = match input {
            Input::Constant(_, tag) => return Int::Known(tag),
            Input::Register(register) => register,
        };
        if let Some((_, tag)) = self.unstored(register) {
            return tag;
        }
        let fact = self.facts.of(register);
        let tag = if fact.is_plain { ZERO } else { self.word(u32::from(register) + 1) };
        if fact.is_defined {
            self.note_defined(tag);
        }
        tag
    }

    /// What the plan knows of an input.
    pub(super) fn fact(&self, input: Input) -> Fact {
        match input {
            Input::Register(register) if self.unstored(register).is_none() => self.facts.of(register),
            _ => Fact::default(),
        }
    }

    pub(super) fn note_defined(&mut self, tag: Int) {
        self.known.defined.insert(tag);
    }

    /// The condition that no input is poison or undef. The code that follows must be reached only if it holds.
    pub(super) fn are_defined(&mut self, inputs: &[Input]) -> Condition {
        let mut union = ZERO;
        for &input in inputs {
            if !self.fact(input).is_defined {
                let tag = self.tag(input);
                if self.known.defined.insert(tag) || matches!(tag, Int::Known(_)) {
                    union = self.out.or(union, tag);
                }
            }
        }
        Condition::compare(IntCC::SignedGreaterThanOrEqual, union, ZERO)
    }

    pub(super) fn guard_defined(&mut self, inputs: &[Input]) {
        let are_defined = self.are_defined(inputs);
        self.guard(&are_defined);
    }

    /// The bits of inputs that must be defined.
    pub(super) fn defined<const N: usize>(&mut self, inputs: [Input; N]) -> [Int; N] {
        self.guard_defined(&inputs);
        inputs.map(|input| self.bits(input))
    }

    /// The store waits until nothing in the operation can fail.
    pub(super) fn write(&mut self, register: Reg, value: Tagged) {
        self.results.push((register, value));
    }

    pub(super) fn store_results(&mut self) {
        let results = std::mem::take(&mut self.results);
        for (index, &(register, (bits, tag))) in results.iter().enumerate() {
            if results[index + 1..].iter().any(|&(later, _)| later == register) {
                continue;
            }
            let first = u32::from(register);
            if self.facts.of(register).is_plain {
                self.known.words.insert(first + 1, ZERO);
            }
            for (word, value) in [(first, bits), (first + 1, tag)] {
                if self.known.words.insert(word, value) != Some(value) {
                    self.out.store(8, self.frame(), 8 * word as i32, value);
                }
            }
        }
    }
}
