//! Generates the types and masks of the schemas.

fn main() -> Result<(), needle_codegen::BuildError> {
    needle_codegen::Build::new()
        .schema("schemas/receipt.json")
        .tokenizer("tokenizer.json")
        .compile()
}
