//! A schema as a boolean formula over tests of one value.
//!
//! Drafts, spellings and references are gone here. Cycles pass through the tests of items and
//! members only, which [`Graph::check_depth`] confirms, so a walk over one value's formula ends.

use indexmap::{IndexMap, IndexSet};
use needle_runtime::internal::{Bound, Decimal};

use crate::form::{About, Marks, StringShape};
use crate::problem::{Problem, ProblemKind};

/// The most combinators and references that may nest around one value.
const MAX_DEPTH: usize = 200;

/// A node of the graph, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Literal(u32);

impl Literal {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }

    /// Itself if `positive`, else its negation.
    pub fn signed(self, positive: bool) -> Self {
        if positive { self } else { !self }
    }

    fn index(self) -> usize {
        (self.0 >> 1) as usize
    }
}

impl std::ops::Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

pub(super) enum Formula {
    All(Vec<Literal>),
    Any(Vec<Literal>),
    One(Vec<Literal>),
    /// The condition, what follows from it, and what follows from its failure.
    If([Literal; 3]),
    Test(Test),
}

/// Each test but `Type` and `Among` is about one JSON type, and values of other types pass it.
pub(super) enum Test {
    Type(Vec<Type>),
    Among(Box<Constants>),
    /// On the characters of a string, the items of an array or the members of an object.
    Count(Type, Span),
    /// `holds` and `fails` leave a gap where the schema has more digits than a [`Decimal`].
    Limit {
        upper: bool,
        holds: Bound,
        fails: Bound,
    },
    MultipleOf(Decimal),
    /// The strings that pass include `surely` and lie within `at_most`, if that is known.
    Matches {
        surely: StringShape,
        at_most: Option<StringShape>,
    },
    Prefix(Vec<Literal>),
    Items {
        from: usize,
        value: Literal,
    },
    /// `evaluates`: whether `unevaluatedItems` leaves the matching items alone.
    Contains {
        value: Literal,
        count: Span,
        evaluates: bool,
    },
    Unique,
    /// `declares`: whether the schema has `properties`, even an empty one.
    Members {
        members: Vec<Member>,
        declares: bool,
    },
    Each(Box<Rule>),
    /// Every value passes, and takes these marks along.
    Mark(Marks),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Null,
    Boolean,
    Integer,
    Number,
    String,
    Array,
    Object,
}

/// The counts from `min` to `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Span {
    pub min: u32,
    pub max: Option<u32>,
}

impl Span {
    pub fn at_least(min: usize) -> Self {
        Self { min: min.try_into().unwrap_or(u32::MAX), max: None }
    }

    pub fn at_most(max: usize) -> Self {
        Self { min: 0, max: max.try_into().ok() }
    }

    pub fn meet(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.into_iter().chain(other.max).min() }
    }

    pub fn is_empty(self) -> bool {
        self.max.is_some_and(|max| max < self.min)
    }

    pub fn covers(self, other: Self) -> bool {
        self.meet(other) == other
    }

    /// Itself if `positive`, else the counts below it and those above it.
    pub fn signed(self, positive: bool) -> Vec<Self> {
        if positive {
            return vec![self];
        }
        let below = self.min.checked_sub(1).map(|max| Self::at_most(max as usize));
        below.into_iter().chain(self.max.map(|max| Self::at_least(max as usize + 1))).collect()
    }
}

/// The scalars of an `enum`.
#[derive(Default)]
pub(super) struct Constants {
    pub null: bool,
    pub booleans: [bool; 2],
    /// Each with whether it is written as an integer.
    pub numbers: IndexMap<Decimal, bool>,
    pub strings: IndexSet<String>,
}

pub(super) struct Member {
    pub name: String,
    /// `None` for a name that only `required` has.
    pub value: Option<Literal>,
    pub required: bool,
}

/// Every member whose key passes `keys`, and is not among `except`, has a value that passes `value`.
pub(super) struct Rule {
    pub keys: Literal,
    pub except: IndexSet<String>,
    pub value: Literal,
}

/// One schema object of a document.
#[derive(Default)]
pub(super) struct Site {
    pub document: usize,
    pub about: About,
}

pub(super) struct Node {
    pub formula: Formula,
    pub site: usize,
    /// Empty for the schema as a whole.
    pub keyword: &'static str,
}

/// An `unevaluatedItems` or `unevaluatedProperties`, whose `node` is yet to be filled in.
pub(super) struct Unevaluated {
    pub schema: Literal,
    pub node: Literal,
    pub value: Literal,
}

pub(super) struct Graph {
    nodes: Vec<Node>,
    pub sites: Vec<Site>,
    /// What errors call each document.
    pub files: Vec<Option<String>>,
    pub unevaluated: Vec<Unevaluated>,
}

impl std::ops::Index<Literal> for Graph {
    type Output = Node;

    fn index(&self, literal: Literal) -> &Node {
        &self.nodes[literal.index()]
    }
}

impl Graph {
    pub fn new(files: Vec<Option<String>>) -> Self {
        let truth = Node { formula: Formula::All(Vec::new()), site: 0, keyword: "" };
        Self { nodes: vec![truth], sites: vec![Site::default()], files, unevaluated: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn add(&mut self, site: usize, keyword: &'static str, formula: Formula) -> Literal {
        self.nodes.push(Node { formula, site, keyword });
        Literal((self.nodes.len() as u32 - 1) << 1)
    }

    pub fn set(&mut self, literal: Literal, formula: Formula) {
        self.nodes[literal.index()].formula = formula;
    }

    pub fn about(&self, literal: Literal) -> &About {
        &self.sites[self[literal].site].about
    }

    pub fn problem(&self, literal: Literal, kind: ProblemKind) -> Problem {
        self.problem_at(self[literal].site, self[literal].keyword, kind)
    }

    pub fn problem_at(&self, site: usize, keyword: &str, kind: ProblemKind) -> Problem {
        let Site { document, about } = &self.sites[site];
        let slash = if keyword.is_empty() { "" } else { "/" };
        let pointer = [&about.pointer, slash, keyword].concat();
        Problem { file: self.files[*document].clone(), pointer, keyword: keyword.to_owned(), kind }
    }

    /// The same formula without the schemas that only wrap another, and as `TRUE` or `FALSE` if
    /// it is plainly one of them.
    pub fn plain(&self, mut literal: Literal) -> Literal {
        while let Formula::All(parts) = &self[literal].formula {
            match parts[..] {
                [] => return Literal::TRUE.signed(literal.is_positive()),
                [only] if self[only].keyword.is_empty() => {
                    literal = only.signed(literal.is_positive());
                }
                _ => break,
            }
        }
        literal
    }

    /// A schema, then the one that it stands for if it adds only a `type` or marks, and so on.
    pub fn aliases(&self, literal: Literal) -> impl Iterator<Item = Literal> {
        std::iter::successors(literal.is_positive().then_some(literal), |&literal| {
            let Formula::All(parts) = &self[literal].formula else { return None };
            let mut parts = parts.iter().copied().filter(|&part| {
                self[part].keyword != "type"
                    && !matches!(self[part].formula, Formula::Test(Test::Mark(_)))
            });
            let only = parts.next().filter(|_| parts.next().is_none())?;
            let is_schema = self[only].keyword.is_empty() && only != Literal::TRUE;
            (only.is_positive() && is_schema).then_some(only)
        })
    }

    /// A use of `keyword` on the same value as `schema`.
    pub fn find(&self, schema: Literal, keyword: &str) -> Option<Literal> {
        let mut seen = IndexSet::from([schema]);
        let mut next = 0;
        while let Some(&literal) = seen.get_index(next) {
            match &self[literal].formula {
                _ if !literal.is_positive() => {}
                _ if self[literal].keyword == keyword => return Some(literal),
                Formula::All(parts) | Formula::Any(parts) | Formula::One(parts) => {
                    seen.extend(parts)
                }
                Formula::If(_) | Formula::Test(_) => {}
            }
            next += 1;
        }
        None
    }

    /// Refuses formulas that nest too deeply for the stack, or without end.
    pub fn check_depth(&self) -> Result<(), Problem> {
        let mut heights = vec![Height::Unseen; self.nodes.len()];
        (0..self.nodes.len() as u32)
            .try_for_each(|index| self.height(Literal(index << 1), 0, &mut heights).map(drop))
    }

    fn height(&self, at: Literal, depth: usize, heights: &mut [Height]) -> Result<usize, Problem> {
        let known = match heights[at.index()] {
            Height::Open => {
                let reason = "it refers to itself before it enters an item or a property";
                return Err(self.problem(at, ProblemKind::Unsupported(reason.to_owned())));
            }
            Height::Known(height) => Some(height),
            Height::Unseen => None,
        };
        if depth + known.unwrap_or(0) > MAX_DEPTH {
            let what = "combinators and references nested around one value";
            return Err(self.problem(at, ProblemKind::TooLarge { what, limit: MAX_DEPTH }));
        }
        if let Some(height) = known {
            return Ok(height);
        }
        heights[at.index()] = Height::Open;
        let parts = match &self[at].formula {
            Formula::All(parts) | Formula::Any(parts) | Formula::One(parts) => &parts[..],
            Formula::If(parts) => parts,
            Formula::Test(_) => &[],
        };
        let mut height = 0;
        for &part in parts {
            height = height.max(1 + self.height(part, depth + 1, heights)?);
        }
        heights[at.index()] = Height::Known(height);
        Ok(height)
    }
}

#[derive(Clone, Copy)]
enum Height {
    Unseen,
    Open,
    Known(usize),
}
