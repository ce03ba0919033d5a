//! Names the slips that people make in JSON that they write by hand. It only explains a refusal.

/// The cause of a syntax error that has these texts on either side of it.
pub(super) fn between(before: &str, after: &str) -> Option<&'static str> {
    let starts = |starts: &[&str]| starts.iter().any(|start| after.starts_with(start));
    Some(match after.chars().next()? {
        '\0' => "the text may be UTF-16, and must be UTF-8",
        '}' | ']' if before.trim_end().ends_with(',') => "JSON allows no trailing comma",
        '\'' | '‘' | '“' | '”' | '„' => "JSON takes straight double quotes",
        '\u{a0}' | '\u{200b}' | '\u{202f}' | '\u{3000}' | '\u{feff}' => {
            "there is an invisible character here, or a space that is not ASCII"
        }
        _ if starts(&["//", "/*", "#"]) => "JSON has no comments",
        _ if starts(&["```"]) => "leave out the code fence",
        _ if starts(&["True", "False", "None"]) => "JSON spells these true, false and null",
        _ if starts(&["NaN", "Infinity"]) => "JSON has no NaN or Infinity",
        _ => return None,
    })
}
