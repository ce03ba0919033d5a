//! Generates a twin of each derived type from its schema.

#[path = "src/types.rs"]
mod types;

use std::path::PathBuf;

use needle::NeedleTool;
use types::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let schemas = [
        Invoice::schema_json(),
        Articles::schema_json(),
        Readings::schema_json(),
        Path::schema_json(),
        Node::schema_json(),
        Tickets::schema_json(),
        Events::schema_json(),
        Commands::schema_json(),
        Index::schema_json(),
        Timeline::schema_json(),
        Features::schema_json(),
        Config::schema_json(),
    ];
    let mut build = needle_codegen::Build::new();
    for (index, schema) in schemas.iter().enumerate() {
        let path = PathBuf::from(std::env::var("OUT_DIR")?).join(format!("schema-{index}.json"));
        // A file that is written anew would make Cargo run this again.
        if std::fs::read_to_string(&path).ok().as_ref() != Some(schema) {
            std::fs::write(&path, schema)?;
        }
        build = build.schema(path);
    }
    Ok(build.compile()?)
}
