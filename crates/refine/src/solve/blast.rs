//! The built-in solver: terms become gates, and gates become clauses for `batsat`.

use std::cell::Cell;
use std::time::Instant;

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, SolverOpts, lbool};
use llvet_semantics::Bits;
use rustc_hash::FxHashMap;

use super::circuits::{Circuit, Gate, HIGH, LOW, Wire};
use super::{Answer, Unknown};
use crate::term::{Model, Node, Op, Term};

/// How hard to try.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// For a second or two, which settles most queries, and sooner than z3 does.
    Brief,
    /// Until the deadline.
    Full,
}

struct Limits {
    deadline: Instant,
    conflicts_left: u64,
    polls: Cell<u32>,
    expired: Cell<bool>,
}

impl Callbacks for Limits {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        self.conflicts_left = self.conflicts_left.saturating_sub(matches!(kind, ClauseKind::Learnt).into());
    }

    fn stop(&self) -> bool {
        if self.polls.replace(self.polls.get().wrapping_add(1)).is_multiple_of(64) {
            self.expired.set(Instant::now() >= self.deadline);
        }
        self.conflicts_left == 0 || self.expired.get()
    }
}

/// `terms` are those within `formula`, operands first. None applies an oracle.
pub fn solve(formula: Term, terms: &[Term], deadline: Instant, effort: Effort) -> Answer {
    let (most_gates, conflicts_left) = if effort == Effort::Brief { (400_000, 100_000) } else { (3_000_000, u64::MAX) };
    let mut circuit = Circuit::new();
    let mut words: FxHashMap<Term, Vec<Wire>> = FxHashMap::default();
    for (index, &term) in terms.iter().enumerate() {
        if index.is_multiple_of(256) && Instant::now() >= deadline {
            return Err(Unknown::Timeout);
        }
        let is_square = matches!(term.node(), Node::Binary(Op::Mul | Op::UDiv | Op::URem, _, b) if !b.is_constant());
        if circuit.gates.len() + if is_square { (term.width() as usize).pow(2) } else { 0 } > most_gates {
            return Err(Unknown::TooLarge);
        }
        let word = translate(&mut circuit, &words, term);
        words.insert(term, word);
    }
    let limits = Limits { deadline, conflicts_left, polls: Cell::new(0), expired: Cell::new(false) };
    let mut sat = batsat::Solver::new(SolverOpts::default(), limits);
    let literals = add_clauses(&mut sat, &circuit, words[&formula][0]);
    match sat.solve_limited(&[]) {
        answer if answer == lbool::FALSE => Ok(None),
        answer if answer == lbool::TRUE => {
            let is_set = |wire: &Wire| literals[wire.gate()].is_some_and(|lit| sat.value_lit(lit) == lbool::TRUE);
            let pack = |wires: &[Wire]| wires.iter().rev().fold(0, |word, wire| word << 1 | u64::from(is_set(wire)));
            let value = |term: &Term| (*term, Bits::from_words(term.width(), words[term].chunks(64).map(pack)));
            let variables = terms.iter().filter(|term| term.is_variable()).map(value).collect();
            Ok(Some(Model { variables, ..Model::default() }))
        }
        _ => Err(Unknown::Timeout),
    }
}

fn translate(circuit: &mut Circuit, words: &FxHashMap<Term, Vec<Wire>>, term: Term) -> Vec<Wire> {
    let width = term.width() as usize;
    match term.node() {
        Node::Constant(_) => {
            let bits = term.value().expect("a constant has a value");
            (0..term.width()).map(|index| if bits.bit(index) { HIGH } else { LOW }).collect()
        }
        Node::Variable(_) | Node::Apply(..) => (0..width).map(|_| circuit.input()).collect(),
        Node::Not(a) => words[&a].iter().map(|&wire| !wire).collect(),
        Node::Ite(c, a, b) => circuit.select_word(words[&c][0], &words[&a], &words[&b]),
        Node::Extract(a, low) => words[&a][low as usize..][..width].to_vec(),
        Node::SignExtend(a) => (0..width).map(|index| words[&a][index.min(words[&a].len() - 1)]).collect(),
        Node::Binary(op, a, b) => binary(circuit, op, &words[&a], &words[&b]),
    }
}

fn binary(circuit: &mut Circuit, op: Op, a: &[Wire], b: &[Wire]) -> Vec<Wire> {
    let reversed = |word: &[Wire]| word.iter().rev().copied().collect::<Vec<_>>();
    let top = a.len() - 1;
    match op {
        Op::And => a.iter().zip(b).map(|(&a, &b)| circuit.and(a, b)).collect(),
        Op::Xor => a.iter().zip(b).map(|(&a, &b)| circuit.xor(a, b)).collect(),
        Op::Add => circuit.add(a, b, LOW).0,
        Op::Sub => circuit.subtract(a, b).0,
        Op::Mul => circuit.multiply(a, b),
        Op::UDiv => circuit.divide(a, b).0,
        Op::URem => circuit.divide(a, b).1,
        Op::Shl => reversed(&circuit.shift_down(&reversed(a), b, LOW)),
        Op::LShr => circuit.shift_down(a, b, LOW),
        Op::AShr => circuit.shift_down(a, b, a[top]),
        Op::Eq => vec![circuit.equal(a, b)],
        Op::Ult => vec![circuit.less(a, b)],
        Op::Slt => vec![circuit.less(&[&a[..top], &[!a[top]]].concat(), &[&b[..top], &[!b[top]]].concat())],
        Op::Concat => [b, a].concat(),
    }
}

/// Asserts `root`, and gives the literal of each gate that it depends on.
fn add_clauses(sat: &mut impl SolverInterface, circuit: &Circuit, root: Wire) -> Vec<Option<Lit>> {
    let mut needed = vec![false; circuit.gates.len()];
    needed[root.gate()] = true;
    for (index, gate) in circuit.gates.iter().enumerate().rev() {
        match *gate {
            _ if !needed[index] => {}
            Gate::Low | Gate::Input => {}
            Gate::And(a, b) | Gate::Xor(a, b) => [a, b].iter().for_each(|wire| needed[wire.gate()] = true),
            Gate::Select(a, b, c) | Gate::Majority(a, b, c) => {
                [a, b, c].iter().for_each(|wire| needed[wire.gate()] = true);
            }
        }
    }
    let literals: Vec<Option<Lit>> =
        needed.iter().map(|&needed| needed.then(|| Lit::new(sat.new_var_default(), true))).collect();
    let literal = |wire: Wire| literals[wire.gate()].expect("the gate is needed") ^ wire.is_inverted();
    let mut buffer = Vec::new();
    let mut add = |clauses: &[&[Lit]]| {
        for clause in clauses {
            buffer.clear();
            buffer.extend_from_slice(clause);
            sat.add_clause_reuse(&mut buffer);
        }
    };
    for (gate, out) in circuit.gates.iter().zip(&literals).filter_map(|(gate, out)| Some((gate, (*out)?))) {
        match *gate {
            Gate::Input => {}
            Gate::Low => add(&[&[!out]]),
            Gate::And(a, b) => {
                let [a, b] = [a, b].map(literal);
                add(&[&[!out, a], &[!out, b], &[out, !a, !b]]);
            }
            Gate::Xor(a, b) => {
                let [a, b] = [a, b].map(literal);
                add(&[&[!out, a, b], &[!out, !a, !b], &[out, !a, b], &[out, a, !b]]);
            }
            Gate::Select(c, a, b) => {
                let [c, a, b] = [c, a, b].map(literal);
                add(&[&[!c, !a, out], &[!c, a, !out], &[c, !b, out], &[c, b, !out], &[!a, !b, out], &[a, b, !out]]);
            }
            Gate::Majority(a, b, c) => {
                let [a, b, c] = [a, b, c].map(literal);
                [(a, b), (a, c), (b, c)].into_iter().for_each(|(x, y)| add(&[&[!x, !y, out], &[x, y, !out]]));
            }
        }
    }
    add(&[&[literal(root)]]);
    literals
}
