use needle::NeedleTool;

#[derive(NeedleTool)]
enum Never {}

#[derive(NeedleTool)]
union Either {
    a: u8,
}

/// Using a type that has been refused is no further error.
#[derive(NeedleTool)]
struct User {
    never: Never,
}

fn main() {}
