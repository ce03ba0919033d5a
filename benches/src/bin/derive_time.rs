//! Times `cargo check` of 200 types that derive `NeedleTool`, beside the same types deriving
//! `serde::Deserialize`, under Cargo's default profiles.
//!
//! Dependencies are built beforehand. Each round checks both crates from nothing, and the figure is
//! the median CPU time of Cargo and its children. It needs Linux.

use std::fs;

use anyhow::Result;
use needle_benches::cargo;

const ROUNDS: usize = 5;
const TYPES: usize = 200;

const WORDS: [&str; 16] = [
    "name",
    "created_at",
    "total",
    "owner_id",
    "status",
    "description",
    "tags",
    "quantity",
    "email",
    "unit_price",
    "is_active",
    "address",
    "currency",
    "notes",
    "priority",
    "due_date",
];

/// In each ten: six structs of eight fields, one of which flattens another, two enums of six names,
/// an enum with data and a newtype.
fn item(index: usize) -> String {
    let first = index - index % 10;
    let words = || WORDS.iter().cycle().skip(index).step_by(3);
    let fields = |count| {
        let (names, boxed) = (format!("Type{}", first + 6), format!("Option<Box<Type{first}>>"));
        let types = ["String", "u32", "Option<f64>", "bool", "Vec<String>", &names, &boxed, "i64"];
        let fields = words().zip(types).take(count);
        fields
            .map(|(name, ty)| format!("/// The {name}.\n{name}: {ty},\n"))
            .collect::<Vec<_>>()
            .concat()
    };
    match index % 10 {
        0..5 => format!("pub struct Type{index} {{ {} }}", fields(8)),
        5 => format!(
            "pub struct Type{index} {{ {} #[serde(flatten)] kind: Type{} }}",
            fields(7),
            first + 8
        ),
        6 | 7 => {
            let names: Vec<_> = words().take(6).map(|word| word.to_uppercase()).collect();
            format!("pub enum Type{index} {{ {} }}", names.join(", "))
        }
        8 => format!(
            "#[serde(tag = \"type\", content = \"data\")]\n\
             pub enum Type{index} {{ Empty, Held(Type{first}), Pair(u8, u8), Named {{ {} }} }}",
            fields(3)
        ),
        _ => format!("pub struct Type{index}(String);"),
    }
}

fn main() -> Result<()> {
    let root = cargo::checkout()?;
    let folder = root.join("target/derive-time");
    let crates = [
        ("needle", "needle::NeedleTool", format!("needle-aot = {{ path = {root:?} }}")),
        (
            "serde",
            "serde::Deserialize",
            r#"serde = { version = "1", features = ["derive"] }"#.into(),
        ),
    ];
    for (name, derive, dependency) in &crates {
        fs::create_dir_all(folder.join(name).join("src"))?;
        let manifest = format!(
            "[package]\nname = \"with-{name}\"\nedition = \"2024\"\n[dependencies]\n{dependency}\n"
        );
        fs::write(folder.join(name).join("Cargo.toml"), manifest)?;
        let items: Vec<_> =
            (0..TYPES).map(|it| format!("#[derive({derive})]\n{}\n", item(it))).collect();
        let source = format!("#![allow(dead_code, non_camel_case_types)]\n{}", items.concat());
        fs::write(folder.join(name).join("src/lib.rs"), source)?;
    }
    fs::write(
        folder.join("Cargo.toml"),
        "[workspace]\nresolver = \"3\"\nmembers = [\"needle\", \"serde\"]\n",
    )?;
    fs::copy(root.join("Cargo.lock"), folder.join("Cargo.lock"))?;

    let cargo = |command, name| cargo::time(&folder, &[command, "-p", &format!("with-{name}")]);
    let mut times = [Vec::new(), Vec::new()];
    for round in 0..=ROUNDS {
        for ((name, ..), times) in crates.iter().zip(&mut times) {
            cargo("clean", name)?;
            let seconds = cargo("check", name)?;
            // The first round builds the dependencies too.
            times.extend((round > 0).then_some(seconds));
        }
    }
    let [needle, serde] = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    });
    println!("NeedleTool {needle:.2} s, Deserialize {serde:.2} s, ratio {:.2}", needle / serde);
    Ok(())
}
