use needle::NeedleTool;

#[derive(NeedleTool)]
struct Unsupported {
    #[serde(default, deserialize_with = "parse")]
    count: u8,
    #[schemars(with = "String")]
    other: u8,
}

#[derive(NeedleTool)]
#[serde(tag = "kind", deny_unknown_fields)]
struct Tagged {}

#[derive(NeedleTool)]
#[serde(from = "u8")]
struct Converted(#[needle(range(max = 1))] u8);

fn main() {}
