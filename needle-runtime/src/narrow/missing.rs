//! Finds the required value to blame when a narrowed grammar has no document.

use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashSet;

use crate::machine::{Kind, Machine, Size, ValueId};
use crate::read::path_at;

/// `machine` is measured. Of a union's alternatives, the first is followed.
pub(super) fn path(machine: &Machine, mut value: ValueId) -> String {
    // The start of a document, up to that value.
    let (mut start, mut met) = (Vec::new(), HashSet::new());
    while met.insert(value) {
        let lacks =
            |value: &ValueId| machine.value(*value).size == Size::ENDLESS && !met.contains(value);
        let inner = machine.shapes_of(value).iter().find_map(|shape| match shape.kind() {
            Kind::Object => {
                let object = &machine.objects[shape.index()];
                let member = |index: &u32| &machine.members[*index as usize];
                let index = (object.members.indices())
                    .filter(|index| member(index).required == 1 && lacks(&member(index).value))
                    .min_by_key(|index| member(index).position)?;
                let key = machine.spelled_key(object, index);
                Some(([b"{\"", &key[..], b"\":"].concat(), member(&index).value))
            }
            Kind::Array => {
                let array = &machine.arrays[shape.index()];
                let items = array.prefix.of(&machine.items).iter().copied().chain([array.rest]);
                let (index, item) =
                    (0..array.min_items).zip(items).find(|(_, item)| lacks(item))?;
                Some(([b"[", &b"0,".repeat(index as usize)[..]].concat(), item))
            }
            _ => None,
        });
        let Some((step, inner)) = inner else { break };
        start.extend(step);
        value = inner;
    }
    path_at(&String::from_utf8_lossy(&start), 0, start.len())
}
