//! A compiler for a tiny language of integer expressions, which prints the IR and runs it.
//!
//! ```text
//! cargo run --example calc -- '(def fact (n) (if (< n 2) 1 (* n (fact (- n 1)))))  (print (fact 20))'
//! ```
//!
//! An expression is a number, a variable, `(+ a b)` and likewise `- * / <`, `(if test yes no)`, `(let x value body)`,
//! `(def f (x ...) body)` or a call. Overflow and division by zero are undefined, as in C, so the run reports them.

use std::collections::HashMap;

use llvet::{
    BinaryOp, Builder, CastOp, Datum, Flag, Function, IntPredicate, Linkage, Outcome, Runner, Signature, Type, Value,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Scope<'a> = HashMap<&'a str, Value>;

/// A word, or else a list.
struct Tree<'a>(&'a str, Vec<Tree<'a>>);

/// The trees up to the next `)` that has no `(`.
fn parse<'a>(words: &mut impl Iterator<Item = &'a str>) -> Vec<Tree<'a>> {
    let mut trees = Vec::new();
    while let Some(word) = words.next().filter(|&word| word != ")") {
        trees.push(if word == "(" { Tree("", parse(words)) } else { Tree(word, Vec::new()) });
    }
    trees
}

struct Compiler<'a> {
    b: Builder,
    functions: HashMap<&'a str, Function>,
}

impl<'a> Compiler<'a> {
    fn declare(&mut self, name: &'a str, arity: usize) -> Result<Function> {
        let function = self.b.function(name, &Signature::new(Type::I64, &vec![Type::I64; arity]), Linkage::External)?;
        self.functions.insert(name, function);
        Ok(function)
    }

    fn define(&mut self, name: &'a str, params: &[Tree<'a>], body: &[Tree<'a>]) -> Result<Value> {
        let (function, outer) = (self.declare(name, params.len())?, self.b.current_block());
        let scope = params.iter().map(|param| param.0).zip(self.b.params(function)?).collect();
        let entry = self.b.block(function, "entry")?;
        self.b.switch_to(entry)?;
        let last = body.iter().try_fold(Value::zero(Type::I64), |_, tree| self.compile(tree, function, &scope))?;
        self.b.ret(last)?;
        self.b.switch_to(outer.unwrap_or(entry))?;
        Ok(Value::zero(Type::I64))
    }

    fn compile(&mut self, tree: &Tree<'a>, function: Function, scope: &Scope<'a>) -> Result<Value> {
        let Some((Tree(head, _), rest)) = tree.1.split_first() else {
            let number = tree.0.parse().ok().map(|number| Value::int(Type::I64, number));
            return Ok(number.or(scope.get(tree.0).copied()).ok_or(format!("`{}` is not defined", tree.0))?);
        };
        match (*head, rest) {
            ("def", [name, params, body @ ..]) => return self.define(name.0, &params.1, body),
            ("let", [name, value, body]) => {
                let mut inner = scope.clone();
                inner.insert(name.0, self.compile(value, function, scope)?);
                return self.compile(body, function, &inner);
            }
            ("if", [test, yes, no]) => {
                let test = self.compile(test, function, scope)?;
                let test = self.b.icmp(IntPredicate::Ne, test, Value::zero(Type::I64))?;
                let [if_true, if_false, join] = ["yes", "no", "join"].map(|name| self.b.block(function, name));
                let (arms, join) = ([(yes, if_true?), (no, if_false?)], join?);
                self.b.cond_br(test, arms[0].1, arms[1].1)?;
                let result = self.b.phi(join, Type::I64)?;
                for (arm, block) in arms {
                    self.b.switch_to(block)?;
                    let value = self.compile(arm, function, scope)?;
                    // The arm may have ended in another block than it began in.
                    self.b.add_incoming(result, value, self.b.current_block().unwrap_or(block))?;
                    self.b.br(join)?;
                }
                return Ok(self.b.switch_to(join).map(|()| result)?);
            }
            _ => {}
        }
        let args = rest.iter().map(|arg| self.compile(arg, function, scope)).collect::<Result<Vec<_>>>()?;
        let mut exact = |op, x, y| self.b.binary(op, x, y).and_then(|it| self.b.add_flag(it, Flag::Nsw).map(|()| it));
        Ok(match (*head, &args[..]) {
            ("+", &[x, y]) => exact(BinaryOp::Add, x, y)?,
            ("-", &[x, y]) => exact(BinaryOp::Sub, x, y)?,
            ("*", &[x, y]) => exact(BinaryOp::Mul, x, y)?,
            ("/", &[x, y]) => self.b.binary(BinaryOp::SDiv, x, y)?,
            ("<", &[x, y]) => {
                self.b.icmp(IntPredicate::Slt, x, y).and_then(|it| self.b.cast(CastOp::ZExt, it, Type::I64))?
            }
            _ => self.b.call(*self.functions.get(head).ok_or(format!("there is no function `{head}`"))?, &args)?,
        })
    }
}

fn main() -> Result<()> {
    let text = std::env::args().nth(1).ok_or("usage: calc PROGRAM")?.replace('(', " ( ").replace(')', " ) ");
    let mut compiler = Compiler { b: Builder::new(), functions: HashMap::new() };
    compiler.declare("print", 1)?;
    compiler.define("program", &[], &parse(&mut text.split_whitespace()))?;
    let module = compiler.b.finish()?;
    println!("{module}");
    let runner = Runner::new().entry("program", &[]).function("print", |call| {
        println!("{}", call.int(0)?);
        Ok(Datum::Int(0))
    });
    match runner.run(&module)?.outcome {
        Outcome::Exit(_) => Ok(()),
        Outcome::Undefined(fault) => Err(fault.into()),
        other => Err(format!("{other:?}").into()),
    }
}
