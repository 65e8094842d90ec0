//! A user's program: its module, its entry point, and what it is started with.

use std::borrow::Cow;
use std::path::Path;

use llvet_diagnostic::{Diagnostic, Failure, Place, Reporter};
use llvet_host::{Config, LinkedInput};
use llvet_ir::{Location, Module, Type};
use llvet_machine::Run;

use crate::call::{self, Entry, Surplus};

/// A verified module with its entry point.
pub struct LoadedProgram<'m> {
    /// The module, or a copy with a function added if the entry point was written as a call.
    pub module: Cow<'m, Module>,
    /// The function to run.
    pub entry: Entry,
    /// The arguments, starting with the program's name.
    pub args: Vec<Vec<u8>>,
    /// The environment.
    pub env: Vec<(Vec<u8>, Vec<u8>)>,
    /// The files that it was linked from.
    pub inputs: Vec<LinkedInput>,
}

impl<'m> LoadedProgram<'m> {
    /// The program called `name`. `entry` is a function's name or a call such as `gcd(i64 12, i64 18)`, in place of `main`.
    pub fn new(module: &'m Module, name: &Path, entry: Option<&str>, reporter: &mut Reporter) -> Result<Self, Failure> {
        let text = entry.unwrap_or("main").trim();
        let mut module = Cow::Borrowed(module);
        let entry = if text.contains('(') && module.find_global(text).is_none() {
            entry_with_arguments(module.to_mut(), text)?
        } else {
            entry_by_name(&module, text.strip_prefix('@').unwrap_or(text), name, reporter)?
        };
        Ok(Self::starting_at(module, name, entry))
    }

    /// The same for an entry point that has been found.
    pub fn starting_at(module: Cow<'m, Module>, name: &Path, entry: Entry) -> Self {
        Self {
            module,
            entry,
            args: vec![name.as_os_str().as_encoded_bytes().to_vec()],
            env: Vec::new(),
            inputs: Vec::new(),
        }
    }

    /// The type that the entry point returns, even if it is an alias.
    pub fn result_type(&self) -> Type {
        let ty = self.module.find_global(&self.entry.name).map(|global| self.module[global].value_type());
        ty.and_then(|ty| self.module.types.as_function(ty)).map_or(self.entry.result, |signature| signature.result)
    }

    /// Its arguments and environment, with no input and no output.
    pub fn config(&self, seed: u64) -> Config {
        Config {
            args: self.args.clone(),
            env: self.env.clone(),
            inputs: self.inputs.clone(),
            seed,
            ..Config::default()
        }
    }

    /// What an entry point other than `main` returned, as text.
    pub fn result(&self, run: &Run) -> Option<String> {
        let value = run.result.as_ref().filter(|_| self.entry.name != "main" && self.entry.result != Type::VOID)?;
        Some(crate::values::typed(&self.module, self.entry.result, value))
    }
}

/// `text` may leave out the `call`, the result type and the `@`.
fn entry_with_arguments(module: &mut Module, text: &str) -> Result<Entry, Failure> {
    let call = match text.split('(').next().and_then(|head| head.find('@')) {
        None => format!("call void @{text}"),
        Some(0) => format!("call void {text}"),
        Some(_) => format!("call {}", text.strip_prefix("call ").unwrap_or(text)),
    };
    let entry = call::add_call(module, &call, Surplus::Refuse, Location::default());
    entry.map_err(|why| Failure::usage(format!("cannot use --entry: {why}")))
}

fn entry_by_name(module: &Module, name: &str, file: &Path, reporter: &mut Reporter) -> Result<Entry, Failure> {
    let function = match call::defined_function(module, name) {
        Ok((_, function)) => function,
        // An alias, which the machine follows.
        Err(_) if module.find_global(name).is_some() => return Ok(Entry { name: name.into(), result: Type::VOID }),
        // A program with no C library, which the machine starts as the kernel would.
        Err(_) if name == "main" && module.find_global("_start").is_some_and(|it| !module[it].is_declaration()) => {
            return Ok(Entry { name: name.into(), result: Type::VOID });
        }
        Err(_) if name == "main" && llvet_machine::fuzz_target(module).is_some() => {
            return Ok(Entry { name: name.into(), result: Type::VOID });
        }
        Err(message) => {
            let error = Diagnostic::error("invalid", message).at(Place::whole_file(file.display()));
            return Err(reporter.refuse(&error.help("--entry names the function to run")));
        }
    };
    let params: Vec<_> = function.params.iter().map(|param| param.ty).collect();
    let is_like_main = matches!(params[..], [] | [Type::I32, Type::PTR] | [Type::I32, Type::PTR, Type::PTR]);
    if name != "main" && !is_like_main {
        let list = call::parameter_list(module, &params);
        let error = Diagnostic::error("usage", format!("@{name} takes {list}, and --entry gives no arguments"));
        let help = format!("write each with its type, as in --entry '{name}(i32 1, ptr null)'");
        return Err(Failure::Usage(Box::new(error.help(help))));
    }
    Ok(Entry { name: name.to_owned(), result: function.result })
}
