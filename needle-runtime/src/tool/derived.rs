//! Links and describes a derived type from its layout.

use alloc::vec::Vec;
use core::any::TypeId;

use hashbrown::HashSet;

use super::collections::{describe_map, link_entries};
use super::forms::{Form, Member, Members, forms};
use super::layout::Layout;
use super::{Definitions, Field, NeedleTool, Outline, Rules, Schema};
use crate::link::{Linker, Others, Place, Property};
use crate::machine::ValueId;
use crate::read::Json;

impl Linker {
    /// The derived struct `T`. Its machine declares the fields first and in order, and has a link
    /// for each. A link after those is for the values of undeclared keys.
    pub fn structure<T: NeedleTool>(&mut self, place: Place) -> ValueId {
        let fields = if let Layout::Struct(body) = T::LAYOUT { body.fields } else { &[] };
        let link = |linker: &mut Self, index: usize| match fields.get(index) {
            Some(field) => field.link(linker),
            None => linker.any(),
        };
        let value = self.import_once(place, Some(TypeId::of::<T>()), &link);
        self.require(value, &|position| fields.get(position).is_some_and(|it| it.required));
        value
    }

    /// The derived type `T`, which has no machine of its own. Only a newtype is given rules.
    pub fn derived<T: NeedleTool>(&mut self, rules: &Rules) -> ValueId {
        match T::LAYOUT {
            Layout::Held(field, _) if !rules.is_none() => {
                field.link_under(self, &rules.and(field.rules))
            }
            layout => self.once(TypeId::of::<T>(), &|linker| link(linker, layout)),
        }
    }
}

pub(crate) fn link(linker: &mut Linker, layout: &'static Layout) -> ValueId {
    let link_form = |(form, _)| match form {
        Form::Null => linker.null(),
        Form::Type(field) => field.link(linker),
        Form::Tuple(items) => {
            let values = items.iter().map(|item| item.link(linker)).collect();
            linker.tuple(values, required_items(items))
        }
        Form::Names(names) => linker.choices(&Vec::from_iter(names.iter().map(|it| it.name))),
        Form::Object(members) => link_object(linker, &members),
    };
    let values: Vec<_> = forms(layout).into_iter().map(link_form).collect();
    linker.either(values)
}

/// serde has made sure that the items with a default come last.
fn required_items(items: &[Field]) -> u32 {
    items.iter().take_while(|item| !item.has_default).count() as u32
}

fn link_object(linker: &mut Linker, members: &Members) -> ValueId {
    let property = |&member: &Member| {
        let value = linker.freed(members.free.contains(&member.key()), |linker| match member {
            Member::Field(field) => field.link(linker),
            Member::Tag(_, name) => linker.choices(&[name]),
            Member::Content(_, content) => link(linker, content),
        });
        Property { key: member.key(), value, required: member.is_required() }
    };
    let mut properties: Vec<_> = members.declared.iter().map(property).collect();
    let others = match &members.map {
        Some((map, rules)) => Some(link_entries(linker, map, rules)),
        None if members.closed => None,
        None => {
            Some(Others { keys: linker.string(0, None), values: linker.any(), asked_for: false })
        }
    };
    if others.is_some() {
        let mut keys: HashSet<_> = properties.iter().map(|it| it.key).collect();
        let reserved = members.reserved.iter().filter(|&&key| keys.insert(key));
        properties.extend(reserved.map(|key| Property {
            key,
            value: ValueId::NEVER,
            required: false,
        }));
    }
    linker.object(&properties, others, (0, None))
}

impl Definitions {
    /// The derived type `T`. Only a newtype is given rules.
    pub fn derived<T: NeedleTool>(
        &mut self,
        name: &'static str,
        description: &'static str,
        rules: &Rules,
    ) -> Schema {
        let whole = |definitions: &mut Self| describe(definitions, T::LAYOUT, description);
        match T::LAYOUT {
            Layout::Held(field, _) if !rules.is_none() => {
                let schema = (field.describe)(self, &rules.and(field.rules));
                schema.marked(field.rules).described(description)
            }
            // A reference would be no shorter, and could not be made nullable in place.
            _ if T::OUTLINE.is_scalar() => whole(self),
            _ => self.named::<T>(name, &whole),
        }
    }

    /// The struct `T` of a schema, which forbids undeclared keys if it is `closed`.
    pub fn structure<T: NeedleTool>(
        &mut self,
        name: &'static str,
        description: &'static str,
        closed: bool,
    ) -> Schema {
        let declared = T::FIELDS.iter().map(Member::Field).collect();
        let members = Members { declared, closed, ..Members::default() };
        self.named::<T>(name, &|definitions| {
            describe_object(definitions, &members).described(description)
        })
    }
}

pub(super) fn describe(
    definitions: &mut Definitions,
    layout: &'static Layout,
    about: &str,
) -> Schema {
    let describe_form = |(form, description)| {
        let schema = match form {
            Form::Null => Schema::of_type("null"),
            Form::Type(field) => field.describe(definitions),
            Form::Tuple(items) => describe_tuple(definitions, items),
            Form::Names(names) => Schema::of_variants(
                "",
                &Vec::from_iter(names.iter().map(|it| (it.name, it.description))),
            ),
            Form::Object(members) => describe_object(definitions, &members),
        };
        schema.described(description)
    };
    Schema::any_of(forms(layout).into_iter().map(describe_form).collect()).described(about)
}

fn describe_tuple(definitions: &mut Definitions, items: &[Field]) -> Schema {
    let prefix: Vec<_> = items.iter().map(|item| item.describe(definitions).into()).collect();
    let count = items.len() as u32;
    Schema::of_type("array")
        .with_some("prefixItems", (count > 0).then_some(Json::Array(prefix)))
        .counted(["minItems", "maxItems"], (required_items(items), Some(count)))
}

fn describe_object(definitions: &mut Definitions, members: &Members) -> Schema {
    let properties = members.declared.iter().map(|&member| {
        let schema = match member {
            Member::Field(field) => field.describe(definitions),
            Member::Tag(_, name) => Schema::of_variants("", &[(name, "")]),
            Member::Content(_, content) => describe(definitions, content, ""),
        };
        let rules = Rules { free: members.free.contains(&member.key()), ..*Rules::NONE };
        (member.key().into(), schema.marked(&rules).into())
    });
    let required = members.declared.iter().filter(|member| member.is_required());
    let required: Vec<Json> = required.map(|member| member.key().into()).collect();
    let schema = Schema::of_type("object")
        .with("properties", Json::Object(properties.collect()))
        .with_some("required", (!required.is_empty()).then_some(Json::Array(required)));
    match &members.map {
        Some((map, rules)) => {
            let declared = members.declared.iter().map(|member| member.key().into());
            describe_map(definitions, schema, map, rules, declared.collect())
        }
        None => {
            schema.with_some("additionalProperties", members.closed.then_some(Json::Bool(false)))
        }
    }
}

macro_rules! tuples {
    ($($count:literal: $($item:ident)+;)*) => {$(
        impl<$($item: NeedleTool),+> NeedleTool for ($($item,)+) {
            const OUTLINE: &'static Outline = &Outline::Struct;
            const LAYOUT: &'static Layout = &Layout::Tuple(&[$($item::AS_FIELD),+]);
            const DETAIL: &'static Outline = &Outline::Tuple(&[$($item::DETAIL),+]);

            fn link(linker: &mut Linker, _: &Rules) -> ValueId {
                link(linker, Self::LAYOUT)
            }

            fn read(reader: &mut crate::read::Reader<'_>, _: &Rules) -> Result<Self, crate::ReadError> {
                let mut items = reader.tuple($count, $count)?;
                let tuple = ($($item::read(items.item()?, Rules::NONE)?,)+);
                items.end(tuple)
            }

            fn describe(definitions: &mut Definitions, _: &Rules) -> Schema {
                describe(definitions, Self::LAYOUT, "")
            }
        }
    )*};
}

tuples! {
    1: A;
    2: A B;
    3: A B C;
    4: A B C D;
    5: A B C D E;
    6: A B C D E F;
    7: A B C D E F G;
    8: A B C D E F G H;
    9: A B C D E F G H I;
    10: A B C D E F G H I J;
    11: A B C D E F G H I J K;
    12: A B C D E F G H I J K L;
}
