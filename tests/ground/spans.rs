use needle::ground::{self, Evidence};
use needle::{Facts, Json, NeedleTool};

/// The start of the span of each string and number of `value`.
fn find_starts(text: &str, value: &str) -> Vec<usize> {
    let evidence = Evidence::new(text, &Facts::new());
    let spans = ground::check(&Json::grammar(), value, [&evidence]).unwrap().into_result().unwrap();
    spans.iter().map(|located| located.span.start).collect()
}

#[test]
fn repeated_values_get_their_own_occurrences_in_order() {
    assert_eq!(find_starts("tea 2, Tea 2", r#"["tea", 2, "tea", 2]"#), [0, 4, 7, 11]);
    assert_eq!(find_starts("Lee, Rome, Lee", r#"["Rome", "Lee", "Lee"]"#), [5, 0, 11]);
    assert_eq!(find_starts("tea", r#"["tea", "tea"]"#), [0, 0]);
}

#[test]
fn value_avoids_the_span_of_another_value() {
    assert_eq!(find_starts("New York to York", r#"["New York", "York"]"#), [0, 12]);
    assert_eq!(find_starts("table 2: figs 2", r#"["figs", 2]"#), [9, 14]);
}
