use std::collections::HashMap;

use needle::NeedleTool;

#[derive(NeedleTool)]
struct Part {
    id: u8,
}

#[derive(NeedleTool)]
struct NotAnObject {
    #[serde(flatten)]
    items: Vec<u8>,
}

#[derive(NeedleTool)]
struct SameKey {
    id: u8,
    #[serde(flatten)]
    part: Option<Part>,
}

#[derive(NeedleTool)]
#[serde(tag = "id")]
enum TagIsAField {
    Part(Part),
}

#[derive(NeedleTool)]
struct MapFirst {
    #[serde(flatten)]
    rest: HashMap<String, bool>,
    #[serde(flatten)]
    part: Part,
}

#[derive(NeedleTool)]
#[serde(deny_unknown_fields)]
struct ClosedMap {
    #[serde(flatten)]
    rest: HashMap<String, bool>,
}

fn main() {}
