//! z3 as a back end: one process a query, spoken to in SMT-LIB. Terms of one bit are Booleans there.

use std::fmt::Write as _;
use std::path::Path;
use std::time::Instant;

use llvet_process::{Process, Termination};
use llvet_semantics::Bits;

use super::{Answer, Unknown};
use crate::term::{Model, Node, Op, Term};

const MEGABYTES: u32 = 2048;

/// `terms` are those within `formula`, operands first. None applies an oracle.
pub fn solve(program: &Path, formula: Term, terms: &[Term], deadline: Instant) -> Answer {
    let variables: Vec<Term> = terms.iter().copied().filter(|term| term.is_variable()).collect();
    let reply = converse(program, &script(formula, terms, &variables), deadline)?;
    match reply.lines().next().unwrap_or("").trim() {
        "unsat" => Ok(None),
        "unknown" | "timeout" => Err(Unknown::Timeout),
        "sat" => {
            let values = reply.split(|c: char| c.is_whitespace() || c == ')').filter_map(literal);
            let values = variables.iter().zip(values).map(|(&term, bits)| (term, bits.resize(term.width())));
            Ok(Some(Model { variables: values.collect(), ..Model::default() }))
        }
        "" => Err(Unknown::Failed("z3 stopped without an answer".to_owned())),
        line => Err(Unknown::Failed(format!("z3 said: {line}"))),
    }
}

fn converse(program: &Path, script: &str, deadline: Instant) -> Result<String, Unknown> {
    let left = deadline.checked_duration_since(Instant::now()).ok_or(Unknown::Timeout)?;
    // z3's own limit ends it even if this process is killed.
    let limits = [format!("-T:{}", left.as_secs().min(1 << 20) + 2), format!("-memory:{MEGABYTES}")];
    let process = Process::new(program).args(["-in", "-smt2"]).args(limits).input(script.as_bytes()).timeout(left);
    let finished = process.run().map_err(|failure| Unknown::Failed(failure.to_string()))?;
    match finished.end {
        Termination::Stopped => Err(Unknown::Timeout),
        _ => Ok(String::from_utf8_lossy(&finished.stdout).into_owned()),
    }
}

fn literal(word: &str) -> Option<Bits> {
    let (digits, size) = match word {
        "true" => ("1", 1),
        "false" => ("0", 1),
        _ => word.strip_prefix("#b").map(|digits| (digits, 1)).or_else(|| Some((word.strip_prefix("#x")?, 4)))?,
    };
    let chunks = digits.as_bytes().rchunks(64 / size);
    let words = chunks.map(|chunk| u64::from_str_radix(str::from_utf8(chunk).ok()?, 1 << size).ok());
    Some(Bits::from_words((digits.len() * size) as u32, words.collect::<Option<Vec<_>>>()?.into_iter()))
}

fn script(formula: Term, terms: &[Term], variables: &[Term]) -> String {
    let mut text = "(set-logic QF_BV)\n".to_owned();
    for &variable in variables {
        let sort = if variable.width() == 1 { "Bool".to_owned() } else { format!("(_ BitVec {})", variable.width()) };
        let _ = writeln!(text, "(declare-const {} {sort})", name(variable));
    }
    // Nested `let`s are read in linear time, which `define-fun`s are not.
    text.push_str("(assert\n");
    for &term in terms.iter().filter(|term| !term.is_variable()) {
        let _ = writeln!(text, "(let (({} {}))", name(term), expression(term));
    }
    let _ = writeln!(text, "{}{})\n(check-sat)", name(formula), ")".repeat(terms.len() - variables.len()));
    let names: Vec<String> = variables.iter().map(|&variable| name(variable)).collect();
    let _ = writeln!(text, "(get-value ({}))", names.join(" "));
    text
}

fn name(term: Term) -> String {
    format!("t{}", term.index())
}

/// The term where a bit vector is needed.
fn vector(term: Term) -> String {
    if term.width() == 1 { format!("(ite {} #b1 #b0)", name(term)) } else { name(term) }
}

fn expression(term: Term) -> String {
    let width = term.width();
    let text = match term.node() {
        Node::Variable(_) | Node::Apply(..) => return name(term),
        Node::Ite(c, a, b) => return format!("(ite {} {} {})", name(c), name(a), name(b)),
        Node::Not(a) if width == 1 => return format!("(not {})", name(a)),
        Node::Binary(Op::And, a, b) if width == 1 => return format!("(and {} {})", name(a), name(b)),
        Node::Binary(Op::Xor, a, b) if width == 1 => return format!("(xor {} {})", name(a), name(b)),
        Node::Constant(_) => format!("(_ bv{} {width})", term.value().expect("a constant has a value").decimal(false)),
        Node::Not(a) => format!("(bvnot {})", name(a)),
        Node::Extract(a, low) => format!("((_ extract {} {low}) {})", low + width - 1, name(a)),
        Node::SignExtend(a) => format!("((_ sign_extend {}) {})", width - a.width(), vector(a)),
        Node::Binary(op, a, b) => {
            let text = format!("({} {} {})", operator(op), vector(a), vector(b));
            if matches!(op, Op::Eq | Op::Ult | Op::Slt) {
                return text;
            }
            text
        }
    };
    if width == 1 { format!("(= {text} #b1)") } else { text }
}

fn operator(op: Op) -> &'static str {
    match op {
        Op::And => "bvand",
        Op::Xor => "bvxor",
        Op::Add => "bvadd",
        Op::Sub => "bvsub",
        Op::Mul => "bvmul",
        Op::UDiv => "bvudiv",
        Op::URem => "bvurem",
        Op::Shl => "bvshl",
        Op::LShr => "bvlshr",
        Op::AShr => "bvashr",
        Op::Eq => "=",
        Op::Ult => "bvult",
        Op::Slt => "bvslt",
        Op::Concat => "concat",
    }
}
