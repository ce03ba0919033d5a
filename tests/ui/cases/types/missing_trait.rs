use needle::NeedleTool;

struct Money;

#[derive(NeedleTool)]
struct Invoice {
    total: Money,
    #[needle(length(max = 3))]
    parts: Vec<std::time::Instant>,
}

fn main() {}
