//! Sorts the shapes of a union into the variants of an enum.
//!
//! Normalising splits one object into many shapes wherever the schema has a condition. Those are
//! put together again, so that there is a variant for each thing that the author would name.

use std::collections::HashMap;

use super::{Place, Planner, kind};
use crate::form::{About, ObjectShape, Property, Shape, ShapeId, StringShape, Text};
use crate::schema::membership;
use crate::types::model::{Enum, Kind, Variant};
use crate::types::names::{Case, Scope, unqualified};

/// Shapes that are one Rust type.
pub(super) type Alternative = (Kind, Vec<ShapeId>);

impl<'a> Planner<'a> {
    pub(super) fn alternatives(&self, shapes: &[ShapeId]) -> Vec<Alternative> {
        let mut alternatives: Vec<Alternative> = Vec::new();
        for &id in shapes {
            let is_alike = |first: ShapeId| match (&self.form[first], &self.form[id]) {
                (Shape::Array(left), Shape::Array(right)) => self.are_alike_arrays(left, right),
                (Shape::Object(left), Shape::Object(right)) => {
                    self.are_alike_objects((left, self.source(first)), (right, self.source(id)))
                }
                (left, right) => kind(left) == kind(right),
            };
            match alternatives.iter_mut().find(|(_, shapes)| is_alike(shapes[0])) {
                Some((_, shapes)) => shapes.push(id),
                None => alternatives.push((kind(&self.form[id]), vec![id])),
            }
        }
        alternatives
    }

    fn source(&self, shape: ShapeId) -> &'a About {
        &self.shape_abouts[shape.0 as usize]
    }

    /// The one string that a required property allows.
    fn tag(&self, property: &Property) -> Option<&'a str> {
        let form = self.form;
        let [only] = form[property.value].shapes[..] else { return None };
        match &form[only] {
            Shape::String(StringShape { text: Text::OneOf(texts), .. }) if texts.len() == 1 => {
                Some(&texts[0])
            }
            _ => None,
        }
    }

    fn are_alike_objects(
        &self,
        (left, left_source): (&ObjectShape, &About),
        (right, right_source): (&ObjectShape, &About),
    ) -> bool {
        let mut only_left: HashMap<_, _> =
            left.properties.iter().map(|it| (&it.name, it)).collect();
        let (mut shared, mut only_right) = (Vec::new(), Vec::new());
        for theirs in &right.properties {
            match only_left.remove(&theirs.name) {
                Some(ours) => shared.push([ours, theirs]),
                None => only_right.push(&theirs.name),
            }
        }
        let declared_apart = shared.iter().filter(|pair| {
            let [ours, theirs] = pair.map(|property| &self.form[property.value]);
            ours.shapes.len().min(theirs.shapes.len()) > 0
                && ours.about.pointer != theirs.about.pointer
        });
        let declared_apart: Vec<_> = declared_apart.collect();
        let is_tagged = declared_apart.iter().any(
            |pair| matches!(pair.map(|it| self.tag(it)), [Some(ours), Some(theirs)] if ours != theirs),
        );
        if is_tagged || !declared_apart.is_empty() && left_source.name != right_source.name {
            return false;
        }
        let forbids = |object: &ObjectShape, key: &str| {
            object.extras.iter().all(|extra| !membership(&extra.keys)(key))
        };
        let same_keys = only_left.is_empty() && only_right.is_empty();
        let same_branch =
            !left_source.pointer.is_empty() && left_source.pointer == right_source.pointer;
        // A closed object does not mention a key that a condition rules out.
        same_keys
            || same_branch
            || declared_apart.is_empty()
                && !shared.is_empty()
                && only_left.keys().all(|key| forbids(right, key))
                && only_right.iter().all(|key| forbids(left, key))
    }

    pub(super) fn enumeration(&mut self, place: &Place, mut rest: Vec<Alternative>) -> Enum {
        let constants = self.constants(&place.shapes).unwrap_or_default();
        rest.retain(|(kind, _)| *kind != Kind::String || constants.is_empty());
        let mut scope = Scope::new(Case::Camel);
        let names = scope.names(constants.iter().copied());
        let constants = names.into_iter().zip(constants.into_iter().map(Into::into)).collect();

        let labels: Vec<_> = rest.iter().map(|it| self.label(place, it, &rest)).collect();
        let variants = rest.into_iter().zip(labels).map(|((kind, shapes), (label, about))| {
            let name = scope.name(label);
            let own = about.name.as_deref().map(|title| self.titled(title));
            let own = own.unwrap_or_else(|| self.nested(&place.name, &name));
            let description = about.description.clone();
            let slot = self.slot(&Place { shapes, name: own, about, is_free: false });
            Variant { name, description, kind, slot }
        });
        Enum { constants, variants: variants.collect() }
    }

    /// What a variant is called after, and what its own branch of the schema says of it.
    fn label(
        &self,
        place: &Place,
        (kind, shapes): &Alternative,
        all: &[Alternative],
    ) -> (&'a str, About) {
        let source = self.source(shapes[0]);
        let shares_source = |(_, other): &&Alternative| self.source(other[0]) == source;
        let is_own = source.name != place.about.name || source.name.is_none();
        let is_own = is_own && all.iter().filter(shares_source).count() == 1;
        let about = if is_own { source.clone() } else { About::default() };
        let form = self.form;
        let is_integer = |&id: &ShapeId| matches!(&form[id], Shape::Number(it) if it.integer);
        let label = match (&source.name, &form[shapes[0]]) {
            (Some(name), _) if is_own => unqualified(name),
            (_, Shape::Object(object)) => self.object_label(object, all).unwrap_or("Object"),
            _ if shapes.iter().all(is_integer) => "Integer",
            _ => ["Null", "Bool", "Number", "String", "Array"][*kind as usize],
        };
        (label, about)
    }

    /// Among several objects, one is known by its tag, else by a key that only it requires.
    fn object_label(&self, object: &'a ObjectShape, all: &[Alternative]) -> Option<&'a str> {
        let others = all.iter().filter_map(|(_, shapes)| match &self.form[shapes[0]] {
            Shape::Object(other) if !std::ptr::eq(other, object) => Some(other),
            _ => None,
        });
        others.clone().next()?;
        let namesakes = |own: &'a Property| {
            others.clone().flat_map(|other| &other.properties).filter(move |it| it.name == own.name)
        };
        let tag = object.properties.iter().find_map(|own| {
            self.tag(own).filter(|&tag| namesakes(own).all(|other| self.tag(other) != Some(tag)))
        });
        let mut required = object.properties.iter().filter(|own| own.required);
        tag.or_else(|| Some(&required.find(|own| namesakes(own).all(|it| !it.required))?.name))
    }
}
