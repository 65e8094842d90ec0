//! Changing and linking modules.

use llvet_builder::{Block, Builder, Linkage, Module, Node, Position, Type, Value, Variable};

use crate::{Result, assert_has, building, site};

pub const SAMPLES: &[fn() -> Result<Module>] = &[replaced_global, reshaped, pruned, removed_beside_debug_info, linked];

fn edit(text: &str) -> Builder {
    Builder::edit(Module::parse(text).unwrap()).unwrap()
}

fn global(b: &Builder, name: &str) -> Value {
    b.walk().global(name).unwrap()
}

fn blocks<const COUNT: usize>(b: &Builder) -> [Block; COUNT] {
    b.walk().blocks(b.walk().function("f").unwrap()).unwrap().try_into().unwrap()
}

fn code<const COUNT: usize>(b: &Builder, block: Block) -> [Value; COUNT] {
    b.walk().instructions(block).unwrap().try_into().unwrap()
}

fn replaced_global() -> Result<Module> {
    let mut b = edit(
        "@table = global [2 x ptr] [ptr @old, ptr getelementptr (i8, ptr @old, i64 1)]
         declare void @old(i8 zeroext)
         declare fastcc void @new(i8 signext)
         declare void @unlike()
         define void @f() { call void @old(i8 zeroext 1)  ret void }
         !list = !{!0}
         !0 = !{ptr @old, ptr @unlike}",
    );
    let [old, new, unlike] = ["old", "new", "unlike"].map(|name| global(&b, name));
    assert_eq!(b.replace_uses(old, unlike).unwrap_err().message(), "@unlike has another type than its call");
    assert_eq!(b.remove(&[old]).unwrap_err().message(), "@table uses what is to be removed");
    b.replace_uses(old, new)?;
    assert_eq!((b.walk().users(old)?.len(), b.walk().users(new)?.len()), (0, 2));
    b.remove(&[old, unlike])?;
    b.rename(new, "old")?;
    assert_eq!(b.node(&Node::tuple([old])).unwrap_err().to_string(), "@old was removed [stale-handle]");
    b.finish()
}

#[test]
fn a_global_is_replaced_in_constants_calls_and_metadata() -> Result {
    let module = replaced_global()?;
    assert_has(
        &module,
        &["[ptr @old, ptr getelementptr (i8, ptr @old,", "call fastcc void @old(i8 signext 1)", "!{ptr @old, null}"],
    );
    assert_eq!(module.walk().functions().len(), 2);
    Ok(())
}

const DIAMOND: &str = "define i32 @f(i1 %c, i32 %x) {
    entry:
      br i1 %c, label %left, label %right
    left:
      %a = add i32 %x, 1
      %b = mul i32 %a, %a
      br label %join
    right:
      br label %join
    join:
      %r = phi i32 [%b, %left], [%x, %right]
      ret i32 %r
    }";

fn reshaped() -> Result<Module> {
    let mut b = edit(DIAMOND);
    let [_, left, right, join] = blocks(&b);
    let ([sum, product, _], [phi, _]) = (code(&b, left), code(&b, join));
    b.move_to(Position::After(sum))?;
    let frozen = b.freeze(sum)?;
    b.set_name(frozen, "a")?;
    b.replace_uses(sum, frozen)?;
    b.set_operand(product, 1, Value::int(Type::I32, 3))?;
    assert_eq!(b.set_operand(product, 2, sum).unwrap_err().rule(), "out-of-range");
    let rest = b.split_block(product, "rest")?;
    assert_eq!((b.current_block(), b.position()), (Some(rest), Some(Position::Before(product))));
    assert_eq!((b.walk().users(frozen)?, b.walk().predecessors(rest)?), (vec![product], vec![left]));
    b.set_successor(right, 0, left)?;
    b.remove_incoming(phi, right)?;
    b.set_block_name(right, "detour")?;
    assert_eq!((b.walk().predecessors(join)?, b.walk().predecessors(left)?.len()), (vec![rest], 2));
    b.finish()
}

#[test]
fn instructions_are_inserted_and_blocks_split() -> Result {
    let parts =
        ["freeze i32 %a\n  br label %rest", "%b = mul i32 %a.12, 3", "detour:\n  br label %left", "[ %b, %rest ]\n"];
    assert_has(&reshaped()?, &parts);
    Ok(())
}

fn pruned() -> Result<Module> {
    let mut b = edit(DIAMOND);
    let [entry, left, right, _] = blocks(&b);
    let ([branch], [sum, ..]) = (code(&b, entry), code::<3>(&b, left));
    assert_eq!(b.remove_blocks(&[left]).unwrap_err().message(), "`br` in @f uses what is to be removed");
    b.move_to(Position::Before(branch))?;
    b.remove(&[branch, branch])?;
    b.br(right)?;
    let address = b.block_address(left)?;
    b.switch_to(left)?;
    b.remove_blocks(&[left, left])?;
    assert_eq!(b.unreachable().unwrap_err().rule(), "no-block");
    let stale = [
        b.switch_to(left),
        b.move_to(Position::Before(sum)),
        b.set_name(sum, "s"),
        b.remove(&[branch]),
        b.phi(left, Type::I8).map(drop),
        b.set_successor(entry, 0, left),
        b.node(&Node::tuple([address])).map(drop),
        b.walk().operands(sum).map(drop),
    ];
    stale.into_iter().for_each(|result| assert_eq!(result.unwrap_err().rule(), "stale-handle"));
    b.finish()
}

#[test]
fn a_removed_block_takes_its_phi_values_and_handles_with_it() -> Result {
    assert_has(&pruned()?, &["entry:\n  br label %right\n\nright:", "phi i32 [ %x, %right ]\n"]);
    Ok(())
}

#[test]
fn a_function_with_no_block_left_is_a_declaration() -> Result {
    let mut b = Builder::edit(building::debug_info()?)?;
    b.set_linkage(global(&b, "f"), Linkage::Internal)?;
    b.remove_blocks(&blocks::<1>(&b))?;
    assert_has(&b.finish()?, &["declare i32 @f(i32)\n"]);
    Ok(())
}

#[test]
fn a_constant_that_outlives_its_global_is_refused_at_the_end() -> Result {
    let mut s = site();
    let text = s.b.string("text");
    let inside = s.b.const_gep(Type::I8, text, &[Value::int(Type::I8, 1)])?;
    s.b.remove(&[text])?;
    assert_ne!(s.b.string("text"), text);
    s.b.store(s.x, inside)?;
    s.b.ret(s.x)?;
    assert_eq!(s.b.finish().unwrap_err().rule(), "dangling-reference");
    Ok(())
}

fn removed_beside_debug_info() -> Result<Module> {
    let mut b = Builder::edit(building::debug_info()?)?;
    let [entry] = blocks(&b);
    let [slot, square, call, ret] = code(&b, entry);
    b.remove(&[ret, call])?;
    b.remove(&[square])?;
    b.switch_to(entry)?;
    let other = b.alloca(Type::I64, None)?;
    b.replace_uses(slot, other)?;
    b.remove(&[slot])?;
    b.ret(Value::zero(Type::I32))?;
    b.finish()
}

#[test]
fn debug_records_outlast_their_neighbours_and_keep_nothing_alive() -> Result {
    assert_has(&removed_beside_debug_info()?, &["entry:\n    #dbg_declare(ptr %1,", ")\n    #dbg_value(i32 poison,"]);
    Ok(())
}

fn linked() -> Result<Module> {
    Module::link([Module::parse("declare i32 @g()\n@use = global ptr @g")?, {
        let mut b = Builder::edit(removed_beside_debug_info()?)?;
        b.rename(global(&b, "f"), "g")?;
        b.remove(&[global(&b, "head")])?;
        b.finish()?
    }])
}

#[test]
fn edited_modules_link_and_a_clash_is_an_error() -> Result {
    assert_has(&linked()?, &["define i32 @g(i32 %0) !dbg"]);
    assert!(Module::link([pruned()?, reshaped()?]).unwrap_err().message().contains("@f"));
    let invalid = Module::parse("define i8 @f() { %x = add i8 %x, 1  ret i8 %x }")?;
    assert_eq!(Module::link([invalid.clone()]).unwrap_err(), Builder::edit(invalid).unwrap_err());
    Ok(())
}

#[test]
fn a_table_is_rewritten_once_for_each_replacement() -> Result {
    let mut b = Builder::new();
    let byte = Variable::external(Type::I8);
    let members = (0..100).map(|index| b.variable(&format!("v{index}"), &byte)).collect::<Result<Vec<_>>>()?;
    let ty = b.array_type(Type::PTR, 100)?;
    let table = b.aggregate(ty, &members)?;
    b.variable("table", &Variable::new(table, Linkage::External))?;
    b.replace_all(&[(members[0], members[1]), (members[1], members[0])])?;
    for &member in &members[2..] {
        b.replace_uses(member, Value::zero(Type::PTR))?;
    }
    b.remove(&members[2..])?;
    assert_has(&b.finish()?, &["[ptr @v1, ptr @v0, ptr null, "]);
    Ok(())
}

#[test]
fn a_long_function_is_edited_one_instruction_at_a_time() -> Result {
    let mut s = site();
    let mut chain = vec![s.x];
    for index in 0..50_000 {
        chain.push(s.b.freeze(chain[index])?);
    }
    s.b.ret(chain[50_000])?;
    for &link in &chain[1..] {
        assert_eq!(s.b.walk().users(link)?.len(), 1);
        s.b.replace_uses(link, s.x)?;
        s.b.remove(&[link])?;
    }
    assert_has(&s.b.finish()?, &["entry:\n  ret i32 %0\n"]);
    Ok(())
}
