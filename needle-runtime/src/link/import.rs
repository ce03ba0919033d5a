//! Copies a machine into the linked one, moving every index past what is already there.

use super::ranges::disjoint;
use super::{Linker, Precision};
use crate::machine::{
    Array, Extra, Kind, Machine, Member, Number, Object, Program, ShapeId, State, StateId, Text,
    TextId, Value, ValueId, plain,
};
use crate::table::{NONE, Span, push};

impl Linker {
    /// Gives the index that the machine's first value gets.
    pub(crate) fn import(&mut self, from: &Machine) -> u32 {
        let free = u32::from(self.is_free);
        let Machine { tables: to, programs } = &mut self.machine;
        let [values, texts, states, numbers, arrays, objects, members] = [
            to.values.len(),
            to.texts.len(),
            to.states.len(),
            to.numbers.len(),
            to.arrays.len(),
            to.objects.len(),
            to.members.len(),
        ]
        .map(|len| len as u32);
        let value = |id: ValueId| if id == ValueId::NEVER { id } else { ValueId(id.0 + values) };
        let text = |id: TextId| TextId(id.0 + texts);
        let state =
            |id: StateId| if id == Text::ANY { plain::BODY } else { StateId(id.0 + states) };
        let shape = |id: ShapeId| {
            let first = match id.kind() {
                Kind::Word | Kind::Document => 0,
                Kind::Number => numbers,
                Kind::Text => texts,
                Kind::Array => arrays,
                Kind::Object => objects,
            };
            ShapeId::new(id.kind(), id.index() as u32 + first)
        };
        // Copies one table, each record through a function, and gives where the copy starts.
        macro_rules! copy {
            ($table:ident, $moved:expr) => {
                Span::append(&mut to.$table, from.$table.iter().copied().map($moved)).start
            };
        }

        let shapes = copy!(shapes, shape);
        copy!(values, |it| Value::new(it.shapes.moved(shapes)));

        let program = from.programs.first().map_or(NONE, |program| {
            push(programs, Program { first_state: states, step: program.step })
        });
        copy!(texts, |it| {
            let program = if it.start == Text::ANY { NONE } else { program };
            Text { start: state(it.start), program, open: it.open | free, ..it }
        });
        let edges = copy!(edges, |mut edge| {
            edge.target = state(edge.target);
            edge
        });
        let byte_masks = copy!(byte_masks, |mask| mask);
        copy!(states, |it| State {
            edges: it.edges.moved(edges),
            bytes: it.bytes + byte_masks,
            members: it.members.moved(members),
            ..it
        });

        let divisors = copy!(divisors, |divisor| divisor);
        copy!(numbers, |it| {
            let precision = if it.integer == 1 { Precision::Integer } else { Precision::Double };
            let ranges = it.ranges.of(&from.ranges).iter();
            let step = it.multiple_of.get().map(|step| step.value);
            let closed =
                ranges.map(|it| precision.close_multiples(it.min.get(), it.max.get(), step));
            let ranges = Span::append(&mut to.ranges, disjoint(closed));
            let not_multiple_of = it.not_multiple_of.moved(divisors);
            Number { ranges, not_multiple_of, open: it.open | free, ..it }
        });

        let items = copy!(items, value);
        copy!(arrays, |it| Array {
            prefix: it.prefix.moved(items),
            choices: it.choices.moved(items),
            rest: value(it.rest),
            hit: value(it.hit),
            ..it
        });

        copy!(members, |it| Member { value: value(it.value), ..it });
        copy!(key_hashes, |hash| hash);
        let extras =
            copy!(extras, |it| Extra { keys: text(it.keys), value: value(it.value), ..it });
        copy!(objects, |it| Object {
            members: it.members.moved(members),
            keys: text(it.keys),
            extras: it.extras.moved(extras),
            ..it
        });
        values
    }
}
