//! Inline assembly that does nothing.

use llvet_ir::Type;
use llvet_semantics::{Context, Stop, Value};

use super::{CallSite, Flow};
use crate::machine::{Engine, Machine};

impl<'m, E: Engine> Machine<'m, E> {
    /// Only an empty template runs: it hands each output the input that is tied to it.
    pub(super) fn inline_assembly(&mut self, site: CallSite<'m>, assembly: &llvet_ir::InlineAsm) -> Result<Flow, Stop> {
        let module = self.module;
        let (text, constraints) = (module.symbols.text(assembly.text), module.symbols.text(assembly.constraints));
        if let Some(flow) = self.cpuid(site, &text, &constraints)? {
            return Ok(flow);
        }
        let inputs = constraints
            .split(',')
            .filter(|it| !it.starts_with(['~', '!']) && (!it.starts_with('=') || it.contains('*')));
        let tied: Vec<_> = inputs
            .zip(&site.call.args)
            .filter_map(|(constraint, &arg)| Some((constraint.parse::<usize>().ok()?, arg)))
            .collect();
        let only_comments = text.lines().map(str::trim).all(|line| {
            line.is_empty()
                || ["#", ".p2align ", ".balign ", ".align "].iter().any(|start| line.starts_with(start))
                || line.starts_with("/*") && line.ends_with("*/")
        });
        let spins = matches!(text.trim(), "pause" | "rep; nop" | "nop");
        let outputs = if module.types.is_aggregate(site.result()) {
            module.types.parts(site.result())
        } else {
            &[site.result()][..(site.result() != Type::VOID).into()]
        };
        let sources: Option<Vec<_>> = (0..)
            .zip(outputs)
            .map(|(output, &ty)| {
                tied.iter()
                    .find(|&&(index, arg)| index == output && module.type_of(site.function, arg) == ty)
                    .map(|&(_, arg)| arg)
            })
            .collect();
        let Some(sources) = sources.filter(|_| only_comments || spins) else {
            return Err(self.unsupported(format_args!("inline assembly {text:?}")));
        };
        // Assembly may do anything with a pointer that it is given.
        for &arg in &site.call.args {
            self.operand(arg)?.for_each_scalar(&mut |scalar| self.objects.expose(scalar.provenance().into()));
        }
        let mut values = sources.into_iter().map(|source| self.operand(source)).collect::<Result<Vec<_>, _>>()?;
        let result = if module.types.is_aggregate(site.result()) {
            Value::List(values)
        } else {
            values.pop().unwrap_or(Value::VOID)
        };
        Ok(self.finish(site.inst, site.result(), result))
    }
}
