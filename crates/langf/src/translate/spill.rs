//! Keeps a fragment's variables in a tuple once very many are live.
//!
//! A statepoint relocates each live variable, so N of them across N calls would take N² instructions. In a tuple the
//! collector finds them by itself, and a statepoint relocates only the tuple.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use llvet_builder::Value;
use rustc_hash::FxHashMap;

use super::{Result, Translator, WORD};
use crate::program::Atom;

/// The most variables that a statepoint relocates, apart from the one that makes the tuple.
const MOST_RELOCATED: usize = 32;

/// A fragment's tuple.
pub(super) struct Spills {
    pub tuple: Value,
    /// The field of each variable that is in it.
    fields: FxHashMap<usize, usize>,
    /// Those variables, by their last use.
    expiries: BinaryHeap<Reverse<(Option<usize>, usize)>>,
    free_fields: Vec<usize>,
}

impl Translator<'_> {
    /// Moves the live variables to the tuple if they are too many, and lets go of those that only earlier steps use.
    pub(super) fn spill(&mut self) -> Result {
        let is_crowded = self.live.len() > MOST_RELOCATED;
        let mut spills = match self.spills.take() {
            Some(spills) => spills,
            None if is_crowded => self.make_tuple()?,
            None => return Ok(()),
        };
        while let Some(&Reverse((last_use, variable))) = spills.expiries.peek()
            && last_use < Some(self.step)
        {
            spills.expiries.pop();
            let field = spills.fields.remove(&variable).expect("it expires once");
            self.clear_field(spills.tuple, field)?;
            spills.free_fields.push(field);
        }
        if is_crowded {
            for variable in std::mem::take(&mut self.live) {
                let field = spills.free_fields.pop().expect("there is a field for each variable that is live");
                let address = self.field(spills.tuple, field)?;
                self.b.store(self.variables[variable], address)?;
                spills.fields.insert(variable, field);
                spills.expiries.push(Reverse((self.last_uses[variable], variable)));
            }
        }
        self.spills = Some(spills);
        Ok(())
    }

    fn make_tuple(&mut self) -> Result<Spills> {
        let size = self.most_live();
        let (allocator, args) = self.allocator(size)?;
        let tuple = self.relocating(allocator, &args)?;
        (0..size).try_for_each(|field| self.clear_field(tuple, field))?;
        let (fields, expiries) = Default::default();
        Ok(Spills { tuple, fields, expiries, free_fields: (0..size).rev().collect() })
    }

    /// The most variables of the fragment that are live at once.
    fn most_live(&self) -> usize {
        // The variables that are not bound yet come one a step, the first at this one.
        let born = |variable: usize| self.step + variable.saturating_sub(self.variables.len());
        let (mut last_uses, mut most) = (BinaryHeap::new(), 0);
        for (variable, last_use) in self.last_uses.iter().enumerate() {
            last_uses.extend(last_use.map(Reverse));
            while last_uses.peek().is_some_and(|&Reverse(last_use)| last_use < born(variable)) {
                last_uses.pop();
            }
            most = most.max(last_uses.len());
        }
        most
    }

    fn clear_field(&mut self, tuple: Value, field: usize) -> Result {
        let (unit, address) = (self.word(Atom::Integer(0))?, self.field(tuple, field)?);
        self.b.store(unit, address)
    }

    /// The value of a variable, wherever it is kept.
    pub(super) fn variable(&mut self, variable: usize) -> Result<Value> {
        let place = self.spills.as_ref().and_then(|spills| Some((spills.tuple, *spills.fields.get(&variable)?)));
        let Some((tuple, field)) = place else { return Ok(self.variables[variable]) };
        let address = self.field(tuple, field)?;
        self.b.load(WORD, address)
    }
}
