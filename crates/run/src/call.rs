//! Calls and constants that the user writes outside the module: in an assertion, or in `--entry`.
//!
//! The IR parser reads the text as part of a scratch module. The real module then gains a function without parameters
//! that makes the call, so the machine checks it as it does any other.

use std::fmt::Write;

use llvet_diagnostic::suggestion;
use llvet_ir::{
    AttributeList, Call, Constant, ConstantKind, FileId, Function, Global, GlobalData, GlobalKind, InstData, InstKind,
    Location, Module, Name, ParseOptions, Type, Value,
};
use llvet_semantics::Bits;

/// A function that was added to the module, to be run as the entry point.
#[derive(Clone)]
pub struct Entry {
    /// Its name in the module.
    pub name: String,
    /// The type that it returns.
    pub result: Type,
}

/// What to do with more arguments than the function has parameters.
#[derive(Clone, Copy, PartialEq)]
pub enum Surplus {
    /// Leave them out.
    Ignore,
    /// Make it an error.
    Refuse,
}

/// Adds a function that makes the call `text`, such as `call i64 @f(i64 3)`, and returns its result.
/// A call of type `void` fits a function of any result type.
pub fn add_call(module: &mut Module, text: &str, surplus: Surplus, location: Location) -> Result<Entry, String> {
    let (scratch, written) = read_call(module, text)?;
    let name = scratch.global_name(scratch.as_global(written.callee).ok_or("expected a function's name, such as @f")?);
    let (callee, function) = defined_function(module, &name)?;
    let (ty, result, convention) = (function.ty, function.result, function.convention);
    let (params, variadic): (Vec<_>, _) = (function.params.iter().map(|param| param.ty).collect(), function.variadic);
    let attributes = AttributeList { function: Default::default(), ..function.attributes.clone() };

    let stated = scratch.types.as_function(written.ty).map_or(Type::VOID, |signature| signature.result);
    if stated != Type::VOID && !is_same_type(&scratch, stated, module, result) {
        return Err(format!("@{name} returns {}, not {}", module.display_type(result), scratch.display_type(stated)));
    }
    let given = written.args.len();
    if given < params.len() || (given > params.len() && !variadic && surplus == Surplus::Refuse) {
        return Err(format!("@{name} takes {}, but the call has {given}", parameter_list(module, &params)));
    }
    let mut args = Vec::new();
    for (index, arg) in written.args.iter().enumerate().take(if variadic { given } else { params.len() }) {
        let constant = arg.as_constant().ok_or("an argument must be a constant")?;
        let own_type = &scratch[scratch[constant].ty];
        let ty = match params.get(index) {
            Some(&ty) => ty,
            None if scratch.types.parts(scratch[constant].ty).is_empty() => module.types.intern(own_type.clone()),
            None => return Err("a variadic argument must be a scalar".to_owned()),
        };
        let imported = import(&scratch, constant, module, ty);
        args.push(Value::Constant(imported.map_err(|why| format!("argument {} of @{name}: {why}", index + 1))?));
    }
    let callee = Value::Constant(module.address_of(callee));
    let call = Box::new(Call { attributes, convention, ..Call::new(ty, callee, args) });
    let label = format!("{name}{}", text.find('(').map_or("()", |start| text[start..].trim_end_matches([';', ' '])));
    Ok(add_function(module, &label, result, location, |body, block| {
        let inst = body.append_inst(block, InstData { location, ..InstData::new(InstKind::Call { call }, result) });
        (result != Type::VOID).then_some(Value::Inst(inst))
    }))
}

/// Adds a function that returns the constant `text`, such as `i64 4`, which must have the type `ty`.
pub fn add_constant(module: &mut Module, text: &str, ty: Type, location: Location) -> Result<Entry, String> {
    let (scratch, written) = read_call(module, &format!("call void @\"a constant\"({text})"))?;
    let [Value::Constant(constant)] = written.args[..] else {
        return Err("expected one constant with its type, such as `i64 4`".to_owned());
    };
    if !is_same_type(&scratch, scratch[constant].ty, module, ty) {
        let (found, wanted) = (scratch.display_type(scratch[constant].ty), module.display_type(ty));
        return Err(format!("the expected value has type {found}, but the call gives {wanted}"));
    }
    let constant = import(&scratch, constant, module, ty)?;
    Ok(add_function(module, "the expected value", ty, location, |_, _| Some(Value::Constant(constant))))
}

/// The function called `name`, or a message that suggests another.
pub fn defined_function<'m>(module: &'m Module, name: &str) -> Result<(Global, &'m Function), String> {
    let defined = || module.functions().filter(|(_, function)| !function.is_declaration());
    let by_name = module.find_global(name).and_then(|global| Some((global, module.function(global)?)));
    // A numbered function has no name to look up.
    let by_number = || defined().find(|&(global, _)| module.global_name(global) == name);
    by_name.filter(|(_, function)| !function.is_declaration()).or_else(by_number).ok_or_else(|| {
        let names = defined().map(|(global, _)| module.global_name(global));
        format!("the module defines no function @{name}{}", suggestion(name, names))
    })
}

/// `(i32, ptr)`.
pub(crate) fn parameter_list(module: &Module, params: &[Type]) -> String {
    format!("({})", params.iter().map(|&ty| module.display_type(ty).to_string()).collect::<Vec<_>>().join(", "))
}

fn read_call(module: &Module, text: &str) -> Result<(Module, Call), String> {
    let mut source = String::new();
    for &(ty, _) in module.types.named_structs().iter().filter(|_| text.contains('%')) {
        let Some(data) = module.types.as_struct(ty).filter(|data| !data.opaque) else { continue };
        let fields = parameter_list(module, &data.fields);
        let (open, close) = if data.packed { ("<{", "}>") } else { ("{", "}") };
        let _ = writeln!(source, "{} = type {open}{}{close}", module.display_type(ty), &fields[1..fields.len() - 1]);
    }
    let _ = write!(source, "define void @\"the caller\"() {{\n{text}\nunreachable\n}}");
    let options = ParseOptions { declare_undefined_globals: true, ..Default::default() };
    let parsed = llvet_ir::parse_with(&source, FileId(0), &options).map_err(|error| match error.location.line {
        line if line as usize + 2 > source.lines().count() => "the call is not complete".to_owned(),
        _ => error.message,
    })?;
    let scratch = parsed.module;
    let insts = scratch.functions().flat_map(|(_, function)| function.insts.values().map(|inst| &inst.kind));
    let call = match insts.collect::<Vec<_>>()[..] {
        [InstKind::Call { call }, _] => Call::clone(call),
        _ => return Err("expected one call, such as `call i64 @f(i64 3)`".to_owned()),
    };
    Ok((scratch, call))
}

fn is_same_type(scratch: &Module, written: Type, module: &Module, ty: Type) -> bool {
    scratch.display_type(written).to_string() == module.display_type(ty).to_string()
}

/// The constant in `module`, at type `ty`. An integer of another width is truncated or sign-extended.
fn import(scratch: &Module, constant: Constant, module: &mut Module, ty: Type) -> Result<Constant, String> {
    let data = &scratch[constant];
    let widths = scratch.types.int_width(data.ty).zip(module.types.int_width(ty));
    if widths.is_none() && !is_same_type(scratch, data.ty, module, ty) {
        return Err(format!("expected {}, found {}", module.display_type(ty), scratch.display_type(data.ty)));
    }
    let kind = match (&data.kind, widths) {
        (ConstantKind::Int(_) | ConstantKind::WideInt(_), Some((from, to))) => {
            let bits = Bits::from_big(from, scratch.int_bits(constant).unwrap_or_default());
            let bits = if from == 1 { bits.resize(to) } else { bits.resize_signed(to) };
            return Ok(module.big_int(ty, bits.to_big().into()));
        }
        (ConstantKind::Global(global), _) => {
            let name = scratch.global_name(*global);
            ConstantKind::Global(module.find_global(&name).ok_or_else(|| format!("the module has no @{name}"))?)
        }
        (ConstantKind::Splat(lane), _) => ConstantKind::Splat(import(scratch, *lane, module, module.types.scalar(ty))?),
        (ConstantKind::Aggregate(members), _) => {
            let types = module.types.parts(ty).to_vec();
            let members = members.iter().zip(types.iter().cycle()).map(|(&it, &ty)| import(scratch, it, module, ty));
            ConstantKind::Aggregate(members.collect::<Result<_, _>>()?)
        }
        (
            plain @ (ConstantKind::Int(_)
            | ConstantKind::WideInt(_)
            | ConstantKind::Float(_)
            | ConstantKind::Null
            | ConstantKind::Zero
            | ConstantKind::Undef
            | ConstantKind::Poison
            | ConstantKind::Data(_)),
            _,
        ) => plain.clone(),
        _ => return Err("expected a literal or the name of a global, not a constant expression".to_owned()),
    };
    Ok(module.constants.intern(ty, kind))
}

/// Adds a function of one block, which returns what `fill` gives.
fn add_function(
    module: &mut Module,
    label: &str,
    result: Type,
    location: Location,
    fill: impl FnOnce(&mut Function, llvet_ir::Block) -> Option<Value>,
) -> Entry {
    let ty = module.types.function(result, &[], false);
    let mut body = Function::new(&module.types, ty);
    let block = body.append_block(Name::None);
    let value = fill(&mut body, block);
    body.append_inst(block, InstData { location, ..InstData::new(InstKind::Ret { value }, Type::VOID) });
    let name = module.name(label);
    let name = module.unused_global_name(name);
    module.globals.add(GlobalData { location, ..GlobalData::new(name, GlobalKind::Function(Box::new(body))) });
    Entry { name: module.name_text(name).into_owned(), result }
}
