//! Types as programs have them.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::marker::PhantomData;

use arbitrary::Arbitrary;

macro_rules! derived {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, needle::NeedleTool, serde::Serialize, serde::Deserialize)]
        $item
    )*};
}
pub(crate) use derived;

pub trait Source {
    type Item;
}

impl Source for () {
    type Item = u8;
}

impl From<(u8, u8)> for Sum {
    fn from((left, right): (u8, u8)) -> Self {
        Self(u16::from(left) + u16::from(right))
    }
}

impl From<Sum> for (u8, u8) {
    fn from(Sum(sum): Sum) -> Self {
        ((sum / 2).try_into().unwrap(), sum.div_ceil(2).try_into().unwrap())
    }
}

fn seven() -> u8 {
    7
}

impl TryFrom<String> for Sku {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text == "ZZZ-99999" { Err("this code is reserved") } else { Ok(Self(text)) }
    }
}

derived! {
    pub struct Unit;
    pub struct Empty {}
    pub struct EmptyTuple();
    #[derive(Arbitrary)]
    pub struct Point { pub x: i8, pub y: Option<bool> }
    #[serde(deny_unknown_fields)]
    #[derive(Arbitrary)]
    pub struct Closed { pub a: u8 }
    pub struct Triple(#[needle(range(max = 9))] pub u8, #[serde(skip)] pub u8, pub String);
    #[derive(Eq, Hash, PartialOrd, Ord)]
    pub struct Age(#[needle(range(min = 7, max = 150))] pub u8);
    #[serde(transparent)]
    pub struct Nick { #[needle(length(max = 3))] pub text: Option<String>, #[serde(skip)] pub hits: u8 }
    pub struct Maybe(pub Option<u8>);
    pub struct Adult {
        #[needle(range(min = 18, max = 200))] pub age: Option<Box<Age>>,
        #[needle(length(min = 2))] pub nick: Nick,
        pub maybe: Maybe,
    }
    #[serde(from = "(u8, u8)", into = "(u8, u8)")]
    pub struct Sum(pub u16);
    #[derive(Eq, PartialOrd, Ord)]
    #[serde(try_from = "String")]
    #[needle(pattern = "^[A-Z]{3}-[0-9]{5}$")]
    pub struct Sku(pub String);
    #[derive(Arbitrary)]
    pub struct List(pub Vec<List>);
    pub struct Borrowing<'a> { pub text: Cow<'a, str> }
    pub struct Page<T: Clone, M, const N: usize> where T: PartialEq { pub items: Vec<T>, pub marker: PhantomData<M> }
    pub struct Drawn<S: Source> { pub item: S::Item }

    #[derive(Eq, Hash, PartialOrd, Ord)]
    #[serde(rename_all = "snake_case")]
    #[derive(Arbitrary)]
    pub enum Colour { Red, #[serde(alias = "dark")] DarkRed, #[serde(rename = "grün \"1\"")] Green }
    #[serde(rename_all = "lowercase", rename_all_fields = "camelCase")]
    #[derive(Arbitrary)]
    pub enum External { A, B(Option<u8>), P(u8, bool), Q { first_one: Point }, #[serde(skip)] Hidden }
    #[serde(tag = "type")]
    #[derive(Arbitrary)]
    pub enum Internal { A, B { x: u8 }, Point(Point), Closed(Closed), Map(BTreeMap<String, u8>), Inner(External), #[serde(other)] Other }
    #[serde(tag = "kind", deny_unknown_fields)]
    #[derive(Arbitrary)]
    pub enum TwoTags { Inner(Internal), Own { a: u8 } }
    #[serde(tag = "t", content = "c")]
    #[derive(Arbitrary)]
    pub enum Adjacent { A, B(Option<u8>), C(u8, u8), D { x: u8 }, E(Box<Adjacent>) }
    #[serde(untagged)]
    #[derive(Arbitrary)]
    pub enum Scalar { Nothing, Small(u8), Whole(i64), Real(f64), Colour(Colour), Text(String) }
    #[serde(untagged)]
    #[derive(Arbitrary)]
    pub enum Alike {
        Both { x: u8, y: u8 },
        Aliased { #[serde(alias = "b")] a: bool },
        Pair { a: bool, b: bool },
        One { x: u8 },
        Long(u8, u8, u8),
        Many(Vec<u8>),
    }
    #[serde(untagged)]
    #[derive(Arbitrary)]
    pub enum Tree { Leaf(bool), Node(Vec<Tree>), Named(BTreeMap<String, Tree>) }
    #[serde(untagged)]
    #[derive(Arbitrary)]
    pub enum Late { A { x: Option<Box<Late>>, a: u8 }, B { x: Option<Box<Late>>, b: u8 } }
    #[serde(untagged)]
    pub enum IntegerKeys { Map(BTreeMap<u8, bool>), Wide(u128) }
    #[serde(tag = "op")]
    #[derive(Arbitrary)]
    pub enum Mixed { Add { a: u8 }, Nop, #[serde(untagged)] Raw(String), #[serde(untagged)] Bare { b: u8 } }
    #[derive(Arbitrary)]
    pub enum Either<L, R> { Left(L), Right(R) }
    #[derive(Arbitrary)]
    pub enum Expr { Number(u8), Not(Box<Expr>), Call(Call) }
    #[derive(Arbitrary)]
    pub struct Call { pub args: Vec<Expr> }

    #[derive(Arbitrary)]
    pub struct Flat<T> { pub id: u8, #[serde(flatten)] pub part: T, #[serde(alias = "ba")] pub last: Option<bool> }
    #[derive(Arbitrary)]
    pub struct Two<A, B> { #[serde(flatten)] pub a: A, #[serde(flatten)] pub b: B }
    #[serde(deny_unknown_fields)]
    #[derive(Arbitrary)]
    pub struct ClosedFlat { #[serde(flatten)] pub point: Point, #[serde(flatten)] pub kind: External }
    #[serde(tag = "type")]
    #[derive(Arbitrary)]
    pub enum Event { Click { #[serde(flatten)] at: Point }, Key { code: char } }
    #[serde(untagged)]
    #[derive(Arbitrary)]
    pub enum Place { Street { street: String }, Spot { x: u8, y: u8 }, Line { x: u8 } }
    #[derive(Arbitrary)]
    pub struct Chain { pub next: Option<Box<Flat<Chain>>> }
    #[serde(tag = "type", rename = "cat")]
    #[derive(Arbitrary)]
    pub struct Cat { pub lives: u8 }
    #[serde(tag = "type")]
    #[derive(Arbitrary)]
    pub struct Dog { #[serde(flatten)] pub at: Point }
    #[derive(Arbitrary)]
    pub struct Version(pub Option<u8>, #[serde(default)] pub u8, #[serde(default = "seven")] pub u8);
    #[serde(default)]
    #[derive(Arbitrary, Default)]
    pub struct Margins(pub u8, pub bool);
    #[derive(Arbitrary)]
    pub enum Step { Move(u8, #[serde(default)] u8), Stop }
    #[serde(untagged)]
    #[derive(Arbitrary)]
    #[serde(deny_unknown_fields)]
    pub enum Positional {
        Own { a: bool },
        Point(Point),
        Held(Vec<Closed>),
        Variant(External),
        Pair(i8, Option<bool>),
        One((i8,)),
        Flags(Vec<bool>),
        Rows(Vec<Vec<u8>>),
        Keyed { q: ((i8, bool),) },
    }
    #[serde(untagged)]
    #[derive(Arbitrary)]
    pub enum OneOrMany<T> { One(T), Many(Vec<T>) }
    #[serde(rename_all = "SCREAMING-KEBAB-CASE", default)]
    #[derive(Arbitrary, Default)]
    pub struct Settings { pub r#type: String, pub max_retries: u8, pub nested: Option<Box<Option<bool>>>, pub unit: () }
    #[derive(Arbitrary)]
    pub struct Rpc { pub id: Option<Scalar>, #[serde(flatten)] pub call: Method }
    #[serde(tag = "method", content = "params", rename_all = "snake_case")]
    #[derive(Arbitrary)]
    pub enum Method { Ping, Sum(Vec<i8>), MoveTo(Point), Nothing {}, None(), Unit(()) }
    #[serde(tag = "type")]
    #[derive(Arbitrary)]
    pub enum Block { Text { text: String }, Quote { children: Vec<Block> }, Boxed(Box<Point>), Empty {} }
    #[derive(Arbitrary)]
    pub struct Folder { pub folders: BTreeMap<String, Folder>, pub parent: Option<Box<Self>> }
    #[derive(Arbitrary)]
    pub enum Level { Low, High, #[serde(untagged)] Custom(String) }
    #[serde(transparent)]
    #[derive(Arbitrary)]
    pub struct Labels(pub BTreeMap<String, String>);
    #[derive(Arbitrary)]
    pub struct Id<T>(pub u32, #[serde(skip)] pub PhantomData<T>);
    #[serde(untagged)]
    #[derive(Arbitrary)]
    #[serde(deny_unknown_fields)]
    pub enum Shadowed<T> { Tagged(T), Name((Names,)), Named(Names, Option<u8>), Index((u8,), ), Indexed(u8, u8), Keyed { r#type: u8 } }
    #[derive(Arbitrary)]
    pub enum Names { A, B, C, Point, Map, Inner, Closed }
    #[non_exhaustive]
    #[serde(rename_all(serialize = "camelCase", deserialize = "camelCase"), bound = "")]
    pub struct Odd<const N: usize = 0> {
        #[cfg(any())] pub absent: std::time::Instant,
        #[serde(default, skip_serializing_if = "Option::is_none")] pub left_out: Option<Discriminated>,
        #[serde(rename = "")] #[schemars(url, length(max = 12))] pub unnamed: url::Url,
        pub r#match: <() as Source>::Item,
        pub sized: [Vec<Self>; 0],
    }
    #[repr(u8)]
    pub enum Discriminated { One = 1, Held(u8) = 7 }
    pub struct Counts { #[serde(flatten)] #[needle(inner(range(max = 3)))] pub counts: HashMap<String, u8> }
}
