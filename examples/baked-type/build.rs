fn main() -> Result<(), needle_codegen::BuildError> {
    needle_codegen::Build::new()
        .tool::<invoice_types::Invoice>()
        .tokenizer("../tokenizer.json")
        .compile()
}
