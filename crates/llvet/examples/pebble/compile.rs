//! Translates Pebble to LLVM IR. Its exceptions are C++'s, of the type `long`.

use std::collections::HashMap;
use std::rc::Rc;

use llvet::{
    BinaryOp, Block, Builder, CastOp, Clause, Flag, Function, IntPredicate, Linkage, Metadata, Module, Signature, Type,
    Value, Variable,
};

use super::abi::{Abi, stack_slot};
use super::syntax::{self, Body, Expression, Item, Operation, Result, Statement, Token};
use super::types::{Kind, Ty, Types};

type Functions<'a> = HashMap<&'a str, (Function, Rc<Abi<'a>>)>;

/// Compiles `source`, which was read from `path`.
pub fn compile(path: &str, source: &str) -> Result<Module> {
    let (items, mut b) = (syntax::parse(source)?, Builder::new());
    b.set_target("x86_64-pc-linux-gnu", "")?;
    b.set_source_filename(path);
    let file = b.debug_file(path, "")?;
    b.compile_unit(file, "DW_LANG_C", "pebble")?;

    // Every function is declared before any is defined, so that they can call each other.
    let (mut types, mut functions) = (Types::new(&mut b)?, Functions::new());
    for item in &items {
        match item {
            Item::Struct(name, fields) => types.define_struct(&mut b, *name, fields)?,
            Item::Function(header, params, _) => {
                b.set_location(header.name.line, header.name.column);
                let params = params.iter().map(|param| types.get(param.ty)).collect::<Result<_>>()?;
                let abi = Abi::new(types.get(header.ty)?, params);
                let signature = abi.signature(&mut b)?;
                let function = b.function(header.name.text, &signature, Linkage::External)?;
                functions.insert(header.name.text, (function, Rc::new(abi)));
            }
        }
    }
    for item in &items {
        if let Item::Function(header, params, Some(body)) = item {
            let (function, abi) = functions[header.name.text].clone();
            let (variables, handler) = (Vec::new(), None);
            let mut definition =
                Definition { b: &mut b, types: &types, functions: &functions, function, abi, variables, handler };
            definition.define(header.name, params, body, file)?;
        }
    }
    Ok(b.finish()?)
}

/// The state of translating one function.
struct Definition<'a, 'm> {
    b: &'m mut Builder,
    types: &'m Types<'a>,
    functions: &'m Functions<'a>,
    function: Function,
    abi: Rc<Abi<'a>>,
    /// The name, address and type of each variable in scope, innermost last.
    variables: Vec<(&'a str, Value, Ty<'a>)>,
    /// The landing pad of the innermost `try`.
    handler: Option<Block>,
}

impl<'a> Definition<'a, '_> {
    fn at(&mut self, token: Token) {
        self.b.set_location(token.line, token.column);
    }

    fn block(&mut self, name: &str) -> Result<Block> {
        Ok(self.b.block(self.function, name)?)
    }

    fn define(&mut self, name: Token, params: &[syntax::Typed<'a>], body: &Body<'a>, file: Metadata) -> Result {
        let abi = self.abi.clone();
        let types: Vec<_> = [&abi.result].into_iter().chain(&abi.params).map(|ty| Some(ty.debug)).collect();
        self.at(name);
        self.b.subprogram(self.function, name.text, file, &types)?;
        let entry = self.block("entry")?;
        self.b.switch_to(entry)?;
        // With no line, this is part of the prologue, and a debugger stops after it.
        self.b.set_location(0, 0);
        let received = self.b.params(self.function)?;
        let values = abi.receive_arguments(self.b, &received)?;
        for (index, ((param, value), ty)) in (0..).zip(params.iter().zip(values).zip(&abi.params)) {
            self.declare(param.name, value, ty.clone(), Some(index))?;
        }
        self.statements(body)?;
        // To end without `return` is undefined.
        Ok(self.b.unreachable()?)
    }

    fn declare(&mut self, name: Token<'a>, value: Value, ty: Ty<'a>, param: Option<u16>) -> Result {
        let address = stack_slot(self.b, ty.llvm)?;
        self.b.set_name(address, name.text)?;
        self.b.store(value, address)?;
        self.at(name);
        let variable = self.b.local_variable(name.text, ty.debug, param)?;
        self.b.debug_declare(address, variable)?;
        self.b.set_location(0, 0);
        self.variables.push((name.text, address, ty));
        Ok(())
    }

    fn variable(&self, name: Token) -> Result<(Value, Ty<'a>)> {
        let found = self.variables.iter().rev().find(|variable| variable.0 == name.text);
        found.map(|(_, address, ty)| (*address, ty.clone())).ok_or_else(|| name.error("is not a variable"))
    }

    fn statements(&mut self, body: &Body<'a>) -> Result {
        body.statements.iter().try_for_each(|(first, statement)| self.statement(*first, statement))?;
        self.at(body.close);
        Ok(())
    }

    /// Fills `start` with `body`, in a scope of its own that may begin with a caught exception, and goes on to `next`.
    fn scoped(&mut self, start: Block, caught: Option<(Token<'a>, Value)>, body: &Body<'a>, next: Block) -> Result {
        self.b.switch_to(start)?;
        self.at(body.open);
        let (outer, inner, count) = (self.b.scope()?, self.b.lexical_block()?, self.variables.len());
        self.b.set_scope(inner)?;
        if let Some((name, value)) = caught {
            self.declare(name, value, self.types.i64(), None)?;
        }
        self.statements(body)?;
        self.b.br(next)?;
        self.variables.truncate(count);
        self.b.set_scope(outer)?;
        Ok(self.b.switch_to(next)?)
    }

    fn statement(&mut self, first: Token<'a>, statement: &Statement<'a>) -> Result {
        match statement {
            Statement::Let(variable, initial) => {
                let ty = self.types.get(variable.ty)?;
                let value = self.value(initial, &ty, first)?;
                self.declare(variable.name, value, ty, None)
            }
            Statement::Assign(expression) => {
                let (address, ty) = self.variable(first)?;
                let value = self.value(expression, &ty, first)?;
                Ok(self.b.store(value, address)?)
            }
            Statement::Print(expression) => {
                let args = [self.b.string("%ld\n"), self.value(expression, &self.types.i64(), first)?];
                let printf = self.runtime("printf", Signature::new(Type::I32, &[Type::PTR]).variadic())?;
                Ok(self.b.call(printf, &args).map(drop)?)
            }
            Statement::Return(expression) => {
                let (value, params) =
                    (self.value(expression, &self.abi.result.clone(), first)?, self.b.params(self.function)?);
                self.abi.pass_result(self.b, value, &params)?;
                self.start_dead_code()
            }
            Statement::Throw(expression) => {
                let value = self.value(expression, &self.types.i64(), first)?;
                self.throw(value)?;
                self.start_dead_code()
            }
            Statement::If(test, yes, no) => {
                let (if_true, next) = (self.block("then")?, self.block("next")?);
                let if_false = if no.is_some() { self.block("else")? } else { next };
                self.branch(test, first, if_true, if_false)?;
                self.scoped(if_true, None, yes, next)?;
                no.iter().try_for_each(|no| self.scoped(if_false, None, no, next))
            }
            Statement::While(test, body) => {
                let (head, again, next) = (self.block("while")?, self.block("do")?, self.block("next")?);
                self.at(first);
                self.b.br(head)?;
                self.b.switch_to(head)?;
                self.branch(test, first, again, next)?;
                self.scoped(again, None, body, head)?;
                Ok(self.b.switch_to(next)?)
            }
            Statement::Try(attempt, name, recovery) => {
                let (start, pad, next) = (self.block("try")?, self.block("pad")?, self.block("next")?);
                self.at(first);
                self.b.br(start)?;
                let outer = self.handler.replace(pad);
                self.scoped(start, None, attempt, next)?;
                self.handler = outer;
                self.at(*name);
                let (caught, value) = self.catch(pad)?;
                self.scoped(caught, Some((*name, value)), recovery, next)
            }
        }
    }

    /// What follows `return` or `throw` still needs a block.
    fn start_dead_code(&mut self) -> Result {
        let dead = self.block("dead")?;
        Ok(self.b.switch_to(dead)?)
    }

    fn branch(&mut self, test: &Expression<'a>, user: Token, if_true: Block, if_false: Block) -> Result {
        let test = self.value(test, &self.types.i64(), user)?;
        let holds = self.b.icmp(IntPredicate::Ne, test, Value::zero(Type::I64))?;
        Ok(self.b.cond_br(holds, if_true, if_false)?)
    }

    /// A function of the C or C++ library, declared at its first use.
    fn runtime(&mut self, name: &str, signature: Signature) -> Result<Function> {
        let known = self.b.walk().function(name);
        Ok(known.map_or_else(|| self.b.function(name, &signature, Linkage::External), Ok)?)
    }

    /// C++'s description of the type `long`.
    fn exception_type(&mut self) -> Result<Value> {
        let known = self.b.walk().global("_ZTIl");
        Ok(known.map_or_else(|| self.b.variable("_ZTIl", &Variable::external(Type::PTR).constant()), Ok)?)
    }

    /// A call of something that may throw.
    fn call(&mut self, callee: Function, args: &[Value]) -> Result<Value> {
        let Some(pad) = self.handler else { return Ok(self.b.call(callee, args)?) };
        let next = self.block("returned")?;
        let result = self.b.invoke(callee, args, next, pad)?;
        Ok(self.b.switch_to(next).map(|()| result)?)
    }

    fn throw(&mut self, value: Value) -> Result {
        let allocate = self.runtime("__cxa_allocate_exception", Signature::new(Type::PTR, &[Type::I64]))?;
        let throw = self.runtime("__cxa_throw", Signature::new(Type::VOID, &[Type::PTR; 3]))?;
        let (object, ty) = (self.b.call(allocate, &[Value::int(Type::I64, 8)])?, self.exception_type()?);
        self.b.store(value, object)?;
        self.call(throw, &[object, ty, Value::zero(Type::PTR)])?;
        Ok(self.b.unreachable()?)
    }

    /// Fills a landing pad. It gives the block where an exception of ours has been caught, and what was thrown.
    fn catch(&mut self, pad: Block) -> Result<(Block, Value)> {
        let routine = self.runtime("__gxx_personality_v0", Signature::new(Type::I32, &[]).variadic())?;
        let type_id = self.runtime("llvm.eh.typeid.for.p0", Signature::new(Type::I32, &[Type::PTR]))?;
        let begin = self.runtime("__cxa_begin_catch", Signature::new(Type::PTR, &[Type::PTR]))?;
        let end = self.runtime("__cxa_end_catch", Signature::new(Type::VOID, &[]))?;
        let (ty, ours, foreign) = (self.exception_type()?, self.block("catch")?, self.block("foreign")?);
        let b = &mut *self.b;
        b.set_personality(self.function, routine)?;
        b.switch_to(pad)?;
        let landed = b.landing_pad(&[Clause::Catch(ty)])?;
        // Once this is inlined into other code, that code's exceptions land here too.
        let (found, wanted) = (b.extract_value(landed, 1)?, b.call(type_id, &[ty])?);
        let is_ours = b.icmp(IntPredicate::Eq, found, wanted)?;
        b.cond_br(is_ours, ours, foreign)?;
        b.switch_to(foreign)?;
        b.resume(landed)?;

        b.switch_to(ours)?;
        let exception = b.extract_value(landed, 0)?;
        let object = b.call(begin, &[exception])?;
        let value = b.load(Type::I64, object)?;
        b.call(end, &[])?;
        Ok((ours, value))
    }

    /// The value of `expression` as a `wanted`, for `user`, whose location is current afterwards.
    fn value(&mut self, expression: &Expression<'a>, wanted: &Ty<'a>, user: Token) -> Result<Value> {
        let (value, found) = self.expression(expression)?;
        self.at(user);
        let op = match (&found.kind, &wanted.kind) {
            _ if found.llvm == wanted.llvm => return Ok(value),
            (Kind::Int { .. }, Kind::Int { .. }) if found.size > wanted.size => CastOp::Trunc,
            (Kind::Int { is_signed: true }, Kind::Int { .. }) => CastOp::SExt,
            (Kind::Int { is_signed: false }, Kind::Int { .. }) => CastOp::ZExt,
            _ => return Err(expression.0.error(&format!("is {}, not {}", found.name, wanted.name))),
        };
        Ok(self.b.cast(op, value, wanted.llvm)?)
    }

    fn arguments(&mut self, callee: Token, args: &[Expression<'a>], types: &[Ty<'a>]) -> Result<Vec<Value>> {
        if args.len() != types.len() {
            return Err(callee.error(&format!("takes {} arguments, not {}", types.len(), args.len())));
        }
        args.iter().zip(types).map(|(arg, ty)| self.value(arg, ty, callee)).collect()
    }

    fn expression(&mut self, &Expression(token, ref operation): &Expression<'a>) -> Result<(Value, Ty<'a>)> {
        self.at(token);
        match operation {
            Operation::Number(number) => Ok((Value::int(Type::I64, (*number).into()), self.types.i64())),
            Operation::Variable => {
                let (address, ty) = self.variable(token)?;
                Ok((self.b.load(ty.llvm, address)?, ty))
            }
            Operation::Field(whole) => {
                let (value, ty) = self.expression(whole)?;
                let fields = if let Kind::Struct(fields) = &ty.kind { &fields[..] } else { &[] };
                let index = fields.iter().position(|field| field.0 == token.text);
                let index = index.ok_or_else(|| token.error(&format!("is not a field of {}", ty.name)))?;
                Ok((self.b.extract_value(value, index as u32)?, fields[index].1.clone()))
            }
            Operation::Binary(operands) => {
                let i64 = self.types.i64();
                let (lhs, rhs) = (self.value(&operands[0], &i64, token)?, self.value(&operands[1], &i64, token)?);
                Ok((self.arithmetic(token.text, lhs, rhs)?, i64))
            }
            Operation::Call(args) => {
                let Some((callee, abi)) = self.functions.get(token.text) else { return self.construct(token, args) };
                let values = self.arguments(token, args, &abi.params)?;
                let args = abi.pass_arguments(self.b, &values)?;
                let call = self.call(*callee, &args)?;
                Ok((abi.receive_result(self.b, call, &args)?, abi.result.clone()))
            }
        }
    }

    fn construct(&mut self, name: Token<'a>, args: &[Expression<'a>]) -> Result<(Value, Ty<'a>)> {
        let unknown = || name.error("is neither a function nor a struct");
        let ty = self.types.get(name).map_err(|_| unknown())?;
        let Kind::Struct(fields) = &ty.kind else { return Err(unknown()) };
        let members = self.arguments(name, args, &Vec::from_iter(fields.iter().map(|field| field.1.clone())))?;
        let insert = |whole, (index, member)| self.b.insert_value(whole, member, index);
        Ok(((0..).zip(members).try_fold(Value::poison(ty.llvm), insert)?, ty.clone()))
    }

    fn arithmetic(&mut self, operator: &str, lhs: Value, rhs: Value) -> Result<Value> {
        let op = match operator {
            "+" => BinaryOp::Add,
            "-" => BinaryOp::Sub,
            "*" => BinaryOp::Mul,
            "/" => return Ok(self.b.binary(BinaryOp::SDiv, lhs, rhs)?),
            _ => {
                let truth =
                    self.b.icmp(if operator == "<" { IntPredicate::Slt } else { IntPredicate::Eq }, lhs, rhs)?;
                return Ok(self.b.cast(CastOp::ZExt, truth, Type::I64)?);
            }
        };
        let result = self.b.binary(op, lhs, rhs)?;
        Ok(self.b.add_flag(result, Flag::Nsw).map(|()| result)?)
    }
}
