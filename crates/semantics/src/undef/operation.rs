//! Lifts an operation on bits to one on scalars, which may be poison or have undef bits.

use std::fmt;

use super::sets::{Cube, Spread, find_combination, find_corner};
use crate::{Bits, Context, Origin, Rule, Scalar, State, Undef};

/// Whether the operands may take values that meet a condition.
pub(crate) enum Search<const N: usize> {
    /// They may not.
    Never,
    /// Only their masks allow it, and those over-approximate.
    Perhaps,
    /// They may take these.
    Found([Bits; N]),
}

/// One application of an operation that is poison if any operand is.
pub(crate) struct Operation<'a, const N: usize> {
    operands: [&'a Scalar; N],
    /// The first undef operand's origin.
    undef: Option<Origin>,
    poison: Option<Origin>,
    /// The result may be poison, but that is not certain.
    doubtful: bool,
    probe: Option<Bits>,
}

fn is_loose(scalar: &Scalar) -> bool {
    matches!(&scalar.state, State::Undef(undef) if !undef.is_certain())
}

impl<'a, const N: usize> Operation<'a, N> {
    #[inline]
    pub fn on(operands: [&'a Scalar; N]) -> Self {
        let poison = operands.iter().find_map(|operand| operand.poison_origin());
        let undef =
            operands.iter().filter(|operand| operand.poison_origin().is_none()).find_map(|operand| operand.origin());
        Self { operands, undef, poison, doubtful: false, probe: None }
    }

    /// Makes searches try `pattern` too, beside the corners.
    pub fn probing(self, pattern: Bits) -> Self {
        Self { probe: Some(pattern), ..self }
    }

    /// Whether the operands are defined and nothing has made the result poison.
    pub fn is_defined(&self) -> bool {
        self.undef.is_none() && self.poison.is_none()
    }

    /// Looks for operand values that meet `condition`. It must hold at a corner of a cube if it holds anywhere in it.
    pub fn search(&self, condition: impl Fn([&Bits; N]) -> bool) -> Search<N> {
        let test = |values: [&Bits; N]| condition(values).then(|| values.map(Bits::clone));
        if self.undef.is_none() {
            return test(self.operands.map(|operand| &operand.bits)).map_or(Search::Never, Search::Found);
        }
        let search = |cubes: [&Cube; N]| find_corner(cubes, self.probe.as_ref(), test);
        let sure = self.operands.map(Cube::within);
        match find_combination(sure.each_ref().map(|cubes| &cubes[..]), search) {
            Some(values) => Search::Found(values),
            None if self.operands.into_iter().any(is_loose)
                && search(self.operands.map(Cube::around).each_ref()).is_some() =>
            {
                Search::Perhaps
            }
            None => Search::Never,
        }
    }

    /// Makes the result poison under `rule` if the operands may meet `condition`; `why` words that for such values.
    pub fn poison_if(
        &mut self,
        cx: &mut dyn Context,
        rule: Rule,
        condition: impl Fn([&Bits; N]) -> bool,
        why: impl Fn([&Bits; N], &mut fmt::Formatter<'_>) -> fmt::Result,
    ) {
        if self.poison.is_some() {
            return;
        }
        match self.search(condition) {
            Search::Never => {}
            Search::Perhaps => self.doubtful = true,
            Search::Found(values) => {
                let why = fmt::from_fn(|out| why(values.each_ref(), out));
                let chosen = if self.undef.is_some() { ", for one choice of undef bits" } else { "" };
                self.poison = cx.poison(rule, format_args!("{why}{chosen}"));
            }
        }
    }

    /// Notes that undef operands may make poison in a way that no search shows.
    pub fn doubt(&mut self) {
        self.doubtful = true;
    }

    /// The result: `bits` for the operands' own bits, and what `rule` gives for cubes of them.
    #[inline]
    pub fn finish(self, bits: Bits, rule: impl Fn([&Cube; N]) -> Spread) -> Scalar {
        match (self.poison, self.undef) {
            (Some(origin), _) => Scalar { bits, state: State::Poison(origin) },
            (None, None) => Scalar::defined(bits),
            (None, Some(origin)) if self.doubtful => Spread::unknown(bits.clone()).into_scalar(bits, origin),
            (None, Some(first)) => {
                let spread = self.spread(rule);
                let origin = self.origin_of(&spread.cube.mask).unwrap_or(first);
                spread.into_scalar(bits, origin)
            }
        }
    }

    /// The result of an operation that has no rule for undef operands.
    pub fn finish_opaque(mut self, bits: Bits) -> Scalar {
        self.doubt();
        self.finish(bits, |cubes| Spread::unknown(cubes[0].bits.clone()))
    }

    /// The result of a yes-or-no question that has no rule for undef operands: it is exact if a search shows both answers.
    pub fn finish_question(self, question: impl Fn([&Bits; N]) -> bool) -> Scalar {
        let answer = question(self.operands.map(|operand| &operand.bits));
        let bits = Bits::new(1, answer.into());
        match self.undef {
            Some(origin)
                if self.poison.is_none()
                    && matches!(self.search(|values| question(values) != answer), Search::Found(_)) =>
            {
                Spread::truth(answer, true).into_scalar(bits, origin)
            }
            _ => self.finish_opaque(bits),
        }
    }

    fn spread(&self, rule: impl Fn([&Cube; N]) -> Spread) -> Spread {
        let cover = || rule(self.operands.map(Cube::around).each_ref());
        if !self.operands.iter().any(|operand| matches!(operand.state, State::Undef(Undef { inexact: true, .. }))) {
            return cover();
        }
        let sure = self.operands.map(Cube::within);
        let mut part = rule(sure.each_ref().map(|cubes| &cubes[0]));
        let mut first = true;
        find_combination(sure.each_ref().map(|cubes| &cubes[..]), |cubes| {
            if !std::mem::take(&mut first) {
                part = part.clone().join(rule(cubes));
            }
            None::<()>
        });
        if self.operands.into_iter().any(is_loose) { cover().above(&part) } else { part }
    }

    /// The origin of an operand that is undef where the result is: after `and` and `or`, that is the one to blame.
    fn origin_of(&self, mask: &Bits) -> Option<Origin> {
        self.operands.iter().find_map(|operand| match &operand.state {
            State::Undef(undef) if undef.mask.width() == mask.width() && !(&undef.mask & mask).is_zero() => {
                Some(undef.origin)
            }
            _ => None,
        })
    }
}

/// A result that depends on `inputs` in some way that has no rule for undef.
pub(crate) fn opaque<'a>(inputs: impl IntoIterator<Item = &'a Scalar>, bits: Bits) -> Scalar {
    let mut undef = None;
    for input in inputs {
        if let Some(origin) = input.poison_origin() {
            return Scalar { bits, state: State::Poison(origin) };
        }
        undef = undef.or(input.origin());
    }
    match undef {
        Some(origin) => Spread::unknown(bits.clone()).into_scalar(bits, origin),
        None => Scalar::defined(bits),
    }
}
