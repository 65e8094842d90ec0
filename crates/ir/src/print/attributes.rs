//! Writes attributes and attribute groups.

use super::Writer;
use crate::release::old_memory_keywords;
use crate::{
    ALLOC_KINDS, Access, Attribute, AttributeKind, AttributeSet, CaptureComponents, Captures, ConstantKind,
    DenormalMode, FLOAT_CLASSES, MemoryEffects, MemoryLocation, Symbol,
};

impl Writer<'_> {
    /// Each attribute after a space.
    pub(super) fn attributes(&mut self, set: AttributeSet) {
        for attribute in self.module[set].iter() {
            self.text(" ");
            self.attribute(attribute);
        }
    }

    /// The attributes of a function, call or variable: a group's number after a space.
    pub(super) fn function_attributes(&mut self, set: AttributeSet) {
        match &mut self.whole {
            Some(whole) if set != AttributeSet::EMPTY => {
                let number = whole.groups.number(set);
                put!(self, " #{number}");
            }
            _ => {}
        }
    }

    pub(super) fn attribute_groups(&mut self) {
        let groups = self.whole.as_ref().map(|whole| whole.groups.order.clone()).unwrap_or_default();
        for (number, set) in groups.into_iter().enumerate() {
            // Sorting the text, and not the set, places an attribute that is written in an older spelling rightly.
            let mut items = Vec::new();
            for attribute in self.module[set].iter() {
                let text = self.module.fragment(|writer| {
                    (writer.whole, writer.release) = (Some(Default::default()), self.release);
                    writer.pointers = self.pointers;
                    writer.group_attribute(attribute);
                });
                items.extend(text.lines().map(str::to_owned));
            }
            let key = |item: &String| item.strip_prefix('"').and_then(|rest| rest.split('"').next()).map(str::to_owned);
            items.sort_by_cached_key(key);
            items.dedup_by(|later, earlier| key(later).is_some() && key(later) == key(earlier));
            put!(self, "attributes #{number} = {{ {} }}\n", items.join(" "));
        }
    }

    /// An attribute as a group spells it. If that takes several, each is on a line of its own.
    fn group_attribute(&mut self, attribute: &Attribute) {
        let spell = |mode| match mode {
            DenormalMode::PreserveSign => "preserve-sign",
            DenormalMode::PositiveZero => "positive-zero",
            mode => mode.keyword(),
        };
        match *attribute {
            Attribute::Align(align) | Attribute::AlignStack(align) => {
                put!(self, "{}={}", attribute.kind(), align.bytes())
            }
            Attribute::Flag(AttributeKind::NoOutline) => self.text("\"nooutline\""),
            Attribute::DenormalFpEnv { general, float } => {
                for (suffix, modes) in [("", Some(general)), ("-f32", float)] {
                    if let Some(modes) = modes {
                        put!(self, "\"denormal-fp-math{suffix}\"=\"{}\"\n", modes.map(spell).join(","));
                    }
                }
            }
            _ => self.attribute(attribute),
        }
    }

    pub(super) fn attribute(&mut self, attribute: &Attribute) {
        match *attribute {
            Attribute::Captures(_) if self.release.before(21) => return self.text("nocapture"),
            Attribute::Memory(effects) if self.release.before(16) => {
                return self.text(&old_memory_keywords(effects).collect::<Vec<_>>().join(" "));
            }
            _ => {}
        }
        self.text_if(attribute.kind() != AttributeKind::String, attribute.kind().keyword());
        match attribute {
            Attribute::Flag(_) | Attribute::UwTable { sync: false } => {}
            Attribute::UwTable { sync: true } => self.text("(sync)"),
            Attribute::Typed(_, ty) => self.list("(", [*ty], ")", Self::ty),
            Attribute::Align(align) => put!(self, " {}", align.bytes()),
            Attribute::AlignStack(align) => put!(self, "({})", align.bytes()),
            Attribute::AllocKind(bits) => {
                let words =
                    ALLOC_KINDS.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 != 0).map(|(_, word)| *word);
                put!(self, "(\"{}\")", words.collect::<Vec<_>>().join(","));
            }
            Attribute::AllocSize { size, count: None } => put!(self, "({size})"),
            Attribute::AllocSize { size: a, count: Some(b) } | Attribute::VscaleRange { min: a, max: b } => {
                put!(self, "({a},{b})");
            }
            Attribute::Captures(captures) => self.captures(*captures),
            Attribute::DeadOnReturn(bytes)
            | Attribute::Dereferenceable(bytes)
            | Attribute::DereferenceableOrNull(bytes) => {
                put!(self, "({bytes})");
            }
            Attribute::DenormalFpEnv { general: [output, input], float } => {
                put!(self, "({output}|{input}");
                float.iter().for_each(|[output, input]| put!(self, ", float: {output}|{input}"));
                self.text(")");
            }
            Attribute::Initializes(ranges) => {
                self.list("(", ranges, ")", |writer, (start, end)| put!(writer, "({start}, {end})"))
            }
            Attribute::Memory(effects) => self.memory_effects(*effects),
            &Attribute::NoFpClass(mut mask) => {
                let classes =
                    FLOAT_CLASSES.iter().filter(|(_, bits)| (mask & bits == *bits).then(|| mask &= !bits).is_some());
                put!(self, "({})", classes.map(|class| class.0).collect::<Vec<_>>().join(" "));
            }
            &Attribute::Range { lower, upper } => {
                let ty = self.module[lower].ty;
                self.list("(", [ty], " ", Self::ty);
                self.list("", [lower, upper], ")", |writer, bound| match writer.module[bound].kind {
                    ConstantKind::Int(bits) => writer.number(ty, bits),
                    _ => writer.constant(bound),
                });
            }
            &Attribute::String { key, value } => {
                self.string(key);
                self.string_after("=", Some(value).filter(|&value| value != Symbol::EMPTY));
            }
        }
    }

    fn captures(&mut self, Captures { other, ret }: Captures) {
        let words = |parts: CaptureComponents| {
            let address = [(parts.address, "address"), (parts.address_is_null, "address_is_null")];
            let provenance = [(parts.provenance, "provenance"), (parts.read_provenance, "read_provenance")];
            let strongest = [address, provenance].map(|options| options.iter().find(|it| it.0).map(|it| it.1));
            let words: Vec<&str> = strongest.into_iter().flatten().collect();
            if words.is_empty() { "none".to_owned() } else { words.join(", ") }
        };
        match other {
            _ if other == ret => put!(self, "({})", words(other)),
            CaptureComponents::NONE => put!(self, "(ret: {})", words(ret)),
            _ => put!(self, "({}, ret: {})", words(other), words(ret)),
        }
    }

    fn memory_effects(&mut self, effects: MemoryEffects) {
        let default = effects.get(MemoryLocation::Other);
        let differing = MemoryLocation::ALL.iter().filter(|&&location| effects.get(location) != default);
        let mut items: Vec<String> =
            differing.map(|&location| format!("{location}: {}", effects.get(location))).collect();
        if default != Access::None || items.is_empty() {
            items.insert(0, default.to_string());
        }
        put!(self, "({})", items.join(", "));
    }
}
