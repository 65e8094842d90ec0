//! The operand bundles of `llvm.assume` (LangRef, "Assume Operand Bundles").

use llvet_ir::{Bundle, Module, Value};

/// What one bundle asserts. Unless it is `Nothing` or `Other`, all the bundle's operands must also be defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants carry LangRef's names")]
pub enum Assumption {
    /// `"ignore"` and `"cold"`
    Nothing,
    NoUndef,
    NonNull {
        pointer: Value,
    },
    /// `pointer - offset` is a multiple of `align`. If that is no power of two, it is null.
    Align {
        pointer: Value,
        align: Value,
        offset: Option<Value>,
    },
    Dereferenceable {
        pointer: Value,
        bytes: Value,
    },
    DereferenceableOrNull {
        pointer: Value,
        bytes: Value,
    },
    /// No pointer that is based on one aliases a pointer that is based on the other.
    SeparateStorage([Value; 2]),
    /// Some other attribute, to which llvet gives no meaning here.
    Other,
}

impl Assumption {
    /// Reads a bundle of a call of `llvm.assume`.
    pub fn of(module: &Module, bundle: &Bundle) -> Self {
        match (&module[bundle.tag], &bundle.args[..]) {
            (b"ignore" | b"cold", _) => Self::Nothing,
            (b"noundef", _) => Self::NoUndef,
            (b"nonnull", &[pointer]) => Self::NonNull { pointer },
            (b"align", &[pointer, align]) => Self::Align { pointer, align, offset: None },
            (b"align", &[pointer, align, offset]) => Self::Align { pointer, align, offset: Some(offset) },
            (b"dereferenceable", &[pointer, bytes]) => Self::Dereferenceable { pointer, bytes },
            (b"dereferenceable_or_null", &[pointer, bytes]) => Self::DereferenceableOrNull { pointer, bytes },
            (b"separate_storage", &[first, second]) => Self::SeparateStorage([first, second]),
            _ => Self::Other,
        }
    }
}
