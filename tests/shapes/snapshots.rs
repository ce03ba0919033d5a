//! Pins the generated code of a few types. `NEEDLE_OVERWRITE=1` rewrites the snapshots.

use quote::quote;

#[test]
fn the_generated_code_is_as_it_was() {
    let items = [
        (
            "struct",
            quote!(
                struct Point {
                    #[needle(range(max = 9))]
                    x: u8,
                    y: Option<u8>,
                }
            ),
        ),
        (
            "newtype",
            quote!(
                #[serde(try_from = "String")]
                struct Id(u32);
            ),
        ),
        (
            "flatten",
            quote!(
                struct Row<T> {
                    id: u8,
                    #[serde(flatten)]
                    rest: T,
                }
            ),
        ),
        (
            "enum",
            quote!(
                #[serde(tag = "t", content = "c")]
                enum Step {
                    Stop,
                    Go(u8),
                    Jump(u8, u8),
                }
            ),
        ),
    ];
    for (name, item) in items {
        let file = syn::parse2(needle_codegen::derive_needle_tool(item)).unwrap();
        let code = prettyplease::unparse(&file);
        // The stored tables are not for reading, and the engine's tests cover them.
        let lines = code
            .lines()
            .map(|it| it.split_once("b\"").map_or(it.into(), |it| format!("{}..", it.0)));
        let code = lines.collect::<Vec<_>>().join("\n") + "\n";
        let path = format!("{}/snapshots/{name}.expanded", env!("CARGO_MANIFEST_DIR"));
        if std::env::var_os("NEEDLE_OVERWRITE").is_some() {
            std::fs::write(&path, &code).unwrap();
        }
        assert_eq!(std::fs::read_to_string(path).unwrap().replace("\r\n", "\n"), code);
    }
}
