use needle::NeedleTool;

#[derive(NeedleTool)]
struct Positive<T> {
    #[needle(range(min = 1))]
    value: T,
    #[needle(multiple_of = 2)]
    step: T,
}

fn main() {
    Positive::<u8>::grammar();
    Positive::<String>::grammar();
}
