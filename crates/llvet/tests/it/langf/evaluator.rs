//! Evaluates a program directly, on untagged integers and counted references.

use std::cell::RefCell;
use std::rc::Rc;

use super::Ending;
use super::tree::{Atom, Exit, Operator, Tree};

/// The most `let`s and bytes of strings that a program may take.
const BUDGET: usize = 30_000;

#[derive(Clone)]
enum Value {
    Integer(i64),
    String(Rc<[u8]>),
    Tuple(Rc<[Value]>),
    Reference(Rc<RefCell<Value>>),
    Label(usize),
}

enum Halt {
    Exit(i32),
    Failure(String),
    OverBudget,
}

struct Evaluator<'a> {
    tree: &'a Tree,
    stdout: Vec<u8>,
    spent: usize,
}

/// How the program ends, unless it runs for too long.
pub(super) fn evaluate(tree: &Tree) -> Option<Ending> {
    let mut evaluator = Evaluator { tree, stdout: Vec::new(), spent: 0 };
    let (status, stderr) = match evaluator.call(Value::Label(0), Vec::new()) {
        Ok(_) => (0, String::new()),
        Err(Halt::Exit(status)) => (status, String::new()),
        Err(Halt::Failure(why)) => (1, format!("failure: {why}\n")),
        Err(Halt::OverBudget) => return None,
    };
    Some(Ending { status, stdout: evaluator.stdout, stderr })
}

fn wrap(number: i128) -> Value {
    Value::Integer(((number + (1 << 62)).rem_euclid(1 << 63) - (1 << 62)) as i64)
}

fn is_identical(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Integer(a), Value::Integer(b)) => a == b,
        (Value::Label(a), Value::Label(b)) => a == b,
        (Value::Tuple(a), Value::Tuple(b)) => Rc::ptr_eq(a, b),
        (Value::Reference(a), Value::Reference(b)) => Rc::ptr_eq(a, b),
        (Value::String(_), Value::String(_)) => panic!("the generator compared two strings"),
        _ => false,
    }
}

fn value_of(atom: &Atom, variables: &[Value]) -> Value {
    match atom {
        Atom::Variable(index) => variables[*index].clone(),
        Atom::Integer(number) => Value::Integer(*number),
        Atom::String(bytes) => Value::String(bytes[..].into()),
        Atom::Label(function) => Value::Label(*function),
    }
}

fn values_of(atoms: &[Atom], variables: &[Value]) -> Vec<Value> {
    atoms.iter().map(|atom| value_of(atom, variables)).collect()
}

impl Evaluator<'_> {
    fn spend(&mut self, amount: usize) -> Result<(), Halt> {
        self.spent += amount;
        if self.spent > BUDGET { Err(Halt::OverBudget) } else { Ok(()) }
    }

    fn call(&mut self, callee: Value, mut variables: Vec<Value>) -> Result<Value, Halt> {
        let Value::Label(function) = callee else { panic!("the generator called something else than a label") };
        let fragments = &self.tree.0[function];
        let mut fragment = &fragments[0];
        loop {
            assert_eq!(variables.len(), fragment.params);
            self.spend(1 + fragment.lets.len())?;
            for (operator, args) in &fragment.lets {
                let args = values_of(args, &variables);
                variables.push(match (operator, &args[..]) {
                    (Operator::Copy, [value]) => value.clone(),
                    (Operator::Alloc, fields) => Value::Tuple(fields.into()),
                    (Operator::Select(index), [Value::Tuple(fields)]) => fields[*index].clone(),
                    (Operator::Named(name), args) => self.primitive(name, args)?,
                    (Operator::Call(callee), _) => self.call(value_of(callee, &variables), args)?,
                    _ => panic!("the generator selected from something else than a tuple"),
                });
            }
            let jump = match &fragment.exit {
                Exit::Ret(atom) => return Ok(value_of(atom, &variables)),
                Exit::Apply(callee, args) => {
                    return self.call(value_of(callee, &variables), values_of(args, &variables));
                }
                Exit::Goto(jump) => jump,
                Exit::If(test, yes, _) if matches!(value_of(test, &variables), Value::Integer(1)) => yes,
                Exit::If(_, _, no) => no,
            };
            (fragment, variables) = (&fragments[jump.0], values_of(&jump.1, &variables));
        }
    }

    fn primitive(&mut self, name: &str, args: &[Value]) -> Result<Value, Halt> {
        use Value::{Integer, Reference, String as Text};
        let (truth, wide) = (|holds: bool| Integer(holds.into()), |number: &i64| i128::from(*number));
        Ok(match (name, args) {
            ("IntAdd", [Integer(a), Integer(b)]) => wrap(wide(a) + wide(b)),
            ("IntSub", [Integer(a), Integer(b)]) => wrap(wide(a) - wide(b)),
            ("IntMul", [Integer(a), Integer(b)]) => wrap(wide(a) * wide(b)),
            ("IntNeg", [Integer(a)]) => wrap(-wide(a)),
            ("IntDiv" | "IntMod", [_, Integer(0)]) => return Err(Halt::Failure("division by zero".into())),
            ("IntDiv", [Integer(a), Integer(b)]) => wrap(wide(a) / wide(b)),
            ("IntMod", [Integer(a), Integer(b)]) => wrap(wide(a) % wide(b)),
            ("IntLt", [Integer(a), Integer(b)]) => truth(a < b),
            ("IntLte", [Integer(a), Integer(b)]) => truth(a <= b),
            ("UIntLt", [Integer(a), Integer(b)]) => truth((*a as u64) < *b as u64),
            ("IntEq", [a, b]) => truth(is_identical(a, b)),
            ("IntNEq", [a, b]) => truth(!is_identical(a, b)),
            ("Boxed", [value]) => truth(!matches!(value, Integer(_))),
            ("StrSize", [Text(bytes)]) => Integer(bytes.len() as i64),
            ("StrSub", [Text(bytes), Integer(index)]) => match bytes.get(*index as usize) {
                Some(&byte) => Integer(byte.into()),
                None => return Err(Halt::Failure("index out of range".into())),
            },
            ("RefNew", [value]) => Reference(Rc::new(RefCell::new(value.clone()))),
            ("RefDeref", [Reference(cell)]) => cell.borrow().clone(),
            ("RefAssign", [Reference(cell), value]) => {
                cell.replace(value.clone());
                Integer(0)
            }
            ("print", [Text(bytes)]) => {
                self.stdout.extend_from_slice(bytes);
                Integer(0)
            }
            ("concat", [Text(a), Text(b)]) => {
                self.spend((a.len() + b.len()) / 8).map(|()| Text([&a[..], b].concat().into()))?
            }
            ("intToString", [Integer(number)]) => Text(number.to_string().as_bytes().into()),
            ("chr", [Integer(number)]) => Text([*number as u8].into()),
            ("arguments", []) => Integer(0),
            ("exit", [Integer(status)]) => return Err(Halt::Exit((*status as u8).into())),
            ("fail", [Text(why)]) => return Err(Halt::Failure(String::from_utf8_lossy(why).into())),
            _ => panic!("the generator misused {name}"),
        })
    }
}
