//! Counts what programs are made of.

use std::collections::BTreeMap;
use std::fmt;

use llvet_ir::{AttributeKind, AttributeList, BinaryOp, CastOp, Flags, Module, Type, TypeData};

use crate::{Feature, GeneratedProgram};

/// The instructions other than binary operators and conversions.
const OTHER_OPCODES: &str = "ret br switch indirectbr invoke callbr resume catchswitch catchret cleanupret unreachable \
    fneg icmp fcmp select freeze phi extractelement insertelement shufflevector extractvalue insertvalue alloca load \
    store fence cmpxchg atomicrmw getelementptr call va_arg landingpad catchpad cleanuppad";

/// How often each construct occurs in the functions under test of some programs.
#[derive(Clone, Debug)]
pub struct Stats(BTreeMap<&'static str, BTreeMap<String, u64>>);

impl Default for Stats {
    /// Lists every feature, opcode and flag, so that those never generated show with a count of zero.
    fn default() -> Self {
        fn zeros<'a>(names: impl Iterator<Item = &'a str>) -> BTreeMap<String, u64> {
            names.map(|name| (name.to_owned(), 0)).collect()
        }
        let operators = BinaryOp::ALL.iter().map(|op| op.keyword()).chain(CastOp::ALL.iter().map(|op| op.keyword()));
        Self(BTreeMap::from([
            ("features", zeros(Feature::ALL.iter().map(|feature| feature.name()))),
            ("opcodes", zeros(operators.chain(OTHER_OPCODES.split(' ')))),
            ("flags", zeros(Flags::KEYWORDS.iter().map(|flag| flag.1))),
        ]))
    }
}

impl Stats {
    /// Counts one more program.
    pub fn add(&mut self, program: &GeneratedProgram) {
        let m = &program.module;
        program.features.iter().for_each(|feature| self.count("features", feature.name()));
        let is_tested =
            |f: &llvet_ir::Function| !f.is_declaration() && !m[f.attributes.function].has(AttributeKind::OptNone);
        for (_, f) in m.functions().filter(|(_, f)| is_tested(f)) {
            self.attributes(m, &f.attributes);
            for data in f.layout.insts().map(|inst| &f[inst]) {
                self.count("opcodes", data.kind.opcode());
                if data.ty != Type::VOID {
                    self.count("types", &type_class(m, data.ty));
                }
                for (_, keyword) in Flags::KEYWORDS.iter().filter(|flag| data.flags.contains(flag.0)) {
                    self.count("flags", keyword);
                }
                data.attachments.iter().for_each(|(kind, _)| self.count("metadata", &m.symbols.text(kind)));
                let Some(call) = data.kind.as_call() else { continue };
                self.attributes(m, &call.attributes);
                call.tail.iter().for_each(|tail| self.count("flags", tail.keyword()));
                let callee = m.direct_callee(call).map(|callee| m.global_name(callee));
                if let Some(stem) = callee.and_then(|name| llvet_ir::verify::intrinsic_stem(&name)) {
                    self.count("intrinsics", stem);
                }
            }
        }
    }

    /// Each group, such as `opcodes`, with the count of each name in it.
    pub fn groups(&self) -> &BTreeMap<&'static str, BTreeMap<String, u64>> {
        &self.0
    }

    fn count(&mut self, group: &'static str, name: &str) {
        *self.0.entry(group).or_default().entry(name.to_owned()).or_default() += 1;
    }

    fn attributes(&mut self, m: &Module, list: &AttributeList) {
        for &set in [list.function, list.result].iter().chain(&list.params) {
            m[set].iter().for_each(|attribute| self.count("attributes", attribute.kind().keyword()));
        }
    }
}

fn type_class(m: &Module, ty: Type) -> String {
    match &m[ty] {
        TypeData::Int(width @ (1 | 8 | 16 | 32 | 64 | 128)) => format!("i{width}"),
        TypeData::Int(_) => "odd integer".to_owned(),
        TypeData::Float(kind) => kind.to_string(),
        TypeData::Vector { element, lanes, .. } => {
            format!("{}vector of {}", if lanes.is_power_of_two() { "" } else { "odd " }, type_class(m, *element))
        }
        _ if m.layout_of(ty).is_some_and(|layout| layout.size == 0) => "zero-size aggregate".to_owned(),
        TypeData::Struct(data) => if data.packed { "packed struct" } else { "struct" }.to_owned(),
        TypeData::Array { .. } => "array".to_owned(),
        _ => "ptr".to_owned(),
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (group, counts) in &self.0 {
            let (mut used, unused): (Vec<_>, Vec<_>) = counts.iter().partition(|entry| *entry.1 > 0);
            used.sort_by_key(|entry| std::cmp::Reverse(entry.1));
            writeln!(out, "{group}: {} used", used.len())?;
            used.iter().try_for_each(|(name, count)| writeln!(out, "{count:>10}  {name}"))?;
            if !unused.is_empty() {
                let names: Vec<_> = unused.iter().map(|entry| entry.0.as_str()).collect();
                writeln!(out, "{:>10}  {}", "never", names.join(" "))?;
            }
        }
        Ok(())
    }
}
