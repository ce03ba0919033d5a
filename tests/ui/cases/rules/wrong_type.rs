use needle::NeedleTool;

type Name = Option<Box<String>>;

#[derive(NeedleTool)]
struct WrongType {
    #[needle(range(min = 1))]
    name: Name,
    #[needle(length(max = 3), format = "date")]
    count: u8,
    #[needle(pattern = "a")]
    names: Vec<String>,
    #[needle(inner(one_of(1, 2)))]
    flags: Vec<bool>,
    #[needle(unique)]
    nested: Vec<(u8, bool)>,
    #[needle(inner(free))]
    single: String,
}

fn main() {}
