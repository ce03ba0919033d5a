use needle::NeedleTool;

const MOST: u8 = 9;

#[derive(NeedleTool)]
struct Malformed {
    #[needle(rnage(min = 1), unique = true)]
    misspelled: u8,
    #[needle(range(least = 1, max = MOST), multiple_of = 0)]
    number: u8,
    #[needle(range(min = 1, exclusive_min = 0), range = 3)]
    twice: u8,
    #[needle(length(min = -1), pattern = 5, one_of())]
    text: String,
    #[needle(one_of("a", "a"), length(min = 2, max = 1))]
    choices: String,
}

fn main() {}
