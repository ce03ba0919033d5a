//! Times `from_json` beside serde_json and sonic-rs, on many kinds and sizes of document.
//!
//! The contenders take turns, and each figure is the least of their rounds, which a busy machine
//! cannot lower. Values are dropped outside the timing. Arguments select rows by their start.
//! The floor is the time of cloning the value, which allocates what reading must, over `from_json`'s.

mod documents;
mod types;
mod generated {
    needle::include_schemas!();
}

use std::hint::black_box;
use std::time::{Duration, Instant};

use fastrand::Rng;
use needle::NeedleTool;
use serde::Serialize;
use serde::de::DeserializeOwned;

const SIZES: [(usize, &str); 3] = [(100, "100 B"), (10_000, "10 kB"), (1_000_000, "1 MB")];
const TIME_FOR_A_ROW: Duration = Duration::from_millis(400);

/// How a value is written.
#[derive(Clone, Copy)]
enum Style {
    Compact,
    /// With `", "` and `": "`, as models and Python write it.
    Spaced,
    Pretty,
    /// Pretty, with keys in alphabetical order and not as they are declared.
    Sorted,
    /// Compact, with `\u` escapes for all that is not ASCII.
    Ascii,
}

impl Style {
    fn write(self, value: &impl Serialize) -> String {
        let compact = serde_json::to_string(value).unwrap();
        let escaped = |unit: u16| match u8::try_from(unit) {
            Ok(byte @ ..0x80) => char::from(byte).into(),
            _ => format!("\\u{unit:04x}"),
        };
        match self {
            Self::Compact => compact,
            // No string of the documents holds either mark.
            Self::Spaced => compact.replace(',', ", ").replace(':', ": "),
            Self::Pretty => serde_json::to_string_pretty(value).unwrap(),
            Self::Sorted => format!("{:#}", serde_json::to_value(value).unwrap()),
            Self::Ascii => compact.encode_utf16().map(escaped).collect(),
        }
    }
}

/// The nanoseconds of one reading. Short texts are read several times, to outlast the clock's step.
fn time<T>(text: &str, read: impl Fn(&str) -> T) -> f64 {
    let count = 4000_usize.div_ceil(text.len());
    let mut values = Vec::with_capacity(count);
    let start = Instant::now();
    for _ in 0..count {
        values.push(read(black_box(text)));
    }
    let elapsed = start.elapsed();
    black_box(values);
    elapsed.as_secs_f64() * 1e9 / count as f64
}

/// Prints a row for each size. `T` is derived, and `G` is generated from its schema.
fn rows<T, G>(name: &str, style: Style, make: impl Fn(&mut Rng, usize) -> T) -> Vec<[f64; 5]>
where
    T: NeedleTool + Serialize + DeserializeOwned + PartialEq + Clone,
    G: NeedleTool,
{
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    let mut ratios = Vec::new();
    for (size, label) in SIZES {
        let title = format!("{name}, {label}");
        if !wanted.is_empty() && !wanted.iter().any(|start| title.starts_with(start)) {
            continue;
        }
        let counts =
            std::iter::successors(Some(1), |count: &usize| Some(count + count.div_ceil(8)));
        let values = counts.map(|count| make(&mut Rng::with_seed(1), count));
        let mut texts = values.map(|value| (style.write(&value), value));
        let (text, value) = texts.find(|(text, _)| text.len() >= size).unwrap();
        assert!(T::from_json(&text).unwrap() == value, "{title}");

        let (start, mut least) = (Instant::now(), [f64::INFINITY; 5]);
        let mut rounds = 0;
        while rounds < 20 || start.elapsed() < TIME_FOR_A_ROW {
            let round = [
                time(&text, |text| T::from_json(text).unwrap()),
                time(&text, |text| G::from_json(text).unwrap()),
                time(&text, |text| serde_json::from_str::<T>(text).unwrap()),
                time(&text, |text| sonic_rs::from_str::<T>(text).unwrap()),
                time(&text, |_| black_box(&value).clone()),
            ];
            least = std::array::from_fn(|index| least[index].min(round[index]));
            rounds += 1;
        }
        let [derived, generated, serde, sonic, clone] = least;
        let row = [
            serde / derived,
            sonic / derived,
            serde / generated,
            sonic / generated,
            clone / derived,
        ];
        print_row(&title, &format!("{:.0}", text.len() as f64 * 1e3 / derived), row);
        ratios.push(row);
    }
    ratios
}

fn print_row(title: &str, speed: &str, ratios: [f64; 5]) {
    println!("{title:<28}{speed:>6}{}", ratios.map(|ratio| format!("{ratio:>12.2}")).concat());
}

fn main() {
    use Style::*;
    use documents::*;
    use generated as g;

    println!("{:34}{:>24}{:>24}", "times as fast as", "derived", "generated");
    println!("{:>34}{}{:>12}", "MB/s", "  serde_json    sonic-rs".repeat(2), "floor");
    let all = [
        rows::<_, g::Invoice>("invoice", Compact, invoice),
        rows::<_, g::Invoice>("invoice spaced", Spaced, invoice),
        rows::<_, g::Invoice>("invoice pretty", Pretty, invoice),
        rows::<_, g::Articles>("text", Compact, articles(ASCII)),
        rows::<_, g::Articles>("text non-ASCII", Compact, articles(NON_ASCII)),
        rows::<_, g::Articles>("text short escapes", Compact, articles(ESCAPED)),
        rows::<_, g::Articles>("text \\u escapes", Ascii, articles(NON_ASCII)),
        rows::<_, g::Readings>("integers", Compact, readings),
        rows::<_, g::Path>("long floats", Compact, path),
        rows::<_, g::Node>("tree", Compact, tree),
        rows::<_, g::Node>("tree pretty", Pretty, tree),
        rows::<_, g::Tickets>("enums of names", Compact, tickets),
        rows::<_, g::Events>("enums with a tag", Compact, events),
        rows::<_, g::Commands>("enums with a key", Compact, commands),
        rows::<_, g::Index>("map", Compact, index),
        rows::<_, g::Timeline>("posts", Compact, timeline),
        rows::<_, g::Features>("GeoJSON", Compact, features),
        rows::<_, g::Config>("settings sorted", Sorted, config),
        rows::<_, g::Events>("tags sorted", Sorted, events),
    ]
    .concat();
    let column = |index: usize| all.iter().map(move |row| row[index]);
    let mean = |index| (column(index).map(f64::ln).sum::<f64>() / all.len() as f64).exp();
    print_row("geometric mean", "", std::array::from_fn(mean));
    print_row("least", "", std::array::from_fn(|index| column(index).fold(f64::MAX, f64::min)));
}
