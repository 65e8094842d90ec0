//! `main`, and the functions that keep the checksum. All are `optnone`, so the compiler learns nothing from them.

use llvet_ir::{
    Attribute, AttributeKind, BinaryOp, Call, CastOp, ConstantKind, EntitySet, FloatPredicate, Global, GlobalKind,
    InstKind, IntPredicate, Module, Type, Value,
};

use super::conversions::Sign;
use super::{Builder, emit};
use crate::numbers::{self, member_types, width_of};
use crate::unit::{Argument, BUFFER_ALIGN, BUFFER_BYTES, BUFFERS, Input, Role, Routine, Unit, Wish};

/// An odd multiplier whose bits are well mixed: 2^64 divided by the golden ratio.
const MULTIPLIER: i128 = 0x9e37_79b9_7f4a_7c15;

/// What all units share.
pub struct Driver {
    pub buffers: [Global; BUFFERS],
    checksum: Global,
    /// The number installed so far.
    pub units: u32,
}

impl Driver {
    pub fn new(m: &mut Module) -> Self {
        let buffer = m.types.array(Type::I8, BUFFER_BYTES.into());
        let (blank, zero) = (m.zero(buffer), m.zero(Type::I64));
        let buffers =
            std::array::from_fn(|index| emit::define(m, &format!("buffer{index}"), blank, false, BUFFER_ALIGN));
        Self { buffers, checksum: emit::define(m, "checksum", zero, false, 8), units: 0 }
    }
}

impl Builder {
    /// Adds `value` to the checksum.
    pub(super) fn observe(&mut self, value: Value) {
        let callee = self.observer(self.type_of(value));
        self.call(callee, &[value]);
    }

    /// Passes `value` to a function that does nothing.
    pub(super) fn ignore(&mut self, value: Value) {
        let ty = self.type_of(value);
        let callee = self.service(&format!("ignore.{}", emit::suffix(&self.module, ty)), &[ty], |_| {});
        self.roles.insert(callee, Role::Ignore);
        self.call(callee, &[value]);
    }

    /// The function called `name`, which `write` writes on first use.
    fn service(&mut self, name: &str, params: &[Type], write: impl FnOnce(&mut Self)) -> Global {
        self.module.find_global(name).unwrap_or_else(|| {
            let routine = self.routine(name, |this| {
                this.frame.add_params(params);
                write(this);
                this.ret(None);
            });
            self.define_opaque(routine)
        })
    }

    fn define_opaque(&mut self, mut routine: Routine) -> Global {
        let attributes = [AttributeKind::NoInline, AttributeKind::OptNone].map(Attribute::Flag);
        routine.function.attributes.function = self.module.attribute_set(attributes);
        self.define(routine)
    }

    fn define(&mut self, routine: Routine) -> Global {
        self.module[routine.global].kind = GlobalKind::Function(Box::new(routine.function));
        routine.global
    }

    fn observer(&mut self, ty: Type) -> Global {
        let name = format!("observe.{}", emit::suffix(&self.module, ty));
        let global = self.service(&name, &[ty], |this| this.take_apart(Value::Param(0), ty));
        self.roles.insert(global, Role::Observe);
        global
    }

    /// Hands the pieces of `value` to simpler observers. Every NaN counts as the same.
    fn take_apart(&mut self, value: Value, ty: Type) {
        let width = width_of(&self.module, ty);
        if let Some(members) = member_types(&self.module, ty) {
            for (member, index) in members.into_iter().zip(0..) {
                let part = match self.lane_count(ty) {
                    Some(_) => self.extract_lane(value, index),
                    None => self.emit(InstKind::ExtractValue { aggregate: value, indices: [index].into() }, member),
                };
                self.observe(part);
            }
        } else if self.is_float(ty) {
            let integer = self.module.types.int(width);
            let is_nan = self.emit(InstKind::FCmp { predicate: FloatPredicate::Uno, lhs: value, rhs: value }, Type::I1);
            let (nan, bits) = (self.number(integer, -1), self.cast(CastOp::BitCast, value, integer));
            let bits = self.select(is_nan, nan, bits);
            self.observe(bits);
        } else if width != 64 {
            let high = (width > 64).then(|| self.binary_with(BinaryOp::LShr, value, 64));
            for part in [Some(value), high].into_iter().flatten() {
                let word = self.cast_number(part, Type::I64, Sign::Unsigned);
                self.observe(word);
            }
        } else {
            let checksum = self.module.address_of(self.driver.checksum).into();
            let sum = self.load(Type::I64, checksum, 8);
            let sum = self.binary(BinaryOp::Add, sum, value);
            let sum = self.binary_with(BinaryOp::Mul, sum, MULTIPLIER);
            let high = self.binary_with(BinaryOp::LShr, sum, 29);
            let sum = self.binary(BinaryOp::Xor, sum, high);
            self.store(sum, checksum, 8);
        }
    }

    /// Puts `unit` in the module, and has `main` call it on `inputs` and print the checksum.
    pub fn install(&mut self, mut unit: Unit, inputs: &[Input]) {
        let name = format!("f{}", self.driver.units);
        let entry = unit.entry().global;
        self.claim_name(entry, &name);
        let data = (!unit.data.is_empty()).then(|| {
            let contents = self.byte_string(std::mem::take(&mut unit.data));
            emit::define(&mut self.module, &format!("{name}.data"), contents, true, 1)
        });
        for input in inputs {
            if let Some(data) = data {
                let (source, fill) = (self.constant_address(data, input.window), self.filler());
                self.call(fill, &[source]);
            }
            let result = self.call_under_test(unit.entry(), input);
            if self.type_of(result) != Type::VOID {
                self.observe(result);
            }
            if data.is_some() {
                let observer = self.buffers_observer();
                self.call(observer, &[]);
            }
        }
        let (report, number) = (self.reporter(), self.number(Type::I32, self.driver.units.into()));
        self.call(report, &[number]);
        self.driver.units += 1;
        for routine in unit.routines {
            self.define(routine);
        }
    }

    /// Names `global`, taking the name from a unit that was dropped.
    fn claim_name(&mut self, global: Global, name: &str) {
        if let Some(holder) = self.module.find_global(name) {
            self.module.globals.rename(holder, llvet_ir::Name::None);
        }
        let name = self.module.name(name);
        self.module.globals.rename(global, name);
    }

    fn call_under_test(&mut self, entry: &Routine, input: &Input) -> Value {
        let f = &entry.function;
        let mut call = Call::new(f.ty, self.module.address_of(entry.global).into(), Vec::new());
        for (position, (param, argument)) in f.params.iter().zip(&input.arguments).enumerate() {
            call.args.push(match *argument {
                Argument::Value(ref value) => numbers::constant(&mut self.module, param.ty, value).into(),
                Argument::Pointer { buffer, offset } => self.constant_address(self.driver.buffers[buffer], offset),
            });
            let is_extension = |it: &Attribute| matches!(it.kind(), AttributeKind::ZeroExt | AttributeKind::SignExt);
            call.attributes
                .set_param(position, self.module.filter_attributes(f.attributes.param(position), is_extension));
        }
        self.emit_call(call)
    }

    fn constant_address(&mut self, global: Global, offset: u32) -> Value {
        let m = &mut self.module;
        let (base, indices) = (m.address_of(global), [m.int(Type::I64, offset.into())].into());
        let gep = llvet_ir::ConstantGep { flags: Default::default(), in_range: None, source: Type::I8, base, indices };
        if offset == 0 { base.into() } else { m.constants.intern(Type::PTR, ConstantKind::Gep(Box::new(gep))).into() }
    }

    fn filler(&mut self) -> Global {
        self.service("fill.buffers", &[Type::PTR], |this| {
            for (buffer, index) in this.driver.buffers.into_iter().zip(0..) {
                let [start, length] =
                    [index * BUFFER_BYTES, BUFFER_BYTES].map(|bytes| this.number(Type::I64, bytes.into()));
                let (target, source) =
                    (this.constant_address(buffer, 0), this.gep(Type::I8, Value::Param(0), &[start]));
                let arguments = [target, source, length, this.number(Type::I1, 0)];
                this.intrinsic("memcpy", &[Type::PTR, Type::PTR, Type::I64], Type::VOID, &arguments);
            }
        })
    }

    fn buffers_observer(&mut self) -> Global {
        self.service("observe.buffers", &[], |this| {
            let (entry, body, exit) = (this.frame.block, this.new_block(), this.new_block());
            this.jump(body);
            this.enter(body);
            let (index, zero) = (this.phi(Type::I64), this.number(Type::I64, 0));
            for buffer in this.driver.buffers {
                let base = this.constant_address(buffer, 0);
                let pointer = this.gep(Type::I64, base, &[index]);
                let word = this.load(Type::I64, pointer, 8);
                this.observe(word);
            }
            let next = this.binary_with(BinaryOp::Add, index, 1);
            let is_done = this.compare_with(IntPredicate::Eq, next, (BUFFER_BYTES / 8).into());
            this.branch(is_done, exit, body);
            this.feed(&[index], &[zero], entry);
            this.feed(&[index], &[next], body);
            this.enter(exit);
        })
    }

    /// Prints a unit's number and checksum, and starts the next checksum.
    fn reporter(&mut self) -> Global {
        self.service("report", &[], |this| {
            let number = this.frame.add_param(Type::I32, Wish::Anything);
            let ty = this.module.types.function(Type::I32, &[Type::PTR], true);
            let printf = emit::declare(&mut this.module, "printf", ty);
            let text = this.byte_string(b"f%d %016llx\n\0".to_vec());
            let line = emit::define(&mut this.module, "line", text, true, 1);
            let [line, checksum] = [line, this.driver.checksum].map(|global| this.constant_address(global, 0));
            let (sum, zero) = (this.load(Type::I64, checksum, 8), this.number(Type::I64, 0));
            this.call(printf, &[line, number, sum]);
            this.store(zero, checksum, 8);
        })
    }

    /// Ends `main`, and drops whatever it cannot reach.
    pub fn finish(mut self) -> Module {
        let zero = self.number(Type::I32, 0);
        self.ret(Some(zero));
        let spare = super::Frame::new(&mut self.module, "spare");
        let main = std::mem::replace(&mut self.frame, spare).finish(&mut self.module);
        let (mut pending, mut reached) = (vec![self.define_opaque(main)], EntitySet::new());
        let m = &self.module;
        while let Some(global) = pending.pop() {
            let Some(f) = Some(global).filter(|&global| reached.insert(global)).and_then(|global| m.function(global))
            else {
                continue;
            };
            for operand in f.layout.insts().flat_map(|inst| f[inst].kind.operands()).filter_map(Value::as_constant) {
                let base = if let ConstantKind::Gep(gep) = &m[operand].kind { gep.base } else { operand };
                pending.extend(m[base].kind.global());
            }
        }
        self.module.globals.retain(|global, _| reached.contains(global));
        self.module
    }
}
