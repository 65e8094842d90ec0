//! What assembly does to the link whether or not it ever runs: it defines symbols, and adds to sections.
//!
//! llvet assembles nothing. It only finds the names, so that whatever depends on them is unsupported.

use llvet_ir::{ConstantKind, Module};

/// Directives that emit bytes into the current section, or describe what is there. Any `.cfi_*` or `.seh_*` is one too.
const PLAIN_DIRECTIVES: &str = ".text .data .bss .rodata .previous .popsection .subsection .subsections_via_symbols \
    .globl .global .hidden .protected .internal .local .private_extern .extern .type .size .def .scl .endef \
    .align .balign .p2align .byte .2byte .4byte .8byte .short .hword .word .int .long .quad .xword .octa .float .double \
    .ascii .asciz .string .zero .skip .space .fill .incbin .uleb128 .sleb128 .nops .inst .ltorg \
    .ident .file .loc .intel_syntax .att_syntax .syntax .code16 .code32 .code64 .arch .arch_extension .cpu .fpu .option \
    .attribute .arm .thumb .thumb_func .fnstart .fnend .rept .endr .if .ifdef .ifndef .else .endif .addrsig .addrsig_sym";

/// Directives that change what the symbols among their operands stand for.
const BINDING_DIRECTIVES: &str = ".set .equ .equiv .eqv .comm .lcomm .weak .weakref .weak_reference .weak_definition";

/// What the assembly of a module names.
#[derive(Debug, Default)]
pub(super) struct AssemblySurvey {
    /// The symbols that it defines as labels.
    pub labels: Vec<String>,
    /// Those that it defines or redirects in any other way.
    pub rebound: Vec<String>,
    /// The sections that it enters.
    pub sections: Vec<String>,
    /// The first statement of `module asm` that might do any of this unseen, as a macro can.
    pub obscure: Option<String>,
}

impl AssemblySurvey {
    pub fn of(module: &Module) -> Self {
        let mut survey = Self::default();
        let lines: Vec<_> = module.assembly.iter().map(|&line| module.symbols.text(line)).collect();
        for statement in assembly_statements(&lines.join("\n")) {
            if !survey.note(&statement) {
                survey.obscure.get_or_insert(statement);
            }
        }
        // An obscure statement of inline assembly is unsupported once it is reached.
        for (_, data) in module.constants.iter() {
            if let ConstantKind::InlineAsm(assembly) = &data.kind {
                for statement in assembly_statements(&module.symbols.text(assembly.text)) {
                    survey.note(&statement);
                }
            }
        }
        survey
    }

    /// Says whether all that the statement does to the link has been noted.
    fn note(&mut self, mut statement: &str) -> bool {
        loop {
            let (name, rest) = split_name(statement);
            match rest.chars().next() {
                Some(':') => self.labels.push(name.to_owned()),
                Some('=') => self.rebound.push(name.to_owned()),
                _ => return self.note_operation(&name.to_ascii_lowercase(), rest),
            }
            statement = &rest[1..];
        }
    }

    fn note_operation(&mut self, operation: &str, operands: &str) -> bool {
        let is_in = |directives: &str| directives.split_ascii_whitespace().any(|directive| directive == operation);
        let mut names = operands.split(',').map(|operand| split_name(operand).0.to_owned());
        match operation {
            ".section" | ".pushsection" => {
                let first = names.next().unwrap_or_default();
                // Mach-O names a segment, and then the section.
                let second = names.next().filter(|name| first.starts_with("__") && name.starts_with("__"));
                self.sections.extend(second.map(|section| format!("{first},{section}")));
                self.sections.push(first);
            }
            // `.symver a, b@V` makes references to `a` mean that version of `b`, or else defines `b`. The library
            // has one version of each function, so picking one of the same name changes nothing.
            ".symver" => {
                let names: Vec<_> = names.take(2).collect();
                if names.first() != names.get(1) {
                    self.rebound.extend(names);
                }
            }
            _ if is_in(BINDING_DIRECTIVES) => {
                self.rebound.extend(names.take(if operation.starts_with(".weak") { usize::MAX } else { 1 }));
            }
            _ => {
                let describes_frame = operation.starts_with(".cfi_") || operation.starts_with(".seh_");
                return !operation.starts_with('.') || describes_frame || is_in(PLAIN_DIRECTIVES);
            }
        }
        true
    }
}

/// The name that a text starts with, which may be quoted, and the rest.
fn split_name(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '$');
    let quoted = text.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    let (name, rest) = quoted.unwrap_or_else(|| text.split_at(text.find(|c| !is_in_name(c)).unwrap_or(text.len())));
    (name, rest.trim_start())
}

/// The statements of some assembly, without comments. What is a comment on only some targets is kept.
pub(crate) fn assembly_statements(text: &str) -> Vec<String> {
    let (mut statements, mut statement) = (Vec::new(), String::new());
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        // Within a statement, `#1` is an immediate on ARM.
        let starts_comment = rest.starts_with("//")
            || rest.starts_with("# ")
            || (matches!(next, '#' | '@') && statement.trim_end().is_empty());
        let length = match next {
            _ if starts_comment => rest.find('\n').unwrap_or(rest.len()),
            _ if rest.starts_with("/*") => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            '\n' | ';' => {
                statements.push(std::mem::take(&mut statement));
                1
            }
            _ => {
                let length = if next == '"' { quoted_length(rest) } else { next.len_utf8() };
                statement.push_str(&rest[..length]);
                length
            }
        };
        rest = &rest[length..];
    }
    statements.push(statement);
    statements.iter().map(|statement| statement.trim().to_owned()).filter(|statement| !statement.is_empty()).collect()
}

/// The length of the string that a text starts with. One that is not closed ends with its line.
fn quoted_length(text: &str) -> usize {
    let mut is_escaped = false;
    for (offset, next) in text.char_indices().skip(1) {
        match next {
            '\n' => return offset,
            '"' if !is_escaped => return offset + 1,
            _ => is_escaped = next == '\\' && !is_escaped,
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::assembly_statements;

    #[test]
    fn comments_hide_no_statement() {
        assert_eq!(assembly_statements("/* a */ ud2 /* b */"), ["ud2"]);
        assert_eq!(assembly_statements("# a; b\n.p2align 4; ud2 // c"), [".p2align 4", "ud2"]);
        assert_eq!(assembly_statements(r#".ascii "\"; // "; mov r0, #1"#), [r#".ascii "\"; // ""#, "mov r0, #1"]);
    }
}
