//! What only the types of a struct's fields can tell, and so its own machine could not hold.

use alloc::vec::Vec;

use super::{Linker, Precision};
use crate::decimal::{Bound, Decimal};
use crate::machine::{Kind, Number, ShapeId, StoredBound, ValueId};
use crate::table::{NONE, Span, push};

impl Linker {
    /// Sets which members of the object `value` are required, by their declared position.
    pub(crate) fn require(&mut self, value: ValueId, is_required: &dyn Fn(usize) -> bool) {
        let index = self.machine.shapes_of(value)[0].index();
        let tables = &mut self.machine.tables;
        let object = &mut tables.objects.to_mut()[index];
        let mut members: Vec<_> =
            object.members.of_mut(tables.members.to_mut()).iter_mut().collect();
        members.sort_by_key(|member| member.position);
        object.first_required = NONE;
        for member in members.into_iter().rev() {
            member.required = is_required(member.position as usize).into();
            member.next_required = object.first_required;
            if member.required == 1 {
                object.first_required = member.position;
            }
        }
    }

    /// Just these numbers.
    pub(crate) fn numbers(&mut self, precision: Precision, numbers: &[Decimal]) -> ValueId {
        let points = numbers.iter().map(|&value| Some(Bound { value, exclusive: false }));
        let tables = &mut self.machine.tables;
        let number = Number {
            ranges: Span::append(
                &mut tables.ranges,
                super::ranges::disjoint(points.map(|it| precision.close(it, it))),
            ),
            integer: u32::from(precision == Precision::Integer),
            multiple_of: StoredBound::new(None),
            not_multiple_of: Span::default(),
            open: 1,
        };
        let index = push(&mut tables.numbers, number);
        self.union([ShapeId::new(Kind::Number, index)])
    }
}
