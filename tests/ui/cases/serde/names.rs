use needle::NeedleTool;

#[derive(NeedleTool)]
#[serde(rename_all = "lowercase")]
enum Clash {
    Sum,
    SUM,
    #[serde(alias = "sum")]
    Total,
}

fn main() {}
