//! A module with its entry point, arguments and options: what running and exploring both start from.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use llvet_diagnostic::{Diagnostic, Failure, Reporter};
use llvet_ir::Module;
use llvet_machine::{Options, least_vscale};
use llvet_run::suppressions::{Matcher, Suppression};
use llvet_run::{LoadedProgram, call};
use llvet_semantics::Value;

use super::data::Converter;
use super::datum::{RunId, kind_of};
use super::{Data, Datum, Runner};

/// Where a run starts, if not at `main`.
pub(super) enum Entry {
    /// As `--entry` has it.
    Text(String),
    /// A function's name, and its arguments.
    Call(String, Vec<Argument>),
}

pub(super) enum Argument {
    Datum(Datum),
    Data(Data),
}

pub(super) struct Program<'m> {
    pub loaded: LoadedProgram<'m>,
    pub options: Options,
    pub suppressions: Vec<Suppression>,
    pub id: RunId,
}

impl<'m> Program<'m> {
    /// Fails if the module lacks an entry point that fits.
    pub fn new(runner: &Runner, module: &'m Module, reporter: &mut Reporter) -> Result<Self, Failure> {
        let name = runner.name.as_deref().unwrap_or(Path::new("program"));
        let (mut options, id) = (runner.settings.flags.options(), RunId::new());
        let mut loaded = match &runner.entry {
            None => LoadedProgram::new(module, name, None, reporter)?,
            Some(Entry::Text(text)) => LoadedProgram::new(module, name, Some(text), reporter)?,
            Some(Entry::Call(function, arguments)) => {
                let vscale = if options.vscale == 1 { least_vscale(module) } else { options.vscale };
                let fitted = fit(function, arguments, &Converter { module, run: id, vscale });
                let (entry, arguments) = fitted.map_err(|why| reporter.refuse(&Diagnostic::error("invalid", why)))?;
                options.arguments = Some(arguments);
                LoadedProgram::starting_at(Cow::Borrowed(module), name, entry)
            }
        };
        loaded.args.extend_from_slice(&runner.args);
        if runner.real_system.is_some() {
            let inherited =
                std::env::vars_os().map(|(name, value)| (name.into_encoded_bytes(), value.into_encoded_bytes()));
            loaded.env.extend(inherited.filter(|(name, _)| runner.env.iter().all(|(given, _)| given != name)));
        }
        loaded.env.extend_from_slice(&runner.env);
        loaded.inputs = llvet_run::linked_inputs(module, &reporter.sources);
        options.entry.clone_from(&loaded.entry.name);
        options.engine = runner.settings.engine_kind();
        options.keep_going = runner.keep_going;
        options.counts_instructions = runner.has_coverage;
        let suppressions = runner.suppressions.0.clone();
        if !suppressions.is_empty() {
            let matcher = Matcher { suppressions: suppressions.clone(), sources: reporter.sources.clone() };
            options.suppressor = Some(Arc::new(matcher));
        }
        Ok(Self { loaded, options, suppressions, id })
    }

    pub fn converter(&self) -> Converter<'_> {
        Converter { module: &self.loaded.module, run: self.id, vscale: self.options.vscale }
    }
}

/// The function `name`, and `given` at the types of its parameters.
fn fit(name: &str, given: &[Argument], converter: &Converter<'_>) -> Result<(call::Entry, Vec<Value>), String> {
    let module = converter.module;
    let (_, function) = call::defined_function(module, name)?;
    if given.len() != function.params.len() {
        let (ty, given) = (module.display_type(function.ty), llvet_diagnostic::count(given.len(), "argument"));
        return Err(format!("@{name} has the type {ty}, but is given {given}"));
    }
    let mut values = Vec::new();
    for (index, (argument, param)) in given.iter().zip(&function.params).enumerate() {
        let ty = param.ty;
        let value = match argument {
            Argument::Data(data) => converter.import(data, ty),
            Argument::Datum(datum) => {
                let pointer_width = module.data_layout().pointer(module.types.address_space(ty).unwrap_or(0)).bits;
                converter.run.scalar(*datum, kind_of(module, ty), pointer_width).map(Value::from)
            }
        };
        let misfit =
            || format!("argument {} of @{name} is no value of the type {}", index + 1, module.display_type(ty));
        values.push(value.ok_or_else(misfit)?);
    }
    Ok((call::Entry { name: name.to_owned(), result: function.result }, values))
}
