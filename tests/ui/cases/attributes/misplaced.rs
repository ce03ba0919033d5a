use needle::NeedleTool;

#[derive(NeedleTool)]
#[needle(length(max = 1))]
struct OnAType {
    #[serde(skip)]
    #[needle(range(min = 1))]
    skipped: u8,
}

#[derive(NeedleTool)]
enum OnAVariant {
    #[needle(rename = "a")]
    A,
}

fn main() {}
