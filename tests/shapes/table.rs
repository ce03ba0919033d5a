//! One test for each shape of type, with values to try beside those of random documents.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::num::NonZero;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use arbitrary::{Arbitrary, Unstructured};
use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Utc};
use rust_decimal::Decimal;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;
use uuid::Uuid;

use crate::agreement::{Serde, agrees};
#[allow(clippy::wildcard_imports)]
use crate::types::*;

macro_rules! shapes {
    ($serde:ident: $($name:ident: $type:ty $(= $values:expr)?;)*) => {$(
        #[test]
        fn $name() {
            agrees::<$type>(Serde::$serde, std::iter::empty()$(.chain($values))?);
        }
    )*};
}

fn random<T>(mut make: impl FnMut(&mut fastrand::Rng) -> T) -> Vec<T> {
    let mut rng = fastrand::Rng::with_seed(5);
    (0..300).map(|_| make(&mut rng)).collect()
}

/// Values made with no help from the matcher, of those that serde can write and read back.
pub fn arbitrary<T>() -> Vec<T>
where
    T: for<'a> Arbitrary<'a> + PartialEq + Serialize + DeserializeOwned,
{
    let values = random(|rng| {
        let bytes: Vec<_> = (0..rng.usize(..60)).map(|_| rng.u8(..)).collect();
        let value = T::arbitrary(&mut Unstructured::new(&bytes)).ok()?;
        let read: T = serde_json::from_str(&serde_json::to_string(&value).ok()?).ok()?;
        (read == value).then_some(value)
    });
    let values: Vec<_> = values.into_iter().flatten().collect();
    assert!(values.len() > 50, "only {} values", values.len());
    values
}

fn address(rng: &mut fastrand::Rng) -> Ipv6Addr {
    [(); 8].map(|()| [0, 0, 0, 0xffff, rng.u16(..)][rng.usize(..5)]).into()
}

fn instant(rng: &mut fastrand::Rng) -> DateTime<Utc> {
    DateTime::from_timestamp_nanos(rng.i64(..))
}

fn urls() -> [Url; 4] {
    ["https://a.org", "http://10.0.0.1:81/a%20b?c=d#e", "mailto:a@b.org", "file:///a/b"]
        .map(|it| it.parse().unwrap())
}

shapes! { Reads:
    unit_struct: Unit;
    empty_struct: Empty;
    empty_tuple_struct: EmptyTuple;
    named_struct: Point = arbitrary();
    closed_struct: Closed = arbitrary();
    tuple_struct: Triple;
    newtype: Age = [Age(7), Age(150)];
    transparent_struct: Nick;
    rules_through_newtypes: Adult;
    converted_struct: Sum = [Sum(510)];
    checked_string: Sku;
    recursive_newtype: List = arbitrary();
    struct_with_a_lifetime: Borrowing<'static>;
    generic_struct: Page<Point, std::time::Instant, 2>;
    associated_type: Drawn<()>;
    tagged_struct: Cat = arbitrary();
    tagged_struct_that_flattens: Dog = arbitrary();
    flattened_tagged_struct: Flat<Cat> = arbitrary();
    tuple_with_defaults: Version = arbitrary();
    tuple_with_a_default: Margins = arbitrary();
    variant_with_a_default: Step = arbitrary();
    arrays_that_fit_an_earlier_struct: Positional = arbitrary();
    arrays_that_fit_an_internal_tag: Shadowed<Internal> = arbitrary();
    arrays_that_fit_an_adjacent_tag: Shadowed<Adjacent> = arbitrary();
    one_or_many_structs: OneOrMany<Closed> = arbitrary();
    one_or_many_defaulted_structs: OneOrMany<Settings> = arbitrary();
    one_or_many_tagged_enums: OneOrMany<Block> = arbitrary();
    defaulted_struct: Settings = arbitrary();
    remote_call: Rpc = arbitrary();
    content_blocks: Vec<Block> = arbitrary();
    recursion_through_a_map: Folder = arbitrary();
    names_with_a_fallback: Level = arbitrary();
    flattened_transparent_map: Flat<Labels> = arbitrary();
    typed_id: Id<Point> = arbitrary();
    matrix: [[i8; 2]; 2] = arbitrary();
    nested_maps: BTreeMap<Colour, BTreeMap<u8, BTreeSet<char>>> = arbitrary();
    optional_unit: Vec<Option<Unit>>;

    unit_enum: Colour = arbitrary();
    externally_tagged: External = arbitrary();
    internally_tagged: Internal = arbitrary();
    two_internal_tags: TwoTags = arbitrary();
    adjacently_tagged: Adjacent = arbitrary();
    untagged_scalars: Scalar = arbitrary();
    whole_floats_under_untagged: Scalar = [Scalar::Real(1.0), Scalar::Real(-0.0)];
    untagged_variants_that_start_alike: Alike = arbitrary();
    untagged_tree: Tree = arbitrary();
    untagged_recursion_that_differs_late: Late = arbitrary();
    tagged_and_untagged: Mixed = arbitrary();
    generic_enum: Either<Option<Colour>, Either<u8, ()>> = arbitrary();
    mutual_recursion: Expr = arbitrary();
    optional_enum: Option<External> = arbitrary();

    flattened_struct: Flat<Point> = arbitrary();
    flattened_closed_struct: Flat<Closed> = arbitrary();
    flattened_option: Flat<Option<Box<Point>>> = arbitrary();
    flattened_map: Flat<BTreeMap<String, u8>> = arbitrary();
    flattened_map_with_enum_keys: Flat<BTreeMap<Colour, u8>> = arbitrary();
    flattened_optional_map: Flat<Option<BTreeMap<String, u8>>>;
    flattened_map_with_rules: Counts;
    flattened_unit_enum: Flat<Colour> = arbitrary();
    flattened_external: Flat<External> = arbitrary();
    flattened_optional_external: Flat<Option<External>> = arbitrary();
    flattened_internal: Flat<Internal> = arbitrary();
    flattened_optional_internal: Flat<Option<Event>> = arbitrary();
    flattened_adjacent: Flat<Adjacent> = arbitrary();
    flattened_untagged: Flat<Place> = arbitrary();
    flattened_twice: Flat<Two<Point, Closed>> = arbitrary();
    flattened_enums_side_by_side: Two<External, Adjacent> = arbitrary();
    flattened_enum_and_map: Two<External, HashMap<String, bool>>;
    flattened_enum_and_typed_map: Two<External, HashMap<Colour, bool>> = arbitrary();
    flattened_option_and_map: Two<Option<Point>, HashMap<String, String>> = arbitrary();
    flattened_and_closed: ClosedFlat = arbitrary();
    flattened_in_a_variant: Event = arbitrary();
    flattened_recursion: Chain = arbitrary();

    character: char = random(|rng| rng.char(..));
    non_zero_signed: NonZero<i8> = [NonZero::<i8>::MIN, NonZero::<i8>::MAX];
    non_zero_unsigned: NonZero<u64> = [NonZero::<u64>::MIN, NonZero::<u64>::MAX];
    widest_signed: i128 = random(|rng| rng.i128(..));
    widest_unsigned: u128 = random(|rng| rng.u128(..));
    single: f32 = random(|rng| -f32::from_bits(rng.u32(..=f32::MAX.to_bits())));
    double: f64 = random(|rng| f64::from_bits(rng.u64(..=f64::MAX.to_bits())));
    array: [Option<u8>; 3] = arbitrary();
    empty_array: [u8; 0] = arbitrary();
    tuple: (u8, (bool,), String) = arbitrary();
    pointers: (Rc<u8>, Arc<str>, Box<[bool]>, Cow<'static, [u8]>);
    duration: std::time::Duration = arbitrary();
    ranges: (std::ops::Range<Option<u8>>, std::ops::RangeInclusive<char>);
    result: Result<Point, String> = arbitrary();
    plain_wrappers: (std::cmp::Reverse<u8>, std::num::Wrapping<i8>, Box<std::path::Path>);
    odd_attributes: Odd;
    deque: VecDeque<char> = arbitrary();
    string_keys: HashMap<String, Vec<u8>> = arbitrary();
    integer_keys: BTreeMap<i8, bool> = [(i8::MIN..=i8::MAX).map(|key| (key, true)).collect()];
    wide_keys: HashMap<u128, bool> = [[(u128::MAX, true)].into()];
    non_zero_keys: BTreeMap<NonZero<i16>, bool> = arbitrary();
    newtype_keys: BTreeMap<Age, bool>;
    enum_keys: HashMap<Colour, bool> = arbitrary();
    character_keys: BTreeMap<char, bool> = arbitrary();
    converted_keys: BTreeMap<Sku, bool>;
    address_keys: BTreeMap<IpAddr, bool> = arbitrary();
    set_of_strings: HashSet<String> = arbitrary();
    set_of_integers: BTreeSet<Option<i8>> = arbitrary();
    set_of_variants: HashSet<Colour> = arbitrary();
    set_of_paths: BTreeSet<PathBuf>;
    set_of_addresses: BTreeSet<Ipv6Addr> = random(|rng| [address(rng), address(rng)].into());
    path: PathBuf = arbitrary();
    ipv4: Ipv4Addr = random(|rng| rng.u32(..).into());
    ipv6: Ipv6Addr = random(address);
    any_address: Option<IpAddr> = arbitrary();

    chrono_date: NaiveDate = random(|rng| instant(rng).date_naive());
    chrono_time: NaiveTime = random(|rng| instant(rng).time());
    chrono_local: NaiveDateTime = random(|rng| instant(rng).naive_utc());
    chrono_offset: DateTime<FixedOffset> = random(|rng| instant(rng).into());
    jiff_date: jiff::civil::Date;
    jiff_time: jiff::civil::Time;
    jiff_local: jiff::civil::DateTime;
    jiff_instant: jiff::Timestamp;
    set_of_instants: BTreeSet<jiff::Timestamp>;
    uuid: Uuid = random(|rng| Uuid::from_u128(rng.u128(..)));
    uuid_keys: HashMap<Uuid, bool>;
    url: Url = urls();
    set_of_urls: BTreeSet<Url>;
    decimal: Decimal = random(|rng| Decimal::new(rng.i64(..), rng.u32(..20)));
    set_of_decimals: BTreeSet<Decimal>;
    chrono_utc: DateTime<Utc> = random(instant);
    untyped_value: Value;
    flattened_value: Flat<Value>;
    flattened_untyped_map: Flat<serde_json::Map<String, Value>>;
}

shapes! { OnlyWrites:
    integer_keys_under_untagged: IntegerKeys = [IntegerKeys::Map([(7, true)].into())];
    flattened_integer_keys: Flat<BTreeMap<u8, u8>>;
}
