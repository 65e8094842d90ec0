//! Inline assembly: its constraint string, against the call's type and operands (LangRef, "Inline Asm Constraint String").

use super::types::is_pointer;
use super::{Body, Check};
use crate::{AttributeKind, Call, ConstantKind, FunctionType, InstKind, Type};

/// What a constraint stands for, in the order in which they must come.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Output,
    Input,
    Label,
    Clobber,
}

#[derive(Clone, Copy)]
struct Constraint {
    role: Role,
    /// Whether the operand is the address of the value.
    indirect: bool,
}

pub(super) fn check_call(body: Body<'_>, kind: &InstKind, call: &Call, signature: &FunctionType) -> Check {
    let module = body.module;
    let targets = if let InstKind::CallBr { indirect, .. } = kind { Some(indirect.len()) } else { None };
    let Some(ConstantKind::InlineAsm(asm)) = body.constant(call.callee) else {
        let holds = targets.is_none() || body.callee_name(call) == b"llvm.amdgcn.kill";
        ensure!(holds, InlineAsm, "`callbr` can call only inline assembly");
        return Ok(());
    };
    ensure!(targets.is_none() || !asm.unwind, InlineAsm, "the assembly of a `callbr` cannot unwind");
    ensure!(!signature.variadic, InlineAsm, "inline assembly cannot be variadic");
    let constraints = parse(&module.symbols.text(asm.constraints))?;
    let count = |role| constraints.iter().filter(|constraint| constraint.role == role && !constraint.indirect).count();

    let results = count(Role::Output);
    let fits = match module.types.as_struct(signature.result) {
        Some(data) => results > 1 && data.fields.len() == results,
        None => results == 1 || (results == 0 && signature.result == Type::VOID),
    };
    ensure!(
        fits,
        InlineAsm,
        "the constraints give {results} results, which is not {}",
        body.show_type(signature.result)
    );
    let (labels, targets) = (count(Role::Label), targets.unwrap_or(0));
    ensure!(
        labels == targets,
        InlineAsm,
        "there are {labels} label constraints for {targets} indirect `callbr` targets"
    );

    let operands = constraints.iter().filter(|c| c.role == Role::Input || (c.role == Role::Output && c.indirect));
    let (wanted, given) = (operands.clone().count(), call.args.len());
    ensure!(wanted == given, InlineAsm, "the constraints take {wanted} arguments, not {given}");
    for (index, (constraint, &arg)) in operands.zip(&call.args).enumerate() {
        let has_element_type = module[call.attributes.param(index)].has(AttributeKind::ElementType);
        if constraint.indirect {
            let holds = is_pointer(module, body.ty(arg)) && has_element_type;
            ensure!(holds, InlineAsm, "argument {} is indirect, so must be a pointer with `elementtype`", index + 1);
        } else {
            ensure!(
                !has_element_type,
                InlineAsm,
                "argument {} is not indirect, so cannot have `elementtype`",
                index + 1
            );
        }
    }
    Ok(())
}

fn parse(text: &str) -> Check<Vec<Constraint>> {
    let mut constraints: Vec<Constraint> = Vec::new();
    let mut latest = Role::Output;
    for item in text.split(',').filter(|_| !text.is_empty()) {
        let constraint =
            parse_one(item, &constraints).ok_or_else(|| fault!(InlineAsm, "\"{item}\" is not a constraint"))?;
        let in_order = match constraint.role {
            Role::Output => latest == Role::Output,
            Role::Input | Role::Label => latest != Role::Clobber,
            Role::Clobber => true,
        };
        ensure!(in_order, InlineAsm, "\"{item}\" is out of order: outputs come first and clobbers last");
        latest = constraint.role;
        constraints.push(constraint);
    }
    Ok(constraints)
}

fn parse_one(item: &str, earlier: &[Constraint]) -> Option<Constraint> {
    let (role, rest) = match item.split_at_checked(1) {
        Some(("=", rest)) => (Role::Output, rest),
        Some(("!", rest)) => (Role::Label, rest),
        Some(("~", rest)) => (Role::Clobber, Some(rest).filter(|rest| rest.starts_with('{'))?),
        _ => (Role::Input, item),
    };
    let indirect = rest.starts_with('*');
    let rest = &rest[usize::from(indirect)..];
    let mut codes = rest.trim_start_matches(['&', '%']);
    let modifiers = &rest[..rest.len() - codes.len()];
    let allowed: &[&str] = if role == Role::Output { &["", "&", "%", "&%", "%&"] } else { &["", "%"] };
    if !allowed.contains(&modifiers) || codes.is_empty() || codes.starts_with(['#', '*']) {
        return None;
    }
    while let Some(first) = codes.chars().next() {
        let length = match first {
            '{' => codes.find('}')? + 1,
            '0'..='9' => {
                let digits = codes.bytes().take_while(u8::is_ascii_digit).count();
                let tied = earlier.get(codes[..digits].parse::<usize>().ok()?)?;
                (role == Role::Input && tied.role == Role::Output).then_some(digits)?
            }
            '^' => 3,
            '@' => 2 + codes.get(1..2)?.parse::<usize>().ok()?,
            _ => first.len_utf8(),
        };
        codes = codes.get(length..)?;
    }
    Some(Constraint { role, indirect })
}
