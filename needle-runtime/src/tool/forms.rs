//! Spells a layout out as a union of forms, from which it is both linked and described.
//!
//! Merging distributes over unions: a struct that flattens an enum has one form for each variant.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::layout::{Enum, Layout, Struct, Tagging, Variant};
use super::{Field, Rules};

/// One alternative of a value.
pub(super) enum Form {
    Null,
    Type(&'static Field),
    Tuple(&'static [Field]),
    /// The names of unit variants.
    Names(Vec<&'static Variant>),
    Object(Box<Members>),
}

/// The members of one form of an object.
#[derive(Clone, Default)]
pub(super) struct Members {
    pub declared: Vec<Member>,
    /// Keys that would be read as something else, so that none may be generated as undeclared.
    pub reserved: Vec<&'static str>,
    /// The keys that come from a flattened field that is `free`.
    pub free: Vec<&'static str>,
    /// A flattened map's keys and values, and its rules.
    pub map: Option<(&'static [Field; 2], Rules)>,
    pub closed: bool,
    pub description: &'static str,
}

impl Members {
    /// Whether the form has a flattened map and requires no declared key.
    fn is_map_only(&self) -> bool {
        self.map.is_some() && !self.declared.iter().any(|member| member.is_required())
    }
}

impl Layout {
    /// Whether this layout, as a flattened part, can consist of map entries alone.
    pub(crate) fn has_map_only_form(&'static self) -> bool {
        members(self, Rules::NONE, true).iter().any(Members::is_map_only)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Member {
    Field(&'static Field),
    /// A key, and the name that is its value.
    Tag(&'static str, &'static str),
    /// A key, and the content of a variant.
    Content(&'static str, &'static Layout),
}

impl Member {
    pub fn key(self) -> &'static str {
        match self {
            Self::Field(&Field { key, .. }) | Self::Tag(key, _) | Self::Content(key, _) => key,
        }
    }

    pub fn is_required(self) -> bool {
        !matches!(self, Self::Field(Field { required: false, .. }))
    }
}

/// Each form, with what the variant that it comes from says of itself.
pub(super) fn forms(layout: &'static Layout) -> Vec<(Form, &'static str)> {
    let form = match layout {
        Layout::Held(field, _) => Form::Type(field),
        Layout::Tuple(items) => Form::Tuple(items),
        Layout::Struct(body) => return objects(structure(body, false)).collect(),
        Layout::Enum(body) => return variants(body),
        // The derive writes the others only under a `Held`.
        Layout::Unit | Layout::Opaque | Layout::Optional(_) | Layout::Map(_) => Form::Null,
    };
    Vec::from([(form, "")])
}

fn objects(forms: Vec<Members>) -> impl Iterator<Item = (Form, &'static str)> {
    forms
        .into_iter()
        .map(|it| (it.description, it))
        .map(|(text, it)| (Form::Object(Box::new(it)), text))
}

fn variants(body: &'static Enum) -> Vec<(Form, &'static str)> {
    let (tagged, untagged) = body.variants.split_at(body.tagged);
    let is_name = |it: &&Variant| it.is_unit() && matches!(body.tagging, Tagging::External);
    let (names, others): (Vec<_>, Vec<_>) = tagged.iter().partition(is_name);
    let mut all = Vec::from_iter((!names.is_empty()).then_some((Form::Names(names), "")));
    for variant in others {
        all.extend(objects(with_tag(body, variant, false)));
    }
    for variant in untagged {
        all.extend(forms(variant.content).into_iter().map(|(form, _)| (form, variant.description)));
    }
    all
}

/// The forms of a layout that is part of an object. `flat` says that it is a flattened field.
fn members(layout: &'static Layout, rules: &Rules, flat: bool) -> Vec<Members> {
    let forms = match layout {
        Layout::Held(field, inner) => {
            let mut forms = members(inner, &rules.and(field.rules), flat);
            for form in forms.iter_mut().filter(|_| field.rules.free) {
                form.free = form.declared.iter().map(|member| member.key()).collect();
                form.map = form.map.map(|(entry, rules)| (entry, rules.with_free_items()));
            }
            return forms;
        }
        Layout::Struct(body) => return structure(body, flat),
        Layout::Map(map) => Vec::from([Members { map: Some((map, *rules)), ..Members::default() }]),
        Layout::Optional(inner) => {
            let mut forms = members(inner, rules, flat);
            // An empty map already stands for an absent part, and undeclared keys are its entries.
            if !forms.iter().any(Members::is_map_only) {
                forms.push(Members::default());
            }
            forms
        }
        Layout::Enum(body) => {
            let (tagged, untagged) = body.variants.split_at(body.tagged);
            let tagged =
                tagged.iter().flat_map(|it| with_tag(body, it, flat && untagged.is_empty()));
            let untagged = untagged.iter().flat_map(|it| members(it.content, Rules::NONE, false));
            tagged.chain(untagged).collect()
        }
        Layout::Unit | Layout::Opaque | Layout::Tuple(_) => Vec::from([Members::default()]),
    };
    reserving_each_others_keys(forms)
}

fn reserving_each_others_keys(mut forms: Vec<Members>) -> Vec<Members> {
    let keys = forms
        .iter()
        .flat_map(|it| it.declared.iter().map(|it| it.key()).chain(it.reserved.iter().copied()));
    let mut keys: Vec<_> = keys.collect();
    keys.sort_unstable();
    keys.dedup();
    // A map that is one of the forms may have any key.
    for form in forms.iter_mut().filter(|form| form.map.is_none()) {
        form.reserved.clone_from(&keys);
    }
    forms
}

fn structure(body: &'static Struct, flat: bool) -> Vec<Members> {
    let own = |fields: &'static [Field]| {
        Vec::from([Members {
            declared: fields.iter().map(Member::Field).collect(),
            reserved: fields.iter().flat_map(|field| field.aliases).copied().collect(),
            closed: body.closed && !(flat && body.flattened.is_empty()),
            ..Members::default()
        }])
    };
    let (mut forms, mut done) = (own(&[]), 0);
    forms[0].declared.extend(body.tag.map(|(key, name)| Member::Tag(key, name)));
    for (place, part) in body.flattened {
        forms = merged(&forms, &own(&body.fields[done..*place]));
        forms = merged(&forms, &members(part, Rules::NONE, true));
        done = *place;
    }
    merged(&forms, &own(&body.fields[done..]))
}

fn with_tag(body: &Enum, variant: &'static Variant, flat: bool) -> Vec<Members> {
    let mut own = Members { description: variant.description, ..Members::default() };
    match body.tagging {
        Tagging::External => {
            own.declared.push(Member::Content(variant.name, variant.content));
            own.reserved.extend(variant.aliases);
            own.closed = !flat;
        }
        Tagging::Internal(tag) => {
            own.declared.push(Member::Tag(tag, variant.name));
            return merged(&[own], &members(variant.content, Rules::NONE, false));
        }
        Tagging::Adjacent(&[tag, content]) => {
            own.declared.push(Member::Tag(tag, variant.name));
            own.declared
                .extend((!variant.is_unit()).then_some(Member::Content(content, variant.content)));
            own.reserved.push(content);
            own.closed = body.closed && !flat;
        }
    }
    Vec::from([own])
}

fn merged(left: &[Members], right: &[Members]) -> Vec<Members> {
    let pairs = left.iter().flat_map(|left| right.iter().map(move |right| (left, right)));
    let merge = |(left, right): (&Members, &Members)| Members {
        declared: [&left.declared[..], &right.declared].concat(),
        reserved: [&left.reserved[..], &right.reserved].concat(),
        free: [&left.free[..], &right.free].concat(),
        map: left.map.or(right.map),
        closed: left.closed || right.closed,
        description: if left.description.is_empty() { right.description } else { left.description },
    };
    pairs.map(merge).collect()
}
