//! Programs contain what they should, and nothing that was turned off.

use std::collections::BTreeSet;

use llvet_generate::{Config, Feature, Stats, generate};

/// Every name that `Stats` counted in some programs.
fn names(count: u64, config: &Config) -> BTreeSet<String> {
    let mut stats = Stats::default();
    (0..count).for_each(|seed| stats.add(&generate(seed, config)));
    let groups = stats.groups().iter().filter(|(group, _)| **group != "features");
    groups.flat_map(|(_, counts)| counts).filter(|(_, count)| **count > 0).map(|(name, _)| name.clone()).collect()
}

#[test]
fn the_language_is_covered() {
    let found = names(500, &Config { with: Feature::ALL.iter().copied().collect(), ..Config::default() });
    let wanted = "sdiv,frem,fneg,trunc,zext,sext,fptrunc,fpext,fptoui,fptosi,uitofp,sitofp,ptrtoint,inttoptr,bitcast,\
        switch,phi,freeze,shufflevector,extractvalue,insertvalue,alloca,getelementptr,atomicrmw,nsw,nuw,exact,disjoint,\
        nneg,samesign,inbounds,nnan,ninf,nsz,reassoc,musttail,odd integer,half,odd vector of odd integer,packed struct,\
        zero-size aggregate,memcpy,memmove,memset,assume,fshl,noalias,noundef,range,nofpclass,byval,dereferenceable";
    let missing: Vec<_> = wanted.split(',').filter(|name| !found.contains(*name)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn without_features_only_integer_arithmetic_is_left() {
    let found = names(30, &Config { without: Feature::ALL.iter().copied().collect(), ..Config::default() });
    let allowed = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor icmp select trunc zext sext call ret \
        i1 i8 i16 i32 i64 i128 noinline optsize minsize";
    let extra: Vec<_> = found.iter().filter(|name| !allowed.split(' ').any(|word| word == *name)).collect();
    assert!(extra.is_empty(), "{extra:?}");
}

#[test]
fn an_old_release_gets_nothing_newer() {
    let found = names(60, &Config { release: 14, with: Feature::ALL.iter().copied().collect(), ..Config::default() });
    for name in ["disjoint", "nneg", "samesign", "nofpclass", "scmp", "ldexp", "is.fpclass", "half"] {
        assert!(!found.contains(name), "{name}");
    }
}
