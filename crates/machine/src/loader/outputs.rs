//! How a linker joins input sections into the program's, and which of those the loader acts on. For ELF this is GNU
//! ld's default script.

use std::collections::BTreeMap;

use llvet_semantics::decoded::ObjectFormat;

use super::inputs::{InputSection, Piece, USUAL_PRIORITY};

/// The sections of function addresses that the loader calls. Those of other formats are joined into these.
pub(super) const PREINIT_ARRAY: &str = ".preinit_array";
pub(super) const INIT_ARRAY: &str = ".init_array";
pub(super) const FINI_ARRAY: &str = ".fini_array";
pub(super) const CALLED_ARRAYS: [&str; 3] = [PREINIT_ARRAY, INIT_ARRAY, FINI_ARRAY];

/// The program's sections by name, each with its inputs in order.
pub(super) type OutputSections = BTreeMap<String, Vec<InputSection>>;

/// Where an input section goes. Within `output`, inputs are sorted by `rank`, and then by name.
pub(super) struct Destination<'a> {
    pub output: &'a str,
    rank: u64,
}

/// Numbered sections come before a plain one, even if they have its priority.
fn rank_of(priority: u64) -> u64 {
    priority.saturating_mul(2)
}
const PLAIN_RANK: u64 = 2 * USUAL_PRIORITY + 1;

/// `None` if the loader would act on the section in a way that llvet does not model.
pub(super) fn destination(format: ObjectFormat, name: &str) -> Option<Destination<'_>> {
    let plain = |output| Some(Destination { output, rank: PLAIN_RANK });
    let (stem, number) = split_number(name);
    let array = match stem {
        ".init_array" | ".ctors" => Some(INIT_ARRAY),
        ".fini_array" | ".dtors" => Some(FINI_ARRAY),
        _ => (name == PREINIT_ARRAY).then_some(PREINIT_ARRAY),
    };
    match (format, array) {
        (ObjectFormat::Elf, Some(output)) => {
            let Some(number) = number else { return plain(output) };
            let number = number.parse().ok()?;
            let priority = if runs_backward(name) { USUAL_PRIORITY.checked_sub(number)? } else { number };
            Some(Destination { output, rank: rank_of(priority) })
        }
        (_, Some(_)) => None,
        // These hold pieces of machine code, which run one into the next.
        (ObjectFormat::Elf, None) if matches!(name, ".init" | ".fini") => None,
        (ObjectFormat::Elf, None) => plain(name),
        (ObjectFormat::MachO, None) => match name.rsplit(',').next()? {
            "__mod_init_func" => plain(INIT_ARRAY),
            "__mod_term_func" => plain(FINI_ARRAY),
            "__init_offsets" | "__thread_init" | "__objc_nlclslist" | "__objc_nlcatlist" => None,
            _ => plain(name),
        },
        (ObjectFormat::Coff, None) => match name.strip_prefix(".CRT$") {
            Some(group) => c_runtime_destination(group),
            None => plain(name.split('$').next()?),
        },
    }
}

/// Microsoft's runtime calls `.CRT$XI*` and then `.CRT$XC*`, by name. LLVM names the priorities 200 and 400 `XCC` and
/// `XCL`, and the usual one `XCU`. The other groups, such as the callbacks for threads, are not modelled.
fn c_runtime_destination(group: &str) -> Option<Destination<'static>> {
    if group.starts_with("XI") {
        return Some(Destination { output: PREINIT_ARRAY, rank: PLAIN_RANK });
    }
    let rank = match group.strip_prefix("XC")? {
        "U" => PLAIN_RANK,
        letters if letters < "C" => 0,
        letters if letters < "L" => rank_of(200),
        letters if letters < "U" => rank_of(400),
        _ => PLAIN_RANK + 1,
    };
    Some(Destination { output: INIT_ARRAY, rank })
}

/// `.ctors.7` as `.ctors` and `7`.
fn split_number(name: &str) -> (&str, Option<&str>) {
    let dot = name.match_indices('.').map(|(offset, _)| offset).find(|&offset| offset > 0);
    dot.map_or((name, None), |dot| (&name[..dot], Some(&name[dot + 1..])))
}

/// `.ctors` and `.dtors` were walked the other way than the arrays that replace them, so the linker reverses each.
pub(super) fn runs_backward(name: &str) -> bool {
    matches!(split_number(name).0, ".ctors" | ".dtors")
}

/// `Err` is an input section that has no [`destination`].
pub(super) fn output_sections(inputs: Vec<InputSection>) -> Result<OutputSections, InputSection> {
    let mut sections = OutputSections::new();
    for input in inputs {
        let Some(Destination { output, .. }) = destination(input.format, &input.name) else { return Err(input) };
        sections.entry(output.to_owned()).or_default().push(input);
    }
    for inputs in sections.values_mut() {
        inputs.sort_by_cached_key(|input| {
            let rank = destination(input.format, &input.name).map(|destination| destination.rank);
            let is_sorted_by_name = rank != Some(PLAIN_RANK) || input.format == ObjectFormat::Coff;
            (rank, is_sorted_by_name.then(|| input.name.clone()))
        });
    }
    Ok(sections)
}

/// The pieces of an output section, in order.
pub(super) fn pieces_of(inputs: &[InputSection]) -> impl Iterator<Item = Piece> + Clone {
    inputs.iter().flat_map(|input| input.pieces.iter().copied())
}
