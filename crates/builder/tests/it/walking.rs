//! Reading a module.

use llvet_builder::{Builder, Clause, ConstantForm, Convention, Item, Linkage, Module, Slot, Type, TypeForm, Value};

use crate::Result;

pub const TEXT: &str = r#"
    %pair = type <{ i8, [2 x i16] }>
    @pair = internal constant %pair <{ i8 255, [2 x i16] [i16 1, i16 -2] }>, align 4
    @inside = global ptr getelementptr (i8, ptr @pair, i64 1)
    @other = alias ptr, ptr @inside
    declare win64cc void @g(ptr byval(%pair) align 4, ...) "key"="value" memory(argmem: read)
    define i32 @f(i32 %x) personality ptr @g {
    entry:
      %small = icmp ult i32 %x, 5, !note !0
      switch i32 %x, label %join [i32 1, label %call  i32 2, label %join]
    call:
      invoke win64cc void (ptr, ...) @g(ptr @pair, i32 inreg %x) to label %join unwind label %pad
    pad:
      %e = landingpad { ptr, i32 } cleanup catch ptr @inside
      %id = extractvalue { ptr, i32 } %e, 1
      ret i32 %id
    join:
      %r = phi i32 [%x, %entry], [%x, %entry], [7, %call]
      ret i32 %r
    }
    !0 = distinct !{!0, !"text", ptr @pair}"#;

#[test]
fn globals_types_and_constants_are_read() -> Result {
    let module = Module::parse(TEXT)?;
    let walk = module.walk();
    let [pair, inside, other, g, _] = walk.globals()[..] else { panic!() };
    assert_eq!((walk.name(pair)?.unwrap(), walk.linkage(pair)?), ("pair".to_owned(), Linkage::Internal));
    assert_eq!((walk.alignment(pair)?, walk.aliasee(other)?), (Some(4), Some(inside)));
    assert_eq!((walk.as_function(pair)?, walk.as_function(g)?), (None, Some(walk.functions()[0])));

    let ty = walk.element_type(pair)?.unwrap();
    let TypeForm::Struct { name: Some(_), fields, packed: true } = walk.type_form(ty)? else { panic!() };
    assert_eq!(walk.type_form(fields[1])?, TypeForm::Array { element: Type::I16, length: 2 });
    assert_eq!((walk.named_structs(), walk.type_text(ty)?), (vec![ty], "%pair".to_owned()));

    let Some(ConstantForm::Aggregate(members)) = walk.constant(walk.initializer(pair)?.unwrap())? else { panic!() };
    assert_eq!(walk.constant(members[0])?, walk.constant(Value::int(Type::I8, 255))?);
    let halves = [1, -2].map(|number| Value::int(Type::I16, number));
    assert_eq!(walk.constant(members[1])?, Some(ConstantForm::Aggregate(halves.into())));
    let step = ConstantForm::Expression("getelementptr", vec![pair, Value::int(Type::I64, 1)]);
    assert_eq!(walk.constant(walk.initializer(inside)?.unwrap())?, Some(step));

    let attributes = walk.attributes(g, Slot::Function)?;
    let attributes: Vec<_> = attributes.iter().map(|it| (it.name(), it.value())).collect();
    assert_eq!(attributes, [("memory", "argmem: read"), ("key", "value")]);
    assert_eq!(walk.attributes(g, Slot::Param(0))?[0].ty(), Some(ty));
    let signature = walk.signature(g)?;
    assert_eq!((signature.calling_convention(), signature.is_variadic()), (Some(Convention::Win64), true));
    Ok(())
}

#[test]
fn code_is_read() -> Result {
    let module = Module::parse(TEXT)?;
    let walk = module.walk();
    let (f, pair, inside) = (walk.function("f").unwrap(), walk.global("pair").unwrap(), walk.global("inside").unwrap());
    let [entry, call, pad, join] = walk.blocks(f)?[..] else { panic!() };
    let ([small, switch], x) = (walk.instructions(entry)?.try_into().unwrap(), walk.params(f)?[0]);
    let (invoke, phi) = (walk.terminator(call)?.unwrap(), walk.instructions(join)?[0]);
    let int = |number| Value::int(Type::I32, number);
    assert_eq!((walk.opcode(small)?, walk.operator(small)?), ("icmp", Some("ult")));
    assert_eq!((walk.operands(small)?, walk.immediates(switch)?), (vec![x, int(5)], vec![int(1), int(2)]));
    assert_eq!((walk.successors(entry)?, walk.predecessors(join)?), (vec![join, call, join], vec![entry, entry, call]));
    assert_eq!(walk.incoming(phi)?, [(x, entry), (x, entry), (int(7), call)]);
    assert_eq!(walk.clauses(walk.instructions(pad)?[0])?, [Clause::Cleanup, Clause::Catch(inside)]);
    assert_eq!(walk.attributes(invoke, Slot::Param(1))?, ["inreg".into()]);
    assert_eq!((walk.block_of(invoke)?, walk.block_name(call)?), (Some(call), Some("call".to_owned())));
    assert_eq!((walk.users(x)?, walk.users(pair)?), (vec![small, switch, invoke, phi], vec![inside, invoke]));

    let (kind, note) = walk.attachments(small)?.remove(0);
    let items: Vec<Item> = walk.node(note)?.items().map(|(_, item)| item.clone()).collect();
    assert_eq!((&*kind, items), ("note", vec![note.into(), "text".into(), pair.into()]));
    Ok(())
}

#[test]
fn handles_follow_a_module_through_editing_but_not_into_a_copy() -> Result {
    let module = Module::parse(TEXT)?;
    let (f, copy) = (module.walk().function("f").unwrap(), module.clone());
    assert_eq!(copy.walk().blocks(f).unwrap_err().rule(), "foreign-handle");
    let mut b = Builder::edit(module)?;
    b.rename(f, "renamed")?;
    let module = b.finish()?;
    assert_eq!(module.walk().name(f)?.as_deref(), Some("renamed"));
    assert_eq!(Module::link([module])?.walk().name(f).unwrap_err().rule(), "foreign-handle");
    Ok(())
}
