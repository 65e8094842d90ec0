//! What function attributes assume of the processor that runs them.

use llvet_ir::{Attribute, AttributeKind, Global, Module};
use llvet_semantics::{Context, Stop};

use crate::Guest;
use crate::machine::{Engine, Machine};

/// The functions that have a `vscale_range`, with its bounds.
fn vscale_ranges(module: &Module) -> impl Iterator<Item = (Global, u32, u32)> {
    module.functions().filter_map(|(global, function)| {
        match *module[function.attributes.function].get(AttributeKind::VscaleRange)? {
            Attribute::VscaleRange { min, max } => Some((global, min, if max == 0 { u32::MAX } else { max })),
            _ => None,
        }
    })
}

pub(crate) fn least_vscale(module: &Module) -> u32 {
    vscale_ranges(module).map(|(_, min, _)| min).fold(1, u32::max)
}

/// Whether a mode of `denormal-fp-math` has denormal operands taken for zero.
fn flushes_inputs(mode: &str) -> bool {
    matches!(mode.rsplit(',').next(), Some("preserve-sign" | "positive-zero"))
}

impl<E: Engine> Machine<'_, E> {
    pub fn check_target(&mut self) -> Result<(), Stop> {
        let (module, vscale) = (self.module, self.options.vscale);
        if let Some((global, min, _)) = vscale_ranges(module).find(|&(_, min, max)| !(min..=max).contains(&vscale)) {
            let name = self.routine_name(global.into());
            return Err(self.unsupported(format_args!(
                "a vscale of {vscale}, which the `vscale_range` of {name} excludes; it starts at --vscale {min}"
            )));
        }
        let flushes = |set| {
            let modes = ["denormal-fp-math", "denormal-fp-math-f32"].map(|key| module.string_attribute(set, key));
            modes.into_iter().flatten().any(|mode| flushes_inputs(&module.symbols.text(mode)))
        };
        if module.functions().any(|(_, function)| !function.is_declaration() && flushes(function.attributes.function)) {
            self.choices_incomplete("`denormal-fp-math` flushes denormal numbers to zero, which llvet does not");
            self.hint(
                "`denormal-fp-math` takes denormal numbers for zero; llvet computes with them as IEEE does".into(),
            );
        }
        Ok(())
    }
}
