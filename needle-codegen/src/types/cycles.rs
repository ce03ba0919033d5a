//! Keeps recursive types and their defaults finite, and nested types small enough for a stack.

use super::model::{ItemId, Plan, Type};

/// A type that stores more values than this is boxed, or shared definitions would multiply in size.
const MAX_VALUES_IN_PLACE: usize = 256;
/// So is one that nests deeper, since rustc lays a type out by recursion.
const MAX_DEPTH_IN_PLACE: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Unseen,
    Open,
    Closed,
}

/// What an item stores in place.
#[derive(Clone, Copy)]
struct Bulk {
    values: usize,
    depth: usize,
}

/// The `Named` that a type stores in place, not behind a pointer.
fn in_place(ty: &mut Type) -> Option<&mut Type> {
    match ty {
        Type::Named(_) => Some(ty),
        Type::Option(inner) => in_place(inner),
        _ => None,
    }
}

/// Boxes the edges that lead back up in a depth-first walk, of which every cycle has one, and those
/// that lead to a bulky type.
pub(super) fn add_boxes(plan: &mut Plan) {
    let (mut edges, mut bulks): (Vec<Vec<&mut Type>>, Vec<Bulk>) = (plan.items.iter_mut())
        .map(|item| {
            let slots = item.slots_mut().0.into_iter().rev();
            let bulk = Bulk { values: slots.len(), depth: 0 };
            (slots.filter_map(|slot| in_place(&mut slot.ty)).collect(), bulk)
        })
        .unzip();
    let mut visits = vec![Visit::Unseen; edges.len()];
    for start in 0..edges.len() {
        let mut path = vec![start];
        while let Some(&item) = path.last() {
            let Some(ItemId(target)) = edges[item].last().and_then(|edge| edge.item()) else {
                visits[item] = Visit::Closed;
                path.pop();
                continue;
            };
            visits[item] = Visit::Open;
            if visits[target] == Visit::Unseen {
                path.push(target);
                continue;
            }
            let Bulk { values, depth } = bulks[target];
            let is_bulky = values > MAX_VALUES_IN_PLACE || depth >= MAX_DEPTH_IN_PLACE;
            let needs_box = is_bulky || visits[target] == Visit::Open;
            if let Some(edge) = edges[item].pop().filter(|_| needs_box) {
                *edge = Type::Box(Box::new(edge.clone()));
            } else {
                let own = bulks[item];
                bulks[item] = Bulk { values: own.values + values, depth: own.depth.max(depth + 1) };
            }
        }
    }
}

/// An object in a default has its own defaults filled in, which must not lead back to that one.
pub(super) fn drop_endless_defaults(plan: &mut Plan) {
    let children: Vec<Vec<ItemId>> = (plan.items.iter_mut())
        .map(|item| {
            let (stored, collected) = item.slots_mut();
            stored.iter().chain(&collected).filter_map(|slot| slot.ty.item()).collect()
        })
        .collect();
    let reaches = |from: ItemId, to: usize| {
        let (mut seen, mut waiting) = (vec![false; children.len()], vec![from]);
        while let Some(ItemId(item)) = waiting.pop() {
            if !std::mem::replace(&mut seen[item], true) {
                waiting.extend(&children[item]);
            }
        }
        seen[to]
    };
    for (owner, item) in plan.items.iter_mut().enumerate() {
        for field in item.fields_mut() {
            let held = field.slot.ty.item();
            field.default.take_if(|default| {
                default.json.contains('{') && held.is_some_and(|held| reaches(held, owner))
            });
        }
    }
}
