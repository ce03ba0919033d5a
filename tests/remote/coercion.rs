//! Stated values that the schema forbids, on a server.

use needle::{Error, NeedleTool};

use crate::mock::{Mock, content};

#[derive(Debug, NeedleTool)]
struct Booking {
    #[needle(range(max = 8))]
    guests: Option<u8>,
}

#[test]
fn invalid_coerced_and_dropped_values_are_violations_without_retry() {
    for reply in
        [r#"{"guests": 12}"#, r#"{"guests": 8}"#, r#"{"guests": 1}"#, r#"{"guests": 7}"#, "{}"]
    {
        let mock = Mock::saying([content(reply)]);
        let error = mock.needle().extract::<Booking>("12 guests at 7 pm").unwrap_err();
        assert!(matches!(error, Error::Violation { .. }), "{reply}: {error}");
        assert_eq!(
            error.to_string(),
            "the text states 12 for `guests`, but the schema requires at most 8"
        );
        assert_eq!(mock.seen().len(), 1);
    }
}

#[test]
fn invalid_value_is_retried_if_the_text_labels_a_valid_one() {
    let mock = Mock::saying([r#"{"guests": 90}"#, r#"{"guests": 4}"#].map(content));
    let booking: Booking = mock.needle().extract("4 guests from 90 Mill Lane").unwrap();
    assert_eq!(booking.guests, Some(4));
}
