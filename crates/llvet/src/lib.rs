//! Build, parse, verify, print and run LLVM IR, with no native dependency. A run stops at the first undefined behaviour.
//!
//! | to | use |
//! |---|---|
//! | make IR in a front end | [`Builder`] |
//! | parse, verify and print | [`Module`] |
//! | run, with a checked C library and your own host functions | [`Runner`] |
//!
//! Every fault is a [`Diagnostic`]. This API keeps working in later releases; the `llvet-*` crates behind it are internal.
//!
//! ```
//! use llvet::{BinaryOp, Builder, Datum, Linkage, Outcome, Runner, Signature, Type, Value};
//!
//! let mut b = Builder::new();
//! let share = b.function("share", &Signature::new(Type::I64, &[Type::I64]), Linkage::External)?;
//! let entry = b.block(share, "entry")?;
//! b.switch_to(entry)?;
//! b.set_location(12, 5);
//! let people = b.params(share)?[0];
//! let each = b.binary(BinaryOp::SDiv, Value::int(Type::I64, 60), people)?;
//! b.ret(each)?;
//! let module = b.finish()?;
//! assert!(module.to_string().contains("sdiv i64 60, %0"));
//!
//! let run = Runner::new().entry("share", &[Datum::Int(4)]).run(&module)?;
//! assert_eq!(run.result, Some(Datum::Int(15)));
//!
//! let run = Runner::new().entry("share", &[Datum::Int(0)]).run(&module)?;
//! let Outcome::Undefined(fault) = run.outcome else { panic!("dividing by zero is undefined") };
//! assert_eq!((fault.rule(), fault.line()), ("division-by-zero", Some(12)));
//! # Ok::<(), llvet::Diagnostic>(())
//! ```

mod api;

pub use api::{Datum, Halt, HostCall, Outcome, Pointer, Run, Runner};
#[doc(inline)]
pub use llvet_builder::{
    Access, BinaryOp, Block, Builder, Callee, CastOp, Convention, Diagnostic, Flag, FloatPredicate, Function,
    IntPredicate, Linkage, Module, RmwOp, Signature, Type, Value, Variable,
};
#[doc(inline)]
pub use llvet_builder::{
    Assembly, Attribute, Clause, ComdatKind, ConstantForm, Item, Merge, Metadata, Node, Position, Property, Slot,
    TlsModel, TypeForm, Walk,
};

#[doc(inline)]
pub use llvet_builder::{Category, Frame, Place, Release, Severity};

/// The examples of the guides are tests too. These are links into docs/, so that the packaged crate has them.
#[cfg(doctest)]
#[doc = include_str!("../guides/builder.md")]
#[doc = include_str!("../guides/howto-rust.md")]
struct Guides;
