//! Random values of each type, of `count` records.

use fastrand::Rng;

use crate::types::*;

pub const ASCII: &str =
    "the of invoice payment delivery customer and was received in order a total";
pub const NON_ASCII: &str = "größe доставка 請求書 支払い café παραγγελία 😀 naïve заказ 客户 à";
pub const ESCAPED: &str =
    "the of invoice payment \"delivery\" customer and was end.\n in C:\\temp a\ttab";

fn text(rng: &mut Rng, words: &str, count: usize) -> String {
    let words: Vec<_> = words.split(' ').collect();
    many(count, || words[rng.usize(..words.len())]).join(" ")
}

fn many<T>(count: usize, make: impl FnMut() -> T) -> Vec<T> {
    std::iter::repeat_with(make).take(count).collect()
}

pub fn invoice(rng: &mut Rng, count: usize) -> Invoice {
    let item = || Item {
        sku: format!(
            "{}-{}",
            String::from_iter(many(3, || rng.uppercase())),
            rng.u32(1000..10_000)
        ),
        quantity: rng.u32(1..50),
        unit_price: f64::from(rng.u32(..100_000)) / 100.0,
        note: (rng.u8(..4) == 0).then(|| text(rng, ASCII, 4)),
    };
    Invoice { vendor: "Acme Corp".into(), due_date: "2026-09-01".into(), items: many(count, item) }
}

pub fn articles(words: &'static str) -> impl Fn(&mut Rng, usize) -> Articles {
    move |rng, count| {
        let article = || {
            let length = if count == 1 { 8 } else { rng.usize(10..120) };
            Article { title: text(rng, words, 4), body: text(rng, words, length) }
        };
        Articles { articles: many(count, article) }
    }
}

pub fn readings(rng: &mut Rng, count: usize) -> Readings {
    let reading = || Reading {
        timestamp: rng.u64(1_700_000_000_000..1_800_000_000_000),
        sensor_id: rng.u16(..),
        celsius: f64::from(rng.i32(-400..600)) / 10.0,
        samples: many(rng.usize(4..12), || rng.i32(-9999..99_999) >> rng.u8(..10)),
    };
    Readings { readings: many(count, reading) }
}

pub fn path(rng: &mut Rng, count: usize) -> Path {
    let point =
        || Point { latitude: rng.f64() * 180.0 - 90.0, longitude: rng.f64() * 360.0 - 180.0 };
    Path { points: many(count, point) }
}

pub fn tree(rng: &mut Rng, count: usize) -> Node {
    let (mut children, mut left) = (Vec::new(), count - 1);
    while left > 0 {
        let size = rng.usize(1..=count.div_ceil(2)).min(left);
        children.push(tree(rng, size));
        left -= size;
    }
    Node { id: rng.u32(..100_000), is_open: rng.bool(), children }
}

pub fn tickets(rng: &mut Rng, count: usize) -> Tickets {
    use Status::*;
    let ticket = || Ticket {
        status: [New, Open, InProgress, Blocked, InReview, Closed][rng.usize(..6)],
        priority: [Priority::Low, Priority::Medium, Priority::High][rng.usize(..3)],
        is_resolved: rng.bool(),
    };
    Tickets { tickets: many(count, ticket) }
}

pub fn events(rng: &mut Rng, count: usize) -> Events {
    let event = || match rng.u8(..3) {
        0 => Event::Click { x: rng.i32(0..2000), y: rng.i32(0..1200) },
        1 => Event::Key { code: rng.u8(..), shift: rng.bool() },
        _ => Event::Paste { text: text(rng, ASCII, 3) },
    };
    Events { events: many(count, event) }
}

pub fn commands(rng: &mut Rng, count: usize) -> Commands {
    let command = || match rng.u8(..4) {
        0 => Command::Stop,
        1 => Command::Wait(rng.u32(..5000)),
        2 => Command::Move { x: rng.i32(-500..500), y: rng.i32(-500..500) },
        _ => Command::Say(text(rng, ASCII, 3)),
    };
    Commands { commands: many(count, command) }
}

pub fn index(rng: &mut Rng, count: usize) -> Index {
    let entry = || (String::from_iter(many(8, || rng.lowercase())), rng.u32(..1000));
    Index { counts: many(count, entry).into_iter().collect() }
}

fn name(rng: &mut Rng) -> String {
    String::from_iter(many(rng.usize(4..13), || rng.lowercase()))
}

fn labels(rng: &mut Rng) -> std::collections::BTreeMap<String, String> {
    many(rng.usize(..4), || (name(rng), text(rng, ASCII, 2))).into_iter().collect()
}

pub fn timeline(rng: &mut Rng, count: usize) -> Timeline {
    let prose = |rng: &mut Rng| {
        let (words, length) = ([ASCII, NON_ASCII, ESCAPED][rng.usize(..3)], rng.usize(..20));
        text(rng, words, length)
    };
    let hashtag =
        |rng: &mut Rng| Hashtag { text: name(rng), indices: (rng.u16(..99), rng.u16(99..280)) };
    let post = || Post {
        id: rng.u64(1 << 60..1 << 61),
        created_at: format!("2026-09-{}T{}:15:00Z", rng.u8(10..31), rng.u8(10..24)),
        text: prose(rng),
        in_reply_to_status_id: rng.bool().then(|| rng.u64(1 << 60..1 << 61)),
        user: User {
            screen_name: name(rng),
            description: prose(rng),
            profile_image_url_https: format!(
                "https://img.example.com/{}/{}.jpg",
                rng.u32(..),
                name(rng)
            ),
            followers_count: rng.u32(..1_000_000) >> rng.u8(..16),
            time_zone: rng.bool().then(|| name(rng)),
        },
        hashtags: many(rng.usize(..3), || hashtag(rng)),
        retweet_count: rng.u32(..5000) >> rng.u8(..13),
        favorited: rng.bool(),
    };
    Timeline { statuses: many(count, post) }
}

pub fn features(rng: &mut Rng, count: usize) -> Features {
    let point = |rng: &mut Rng| {
        [180, 90].map(|most| f64::from(rng.i32(-most * 1_000_000..most * 1_000_000)) / 1e6)
    };
    let line = |rng: &mut Rng| many(rng.usize(2..if count == 1 { 3 } else { 40 }), || point(rng));
    let feature = || Feature {
        properties: labels(rng),
        geometry: match rng.u8(..3) {
            0 => Geometry::Point { coordinates: point(rng) },
            1 => Geometry::LineString { coordinates: line(rng) },
            _ => Geometry::Polygon { coordinates: many(rng.usize(1..3), || line(rng)) },
        },
    };
    Features { features: many(count, feature) }
}

pub fn config(rng: &mut Rng, count: usize) -> Config {
    let service = |rng: &mut Rng| Service {
        image: format!("{}/{}", name(rng), name(rng)),
        replicas: rng.u8(1..20),
        timeout_seconds: rng.bool().then(|| f64::from(rng.u8(..)) / 2.0),
        ports: many(rng.usize(..3), || rng.u16(80..9000)),
        environment: labels(rng),
        priority: [Priority::Low, Priority::Medium, Priority::High][rng.usize(..3)],
        command: rng.bool().then(|| many(rng.usize(1..5), || name(rng))),
        enabled: rng.bool(),
    };
    Config { services: many(count, || (name(rng), service(rng))).into_iter().collect() }
}
