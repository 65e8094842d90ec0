//! Makes programs that are well typed and end.
//!
//! A function calls only later ones. The first variable of every fragment is a countdown, which each jump passes on
//! less one; a jump goes backwards only while that is positive.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

use super::tree::{Atom, Exit, Fragment, Jump, Operator, Tree};

const FUNCTIONS: usize = 7;
const EDGES: [i64; 8] = [0, 1, -1, 255, 1 << 31, i64::MAX >> 1, i64::MIN >> 1, (i64::MIN >> 1) + 1];

#[derive(Clone, PartialEq)]
enum Type {
    Integer,
    Boolean,
    String,
    Tuple(Vec<Type>),
    Reference(Box<Type>),
    /// This function, or a later one with the same signature.
    Label(usize),
}

struct Generator {
    random: Xoshiro256PlusPlus,
    /// The parameters after the countdown, and the result.
    signatures: Vec<(Vec<Type>, Type)>,
    function: usize,
    variables: Vec<Type>,
    lets: Vec<(Operator, Vec<Atom>)>,
}

pub fn generate(seed: u64) -> Tree {
    let (random, signatures) = (Xoshiro256PlusPlus::seed_from_u64(seed), vec![(Vec::new(), Type::Integer); FUNCTIONS]);
    let mut generator = Generator { random, signatures, function: 0, variables: Vec::new(), lets: Vec::new() };
    for index in (1..FUNCTIONS).rev() {
        generator.function = index;
        generator.signatures[index] = match generator.signatures.get(index + 1).cloned() {
            Some(next) if generator.below(3) == 0 => next,
            _ => (generator.types(10, 2), generator.any_type(2)),
        };
    }
    Tree((0..FUNCTIONS).map(|index| generator.function(index)).collect())
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        (self.random.next_u64() % bound as u64) as usize
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> Option<T> {
        (!options.is_empty()).then(|| options[self.below(options.len())].clone())
    }

    fn later_function(&mut self) -> Option<usize> {
        self.pick(&Vec::from_iter(self.function + 1..FUNCTIONS))
    }

    fn any_type(&mut self, depth: usize) -> Type {
        match self.below(if depth == 0 { 4 } else { 8 }) {
            0 | 1 => Type::Integer,
            2 => Type::Boolean,
            3 => Type::String,
            4 | 5 => Type::Tuple([vec![self.any_type(depth - 1)], self.types(4, depth - 1)].concat()),
            6 => Type::Reference(Box::new(self.any_type(depth - 1))),
            _ => self.later_function().map_or(Type::Integer, Type::Label),
        }
    }

    fn types(&mut self, bound: usize, depth: usize) -> Vec<Type> {
        (0..self.below(bound)).map(|_| self.any_type(depth)).collect()
    }

    fn function(&mut self, index: usize) -> Vec<Fragment> {
        self.function = index;
        let mut params = vec![self.signatures[index].0.clone()];
        params.extend((0..self.below(5)).map(|_| self.types(6, 2)));
        (0..params.len()).map(|number| self.fragment(number, &params)).collect()
    }

    fn fragment(&mut self, number: usize, params: &[Vec<Type>]) -> Fragment {
        self.variables.clear();
        if (self.function, number) == (0, 0) {
            self.bind(Type::Integer, Operator::Copy, vec![Atom::Integer(3)]);
        } else {
            self.variables = [&[Type::Integer], &params[number][..]].concat();
        }
        // A long fragment has so many live variables that they are spilled.
        let most = if self.below(12) == 0 { 200 } else { 8 };
        (0..2 + self.below(most)).for_each(|_| self.statement());
        let exit = self.exit(number, params);
        Fragment { params: self.variables.len() - self.lets.len(), lets: std::mem::take(&mut self.lets), exit }
    }

    fn exit(&mut self, number: usize, params: &[Vec<Type>]) -> Exit {
        let result = self.signatures[self.function].1.clone();
        if number + 1 == params.len() || self.below(8) == 0 {
            return match self.later_function().filter(|&it| self.function == 0 || self.signatures[it].1 == result) {
                Some(callee) => Exit::Apply(self.value(&Type::Label(callee)), self.arguments(callee)),
                None => Exit::Ret(self.value(&result)),
            };
        }
        let countdown = self.named(Type::Integer, "IntSub", vec![Atom::Variable(0), Atom::Integer(1)]);
        let jump = |generator: &mut Self, targets: std::ops::Range<usize>| {
            let target = targets.start + generator.below(targets.len());
            Jump(target, [vec![countdown.clone()], generator.values(&params[target])].concat())
        };
        let onward = jump(self, number + 1..params.len());
        match self.below(4) {
            0 => Exit::Goto(onward),
            1 | 2 if number > 0 => {
                let again = self.named(Type::Boolean, "IntLt", vec![Atom::Integer(0), Atom::Variable(0)]);
                Exit::If(again, jump(self, 1..number + 1), onward)
            }
            _ => Exit::If(self.value(&Type::Boolean), jump(self, number + 1..params.len()), onward),
        }
    }

    fn bind(&mut self, ty: Type, operator: Operator, args: Vec<Atom>) -> Atom {
        self.variables.push(ty);
        self.lets.push((operator, args));
        Atom::Variable(self.variables.len() - 1)
    }

    fn named(&mut self, ty: Type, name: &'static str, args: Vec<Atom>) -> Atom {
        self.bind(ty, Operator::Named(name), args)
    }

    /// One of `names`, applied to values of these types.
    fn apply(&mut self, ty: &Type, names: &[&'static str], params: &[Type]) -> Atom {
        let (name, args) = (self.pick(names).unwrap(), self.values(params));
        self.named(ty.clone(), name, args)
    }

    fn any_variable(&mut self) -> (Atom, Type) {
        let index = self.below(self.variables.len());
        (Atom::Variable(index), self.variables[index].clone())
    }

    fn arguments(&mut self, callee: usize) -> Vec<Atom> {
        [vec![Atom::Integer(self.below(5) as i64)], self.values(&self.signatures[callee].0.clone())].concat()
    }

    fn statement(&mut self) {
        let (variable, ty) = self.any_variable();
        match (self.below(8), self.later_function(), &ty) {
            (0, ..) if self.below(400) == 0 => _ = self.apply(&Type::Integer, &["exit"], &[Type::Integer]),
            (0, ..) if self.below(400) == 0 => _ = self.apply(&Type::Integer, &["fail"], &[Type::String]),
            (0, ..) => _ = self.bind(ty, Operator::Copy, vec![variable]),
            (1 | 2, Some(callee), _) => {
                let (label, args) = (self.value(&Type::Label(callee)), self.arguments(callee));
                self.bind(self.signatures[callee].1.clone(), Operator::Call(label), args);
            }
            (3 | 4, _, Type::Reference(inner)) => {
                let contents = self.value(inner);
                self.named(Type::Integer, "RefAssign", vec![variable, contents]);
            }
            (3..6, ..) => {
                let ty = self.any_type(2);
                self.new_value(&ty);
            }
            _ => self.show(variable, &ty),
        }
    }

    /// Prints all that a value holds.
    fn show(&mut self, value: Atom, ty: &Type) {
        let (ty, operator, args) = match ty {
            Type::String => return drop(self.named(Type::Integer, "print", vec![value])),
            Type::Tuple(fields) => {
                for (index, field) in fields.iter().enumerate() {
                    let contents = self.bind(field.clone(), Operator::Select(index), vec![value.clone()]);
                    self.show(contents, field);
                }
                return;
            }
            Type::Integer | Type::Boolean => (&Type::String, Operator::Named("intToString"), vec![value]),
            Type::Reference(inner) => (&**inner, Operator::Named("RefDeref"), vec![value]),
            Type::Label(function) => (&Type::Boolean, Operator::Named("IntEq"), vec![value, Atom::Label(*function)]),
        };
        let simpler = self.bind(ty.clone(), operator, args);
        self.show(simpler, ty);
    }

    fn values(&mut self, types: &[Type]) -> Vec<Atom> {
        types.iter().map(|ty| self.value(ty)).collect()
    }

    fn value(&mut self, ty: &Type) -> Atom {
        let fits = |its: &Type| its == ty || (its, ty) == (&Type::Boolean, &Type::Integer);
        let candidates = Vec::from_iter((0..self.variables.len()).filter(|&index| fits(&self.variables[index])));
        self.pick(&candidates).filter(|_| self.below(4) != 0).map_or_else(|| self.new_value(ty), Atom::Variable)
    }

    fn new_value(&mut self, ty: &Type) -> Atom {
        use Type::{Boolean, Integer, String};
        match (ty, self.below(10)) {
            (Integer, 0) => Atom::Integer(self.pick(&EDGES).unwrap()),
            (Integer, 1) => Atom::Integer(self.random.next_u64() as i64 >> (1 + self.below(62))),
            (Integer, 2) => self.apply(ty, &["IntNeg"], &[Integer]),
            (Integer, 3) => self.apply(ty, &["StrSize"], &[String]),
            (Integer, 4) if self.below(40) == 0 => self.apply(ty, &["StrSub"], &[String, Integer]),
            (Integer, 4) => {
                let letter = self.apply(&String, &["chr"], &[Integer]);
                let parts = vec![letter, self.value(&String)];
                let text = self.named(String, "concat", parts);
                let size = self.named(Integer, "StrSize", vec![text.clone()]);
                let last = self.named(Integer, "IntSub", vec![size, Atom::Integer(1)]);
                self.named(Integer, "StrSub", vec![text, last])
            }
            (Integer, 5) if self.below(20) == 0 => self.apply(ty, &["IntDiv", "IntMod"], &[Integer, Integer]),
            (Integer, 5) => {
                // A divisor of zero is made one.
                let (dividend, any) = (self.value(ty), self.value(ty));
                let is_zero = self.named(Boolean, "IntEq", vec![any.clone(), Atom::Integer(0)]);
                let (divisor, name) =
                    (self.named(Integer, "IntAdd", vec![any, is_zero]), self.pick(&["IntDiv", "IntMod"]));
                self.named(Integer, name.unwrap(), vec![dividend, divisor])
            }
            (Integer, _) => self.apply(ty, &["IntAdd", "IntSub", "IntMul"], &[Integer, Integer]),
            (Boolean, 0) => Atom::Integer(self.below(2) as i64),
            (Boolean, 1) if self.below(4) == 0 => self.apply(ty, &["arguments"], &[]),
            (Boolean, 1..5) => {
                match (self.any_variable(), self.any_variable(), self.pick(&["IntEq", "IntNEq"]).unwrap()) {
                    ((value, String), ..) => self.named(Boolean, "Boxed", vec![value]),
                    ((a, _), (b, _), name) => self.named(Boolean, name, vec![a, b]),
                }
            }
            (Boolean, 5) => {
                let (value, _) = self.any_variable();
                self.named(Boolean, "Boxed", vec![value])
            }
            (Boolean, _) => self.apply(ty, &["IntLt", "IntLte", "UIntLt"], &[Integer, Integer]),
            (String, 0..4) => Atom::String((0..self.below(12)).map(|_| self.below(256) as u8).collect()),
            (String, 4..7) => self.apply(ty, &["concat"], &[String, String]),
            (String, _) => self.apply(ty, &["intToString", "chr"], &[Integer]),
            (Type::Tuple(fields), _) => {
                let fields = self.values(fields);
                self.bind(ty.clone(), Operator::Alloc, fields)
            }
            (Type::Reference(inner), _) => self.apply(ty, &["RefNew"], std::slice::from_ref(inner)),
            (&Type::Label(first), choice) => {
                let alike =
                    Vec::from_iter((first..FUNCTIONS).filter(|&it| self.signatures[it] == self.signatures[first]));
                let label = Atom::Label(self.pick(&alike).unwrap());
                if choice < 6 { label } else { self.bind(ty.clone(), Operator::Copy, vec![label]) }
            }
        }
    }
}
