use needle::NeedleTool;

#[derive(NeedleTool)]
struct Strings {
    #[needle(format = "day")]
    unknown_format: String,
    #[needle(pattern = "(a")]
    malformed: String,
    #[needle(pattern = r"(a)\1")]
    not_regular: String,
    #[needle(format = "date", length(max = 9))]
    too_short: String,
    #[needle(one_of("ab", "abc"), length(max = 2))]
    excluded: String,
}

fn main() {}
