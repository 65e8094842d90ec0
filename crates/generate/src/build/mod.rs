//! Writes units: well typed, but with no regard for what their operations do on any particular input.
//!
//! The one duty here is to keep addresses out of results, which a trial could not notice. So pointers never join the
//! values that expressions draw on: they are tracked apart, each with what is known of it.

mod aggregates;
mod branches;
mod calls;
mod conversions;
mod driver;
mod emit;
mod expressions;
mod lanes;
mod loops;
mod memory;
mod operators;
mod pointers;
mod scope;
mod types;
mod vectors;

use llvet_ir::{
    Attribute, AttributeKind, Block, EntitySet, Function, Global, Inst, InstKind, Module, Name, Type, Value,
};
use rustc_hash::FxHashMap;

use self::driver::Driver;
use self::pointers::Pointer;
use self::scope::Mark;
use self::types::Palette;
use crate::numbers::Numbers;
use crate::random::Random;
use crate::release::Dialect;
use crate::trial::Setting;
use crate::unit::{Role, Routine, Unit, Wish};
use crate::{Feature, Features};

/// A function this long gets no more nested statements.
const LONG: usize = 60;
/// The deepest that statements nest, through calls too.
const DEEPEST: u32 = 3;

/// A program in the making.
pub struct Builder {
    pub module: Module,
    pub random: Random,
    pub release: Dialect,
    pub numbers: Numbers,
    /// What the functions outside any unit do.
    pub roles: FxHashMap<Global, Role>,
    features: Features,
    driver: Driver,
    unit: Unit,
    style: Style,
    frame: Frame,
}

/// The habits of one unit. A unit that repeats a few types and statements meets more of a pass's rules than a mixed one.
struct Style {
    palette: Palette,
    theme: Statement,
    /// In percent: flags that may be false, changes to patterns, and idioms among patterns.
    boldness: u32,
    mutation: u32,
    idioms: u32,
    /// The nesting of the statement being written.
    depth: u32,
}

/// A function in the making.
struct Frame {
    global: Global,
    function: Function,
    block: Block,
    wishes: Vec<Wish>,
    ranges: FxHashMap<Inst, (u128, u128)>,
    /// The results that dominate the end of `block`, oldest first. None holds a pointer.
    values: Vec<Value>,
    used: EntitySet<Inst>,
    /// The pointers that dominate it, other than parameters.
    pointers: Vec<Pointer>,
    /// The allocas and globals that are only accessed at their own type.
    slots: Vec<(Value, Type)>,
    /// The counter of the innermost loop, with its greatest value.
    counter: Option<(Value, u32)>,
    /// Where that loop's values start in `values`.
    loop_start: Option<usize>,
    /// Whether parameters are added as they are needed.
    is_open: bool,
    is_helper: bool,
    /// Fixed by the first `ret`.
    result: Option<Type>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Statement {
    Expression,
    Vector,
    Lanes,
    Branch,
    Loop,
    Memory,
    Aggregate,
    Call,
    ExactFloats,
}

impl Builder {
    pub fn new(random: Random, features: Features, release: u32) -> Self {
        let (mut module, release) = (Module::default(), Dialect(release));
        module.triple = Some(module.symbols.intern("x86_64-unknown-linux-gnu"));
        module.set_data_layout(&release.data_layout()).expect("the layout is well formed");
        let driver = Driver::new(&mut module);
        let frame = Frame::new(&mut module, "main");
        let style = Style {
            palette: Palette::PLAIN,
            theme: Statement::Expression,
            boldness: 0,
            mutation: 0,
            idioms: 0,
            depth: 0,
        };
        let (numbers, roles, unit) = Default::default();
        Self { module, random, release, numbers, roles, features, driver, unit, style, frame }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.has(feature)
    }

    pub fn setting(&self) -> Setting<'_> {
        Setting { module: &self.module, roles: &self.roles, buffers: &self.driver.buffers }
    }

    /// Writes a function under test.
    pub fn unit(&mut self) -> Unit {
        let theme = self.random.weighted(&self.statements());
        self.numbers = Numbers::default();
        self.style = Style {
            palette: self.palette(theme),
            theme,
            boldness: if self.has(Feature::Flags) { self.random.pick(&[0, 10, 30, 60]) } else { 0 },
            mutation: self.random.pick(&[0, 4, 12]),
            idioms: self.random.pick(&[30, 80, 95]),
            depth: 0,
        };
        let count = match theme {
            Statement::Memory => self.random.between(3, 9),
            Statement::Vector | Statement::Aggregate => self.random.between(2, 5),
            _ => self.random.pick(&[1, 1, 1, 2, 2, 3]),
        };
        let name = format!("f{}", self.driver.units);
        let mut entry = self.routine(&name, |this| {
            if this.random.chance(30) {
                this.write(Statement::Expression);
            }
            this.write(theme);
            (1..count).for_each(|_| this.statement());
            this.conclude();
        });
        let size =
            self.random.weighted(&[(12, None), (1, Some(AttributeKind::OptSize)), (1, Some(AttributeKind::MinSize))]);
        let attributes = [Some(AttributeKind::NoInline), size].into_iter().flatten().map(Attribute::Flag);
        entry.function.attributes.function = self.module.attribute_set(attributes);
        self.unit.routines.push(entry);
        std::mem::take(&mut self.unit)
    }

    /// The function whose body `write` writes. Whatever function was being written goes on afterwards.
    fn routine(&mut self, name: &str, write: impl FnOnce(&mut Self)) -> Routine {
        let outer = std::mem::replace(&mut self.frame, Frame::new(&mut self.module, name));
        write(self);
        let inner = std::mem::replace(&mut self.frame, outer);
        inner.finish(&mut self.module)
    }

    /// The statements that the features allow, with their weights.
    fn statements(&self) -> [(u32, Statement); 9] {
        let weight = |feature, weight| if self.has(feature) { weight } else { 0 };
        [
            (10, Statement::Expression),
            (weight(Feature::Vectors, 6), Statement::Vector),
            (weight(Feature::Lanes, 5), Statement::Lanes),
            (weight(Feature::Branches, 5), Statement::Branch),
            (weight(Feature::Loops, 5), Statement::Loop),
            (weight(Feature::Memory, 4), Statement::Memory),
            (weight(Feature::Aggregates, 3), Statement::Aggregate),
            (weight(Feature::Calls, 3), Statement::Call),
            (weight(Feature::FastMath, 2), Statement::ExactFloats),
        ]
    }

    fn statement(&mut self) {
        let statement = match self.random.below(10) {
            0..=3 => self.style.theme,
            4..=6 if self.style.theme == Statement::Memory => Statement::Memory,
            4..=6 => Statement::Expression,
            _ => self.random.weighted(&self.statements()),
        };
        let nests = matches!(statement, Statement::Branch | Statement::Loop | Statement::Call | Statement::Lanes);
        let is_crowded = self.frame.function.insts.len() > LONG || self.random.below(DEEPEST) < self.style.depth;
        self.write(if nests && is_crowded { Statement::Expression } else { statement });
    }

    fn write(&mut self, statement: Statement) {
        self.style.depth += 1;
        match statement {
            Statement::Expression => self.expression_statement(),
            Statement::Vector => self.vector_statement(),
            Statement::Lanes => self.lanes_statement(),
            Statement::Branch => self.branch_statement(),
            Statement::Loop => self.loop_statement(),
            Statement::Memory => self.memory_statement(),
            Statement::Aggregate => self.aggregate_statement(),
            Statement::Call => self.call_statement(),
            Statement::ExactFloats => self.exact_floats_statement(),
        }
        self.style.depth -= 1;
    }

    /// Up to `most` statements.
    fn some_statements(&mut self, most: u32) {
        (0..self.random.between(0, most)).for_each(|_| self.statement());
    }

    /// Returns from the function's outermost scope, so that all it computed counts.
    fn conclude(&mut self) {
        let last = self.unused(Mark::START).last().map(|&value| self.type_of(value));
        let value = self.frame.result.or(last).map(|ty| self.outgoing(Mark::START, &[ty])[0]);
        self.leave(Mark::START);
        self.ret(value);
    }

    fn ret(&mut self, value: Option<Value>) {
        self.frame.result = value.map(|value| self.type_of(value));
        self.emit(InstKind::Ret { value }, Type::VOID);
    }
}

impl Frame {
    fn new(module: &mut Module, name: &str) -> Self {
        let ty = module.types.function(Type::VOID, &[], false);
        let global = emit::declare(module, name, ty);
        let mut function = Function::new(&module.types, ty);
        let block = function.append_block(Name::None);
        let (wishes, ranges, values, used, pointers, slots) = Default::default();
        Self {
            global,
            function,
            block,
            wishes,
            ranges,
            values,
            used,
            pointers,
            slots,
            counter: None,
            loop_start: None,
            is_open: true,
            is_helper: false,
            result: None,
        }
    }

    /// The function's type so far.
    fn signature(&self, module: &mut Module) -> Type {
        let params: Vec<_> = self.function.params.iter().map(|param| param.ty).collect();
        module.types.function(self.result.unwrap_or(Type::VOID), &params, false)
    }

    fn finish(mut self, module: &mut Module) -> Routine {
        (self.function.ty, self.function.result) = (self.signature(module), self.result.unwrap_or(Type::VOID));
        Routine { global: self.global, function: self.function, wishes: self.wishes, ranges: self.ranges }
    }
}
