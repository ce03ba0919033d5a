//! Lets one frame stand for all the variants of a tagged union, until the tag has been read.
//!
//! In declared order, such variants start alike: `{`, the same key, and then a string that tells
//! which it is. A *switch* is two more objects. The first has just that key. The keys of the second
//! are the tags, and it takes over after the colon. When a tag ends, the frame becomes its variant's.
//! So the matcher reads a tag as it does a key, and only its cost differs from the plain union's.

use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::{Property, StateWriter};
use crate::machine::{Kind, Machine, Object, Size, TextId, ValueId};
use crate::policy::Policy;
use crate::table::{NONE, push};

/// Fewer variants step as quickly side by side.
const LEAST_VARIANTS: usize = 4;
/// Keys and tags are copied for each union that they stand in, so long ones are left alone.
const MAX_NAME_BYTES: usize = 256;

/// Gives the tagged unions of a measured machine their switches, and measures those.
pub(crate) fn add_switches(machine: &mut Machine, policy: Policy) {
    let (mut writer, mut known) = (StateWriter::default(), HashMap::new());
    for index in 0..machine.values.len() {
        let value = machine.values[index];
        if policy.any_order || (value.shapes.len as usize) < LEAST_VARIANTS {
            continue;
        }
        let shapes = value.shapes.of(&machine.shapes).iter();
        let objects = shapes.filter(|it| it.kind() == Kind::Object).map(|it| it.index() as u32);
        let variants = objects.filter(|&it| machine.objects[it as usize].size != Size::ENDLESS);
        let switch = *known.entry(variants.collect::<Vec<_>>()).or_insert_with_key(|variants| {
            // It has one already if only the spacing has changed.
            let kept = Some(value.switch).filter(|&it| it != NONE);
            let switch = kept.or_else(|| write(machine, &mut writer, variants));
            switch.inspect(|&it| measure(machine, it, policy)).unwrap_or(NONE)
        });
        machine.tables.values.to_mut()[index].switch = switch;
    }
}

/// The texts of the switches, which no generated function knows of.
pub(crate) fn switch_texts(machine: &Machine) -> impl Iterator<Item = TextId> {
    let firsts = machine.values.iter().filter_map(|it| machine.objects.get(it.switch as usize));
    firsts.flat_map(|first| [first.keys, second_of(machine, first).keys])
}

fn second_of<'a>(machine: &'a Machine, first: &Object) -> &'a Object {
    &machine.objects[machine.members[first.members.start as usize].switches_to as usize]
}

/// The index of the first object, if the variants have the same first key and distinct tags.
fn write(machine: &mut Machine, writer: &mut StateWriter, variants: &[u32]) -> Option<u32> {
    if variants.len() < LEAST_VARIANTS {
        return None;
    }
    let (key, _) = first_member(machine, variants[0])?;
    let tag_of = |&variant: &u32| {
        first_member(machine, variant).filter(|it| it.0 == key).map(|(_, tag)| (tag, variant))
    };
    let mut tags = variants.iter().map(tag_of).collect::<Option<Vec<_>>>()?;
    tags.sort_unstable();
    if tags.array_windows().any(|[left, right]| left.0 == right.0) {
        return None;
    }
    let mut object = |members: &[(String, u32)], required| {
        let tables = &mut machine.tables;
        let properties =
            members.iter().map(|(key, _)| Property { key, value: ValueId::NEVER, required });
        let object = writer.object(tables, &properties.collect::<Vec<_>>());
        for member in object.members.of_mut(tables.members.to_mut()) {
            member.switches_to = members[member.position as usize].1;
        }
        push(&mut tables.objects, object)
    };
    let second = object(&tags, false);
    Some(object(&[(key, second)], true))
}

/// The key and the tag that an object must start with, if it has such, and they need no escape.
fn first_member(machine: &Machine, object: u32) -> Option<(String, String)> {
    let object = &machine.objects[object as usize];
    if object.first_required != 0
        || object.min_members > object.required
        || machine.takes_extras(object)
    {
        return None;
    }
    let index = machine.first_member(object);
    let member = &machine.members[index as usize];
    let &[shape] = machine.shapes_of(member.value) else { return None };
    let text = (shape.kind() == Kind::Text).then(|| &machine.texts[shape.index()])?;
    let (mut state, mut tag) = (text.start, Vec::new());
    while let ([edge], false) = (machine.edges_of(state), machine.state(state).accepts())
        && edge.first() == edge.last()
        && tag.len() < MAX_NAME_BYTES
    {
        tag.push(edge.first());
        state = edge.target;
    }
    let name = |bytes: Vec<u8>| String::from_utf8(bytes).ok().filter(|it| !it.contains('\\'));
    // Binding takes it that nothing but a colon follows an empty key.
    let is_tag = machine.edges_of(state).is_empty() && !tag.is_empty();
    (is_tag && member.key_bytes as usize <= MAX_NAME_BYTES)
        .then(|| name(machine.spelled_key(object, index)).zip(name(tag)))?
}

/// A member of a switch is as long as all that follows in its shortest variant, up to the `}`.
fn measure(machine: &mut Machine, first: u32, policy: Policy) {
    let object = machine.objects[first as usize];
    let (key, tags) = (object.members.start as usize, second_of(machine, &object).members);
    let (tables, separator) = (&mut machine.tables, policy.separator_bytes());
    let before_tag = tables.members[key].key_bytes + 2 + separator;
    // It is entered only where every variant has room to nest.
    let mut size = Size { bytes: NONE, depth: 0 };
    for tag in tags.of_mut(tables.members.to_mut()) {
        let variant = tables.objects[tag.switches_to as usize].size;
        tag.size = Size { bytes: variant.bytes - 2 - before_tag, depth: 0 };
        size = Size { bytes: size.bytes.min(variant.bytes), depth: size.depth.max(variant.depth) };
    }
    tables.members.to_mut()[key].size = Size { bytes: size.bytes - 2, depth: 0 };
    let second = tables.members[key].switches_to;
    tables.objects.to_mut()[second as usize].size = size;
    tables.objects.to_mut()[first as usize] =
        Object { size, required: 1, required_bytes: size.bytes - 2 + separator, ..object };
}
