use std::collections::BTreeSet;
use std::net::IpAddr;
use std::num::NonZeroI8;

use needle::NeedleTool;

#[derive(NeedleTool)]
#[needle(range(max = 150))]
struct Age(u8);

#[derive(NeedleTool)]
struct Size(#[needle(one_of(1, 3))] u8);

#[derive(NeedleTool)]
struct Narrowed {
    #[needle(range(min = 151))]
    age: Age,
    #[needle(multiple_of = 2)]
    size: Size,
    #[needle(length(max = 1))]
    pair: [u8; 2],
    #[needle(length(min = 3))]
    flags: BTreeSet<bool>,
    #[needle(range(min = 0, max = 0))]
    zero: NonZeroI8,
}

#[derive(NeedleTool)]
struct Code(#[needle(pattern = "^[A-Z]{2}(-[0-9])?$")] String);

#[derive(NeedleTool)]
struct Unit(#[needle(one_of("kg", "µg"))] String);

#[derive(NeedleTool)]
struct Strings {
    #[needle(length(min = 46))]
    address: IpAddr,
    #[needle(pattern = "^ab")]
    letter: char,
    #[needle(length(min = 5))]
    long: Code,
    #[needle(format = "date")]
    dated: Option<Code>,
    #[needle(length(min = 3))]
    long_unit: Unit,
    #[needle(one_of("g", "lb"))]
    other_unit: Unit,
}

fn main() {}
