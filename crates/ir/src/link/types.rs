//! Brings one module's types into another. Named structs with equal bodies become one; other clashes are renamed.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::renumber::update_type;
use crate::{Location, Module, Name, StructType, Symbol, Type, TypeData};

/// The named structs of the linked module.
#[derive(Default)]
pub(super) struct StructIndex {
    by_name: FxHashMap<Name, Type>,
    by_body: FxHashMap<(Box<[Type]>, bool), Type>,
}

impl StructIndex {
    pub fn of(module: &Module) -> Self {
        let mut index = Self::default();
        module.types.named_structs().iter().for_each(|&(ty, _)| index.insert(module, ty));
        index
    }

    fn insert(&mut self, module: &Module, ty: Type) {
        let Some(data) = module.types.as_struct(ty) else { return };
        self.by_name.insert(data.name, ty);
        if !data.opaque {
            self.by_body.entry((data.fields.clone(), data.packed)).or_insert(ty);
        }
    }

    /// The type in `linked` of each type of `source`.
    pub fn import(&mut self, linked: &mut Module, source: &Module, symbols: &[Symbol]) -> Vec<Type> {
        let locations: FxHashMap<Type, Location> = source.types.named_structs().iter().copied().collect();
        let mut imported: Vec<Option<Type>> = vec![None; source.types.iter().len()];
        // Structs of this source are indexed by body only afterwards, so that two of them never merge.
        let mut added = Vec::new();
        for ty in source.types.post_order() {
            let mut data = source[ty].clone();
            update_type(&mut data, |part| imported[part.index()].unwrap_or(Type::VOID), |name| symbols[name.index()]);
            imported[ty.index()] = Some(match data {
                TypeData::Struct(data) if data.name != Name::None => self.find(linked, &data).unwrap_or_else(|| {
                    let new = self.add(linked, &data, locations.get(&ty).copied().unwrap_or_default());
                    added.push(new);
                    new
                }),
                data => linked.types.intern(data),
            });
        }
        added.into_iter().for_each(|ty| self.insert(linked, ty));
        imported.into_iter().map(|ty| ty.unwrap_or(Type::VOID)).collect()
    }

    fn find(&self, linked: &Module, data: &StructType) -> Option<Type> {
        let namesake = self.by_name.get(&data.name).copied();
        if data.opaque {
            return namesake.filter(|_| matches!(data.name, Name::Text(_)));
        }
        let same = namesake.filter(|&ty| linked.types.as_struct(ty) == Some(data));
        same.or_else(|| self.by_body.get(&(data.fields.clone(), data.packed)).copied())
    }

    fn add(&mut self, linked: &mut Module, data: &StructType, location: Location) -> Type {
        let (mut name, mut number) = (data.name, self.by_name.len() as u32);
        while self.by_name.contains_key(&name) {
            name = match data.name {
                Name::Text(stem) => {
                    Name::Text(linked.symbols.intern([&linked[stem], format!(".{number}").as_bytes()].concat()))
                }
                _ => Name::Number(number),
            };
            number += 1;
        }
        let ty = linked.types.declare_struct(name);
        linked.types.define_struct(ty, (!data.opaque).then_some((&data.fields, data.packed)), location);
        self.by_name.insert(name, ty);
        ty
    }
}
