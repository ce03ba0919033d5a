//! The types of objects: a struct, or a map where no key is declared.

use indexmap::IndexMap;

use super::{Place, Planner, sorted};
use crate::form::{Extra, ObjectShape, Property, Shape, ShapeId, StringShape, ValueId};
use crate::schema::membership;
use crate::types::model::{DefaultValue, Field, MapField, Rules, Slot, Struct, Type};
use crate::types::names::{Case, Scope};

/// The undeclared members that go into one map.
struct Class<'a> {
    /// `None` where the map takes every key that no other does.
    keys: Option<&'a StringShape>,
    values: Vec<ValueId>,
}

impl<'a> Planner<'a> {
    fn objects(&self, shapes: &[ShapeId]) -> Vec<&'a ObjectShape> {
        let form = self.form;
        let objects = shapes.iter().filter_map(|&id| match &form[id] {
            Shape::Object(object) => Some(object),
            _ => None,
        });
        objects.collect()
    }

    /// One class for each kind of key if the alternatives agree on those, and else one for all.
    fn classes(&self, objects: &[&'a ObjectShape]) -> Vec<Class<'a>> {
        let extras = || objects.iter().flat_map(|object| &object.extras);
        let Some(first) = objects.iter().find(|it| it.extras.iter().any(|extra| extra.asked_for))
        else {
            return Vec::new();
        };
        let keys = |object: &&'a ObjectShape| object.extras.iter().map(|extra| &extra.keys);
        let agree = objects.iter().all(|it| it.extras.is_empty() || keys(it).eq(keys(first)));
        let shapes = |extra: &Extra| sorted(&self.form[extra.value].shapes);
        let differ = first.extras.iter().any(|extra| shapes(extra) != shapes(&first.extras[0]));
        if !agree || extras().any(|extra| extra.required) || first.extras.len() > 1 && !differ {
            return vec![Class { keys: None, values: extras().map(|it| it.value).collect() }];
        }
        let classes = keys(first).enumerate().map(|(index, keys)| Class {
            keys: (*keys != StringShape::default()).then_some(keys),
            values: objects.iter().filter_map(|it| Some(it.extras.get(index)?.value)).collect(),
        });
        classes.collect()
    }

    /// `None` for a struct.
    pub(super) fn map(&mut self, place: &Place) -> Option<Slot> {
        let objects = self.objects(&place.shapes);
        let mut properties = objects.iter().flat_map(|object| &object.properties);
        let [class] = &self.classes(&objects)[..] else { return None };
        if properties.any(|property| !self.form[property.value].shapes.is_empty()) {
            return None;
        }
        let value = self.slot(&self.place(&class.values, self.nested(&place.name, "Value")));
        let mut slot = self.plain(place, Type::Map(Box::new(value.ty)));
        slot.rules = Rules { inner: value.rules.for_items(), ..Rules::default() };
        slot.exact = false;
        if let [only] = objects[..] {
            slot.rules.length = (only.min_properties, only.max_properties);
            slot.exact = value.exact && only.properties.is_empty() && takes_any_key(only);
        }
        Some(slot)
    }

    pub(super) fn structure(&mut self, place: &Place) -> Struct {
        let objects = self.objects(&place.shapes);
        let mut scope = Scope::new(Case::Snake);
        let fields = self.fields(place, &objects, &mut scope);
        let classes = self.classes(&objects);

        let only = objects[0];
        let extras_are_exact = match &classes[..] {
            [] => only
                .extras
                .iter()
                .all(|extra| takes_any_key(only) && self.anything.is_value(self.form, extra.value)),
            [Class { keys: None, .. }] => takes_any_key(only),
            _ => true,
        };
        let exact = objects.len() == 1
            && extras_are_exact
            && fields.len() == only.properties.len()
            && (only.min_properties, only.max_properties) == (0, None);
        let closed = !classes.is_empty() || objects.iter().all(|it| it.extras.is_empty());
        let maps = classes.iter().map(|class| self.map_field(place, class, &mut scope)).collect();
        Struct { fields, maps, closed, exact }
    }

    fn fields(
        &mut self,
        parent: &Place,
        objects: &[&ObjectShape],
        scope: &mut Scope,
    ) -> Vec<Field> {
        // For each key, what each alternative declares of it.
        let mut keys: IndexMap<&str, Vec<Option<&Property>>> = IndexMap::new();
        for (index, object) in objects.iter().enumerate() {
            for property in &object.properties {
                let declared = keys.entry(&property.name);
                declared.or_insert_with(|| vec![None; objects.len()])[index] = Some(property);
            }
        }
        keys.retain(|_, declared| {
            declared.iter().flatten().any(|property| !self.form[property.value].shapes.is_empty())
        });

        let names = scope.names(keys.keys().copied());
        let fields = keys.into_iter().zip(names).map(|((key, declared), name)| {
            let mut values: Vec<_> = declared.iter().flatten().map(|it| it.value).collect();
            let default = self.default(objects, &declared);
            for (object, _) in objects.iter().zip(&declared).filter(|(_, it)| it.is_none()) {
                let takers = object.extras.iter().filter(|extra| membership(&extra.keys)(key));
                values.extend(takers.map(|extra| extra.value));
            }
            let place = self.place(&values, self.nested(&parent.name, key));
            let required = declared.iter().all(|it| it.is_some_and(|property| property.required));
            let slot = self.slot(&place);
            Field {
                name,
                key: key.into(),
                description: place.about.description,
                slot,
                required,
                default,
            }
        });
        fields.collect()
    }

    /// A default is filled in only where the key's presence cannot make the object invalid.
    fn default(
        &self,
        objects: &[&ObjectShape],
        declared: &[Option<&Property>],
    ) -> Option<DefaultValue> {
        let first = declared[0].filter(|property| !property.required)?;
        let is_free = declared.iter().all(|&property| property == Some(first))
            && objects.iter().all(|object| object.max_properties.is_none());
        let json = self.form[first.value].about.default.clone().filter(|_| is_free)?;
        Some(DefaultValue { json, value: first.value })
    }

    fn map_field(&mut self, parent: &Place, class: &Class<'_>, scope: &mut Scope) -> MapField {
        let keys = class.keys.map(|keys| {
            self.added_shapes.push(Shape::String(keys.clone()));
            self.value(&[ShapeId((self.form.shapes.len() + self.added_shapes.len() - 1) as u32)])
        });
        let name = scope.name("extra");
        let place = self.place(&class.values, self.nested(&parent.name, &name));
        MapField { name, keys, slot: self.slot(&place), description: place.about.description }
    }
}

fn takes_any_key(object: &ObjectShape) -> bool {
    matches!(&object.extras[..], [only] if !only.required && only.keys == StringShape::default())
}
