//! Constant expressions, for code that has the runtime's internals in scope as `__needle`.

use needle_runtime::internal::{Bound, Decimal};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

pub(crate) fn some(value: impl ToTokens) -> TokenStream {
    quote!(::core::option::Option::Some(#value))
}

pub(crate) fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(::core::option::Option::None), some)
}

pub(crate) fn decimal(number: Decimal) -> TokenStream {
    let negative = number.is_negative();
    let coefficient = Literal::u128_unsuffixed(number.coefficient());
    let exponent = Literal::i32_unsuffixed(number.exponent());
    quote!(__needle::Decimal::new(#negative, #coefficient, #exponent))
}

pub(crate) fn bound(Bound { value, exclusive }: Bound) -> TokenStream {
    let value = decimal(value);
    quote!(__needle::Bound { value: #value, exclusive: #exclusive })
}
