//! The derive's compile errors. `TRYBUILD=overwrite` rewrites the expected output.

#[test]
fn each_mistake_is_reported_on_its_own_span() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("cases/*/*.rs");
    // With a case that passes, trybuild builds and does not only check, as generic types need.
    cases.pass("passing.rs");
}
