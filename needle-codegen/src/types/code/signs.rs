//! Finds the members that tell a union's objects apart, so that a reader need not try each.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::emit::values::option;
use crate::types::model::{Body, Field, Plan, Struct, Type, Variant};

/// Finding signs takes quadratic time, and a reader tries them one by one.
const MOST_VARIANTS: usize = 256;

/// The runtime's sign for each of `variants` that has one. Such a variant is read with no check
/// before, so it must be exact.
pub(super) fn signs(plan: &Plan, variants: &[&Variant]) -> Vec<TokenStream> {
    let structs = variants.iter().map(|variant| match body(plan, &variant.slot.ty) {
        Some(Body::Struct(body)) => Some(body),
        _ => None,
    });
    let structs = structs.collect::<Option<Vec<_>>>().filter(|it| it.len() <= MOST_VARIANTS);
    let structs = structs.unwrap_or_default();
    let sign = |(position, own): (usize, &&Struct)| {
        let others = || structs.iter().enumerate().filter(move |(other, _)| *other != position);
        let is_unique = |key, value| others().all(|(_, other)| excludes(plan, other, key, value));
        let (key, value) = own.fields.iter().find_map(|field| {
            let tag = strings(plan, field).filter(|it| it.len() == 1).map(|it| it[0].1.as_str());
            is_unique(&field.key, tag).then_some((&field.key, tag))
        })?;
        let value = option(value.map(|value| quote!(__needle::Name::new(#value))));
        let (is_exact, position) =
            (variants[position].slot.exact, Literal::usize_unsuffixed(position));
        is_exact.then(|| quote!((#position, __needle::Name::new(#key), #value)))
    };
    structs.iter().enumerate().filter_map(sign).collect()
}

/// Whether no instance of `object` has this key, or else this string under it.
fn excludes(plan: &Plan, object: &Struct, key: &str, value: Option<&str>) -> bool {
    match object.fields.iter().find(|field| field.key == key) {
        None => object.closed && object.maps.is_empty(),
        Some(field) => (strings(plan, field).zip(value))
            .is_some_and(|(strings, value)| strings.iter().all(|(_, text)| text != value)),
    }
}

/// The constants of a field whose type is an enum of nothing else.
fn strings<'a>(plan: &'a Plan, field: &Field) -> Option<&'a [(String, String)]> {
    match body(plan, &field.slot.ty)? {
        Body::Enum(body) if body.variants.is_empty() => Some(&body.constants),
        _ => None,
    }
}

fn body<'a>(plan: &'a Plan, ty: &Type) -> Option<&'a Body> {
    match ty {
        Type::Named(id) => Some(&plan.items[id.0].body),
        Type::Box(inner) => body(plan, inner),
        _ => None,
    }
}
