//! Looking into a paused run: values and memory, with their poison, undef and provenance.

use llvet_diagnostic::Narrator;
use llvet_ir::{DebugOperand, DebugRecordKind, Function, InstKind, Module, Type, Value as Operand};
use llvet_machine::{Inspector, Pointer, Site};
use llvet_run::values;
use llvet_semantics::{Byte, Note, Origin, Scalar, Value};

const BYTES_PER_ROW: usize = 16;
/// The most bytes of a variable that `print` reads as a value.
const LARGEST_PRINTED: u64 = 1 << 16;

/// A value, with the object that each pointer in it may access.
pub fn value(module: &Module, ty: Type, value: &Value, state: &dyn Inspector) -> String {
    values::typed_with(module, ty, value, &|scalar: &Scalar| match scalar.provenance() {
        Some(_) => format!(" ({})", target(Pointer::of(scalar), state)),
        None => String::new(),
    })
}

fn target(pointer: Pointer, state: &dyn Inspector) -> String {
    match pointer.provenance.map(|provenance| state.object(provenance)) {
        Some(Some((object, base))) if pointer.address == base => object,
        Some(Some((object, base))) => format!("offset {} of {object}", pointer.address.wrapping_sub(base) as i64),
        Some(None) => "no live object".to_owned(),
        None => "any exposed object".to_owned(),
    }
}

/// A paused run, seen from its innermost call.
pub struct View<'a, 'n> {
    pub narrator: &'a mut Narrator<'n>,
    pub state: &'a mut dyn Inspector,
    pub site: Site,
}

/// What a name stands for.
enum Named {
    Value(Type, Value),
    /// A global or source variable, which lives in memory.
    Variable(Type, Pointer),
}

impl<'n> View<'_, 'n> {
    /// `%x`, `@g` or a source variable, and where its poison or undef came from.
    pub fn print(&mut self, name: &str) -> Result<String, String> {
        let module = self.narrator.module;
        let (ty, found) = match self.look_up(name)? {
            Named::Value(ty, value) => (ty, value),
            Named::Variable(ty, pointer) => {
                let size = module.layout_of(ty).filter(|it| !it.scalable && it.store_size <= LARGEST_PRINTED);
                let unfit = || format!("{name} cannot be shown as a value; try `memory {name}`");
                let size = size.ok_or_else(unfit)?;
                let bytes = self.state.bytes(pointer, size.store_size);
                if bytes.len() as u64 != size.store_size {
                    return Err(format!("{name} is not live"));
                }
                (ty, crate::peek::decode(module, ty, &bytes).ok_or_else(unfit)?)
            }
        };
        let mut origin = None;
        found.for_each_scalar(&mut |scalar| origin = origin.or(scalar.origin()));
        let mut lines = vec![format!("{name} = {}", value(module, ty, &found, self.state))];
        lines.extend(origin.map(|origin| self.history(origin)).unwrap_or_default());
        Ok(lines.join("\n"))
    }

    /// Every parameter and result that has a value.
    pub fn locals(&mut self) -> String {
        let (module, function) = (self.narrator.module, self.function());
        let printer = llvet_ir::FunctionPrinter::new(module, function);
        let mut lines = Vec::new();
        for (operand, ty, _) in locals(function) {
            if let Some(found) = self.state.local(operand) {
                lines.push(format!("{} = {}", printer.value(operand), value(module, ty, &found, self.state)));
            }
        }
        if lines.is_empty() { "no value has been assigned yet".to_owned() } else { lines.join("\n") }
    }

    /// The bytes of a variable, or those that a pointer points at.
    pub fn memory(&mut self, name: &str, length: u64) -> Result<String, String> {
        let pointer = match self.look_up(name)? {
            Named::Variable(_, pointer) => pointer,
            Named::Value(_, Value::Scalar(scalar)) if scalar.origin().is_none() => Pointer::of(&scalar),
            Named::Value(..) => return Err(format!("{name} is not a defined pointer")),
        };
        let bytes = self.state.bytes(pointer, length);
        if bytes.is_empty() {
            return Err(format!("{name} reaches no live byte; it points to {}", target(pointer, self.state)));
        }
        let mut lines = vec![format!("{}:", target(pointer, self.state))];
        for (row, chunk) in bytes.chunks(BYTES_PER_ROW).enumerate() {
            let cells: Vec<_> = chunk.iter().map(cell).collect();
            lines.push(format!("  {:#x}  {}", pointer.offset((row * BYTES_PER_ROW) as u64).address, cells.join(" ")));
        }
        let mut start = 0;
        for alike in bytes.chunk_by(are_alike) {
            let range = format!("  bytes {start}..{}", start + alike.len());
            start += alike.len();
            let Byte { undef, poison, note, .. } = alike[0];
            match note {
                Note::None => {}
                Note::Pointer { provenance, .. } => {
                    let object = self.state.object(provenance).map_or("no live object".to_owned(), |(name, _)| name);
                    lines.push(format!("{range}: a pointer into {object}"));
                }
                Note::Origin(origin) => {
                    let masks = [("undef", undef), ("poison", poison)].into_iter().filter(|&(_, mask)| mask != 0);
                    let name = |(name, mask)| {
                        if mask == 0xff { String::from(name) } else { format!("{name} bits {mask:#04x}") }
                    };
                    lines.push(format!("{range}: {}", masks.map(name).collect::<Vec<_>>().join(", ")));
                    lines.extend(self.history(origin).iter().map(|line| format!("  {line}")));
                }
            }
        }
        Ok(lines.join("\n"))
    }

    fn history(&mut self, origin: Origin) -> Vec<String> {
        let remarks = self.state.history(origin).into_iter();
        let lines = remarks.map(|remark| match self.narrator.place(&remark.stack) {
            Some(place) => format!("  {place}: {}", remark.message()),
            None => format!("  {}", remark.message()),
        });
        lines.collect()
    }

    fn function(&self) -> &'n Function {
        self.narrator.module.function(self.site.global).expect("a run pauses in a function")
    }

    /// A bare name is a source variable if there is one, or else a local, or else a global.
    fn look_up(&mut self, name: &str) -> Result<Named, String> {
        let (module, function) = (self.narrator.module, self.function());
        let bare = name.trim_start_matches(['%', '@']).trim_matches('"');
        let mut records = function.layout.insts().flat_map(|inst| &function[inst].debug_records);
        let declared = records.find_map(|record| match record.operand {
            Some(DebugOperand::Value(home @ Operand::Inst(inst))) if record.kind == DebugRecordKind::Declare => {
                let InstKind::Alloca { allocated, .. } = function[inst].kind else { return None };
                (module.node(record.variable).text("name")? == name).then_some((home, allocated))
            }
            _ => None,
        });
        let unassigned = || format!("{name} has no value yet");
        if let Some((home, ty)) = declared {
            return Ok(Named::Variable(ty, Pointer::of(self.state.local(home).ok_or_else(unassigned)?.scalar())));
        }
        let local = locals(function).find(|&(_, _, its)| !name.starts_with('@') && module.name_text(its) == bare);
        if let Some((operand, ty, _)) = local {
            return Ok(Named::Value(ty, self.state.local(operand).ok_or_else(unassigned)?));
        }
        let global = module.find_global(bare).filter(|_| !name.starts_with('%'));
        let global = global.ok_or_else(|| format!("there is no {name} here; `locals` lists this call's values"))?;
        Ok(Named::Variable(module[global].value_type(), self.state.address_of(global).ok_or_else(unassigned)?))
    }
}

fn locals(function: &Function) -> impl Iterator<Item = (Operand, Type, llvet_ir::Name)> {
    let params = (0..).zip(&function.params).map(|(index, param)| (Operand::Param(index), param.ty, param.name));
    let results = function.layout.insts().map(|inst| (Operand::Inst(inst), function[inst].ty, function[inst].name));
    params.chain(results.filter(|&(_, ty, _)| ty != Type::VOID))
}

/// Two hex digits, each `p` if it has a poison bit and `?` if it has an undef one.
fn cell(byte: &Byte) -> String {
    let digit = |shift: u8| match (byte.poison >> shift & 0xf, byte.undef >> shift & 0xf) {
        (0, 0) => format!("{:x}", byte.bits >> shift & 0xf),
        (0, _) => "?".to_owned(),
        _ => "p".to_owned(),
    };
    digit(4) + &digit(0)
}

fn are_alike(first: &Byte, second: &Byte) -> bool {
    match (first.note, second.note) {
        (Note::Pointer { provenance, index }, next) => {
            next == Note::Pointer { provenance, index: index.wrapping_add(1) }
        }
        _ => (first.note, first.undef, first.poison) == (second.note, second.undef, second.poison),
    }
}
