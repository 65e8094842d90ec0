//! The constraints of inline assembly (LangRef, "Inline Asm Constraint String").

/// What a constraint stands for, in the order in which they must come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AsmRole {
    /// `=`
    Output,
    /// No prefix.
    Input,
    /// `!`
    Label,
    /// `~`
    Clobber,
}

/// One place that an operand may be in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AsmCode<'a> {
    /// The register of this name, written in braces.
    Register(&'a str),
    /// Wherever the output of this index is.
    Tied(usize),
    /// A class of registers, memory or immediates, such as `r` or `m`.
    Class(&'a str),
}

/// One item of a constraint string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AsmConstraint<'a> {
    /// What it stands for.
    pub role: AsmRole,
    /// Whether the operand is the address of the value.
    pub indirect: bool,
    /// The places that the back end chooses among, from all its alternatives.
    pub codes: Vec<AsmCode<'a>>,
}

impl<'a> AsmConstraint<'a> {
    /// Reads a constraint string, or says what is wrong with it.
    pub fn parse_all(text: &'a str) -> Result<Vec<Self>, String> {
        let mut constraints: Vec<Self> = Vec::new();
        let mut latest = AsmRole::Output;
        for item in text.split(',').filter(|_| !text.is_empty()) {
            let constraint =
                Self::parse(item, &constraints).ok_or_else(|| format!("\"{item}\" is not a constraint"))?;
            let in_order = match constraint.role {
                AsmRole::Output => latest == AsmRole::Output,
                AsmRole::Input | AsmRole::Label => latest != AsmRole::Clobber,
                AsmRole::Clobber => true,
            };
            if !in_order {
                return Err(format!("\"{item}\" is out of order: outputs come first and clobbers last"));
            }
            latest = constraint.role;
            constraints.push(constraint);
        }
        Ok(constraints)
    }

    /// Whether the call has an argument for it.
    pub fn takes_argument(&self) -> bool {
        self.role == AsmRole::Input || (self.role == AsmRole::Output && self.indirect)
    }

    fn parse(item: &'a str, earlier: &[Self]) -> Option<Self> {
        let (role, rest) = match item.split_at_checked(1) {
            Some(("=", rest)) => (AsmRole::Output, rest),
            Some(("!", rest)) => (AsmRole::Label, rest),
            Some(("~", rest)) => (AsmRole::Clobber, Some(rest).filter(|rest| rest.starts_with('{'))?),
            _ => (AsmRole::Input, item),
        };
        let indirect = rest.starts_with('*');
        let rest = &rest[usize::from(indirect)..];
        let mut text = rest.trim_start_matches(['&', '%']);
        let modifiers = &rest[..rest.len() - text.len()];
        let allowed: &[&str] = if role == AsmRole::Output { &["", "&", "%", "&%", "%&"] } else { &["", "%"] };
        if !allowed.contains(&modifiers) || text.is_empty() || text.starts_with(['#', '*']) {
            return None;
        }
        let mut codes = Vec::new();
        while let Some(first) = text.chars().next() {
            let length = match first {
                '{' => text.find('}')? + 1,
                '0'..='9' => text.bytes().take_while(u8::is_ascii_digit).count(),
                '^' => 3,
                '@' => 2 + text.get(1..2)?.parse::<usize>().ok()?,
                _ => first.len_utf8(),
            };
            let code;
            (code, text) = text.split_at_checked(length)?;
            match first {
                '{' => codes.push(AsmCode::Register(&code[1..length - 1])),
                '0'..='9' => {
                    let output = code.parse::<usize>().ok()?;
                    let may_tie = role == AsmRole::Input && earlier.get(output)?.role == AsmRole::Output;
                    codes.push(may_tie.then_some(AsmCode::Tied(output))?);
                }
                // These part the alternatives, and modify one.
                '|' | '&' | '%' => {}
                _ => codes.push(AsmCode::Class(code)),
            }
        }
        Some(Self { role, indirect, codes })
    }
}
