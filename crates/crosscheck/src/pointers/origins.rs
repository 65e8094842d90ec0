//! Where a function gets a pointer from.

use super::body::{BodyWriter, Pointer};

/// Where a function gets a pointer from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A `ptr` parameter.
    Parameter,
    /// A member of a struct parameter.
    StructParameter,
    /// An element of an array inside a struct parameter.
    NestedParameter,
    /// A lane of a vector parameter.
    VectorParameter,
    /// An `i64` parameter that holds an address.
    IntegerParameter,
    /// A global's name.
    Global,
    /// An alias of a global.
    Alias,
    /// A constant expression over a global.
    ConstantExpression,
    /// A lane of a constant vector of globals.
    ConstantVector,
    /// A member of a constant struct of globals.
    ConstantStruct,
    /// An entry of a constant table in memory.
    Table,
    /// The global in which functions keep a pointer.
    Kept,
    /// A `byval` parameter, which dies with the call.
    Byval,
    /// An `alloca`, which dies with the call.
    Local,
}

impl Origin {
    /// Every origin.
    #[rustfmt::skip]
    pub const ALL: &[Self] = &[
        Self::Parameter, Self::StructParameter, Self::NestedParameter, Self::VectorParameter, Self::IntegerParameter,
        Self::Global, Self::Alias, Self::ConstantExpression, Self::ConstantVector, Self::ConstantStruct, Self::Table,
        Self::Kept, Self::Byval, Self::Local,
    ];
}

/// How a parameter carries its pointer.
#[derive(Clone, Copy)]
pub(super) enum Parameter {
    Plain,
    Struct,
    Nested,
    Vector,
    Integer,
    Byval,
}

impl Parameter {
    /// Its type and attributes.
    pub fn spelling(self, object_size: u64) -> String {
        match self {
            Self::Plain => "ptr".to_owned(),
            Self::Struct => "{ i32, ptr }".to_owned(),
            Self::Nested => "{ [2 x ptr] }".to_owned(),
            Self::Vector => "<2 x ptr>".to_owned(),
            Self::Integer => "i64".to_owned(),
            Self::Byval => format!("ptr byval([{object_size} x i8]) align 16"),
        }
    }
}

impl BodyWriter<'_, '_> {
    pub(super) fn obtain(&mut self, origin: Origin) -> Pointer {
        let size = self.context.object_size();
        let operand = match origin {
            Origin::Parameter => self.receive(Parameter::Plain),
            Origin::StructParameter => self.receive(Parameter::Struct),
            Origin::NestedParameter => self.receive(Parameter::Nested),
            Origin::VectorParameter => self.receive(Parameter::Vector),
            Origin::IntegerParameter => self.receive(Parameter::Integer),
            Origin::Byval => self.receive(Parameter::Byval),
            Origin::Global if self.context.all_alias => "@g1".to_owned(),
            Origin::Global => self.context.pick(&["@g0", "@g1"]).to_owned(),
            Origin::Alias => "@alias".to_owned(),
            Origin::ConstantExpression => {
                let stepped = "getelementptr (i8, ptr getelementptr (i8, ptr @g1, i64 8), i64 -8)";
                self.context.pick(&[stepped, "inttoptr (i64 ptrtoint (ptr @g1 to i64) to ptr)"]).to_owned()
            }
            Origin::ConstantVector => self.value("extractelement <2 x ptr> <ptr @g0, ptr @g1>, i32 %one".to_owned()),
            Origin::ConstantStruct => self.value("extractvalue { i32, ptr } { i32 0, ptr @g1 }, 1".to_owned()),
            Origin::Table => {
                let entry = self.value("getelementptr ptr, ptr @table, i32 %one".to_owned());
                self.value(format!("load ptr, ptr {entry}"))
            }
            Origin::Kept => self.value("load ptr, ptr @kept".to_owned()),
            Origin::Local => self.slot(&format!("[{size} x i8]")),
        };
        let pointer = Pointer { operand, is_lasting: !matches!(origin, Origin::Kept | Origin::Byval | Origin::Local) };
        if origin == Origin::Local {
            self.fill(&pointer);
        }
        self.known.push(pointer.clone());
        pointer
    }

    /// Adds a parameter, and takes the pointer out of it.
    fn receive(&mut self, parameter: Parameter) -> String {
        let name = format!("%p{}", self.parameters.len());
        self.parameters.push(parameter);
        self.unwrap(parameter, name)
    }

    pub(super) fn unwrap(&mut self, parameter: Parameter, carrier: String) -> String {
        let ty = parameter.spelling(self.context.object_size());
        match parameter {
            Parameter::Plain | Parameter::Byval => carrier,
            Parameter::Struct => self.value(format!("extractvalue {ty} {carrier}, 1")),
            Parameter::Nested => self.value(format!("extractvalue {ty} {carrier}, 0, 1")),
            Parameter::Vector => self.value(format!("extractelement {ty} {carrier}, i32 %one")),
            Parameter::Integer => self.value(format!("inttoptr {ty} {carrier} to ptr")),
        }
    }

    pub(super) fn wrap(&mut self, parameter: Parameter, pointer: &Pointer) -> String {
        let ty = parameter.spelling(self.context.object_size());
        match parameter {
            Parameter::Plain | Parameter::Byval => pointer.to_string(),
            Parameter::Struct => self.value(format!("insertvalue {ty} zeroinitializer, ptr {pointer}, 1")),
            Parameter::Nested => self.value(format!("insertvalue {ty} zeroinitializer, ptr {pointer}, 0, 1")),
            Parameter::Vector => self.value(format!("insertelement {ty} zeroinitializer, ptr {pointer}, i32 1")),
            Parameter::Integer => self.value(format!("ptrtoint ptr {pointer} to {ty}")),
        }
    }

    /// The argument, with its type, that carries `pointer`.
    pub(super) fn pass(&mut self, parameter: Parameter, pointer: &Pointer) -> String {
        format!("{} {}", parameter.spelling(self.context.object_size()), self.wrap(parameter, pointer))
    }
}
