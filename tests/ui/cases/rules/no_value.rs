use needle::NeedleTool;

#[derive(NeedleTool)]
struct NoValue {
    #[needle(range(min = 256))]
    beyond_the_type: u8,
    #[needle(range(exclusive_min = 1, exclusive_max = 2))]
    between_integers: i32,
    #[needle(range(min = 0.1, max = 0.2), multiple_of = 0.25)]
    between_multiples: f64,
    #[needle(one_of(1, -1))]
    negative: u8,
    #[needle(unique, length(min = 3))]
    flags: Vec<bool>,
}

fn main() {}
