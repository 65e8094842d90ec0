//! Says what a finding means in the source, for a user who has never seen the IR.

use llvet_ir::Module;
use llvet_report::{
    Action, BrokenValue, Fault, Finding, MemoryFault, Mode, NotDereferenceable, Note, ObjectName, Place, Problem, Role,
};
use llvet_semantics::Rule;

use crate::Frame;
use crate::demangle::demangle_within;

/// The finding's message, led by its cause. `frames` is its stack.
pub fn headline(module: &Module, finding: &Finding, frames: &[Frame]) -> String {
    // Which of its helpers a library handed the value to means nothing to its user.
    let innermost = frames.iter().find(|frame| !frame.is_external);
    let entry = frames.iter().take_while(|frame| frame.is_in_library()).last();
    let entry = entry.filter(|_| innermost.is_some_and(Frame::is_in_library)).map(|frame| &frame.symbol);
    let subject = |role: &Role| match (entry, role) {
        (Some(entry), Role::Result(callee)) if callee.strip_prefix('@') == Some(entry) => handover(module, role),
        (Some(entry), _) => Some(format!("@\"{entry}\" uses")),
        (None, _) => handover(module, role),
    };
    let text = match &finding.fault {
        Fault::NotDereferenceable(role, length, why) => subject(role).and_then(|subject| {
            Some(match why {
                NotDereferenceable::Null => format!("{subject} a null pointer"),
                NotDereferenceable::Released(Place::In(object, _)) if object.name == ObjectName::Heap => {
                    format!("{subject} a pointer into {object}, which was freed")
                }
                NotDereferenceable::Released(Place::In(object, _)) => {
                    format!("{subject} a pointer to {object}, whose lifetime has ended")
                }
                NotDereferenceable::TooShort(place @ Place::In(object, offset)) if *offset as u64 >= object.size => {
                    format!("out of bounds: {subject} {place}")
                }
                NotDereferenceable::TooShort(place) => format!("out of bounds: {subject} {length} at {place}"),
                _ => return None,
            })
        }),
        Fault::Value(role, BrokenValue::Null) => subject(role).map(|subject| subject + " a null pointer"),
        Fault::UndefinedUse(..) => cause(finding).map(|cause| match entry {
            Some(entry) => format!("{cause}, inside @\"{entry}\""),
            None => format!("{cause}: {}", finding.fault),
        }),
        Fault::Memory(MemoryFault {
            action: Action::Access(mode, _),
            place: Place::In(object, _),
            problem: Problem::Race { thread, earlier },
            ..
        }) => {
            let verb = if *mode == Mode::Write { "writes" } else { "reads" };
            Some(format!("data race: thread {thread} {verb} {object}, unordered with a {earlier}"))
        }
        _ => None,
    };
    in_source_terms(&text.unwrap_or_else(|| finding.message()))
}

/// `text` with functions and variables as the source names them.
pub fn in_source_terms(text: &str) -> String {
    let text = demangle_within(text);
    let Some((before, rest)) = text.split_once("stack object %") else { return text };
    let end = rest.find(|it: char| !it.is_alphanumeric() && !"_.$".contains(it)).unwrap_or(rest.len());
    let (name, after) = rest.split_at(end);
    // Clang calls a parameter's home `x.addr`, and a temporary `ref.tmp`. Rustc numbers much, as `_7` or `12`.
    let variable = name.split('.').next().unwrap_or_default();
    if name.contains(".tmp") {
        format!("{before}temporary{after}")
    } else if variable.trim_start_matches('_').bytes().all(|byte| byte.is_ascii_digit()) {
        format!("{before}stack object{after}")
    } else {
        format!("{before}variable `{variable}`{after}")
    }
}

/// "@f returns", "@f is called on" or "argument 2 of @f is".
fn handover(module: &Module, role: &Role) -> Option<String> {
    match role {
        Role::Result(callee) => Some(format!("{callee} returns")),
        Role::Argument(callee, index) => {
            let function = callee.strip_prefix('@').and_then(|name| module.function(module.find_global(name)?));
            let params = function.map_or(&[][..], |function| &function.params);
            // The source writes neither `this` nor the place for a large result among the arguments.
            let is_named = |name: &'static str| move |param: &llvet_ir::Param| module.name_text(param.name) == name;
            let this = params.iter().position(is_named("this"));
            let hidden = this.or(params.iter().position(is_named("agg.result"))).map_or(0, |last| last + 1);
            match (index + 1).saturating_sub(hidden) {
                0 => (this == Some(*index)).then(|| format!("{callee} is called on")),
                number => Some(format!("argument {number} of {callee} is")),
            }
        }
        _ => None,
    }
}

/// The mistake that made the poison or undef which a finding is about.
///
/// Arithmetic is left to the notes: in source it makes poison only of an uninitialised operand, which is then the mistake.
fn cause(finding: &Finding) -> Option<&'static str> {
    finding.remarks.iter().find_map(|remark| match remark.note {
        Note::Unwritten { .. } => Some("use of uninitialised memory"),
        Note::PoisonMade { rule: Rule::Inbounds | Rule::GepWrap, .. } => Some("use of a null or out-of-bounds pointer"),
        Note::PoisonMade { rule: Rule::Lifetime, .. } => Some("use of a variable after its scope"),
        _ => None,
    })
}
