//! Build, parse, verify, print and run LLVM IR, with no native dependency. A run stops at the first undefined behaviour.
//!
//! | to | use |
//! |---|---|
//! | make IR in a front end | [`Builder`] |
//! | parse, verify and print | [`Module`] |
//! | run, with a checked C library and your own host functions | [`Runner`], [`explore`] |
//! | read files, bitcode and sources, lint and draw them | [`Loader`], [`Verifier`], [`Graph`], [`langf`] |
//! | prove, optimise, generate and test | [`refine`], [`opt`], [`generate`], [`testing`] |
//! | stand in for clang in a build | [`project`] |
//! | test LLVM's compilers | [`difftest`] |
//!
//! All of it is on by default. With `default-features = false` there are only the first two lines, and features add
//! the others.
//!
//! | feature | adds |
//! |---|---|
//! | `reports` | a diagnostic's file, text and JSON |
//! | `run` | `reports`, [`Runner`], [`explore`] and [`rules`] |
//! | `compiler` | `run`, and compiling hot functions to machine code |
//! | `load` | `reports`, [`Loader`], [`Verifier`], [`Graph`] and [`langf`] |
//! | `tools` | `run`, `load` and the other modules |
//! | `cli` | `tools` and the `llvet` command, which uses this API and nothing else |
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

#[cfg(any(feature = "load", feature = "run"))]
mod api;

#[cfg(feature = "load")]
pub use api::load::{Graph, Input, Loader, Verification, Verifier, langf};
#[cfg(feature = "run")]
pub use api::rules;
#[cfg(feature = "run")]
pub use api::run::{
    Console, Coverage, Data, Datum, Engine, Halt, HostCall, ImportKind, MissingImport, Outcome, Pointer, Replay, Run,
    Runner, Sarif, Settings, Suppressed, Suppressions, explore,
};
#[cfg(feature = "tools")]
pub use api::tools::{difftest, generate, opt, project, refine, system, testing};
#[cfg(any(feature = "load", feature = "run"))]
pub use api::{Event, Progress, text};
#[doc(inline)]
pub use llvet_builder::Release;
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

#[cfg(feature = "reports")]
#[doc(inline)]
pub use llvet_builder::{Category, Frame, Place, Severity};

/// The examples of the guides are tests too. These are links into docs/, so that the packaged crate has them.
#[cfg(all(doctest, feature = "tools"))]
#[doc = include_str!("../guides/builder.md")]
#[doc = include_str!("../guides/howto-rust.md")]
#[doc = include_str!("../guides/tools.md")]
struct Guides;
