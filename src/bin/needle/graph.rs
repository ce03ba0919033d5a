//! Draws a linked machine for Graphviz: boxes for shapes, circles for the states of strings.

use std::collections::HashSet;
use std::io::{self, Write};

use needle::Constraint;
use needle::internal::{
    Kind, Machine, NONE, PLAIN_STATES, ShapeId, StateId, TextId, ValueId, WORDS,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Shape(ShapeId),
    /// A state of a pattern or an enum.
    Text(StateId),
    /// A state of a key trie.
    Key(StateId),
}

impl Node {
    fn name(self) -> String {
        match self {
            Self::Shape(shape) => format!("{:?}{}", shape.kind(), shape.index()),
            Self::Text(state) | Self::Key(state) => format!("State{}", state.0),
        }
    }
}

type Arrows = Vec<(String, Node)>;

pub fn write(constraint: &Constraint, out: &mut impl Write) -> io::Result<()> {
    let machine = constraint.machine();
    writeln!(out, "digraph needle {{\n  rankdir=LR;\n  node [shape=box];\n  start [shape=point];")?;
    let mut pending = vec![("start".to_owned(), to_value(machine, "", constraint.root()))];
    let mut drawn = HashSet::new();
    while let Some((from, arrows)) = pending.pop() {
        for (label, node) in arrows {
            writeln!(out, "  {from} -> {} [label={}];", node.name(), quoted(&label))?;
            if drawn.insert(node) {
                let (looks, arrows) = match node {
                    Node::Shape(shape) => shape_node(machine, shape),
                    Node::Text(state) => state_node(machine, state, Node::Text),
                    Node::Key(state) => key_node(machine, state),
                };
                writeln!(out, "  {} [{looks}];", node.name())?;
                pending.push((node.name(), arrows));
            }
        }
    }
    writeln!(out, "}}")
}

fn quoted(label: &str) -> String {
    format!("\"{}\"", label.replace('\\', "\\\\").replace('"', "\\\""))
}

fn to_value(machine: &Machine, label: &str, value: ValueId) -> Arrows {
    machine.shapes_of(value).iter().map(|&shape| (label.into(), Node::Shape(shape))).collect()
}

fn counted(kind: &str, min: u32, max: u32) -> String {
    match (min, max) {
        (0, NONE) => kind.into(),
        (_, NONE) => format!("{kind} {min}.."),
        _ => format!("{kind} {min}..={max}"),
    }
}

fn shape_node(machine: &Machine, shape: ShapeId) -> (String, Arrows) {
    let index = shape.index();
    let mut arrows = Arrows::new();
    let label = match shape.kind() {
        Kind::Word | Kind::Document => WORDS[index].escape_ascii().to_string(),
        Kind::Number => {
            let number = &machine.numbers[index];
            let ranges = number.ranges.of(&machine.ranges).iter();
            let ranges: Vec<_> =
                ranges.map(|it| format!("{}..={}", it.min.value(), it.max.value())).collect();
            format!(
                "{} {}",
                if number.integer == 1 { "integer" } else { "number" },
                ranges.join(", ")
            )
        }
        Kind::Text => {
            let text = machine.text(TextId(index as u32));
            arrows.extend(
                (text.start.0 >= PLAIN_STATES).then(|| ("\"".into(), Node::Text(text.start))),
            );
            counted("string", text.min_chars, text.max_chars)
        }
        Kind::Array => {
            let array = &machine.arrays[index];
            for (position, &item) in array.prefix.of(&machine.items).iter().enumerate() {
                arrows.extend(to_value(machine, &format!("item {position}"), item));
            }
            arrows.extend(to_value(machine, "items", array.rest));
            arrows.extend(to_value(machine, "contains", array.hit));
            counted("array", array.min_items, array.max_items)
        }
        Kind::Object => {
            let object = &machine.objects[index];
            if object.members.len > 0 {
                arrows.push(("\"".into(), Node::Key(machine.text(object.keys).start)));
            }
            for extra in object.extras.of(&machine.extras) {
                arrows.extend(to_value(machine, "other keys", extra.value));
            }
            counted("object", object.min_members, object.max_members)
        }
    };
    (format!("label={}", quoted(&label)), arrows)
}

/// A run of states with one byte each is drawn as one arrow.
fn state_node(machine: &Machine, state: StateId, node: fn(StateId) -> Node) -> (String, Arrows) {
    let arrows = machine.edges_of(state).iter().map(|edge| {
        let (mut label, mut target) = (edge.first().escape_ascii().to_string(), edge.target);
        if edge.first() != edge.last() {
            return (format!("[{label}-{}]", edge.last().escape_ascii()), node(target));
        }
        while let [only] = machine.edges_of(target)
            && only.first() == only.last()
            && !machine.state(target).accepts()
        {
            label.extend(only.first().escape_ascii().map(char::from));
            target = only.target;
        }
        (label, node(target))
    });
    let shape = if machine.state(state).accepts() { "doublecircle" } else { "circle" };
    (format!("shape={shape}, label=\"\", width=0.2"), arrows.collect())
}

fn key_node(machine: &Machine, state: StateId) -> (String, Arrows) {
    let (looks, mut arrows) = state_node(machine, state, Node::Key);
    if machine.state(state).accepts() {
        let member = &machine.members[machine.state(state).members.start as usize];
        let label = if member.required == 1 { "required" } else { "optional" };
        arrows.extend(to_value(machine, label, member.value));
    }
    (looks, arrows)
}
