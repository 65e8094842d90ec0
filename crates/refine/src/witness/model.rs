//! Reads a counterexample out of a solver's model, and replays it.

use std::collections::BTreeMap;

use llvet_machine::Site;
use llvet_semantics::Bits;

use super::case::{Case, Datum, Expectation, InputObject};
use super::{Replay, argument_lines, lines, location, program, returning, run_programs, wrong_result};
use crate::encode::memory::{BITS, Byte, CALLS, DEAD, POINTEES, POISON, UNDEF};
use crate::encode::objects::{Leaf, NOWHERE, OBJECT, object_id};
use crate::encode::value::Scalar;
use crate::encode::{Encoding, Mismatch};
use crate::term::{Evaluator, Model, Oracle, Role, Term};
use crate::{Counterexample, FunctionRef, Reason, Side};

struct Reader<'a, 'm> {
    subjects: [FunctionRef<'m>; 2],
    encoding: &'a Encoding<'m>,
    model: &'a Model,
    values: Evaluator<'a>,
    case: Case,
    /// The number of each of the case's objects.
    numbers: Vec<u64>,
}

/// `has_choices` says that the formula has a choice of either side's, other than where the target's locals lie.
pub fn from_model<'m>(
    subjects: [FunctionRef<'m>; 2],
    encoding: &Encoding<'m>,
    model: &Model,
    has_choices: bool,
) -> (Counterexample, Replay) {
    let case = Case { arguments: Vec::new(), objects: Vec::new(), expectation: Expectation::NoUb };
    let mut reader = Reader { subjects, encoding, model, values: Evaluator::new(model), case, numbers: Vec::new() };
    reader.case.arguments = encoding.arguments.iter().map(|value| reader.data(value)).collect();
    let fault = reader.fault();
    reader.read_contents();
    let (inputs, steps) = (reader.case.objects.len(), [Side::Source, Side::Target].map(|side| reader.steps(side)));
    let mut callees: Vec<String> = Vec::new();
    for call in encoding.sides.iter().flat_map(|side| &side.calls).filter(|call| reader.values.holds(call.guard)) {
        let name = call.callee.name.as_ref().map_or("the function that is called indirectly".to_owned(), |name| {
            if call.callee.pointer.is_some() { format!("@{name}") } else { name.clone() }
        });
        callees.extend((!callees.contains(&name)).then_some(name));
    }
    let mut case = reader.case;
    let memory = case.memory_lines(subjects[0].0);
    case.objects.truncate(inputs);
    let programs = subjects.map(|subject| program::write(subject, &case));
    let evidence =
        programs[0].as_ref().zip(programs[1].as_ref()).and_then(|(source, target)| run_programs(source, target));
    let has_pointers =
        case.objects.iter().any(|object| object.contents.values().any(|datum| matches!(datum, Datum::Pointer(..))));
    let sees_addresses = encoding.sides.iter().any(|side| side.sees_addresses);
    let is_aligned = case.objects.iter().all(|object| object.address.trailing_zeros() >= super::ALIGNED_BITS);
    let is_exact = is_aligned && callees.is_empty() && !sees_addresses && !has_pointers;
    let (source_is_confirmed, target_fails) =
        evidence.as_ref().map_or((false, false), |e| (e.source_is_confirmed, e.target_fails));
    let source_is_confirmed = source_is_confirmed && !encoding.sides[0].sees_addresses;
    let replay = match &evidence {
        _ if source_is_confirmed && target_fails => Replay::Confirmed,
        Some(evidence) if is_exact && let Some(ub) = &evidence.source_ub => {
            Replay::Contradicted(format!("the source has undefined behaviour: {ub}"))
        }
        Some(evidence)
            if is_exact && evidence.is_conclusive && !has_choices && case.expectation != Expectation::Other =>
        {
            Replay::Contradicted(
                if target_fails { "the source does something else" } else { "the target shows no fault" }.to_owned(),
            )
        }
        _ => Replay::Partial,
    };
    let unconfirmed = match () {
        () if replay == Replay::Confirmed => Vec::new(),
        () if !callees.is_empty() => vec![format!("all of it: it rests on what {} may do", callees.join(" and "))],
        () if programs[1].is_none() => vec!["all of it: a program cannot be given this memory".to_owned()],
        () => {
            let parts = [
                (
                    !source_is_confirmed,
                    "that none of the source's choices (of undef, `freeze`, NaNs or addresses) matches the target",
                ),
                (!target_fails, "that the target can do this: the interpreter's runs did not show it"),
            ];
            parts.into_iter().filter(|(applies, _)| *applies).map(|(_, part)| part.to_owned()).collect()
        }
    };
    let [_, program] = programs;
    (
        Counterexample {
            fault,
            arguments: argument_lines(subjects[0], &case),
            memory,
            steps,
            unconfirmed,
            program,
            spreads_copy: false,
        },
        replay,
    )
}

impl Reader<'_, '_> {
    /// The index in the case of an outer object.
    fn object(&mut self, number: u64) -> usize {
        if let Some(index) = self.numbers.iter().position(|&known| known == number) {
            return index;
        }
        let (world, id) = (&self.encoding.world, object_id(number));
        let global = world.global_of(id);
        let others = self.case.objects.iter().filter(|object| !object.is_global).count();
        let is_writable = self.is_unless_denied(world.is_writable(id));
        self.numbers.push(number);
        self.case.objects.push(InputObject {
            name: global.map_or_else(|| format!("object{}", others + 1), |global| global.name.clone()),
            is_global: global.is_some(),
            size: self.values.number(world.size(id)),
            address: self.values.number(world.base(id)),
            is_writable,
            is_alive: global.is_some() || !self.values.holds(Term::ask(DEAD, &[id], 1)),
            is_heap: self.values.holds(world.is_heap(id)),
            contents: BTreeMap::new(),
        });
        self.numbers.len() - 1
    }

    /// The value of an oracle's answer, and true if the model leaves it open.
    fn is_unless_denied(&mut self, answer: Term) -> bool {
        match answer.node() {
            crate::term::Node::Apply(oracle, key)
                if self.model.oracles.get(&oracle).is_none_or(|answers| !answers.contains_key(&key)) =>
            {
                true
            }
            _ => self.values.holds(answer),
        }
    }

    fn datum(&mut self, scalar: Scalar) -> Datum {
        let [low, high, mixed] = [0, u64::MAX, 0x5a5a_5a5a_5a5a_5a5b]
            .map(|bits| scalar.map_undef(|undef| Term::signed(undef.width(), bits as i64)));
        if [low, high, mixed].iter().any(|look| self.values.holds(look.poison)) {
            return Datum::Poison;
        }
        let [bits, high, mixed] = [low, high, mixed].map(|look| self.values.value(look.bits));
        if bits != high || bits != mixed {
            return Datum::Undef((!bits.is_zero() || high != Bits::ones(bits.width())).then_some(bits));
        }
        let Some(provenance) = low.provenance else { return Datum::Bits(bits) };
        let number = self.values.number(provenance.object);
        match Leaf::of(object_id(number)) {
            Leaf::Local(_) => Datum::Local(bits),
            Leaf::Outer if number != NOWHERE => Datum::Pointer(Some(self.object(number)), bits),
            _ => Datum::Pointer(None, bits),
        }
    }

    fn data(&mut self, value: &[Scalar]) -> Vec<Datum> {
        value.iter().map(|&scalar| self.datum(scalar)).collect()
    }

    /// The object, the last part of the key and the answer, for each of an oracle's answers about memory on entry.
    fn on_entry(&self, name: &str, width: u32) -> Vec<(u64, u64, u64)> {
        let last = self.encoding.world.width;
        let answers = self.model.oracles.get(&Oracle::named(name, CALLS + OBJECT + last, width)).into_iter().flatten();
        let answers = answers.filter(|(key, _)| key.extract(OBJECT + last, CALLS).is_never());
        let entries = answers.filter_map(|(key, answer)| {
            Some((key.extract(last, OBJECT).small_value()?, key.resize(last).small_value()?, answer.low_u64()))
        });
        entries.filter(|&(number, ..)| number != NOWHERE && Leaf::of(object_id(number)) == Leaf::Outer).collect()
    }

    fn read_contents(&mut self) {
        let world = &self.encoding.world;
        let bits = self
            .on_entry(BITS, 8)
            .into_iter()
            .map(|(number, offset, bits)| (number, offset, Datum::Bits(Bits::new(8, bits.into()))));
        let flagged = |name, width, datum: Datum| {
            self.on_entry(name, width)
                .into_iter()
                .filter(|entry| entry.2 != 0)
                .map(move |(number, offset, _)| (number, offset, datum.clone()))
        };
        let bytes: Vec<_> = bits
            .chain(flagged(UNDEF, 1, Datum::Undef(None)))
            .chain(flagged(POISON, world.poison_width, Datum::Poison))
            .collect();
        for (number, offset, datum) in bytes {
            let is_known = world
                .global_of(object_id(number))
                .is_some_and(|global| global.contents.is_some() || global.is_function);
            if !is_known && offset < self.values.number(world.size(object_id(number))) {
                let index = self.object(number);
                self.case.objects[index].contents.insert(offset, datum);
            }
        }
        for (id, _) in world.numbered_globals().filter(|(_, global)| !global.is_function) {
            if self.values.number(world.base(id)) != 0 {
                let number = self.values.number(id);
                self.object(number);
            }
        }
        let size = u64::from(world.width / 8);
        for (number, word, pointee) in self.on_entry(POINTEES, OBJECT - 1) {
            let Some(index) = self.numbers.iter().position(|&known| known == number).filter(|_| pointee != NOWHERE)
            else {
                continue;
            };
            let (contents, start) = (
                &self.case.objects[index].contents,
                word.wrapping_mul(size).wrapping_sub(self.case.objects[index].address),
            );
            let byte = |at| {
                if let Some(Datum::Bits(bits)) = contents.get(&start.wrapping_add(at)) {
                    Some(Term::constant(bits.clone()))
                } else {
                    None
                }
            };
            let Some(bytes) = (0..size).map(byte).collect::<Option<Vec<Term>>>() else { continue };
            let offset = self.values.value(Term::join(world.in_byte_order(bytes)) - world.base(object_id(pointee)));
            let pointer = Datum::Pointer(Some(self.object(pointee)), offset);
            let contents = &mut self.case.objects[index].contents;
            contents.retain(|&at, _| at.wrapping_sub(start) >= size);
            contents.insert(start, pointer);
        }
    }

    fn show_byte(&mut self, byte: Byte) -> String {
        match self.datum(Scalar::new(byte.loaded(), !byte.poison.is_zero())) {
            Datum::Bits(bits) => format!("{:#04x}", bits.low_u64()),
            Datum::Poison => "poison".to_owned(),
            _ => "undef".to_owned(),
        }
    }

    /// What goes wrong. It also sets the case's expectation.
    fn fault(&mut self) -> Reason {
        let (encoding, subjects) = (self.encoding, self.subjects);
        let at = |side: Side, site: Site, message: String| Reason {
            message,
            location: Some(location(subjects[side as usize].0, site)),
        };
        let whole = |message: &str| at(Side::Target, Site { global: subjects[1].1, inst: None }, message.to_owned());
        let site_of = |side: Side, call: usize| encoding.sides[side as usize].calls[call].site;
        if let Some(incident) =
            encoding.sides[1].undefined.iter().find(|incident| self.values.holds(incident.condition))
        {
            return at(Side::Target, incident.site, format!("the target has undefined behaviour: {}", incident.what));
        }
        self.case.expectation = Expectation::Other;
        let during = |call: Option<usize>, message: String| match call {
            Some(call) => at(Side::Source, site_of(Side::Source, call), format!("at this call, {message}")),
            None => whole(&format!("at the end, {message}")),
        };
        match encoding.breaches.iter().find(|(condition, _)| self.values.holds(*condition)).map(|(_, breach)| breach) {
            Some(&Mismatch::Result(lane)) => {
                let [wanted, found] = encoding.exits.each_ref().map(|exit| self.datum(exit.result[lane]));
                let message = if wanted == found && matches!(found, Datum::Pointer(..)) {
                    "the target returns another pointer"
                } else {
                    wrong_result(&found)
                };
                if matches!(wanted, Datum::Bits(_)) || found == Datum::Poison && matches!(wanted, Datum::Pointer(..)) {
                    self.case.expectation = Expectation::Result(lane, wanted);
                }
                whole(message)
            }
            Some(Mismatch::Byte(check, call)) => {
                let (number, offset) = (self.values.number(check.object), self.values.number(encoding.probe.offset));
                let object =
                    (Leaf::of(object_id(number)) == Leaf::Outer && number != NOWHERE).then(|| self.object(number));
                let [wanted, found] = check.bytes.map(|byte| self.show_byte(byte));
                let source = check.bytes[0];
                if let (Some(object), None, true) =
                    (object, call, wanted != found && wanted.starts_with("0x") && !source.bits.has(Role::Undef))
                {
                    let value = self.values.number(source.bits) as u8;
                    self.case.expectation = Expectation::Byte { object, offset, value };
                }
                let name =
                    object.map_or("a local object".to_owned(), |object| format!("@{}", self.case.objects[object].name));
                during(
                    *call,
                    match wanted == found {
                        true => format!("byte {offset} of {name} is not one that the source may leave there"),
                        false => format!("byte {offset} of {name} is {wanted} in the source and {found} in the target"),
                    },
                )
            }
            Some(&Mismatch::Life(call)) => {
                during(call, "an object is freed on one side only, or is smaller in the target".to_owned())
            }
            Some(&Mismatch::LoneCall(side, call)) => {
                let other = if side == Side::Source { "target" } else { "source" };
                at(side, site_of(side, call), format!("the {other} does not make this call"))
            }
            Some(&Mismatch::Call(call)) => at(
                Side::Target,
                site_of(Side::Target, call),
                "the source's call has another callee or other arguments".to_owned(),
            ),
            Some(Mismatch::Ending) => whole("only one of the two returns"),
            Some(Mismatch::Address) => {
                whole("the target shows a local object at an address that the source's cannot have")
            }
            None => whole("the target does something that none of the source's choices does"),
        }
    }

    fn steps(&mut self, side: Side) -> Vec<String> {
        let (behaviour, exit, subject) =
            (&self.encoding.sides[side as usize], &self.encoding.exits[side as usize], self.subjects[side as usize]);
        let ub =
            behaviour.undefined.iter().find(|incident| side == Side::Target && self.values.holds(incident.condition));
        let taken: Vec<_> = behaviour.values[..ub.map_or(behaviour.values.len(), |ub| ub.step)]
            .iter()
            .filter(|(guard, ..)| self.values.holds(*guard))
            .collect();
        let mut steps: Vec<(Site, Vec<Datum>)> =
            taken.into_iter().map(|(_, site, value)| (*site, self.data(value))).collect();
        let ending = if let Some(ub) = ub {
            steps.push((ub.site, Vec::new()));
            "has undefined behaviour".to_owned()
        } else if self.values.holds(exit.returns) {
            let result = self.data(&exit.result);
            returning(subject, &result, &self.case)
        } else {
            let last = behaviour.calls.iter().rfind(|call| self.values.holds(call.guard));
            steps.extend(last.map(|call| (call.site, Vec::new())));
            "ends in that call, which does not return".to_owned()
        };
        lines(subject, &steps, &self.case, ending)
    }
}
