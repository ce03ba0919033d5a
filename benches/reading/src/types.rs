//! The types that are read. Only Needle checks their rules.

use std::collections::BTreeMap;

macro_rules! derived {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, needle::NeedleTool, serde::Serialize, serde::Deserialize)]
        $item
    )*};
}

/// Sorted keys would flatter a reader that builds its map at once.
fn by_value<S: serde::Serializer>(map: &BTreeMap<String, u32>, out: S) -> Result<S::Ok, S::Error> {
    let mut entries = Vec::from_iter(map);
    entries.sort_by_key(|(_, value)| *value);
    out.collect_map(entries)
}

derived! {
    pub struct Invoice {
        #[needle(length(min = 1, max = 80))]
        pub vendor: String,
        #[needle(format = "date")]
        pub due_date: String,
        pub items: Vec<Item>,
    }
    pub struct Item {
        #[needle(pattern = "^[A-Z]{3}-[0-9]{4}$")]
        pub sku: String,
        #[needle(range(min = 1, max = 1000))]
        pub quantity: u32,
        #[needle(range(min = 0), multiple_of = 0.01)]
        pub unit_price: f64,
        pub note: Option<String>,
    }

    pub struct Articles { pub articles: Vec<Article> }
    pub struct Article {
        #[needle(length(max = 200))]
        pub title: String,
        pub body: String,
    }

    pub struct Readings { pub readings: Vec<Reading> }
    pub struct Reading {
        pub timestamp: u64,
        pub sensor_id: u16,
        #[needle(range(min = -100, max = 100))]
        pub celsius: f64,
        pub samples: Vec<i32>,
    }

    pub struct Path { pub points: Vec<Point> }
    pub struct Point {
        #[needle(range(min = -90, max = 90))]
        pub latitude: f64,
        #[needle(range(min = -180, max = 180))]
        pub longitude: f64,
    }

    pub struct Node { pub id: u32, pub is_open: bool, pub children: Vec<Node> }

    pub struct Tickets { pub tickets: Vec<Ticket> }
    pub struct Ticket { pub status: Status, pub priority: Priority, pub is_resolved: bool }
    #[derive(Copy)]
    #[serde(rename_all = "snake_case")]
    pub enum Status { New, Open, InProgress, Blocked, InReview, Closed }
    #[derive(Copy)]
    pub enum Priority { Low, Medium, High }

    pub struct Events { pub events: Vec<Event> }
    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Event { Click { x: i32, y: i32 }, Key { code: u8, shift: bool }, Paste { text: String } }

    pub struct Commands { pub commands: Vec<Command> }
    pub enum Command { Stop, Wait(u32), Move { x: i32, y: i32 }, Say(String) }

    pub struct Index { #[serde(serialize_with = "by_value")] pub counts: BTreeMap<String, u32> }

    pub struct Timeline { pub statuses: Vec<Post> }
    pub struct Post {
        pub id: u64,
        #[needle(format = "date-time")]
        pub created_at: String,
        #[needle(length(max = 280))]
        pub text: String,
        pub in_reply_to_status_id: Option<u64>,
        pub user: User,
        pub hashtags: Vec<Hashtag>,
        pub retweet_count: u32,
        pub favorited: bool,
    }
    pub struct User {
        #[needle(pattern = "^[a-z0-9_]{1,15}$")]
        pub screen_name: String,
        pub description: String,
        #[needle(format = "uri")]
        pub profile_image_url_https: String,
        pub followers_count: u32,
        pub time_zone: Option<String>,
    }
    pub struct Hashtag { pub text: String, pub indices: (u16, u16) }

    pub struct Features { pub features: Vec<Feature> }
    pub struct Feature { pub properties: BTreeMap<String, String>, pub geometry: Geometry }
    #[serde(tag = "type")]
    pub enum Geometry {
        Point { coordinates: [f64; 2] },
        LineString { coordinates: Vec<[f64; 2]> },
        Polygon { coordinates: Vec<Vec<[f64; 2]>> },
    }

    pub struct Config { pub services: BTreeMap<String, Service> }
    pub struct Service {
        pub image: String,
        #[needle(range(min = 1, max = 64))]
        pub replicas: u8,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub timeout_seconds: Option<f64>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub ports: Vec<u16>,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        pub environment: BTreeMap<String, String>,
        pub priority: Priority,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub command: Option<Vec<String>>,
        pub enabled: bool,
    }
}
