//! Expands every place of a document, from the root, into the values and shapes of a form.
//!
//! A work list stands in for recursion. The form may still have shapes with no instance.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::graph::{Graph, Literal};
use super::solve::{Arrays, Body, Conjunction, Objects, Solved, Solver};
use crate::form::{
    About, ArrayShape, Contains, Extra, Form, Marks, ObjectShape, Property, Shape, ShapeId,
    StringShape, Text, Value, ValueId,
};
use crate::problem::Problem;

/// The steps that a value or a shape is charged, for the memory that it keeps.
const STEPS_TO_KEEP: usize = 10;

pub(super) struct Emitted {
    pub form: Form,
    /// For each shape, the schema that names it.
    pub sources: Vec<Option<Literal>>,
    /// For each value, its schema, or the test that left it without shapes.
    pub blame: Vec<Literal>,
    /// A value that has one of these stands as `null`.
    pub problems: Vec<Problem>,
}

pub(super) fn emit(graph: &Graph, root: Literal) -> Result<Emitted, Vec<Problem>> {
    let mut emitter = Emitter {
        graph,
        solver: Solver::new(graph),
        places: IndexSet::new(),
        shapes: Vec::new(),
        sources: Vec::new(),
        shared: HashMap::new(),
    };
    let conjunction = emitter.solver.and(Conjunction::ANYTHING, root);
    let root_value = emitter.value(conjunction);
    let mut expansions = HashMap::new();
    let (mut values, mut blame, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    while let Some(&place) = emitter.places.get_index(values.len()) {
        let core = emitter.solver.core(place);
        let ((shapes, marks), culprit) = expansions.entry(core).or_insert_with(|| {
            let shapes = emitter.shapes_of(core).map_err(|problem| problems.push(*problem));
            (
                shapes.unwrap_or_else(|()| (vec![emitter.shape(None, Shape::Null)], Vec::new())),
                emitter.solver.blame,
            )
        });
        let schema = emitter.solver.literals(place).first().copied().unwrap_or(Literal::TRUE);
        let about = emitter.about(place, shapes, values.is_empty());
        let text = [&about.name, &about.description, &about.default].into_iter().flatten();
        let bytes = about.pointer.len() + text.map(String::len).sum::<usize>();
        if emitter.solver.is_exhausted() && !problems.is_empty() {
            return Err(problems);
        }
        if let Err(problem) =
            emitter.solver.spend(STEPS_TO_KEEP + shapes.len() + bytes / 16, schema)
        {
            problems.push(*problem);
            return Err(problems);
        }
        blame.push(if shapes.is_empty() { *culprit } else { schema });
        values.push(Value { shapes: shapes.clone(), marks: marks.clone(), link: None, about });
    }
    if conjunction == Conjunction::NOTHING {
        blame[0] = root;
    }
    let Emitter { shapes, sources, .. } = emitter;
    Ok(Emitted { form: Form { values, shapes, root: root_value }, sources, blame, problems })
}

struct Emitter<'g> {
    graph: &'g Graph,
    solver: Solver<'g>,
    /// The conjunction of each value.
    places: IndexSet<Conjunction>,
    shapes: Vec<Shape>,
    sources: Vec<Option<Literal>>,
    /// A definition keeps its shapes inside a union too, so that it becomes one Rust type.
    shared: HashMap<(Option<Literal>, Shape), ShapeId>,
}

impl Emitter<'_> {
    fn value(&mut self, conjunction: Conjunction) -> ValueId {
        ValueId(self.places.insert_full(conjunction).0 as u32)
    }

    fn shapes_of(&mut self, conjunction: Conjunction) -> Solved<(Vec<ShapeId>, Vec<Marks>)> {
        let mut ids = IndexMap::<_, Marks>::new();
        for term in self.solver.expand(conjunction)? {
            let listed = matches!(&term.body, Body::Number(it) if it.listed.is_some());
            let shapes = match term.body {
                Body::Null => vec![Shape::Null],
                Body::Bool(truth) => vec![Shape::Bool(truth)],
                Body::Number(it) => it.into_shapes().into_iter().map(Shape::Number).collect(),
                Body::String(shape) => vec![Shape::String(shape)],
                Body::Array(arrays) => vec![Shape::Array(self.array(&arrays))],
                Body::Object(objects) => vec![Shape::Object(self.object(&objects)?)],
            };
            self.solver
                .spend(STEPS_TO_KEEP * shapes.len(), term.source.unwrap_or(Literal::TRUE))?;
            for shape in shapes {
                let marks = Marks { listed, ..term.marks };
                ids.entry(self.shape(term.source, shape)).or_insert(marks).free |= marks.free;
            }
        }
        Ok(ids.into_iter().unzip())
    }

    fn shape(&mut self, source: Option<Literal>, shape: Shape) -> ShapeId {
        let mut id = ShapeId(self.shapes.len() as u32);
        // Only what becomes a type of its own is worth hashing.
        if !matches!(shape, Shape::String(StringShape { text: Text::Any | Text::Matching(_), .. }))
        {
            id = *self.shared.entry((source, shape.clone())).or_insert(id);
        }
        if id.0 as usize == self.shapes.len() {
            self.shapes.push(shape);
            self.sources.push(source);
        }
        id
    }

    fn array(&mut self, arrays: &Arrays) -> ArrayShape {
        let mut rest = arrays.rest;
        let contains = arrays.wanted.first().map(|wanted| {
            let hit = self.solver.and(rest, wanted.value);
            if wanted.count.max.is_some() {
                rest = self.solver.and(rest, !wanted.value);
            }
            Contains { hit: self.value(hit), min: wanted.count.min, max: wanted.count.max }
        });
        ArrayShape {
            prefix: arrays.prefix.iter().map(|&item| self.value(item)).collect(),
            rest: self.value(rest),
            min_items: arrays.length.min,
            max_items: arrays.length.max,
            contains,
            unique: arrays.unique,
        }
    }

    fn object(&mut self, objects: &Objects) -> Solved<ObjectShape> {
        let mut named: Vec<_> = objects.named.iter().collect();
        named.sort_by_key(|(_, slot)| slot.rank);
        let properties = named.into_iter().map(|(name, slot)| Property {
            name: name.to_string(),
            value: self.value(slot.value),
            required: slot.required,
        });
        let properties = properties.collect();
        let classes = self.solver.key_classes(objects)?.into_iter().map(|class| (class, false));
        let classes = classes.chain(objects.extra_member.clone().map(|member| (member, true)));
        let extras = classes.map(|((keys, value), required)| Extra {
            keys,
            value: self.value(value),
            asked_for: required || objects.asks_for_extras(),
            required,
        });
        Ok(ObjectShape {
            properties,
            extras: extras.collect(),
            min_properties: objects.count.min,
            max_properties: objects.count.max,
        })
    }

    /// The nearest schema describes a value. The definition behind it names it, unless it is the root.
    fn about(&self, place: Conjunction, shapes: &[ShapeId], is_root: bool) -> About {
        let literals = self.solver.literals(place);
        let Some(&first) = literals.first() else { return About::default() };
        let schemas = |literal| self.graph.aliases(literal).map(|it| self.graph.about(it));
        let mut not_null = shapes.iter().filter(|id| self.shapes[id.0 as usize] != Shape::Null);
        let source = not_null.next().map(|id| self.sources[id.0 as usize]);
        let source = source.filter(|&it| not_null.all(|id| self.sources[id.0 as usize] == it));
        let source = source.flatten().map(|source| self.graph.about(source));
        let all = || literals.iter().flat_map(|&literal| schemas(literal)).chain(source);
        let own = schemas(first).next().filter(|_| is_root);
        let innermost = schemas(first).filter(|about| about.name.is_some()).last();
        let names = [own, source, innermost].into_iter().flatten().chain(all());
        About {
            pointer: self.graph.about(first).pointer.clone(),
            name: names.filter_map(|about| about.name.as_ref()).next().cloned(),
            description: all().find_map(|about| about.description.clone()),
            pattern: all().find_map(|about| about.pattern.clone()),
            format: all().find_map(|about| about.format.clone()),
            default: all().find_map(|about| about.default.clone()),
        }
    }
}
