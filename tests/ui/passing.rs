use std::collections::{BTreeSet, BinaryHeap};
use std::sync::{Mutex, RwLock};

use needle::NeedleTool;

#[derive(NeedleTool)]
struct Tree<T: Ord> {
    labels: Mutex<BTreeSet<T>>,
    #[needle(length(max = 2))]
    children: RwLock<Vec<Tree<T>>>,
    weights: BinaryHeap<u8>,
}

fn main() {
    let text = r#"{"labels": [[true, true]], "children": [], "weights": [1, 3, 2]}"#;
    let tree = Tree::<(bool, bool)>::from_json(text).unwrap();
    assert_eq!(tree.labels.into_inner().unwrap(), [(true, true)].into());
    assert!(tree.children.into_inner().unwrap().is_empty());
    assert_eq!(tree.weights.peek(), Some(&3));
}
