//! Checks a call against the function's declaration, before its body runs.
//!
//! A missing or differently typed argument is UB, and so is one that is poison or undef. Further arguments and an
//! ignored result are allowed. So is a pointer for an integer of its width and the reverse, as merged functions pass.

use std::fmt;

use llvet_machine::Kind;
use llvet_semantics::{Rule, Scalar, Stop, Value};

use super::Call;
use super::signature::Type;
use super::target::Targets;

impl<'a> Call<'a> {
    /// Whether the call matches exactly. Every other call needs [`check_closely`](Self::check_closely).
    #[inline]
    pub(super) fn is_usual(&self) -> bool {
        let (declaration, target) = (&self.function.declaration, &self.state.target);
        let parameters = declaration.signature.parameters;
        let is_exact = |((&ty, &kind), value): ((&Type, &Kind), &Value)| {
            kind == target.kind_of(ty) && matches!(value, Value::Scalar(scalar) if scalar.origin().is_none())
        };
        target.is_among(declaration.targets)
            && self.result == target.kind_of(declaration.signature.result)
            && self.args.len() >= parameters.len()
            && parameters.iter().zip(self.kinds).zip(self.args).all(is_exact)
    }

    pub(super) fn check_closely(&mut self) -> Result<(), Stop> {
        let declaration = &self.function.declaration;
        self.require_target(declaration.targets)?;
        for (index, &ty) in declaration.signature.parameters.iter().enumerate() {
            self.check_parameter(index, ty)?;
        }
        self.check_result(declaration.signature.result)
    }

    /// Ends the run unless the target is one of `targets`.
    pub(crate) fn require_target(&mut self, targets: Targets) -> Result<(), Stop> {
        if self.target().is_among(targets) {
            return Ok(());
        }
        Err(self.unsupported(format_args!("on this target; it is known only on {}", targets.description())))
    }

    /// What a value of this type is passed as. Ends the run if that is not known.
    fn known_kind(&mut self, ty: Type) -> Result<Kind, Stop> {
        match self.target().kind_of(ty) {
            Kind::Void if ty == Type::VaList => {
                Err(self.unsupported(format_args!("with the `va_list` of this target")))
            }
            Kind::Void if ty == Type::FileOffset => {
                Err(self.unsupported(format_args!("with the `off_t` of this target")))
            }
            Kind::Void => Err(self.unsupported(format_args!("with the `long double` of this target"))),
            kind => Ok(kind),
        }
    }

    /// The bits of `Float`, `Double` or `LongDouble`. Ends the run if they are not known.
    pub(crate) fn float_width(&mut self, ty: Type) -> Result<u32, Stop> {
        let Kind::Float(width) = self.known_kind(ty)? else { unreachable!("{ty:?} is no float") };
        Ok(width)
    }

    pub(crate) fn long_double_width(&mut self) -> Result<u32, Stop> {
        self.float_width(Type::LongDouble)
    }

    fn check_parameter(&mut self, index: usize, ty: Type) -> Result<(), Stop> {
        let passed = self.kinds.get(index).copied();
        match (ty, self.args.get(index)) {
            (Type::LongComplex, _) if self.target().kind_of(ty) != Kind::Other => {
                let wanted = self.known_kind(ty)?;
                self.check_argument(index, wanted).map(drop)
            }
            (Type::FloatComplex | Type::LongComplex, Some(Value::List(parts)))
                if matches!(parts[..], [Value::Scalar(_), Value::Scalar(_)]) =>
            {
                parts.iter().try_for_each(|part| self.check_defined(index, part.scalar()))
            }
            (Type::FloatComplex | Type::LongComplex, Some(_)) => Err(self.unknown_structure()),
            (Type::Member, _) => self.check_type(index, Kind::Int(64)).map(drop),
            (Type::IntOrLong, _) if passed == Some(Kind::Int(64)) => {
                self.check_argument(index, Kind::Int(64)).map(drop)
            }
            _ => {
                let wanted = self.known_kind(ty)?;
                self.check_argument(index, wanted).map(drop)
            }
        }
    }

    /// An argument that must be of this type, and defined.
    pub(super) fn check_argument(&mut self, index: usize, wanted: Kind) -> Result<&'a Scalar, Stop> {
        let scalar = self.check_type(index, wanted)?;
        self.check_defined(index, scalar)?;
        Ok(scalar)
    }

    fn check_type(&mut self, index: usize, wanted: Kind) -> Result<&'a Scalar, Stop> {
        let (name, position) = (self.name(), index + 1);
        if self.kinds.get(index) == Some(&Kind::Other) && self.signature().takes_structure() {
            return Err(self.unknown_structure());
        }
        let Some(Value::Scalar(scalar)) = self.args.get(index) else {
            let why = format_args!("`{name}` takes {} as argument {position}, but gets none", KindName(wanted));
            return Err(self.guest.fatal(Rule::CallSignature, why));
        };
        let passed = self.kinds[index];
        if passed != wanted && self.as_integer(passed) != self.as_integer(wanted) {
            let (wanted, passed) = (KindName(wanted), KindName(passed));
            let why = format_args!("`{name}` takes {wanted} as argument {position}, but gets {passed}");
            self.guest.undefined(Rule::CallSignature, why)?;
        }
        Ok(scalar)
    }

    fn check_defined(&mut self, index: usize, scalar: &Scalar) -> Result<(), Stop> {
        if scalar.origin().is_none() {
            return Ok(());
        }
        let role = format!("argument {} of `{}`", index + 1, self.name());
        self.guest.require_defined(Rule::LibraryInput, &role, scalar)
    }

    fn unknown_structure(&mut self) -> Stop {
        self.unsupported(format_args!("with a structure that is not passed as clang passes it"))
    }

    /// A pointer as the integer of its width, and any other type as it is.
    pub(crate) fn as_integer(&self, kind: Kind) -> Kind {
        if kind == Kind::Pointer { self.word_kind() } else { kind }
    }

    /// Integers and pointers come back in the same register, so a call may expect any of them for any other.
    fn check_result(&mut self, ty: Type) -> Result<(), Stop> {
        if ty == Type::Void {
            return Ok(());
        }
        let (given, expected) = (self.known_kind(ty)?, self.result);
        let given = match (given, expected) {
            _ if given == expected => return Ok(()),
            (_, Kind::Void | Kind::Other) => return Ok(()),
            (Kind::Int(_) | Kind::Pointer, Kind::Int(_) | Kind::Pointer) => return Ok(()),
            (Kind::Int(_), _) => "an integer".to_owned(),
            (Kind::Pointer, _) => "a pointer".to_owned(),
            (Kind::Other, _) => "two values".to_owned(),
            _ => KindName(given).to_string(),
        };
        let (name, expected) = (self.name(), KindName(expected));
        Err(self
            .guest
            .fatal(Rule::CallSignature, format_args!("`{name}` returns {given}, but the call expects {expected}")))
    }
}

/// Prints a [`Kind`] as IR spells it.
pub(crate) struct KindName(pub(crate) Kind);

impl fmt::Display for KindName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self.0 {
            Kind::Int(width) => return write!(out, "i{width}"),
            Kind::Void => "void",
            Kind::Pointer => "ptr",
            Kind::Float(32) => "float",
            Kind::Float(64) => "double",
            Kind::Float(80) => "x86_fp80",
            Kind::Float(_) => "fp128",
            Kind::Other => "a type that C cannot pass",
        })
    }
}
