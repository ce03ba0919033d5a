use std::collections::{BTreeMap, BTreeSet, HashSet};

use needle::NeedleTool;

type Cells = BTreeMap<(u8, u8), bool>;

#[derive(NeedleTool)]
struct Several {
    rows: BTreeSet<Vec<u8>>,
    cells: Option<Cells>,
    inside_a_tuple: Vec<(u8, HashSet<(u32, u32)>)>,
    one_too_many: BTreeSet<Option<[bool; 6]>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, NeedleTool)]
enum Tree {
    Children(BTreeSet<Tree>),
    SetOfSets { flags: BTreeSet<BTreeSet<bool>> },
}

#[derive(NeedleTool)]
struct Generic<T> {
    value: T,
    cells: Cells,
}

fn main() {}
