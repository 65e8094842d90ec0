//! Runs straight-line IR through the crate's entry points, and records what it asks of its context.

use std::fmt;
use std::num::NonZeroU64;
use std::ops::Range;

use llvet_ir::{Block, EntityRef, FileId, Function, Global, InstKind, Module, Type, TypeData};
use llvet_semantics::decoded::Intrinsic;
use llvet_semantics::float::Format;
use llvet_semantics::{
    Bits, Choice, Context, Denormals, Extent, Origin, Provenance, Rule, Scalar, State, Stop, Symbols, Value,
    call_intrinsic, constant, evaluate,
};

/// The size of every global; the first is at 0x1000, the second at 0x2000.
pub const OBJECT_SIZE: u64 = 16;

/// A context that ends the run at UB and otherwise writes down what happens.
#[derive(Default)]
pub struct Recorder {
    /// Why each poison was made; an origin is an index into this, plus one.
    pub poisons: Vec<String>,
    pub ending: Option<String>,
    pub warnings: usize,
    pub exposed: Vec<Provenance>,
    pub skipped: Vec<Rule>,
    /// The option to take at every choice, modulo their number.
    pub option: u64,
    pub offered: Vec<(Choice, u64)>,
    pub denormals: Option<Denormals>,
    /// Each address that `inrange` has narrowed, with the range.
    pub narrowed: Vec<(u64, Range<i64>)>,
}

impl Context for Recorder {
    fn poison(&mut self, rule: Rule, why: fmt::Arguments<'_>) -> Option<Origin> {
        (!self.skipped.contains(&rule)).then(|| {
            self.poisons.push(format!("{}: {why}", rule.name()));
            Origin(self.poisons.len() as u32)
        })
    }

    fn undefined(&mut self, rule: Rule, why: fmt::Arguments<'_>) -> Result<(), Stop> {
        self.ending = Some(format!("UB({}: {why})", rule.name()));
        Err(Stop)
    }

    fn require_defined(&mut self, rule: Rule, role: &str, value: &Scalar) -> Result<(), Stop> {
        match &value.state {
            State::Poison(_) => self.undefined(rule, format_args!("{role} is poison")),
            State::Undef(undef) if !undef.is_certain() => self.warn(rule, format_args!("{role} may be undef"), None),
            State::Undef(_) => self.undefined(rule, format_args!("{role} is undef")),
            _ => Ok(()),
        }
    }

    fn warn(&mut self, _: Rule, _: fmt::Arguments<'_>, _: Option<Origin>) -> Result<(), Stop> {
        self.warnings += 1;
        Ok(())
    }

    fn unsupported(&mut self, what: fmt::Arguments<'_>) -> Stop {
        self.ending = Some(format!("unsupported({what})"));
        Stop
    }

    fn choose(&mut self, choice: Choice, options: u64) -> u64 {
        self.offered.push((choice, options));
        self.option % options
    }

    fn choices_incomplete(&mut self, _: &'static str) {}

    fn extent(&mut self, provenance: Option<Provenance>, _: u64) -> Option<Extent> {
        provenance.map(|Provenance(base)| Extent { base: base.get(), size: OBJECT_SIZE })
    }

    fn expose(&mut self, provenance: Provenance) {
        self.exposed.push(provenance);
    }

    fn vscale(&self) -> u32 {
        2
    }

    fn denormals(&self) -> Denormals {
        self.denormals.unwrap_or(Denormals::IEEE)
    }
}

/// The pointer to the start of the object at `base`.
pub fn pointer(base: u64) -> Scalar {
    Scalar { bits: Bits::new(64, base.into()), state: State::Pointer(Provenance(NonZeroU64::new(base).unwrap())) }
}

impl Symbols for Recorder {
    fn global(&mut self, global: Global) -> Result<Scalar, Stop> {
        Ok(pointer(0x1000 * (global.index() as u64 + 1)))
    }

    fn block_address(&mut self, _: Global, _: Block) -> Result<Scalar, Stop> {
        Err(self.unsupported(format_args!("a block address")))
    }

    fn literal_origin(&mut self, _: bool) -> Origin {
        Origin::UNWRITTEN
    }

    fn within(&mut self, pointer: Scalar, range: Range<i64>) -> Result<Scalar, Stop> {
        self.narrowed.push((pointer.bits.low_u64(), range));
        Ok(pointer)
    }
}

/// A function of one block, whose result is that of its last instruction.
pub struct Program {
    pub module: Module,
}

impl Program {
    /// `body` has instructions parted by `;`, and may use the globals `@a` and `@b`.
    pub fn new(params: &str, body: &str) -> Self {
        Self::with_layout("e", params, body)
    }

    pub fn with_layout(layout: &str, params: &str, body: &str) -> Self {
        let body = body.replace(';', "\n");
        let globals = format!("@a = global [{OBJECT_SIZE} x i8] undef\n@b = global [{OBJECT_SIZE} x i8] undef");
        let text =
            format!("target datalayout = \"{layout}\"\n{globals}\ndefine void @f({params}) {{\n{body}\nret void\n}}");
        Self { module: llvet_ir::parse(&text, FileId(0)).unwrap_or_else(|error| panic!("{error} in\n{text}")) }
    }

    pub fn function(&self) -> &Function {
        self.module.functions().map(|(_, function)| function).find(|function| !function.is_declaration()).unwrap()
    }

    pub fn result_type(&self) -> Type {
        let f = self.function();
        f[f.layout.insts().take_while(|&inst| !f[inst].kind.is_terminator()).last().unwrap()].ty
    }

    pub fn run(&self, cx: &mut Recorder, args: &[Value]) -> Result<Value, Stop> {
        let (m, f) = (&self.module, self.function());
        let mut results: Vec<(llvet_ir::Inst, Value)> = Vec::new();
        for inst in f.layout.insts().take_while(|&inst| !f[inst].kind.is_terminator()) {
            let data = &f[inst];
            let operands = data.kind.as_call().map_or_else(|| data.kind.operands().to_vec(), |call| call.args.clone());
            let values = operands.iter().map(|&operand| match operand {
                llvet_ir::Value::Inst(source) => {
                    Ok(results.iter().find(|(known, _)| *known == source).unwrap().1.clone())
                }
                llvet_ir::Value::Param(index) => Ok(args[index as usize].clone()),
                llvet_ir::Value::Constant(c) => constant(cx, m, c),
                llvet_ir::Value::Metadata(_) => Ok(Value::VOID),
            });
            let values = values.collect::<Result<Vec<_>, _>>()?;
            let result = match &data.kind {
                InstKind::Call { call } => {
                    let name = m.global_name(m.direct_callee(call).unwrap());
                    let intrinsic = Intrinsic::named(&name).and_then(Intrinsic::as_pure);
                    let intrinsic = intrinsic.unwrap_or_else(|| panic!("{name} is unknown"));
                    call_intrinsic(cx, m, f, data, intrinsic, &values)?
                }
                _ => evaluate(cx, m, f, inst, &values)?,
            };
            results.push((inst, result));
        }
        Ok(results.pop().unwrap().1)
    }

    /// The result, or how the run ended.
    pub fn describe(&self, cx: &mut Recorder) -> String {
        match self.run(cx, &[]) {
            Ok(value) => show(cx, &self.module, self.result_type(), &value),
            Err(Stop) => cx.ending.clone().unwrap(),
        }
    }
}

/// Integers are signed, but for `i1`. Undef shows its mask, after `~` if it is inexact, and `*` marks provenance.
fn show(cx: &Recorder, m: &Module, ty: Type, value: &Value) -> String {
    let scalar = match value {
        Value::Scalar(scalar) => scalar,
        Value::List(parts) => {
            let parts = m.types.parts(ty).iter().cycle().zip(parts).map(|(&ty, part)| show(cx, m, ty, part));
            return format!("[{}]", parts.collect::<Vec<_>>().join(", "));
        }
    };
    let mark = if scalar.provenance().is_some() { "*" } else { "" };
    match (&scalar.state, &m[ty]) {
        (&State::Poison(Origin::UNWRITTEN), _) => "poison".to_owned(),
        (State::Poison(origin), _) => format!("poison({})", cx.poisons[origin.0 as usize - 1]),
        (State::Undef(undef), _) => {
            format!("undef({}{:#x})", if undef.inexact { "~" } else { "" }, undef.mask.low_u128())
        }
        (_, &TypeData::Float(kind)) => format!("{mark}{}", Format::of(kind).unwrap().decimal(scalar.bits.low_u128())),
        (_, TypeData::Pointer(_)) => format!("{mark}{:#x}", scalar.bits.low_u128()),
        _ => format!("{mark}{}", scalar.bits.decimal(scalar.width() > 1)),
    }
}

/// Checks each line of `table`, which has the form `instructions => result`.
#[track_caller]
pub fn check(table: &str) {
    check_with_layout("e", table);
}

#[track_caller]
pub fn check_with_layout(layout: &str, table: &str) {
    let mut wrong = String::new();
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (body, expected) = line.split_once(" => ").unwrap();
        let found = Program::with_layout(layout, "", body).describe(&mut Recorder::default());
        if found != expected {
            wrong += &format!("{body}\n  gives {found}\n    not {expected}\n");
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}
