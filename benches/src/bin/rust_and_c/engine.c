/* What the Rust engine does, through the C ABI. */

#include <assert.h>

#include "needle.h"

/* Null for a refusal. */
needle_constraint *c_compile(needle_bytes schema, const needle_vocab *vocab) {
    needle_schema_options options = {.policy.extra_keys = true};
    needle_grammar *grammar;
    needle_constraint *constraint = NULL;
    if (needle_grammar_from_schema(schema, &options, &grammar) == NEEDLE_OK) {
        needle_grammar_bind(grammar, vocab, &constraint);
    }
    needle_grammar_free(grammar);
    return constraint;
}

bool c_step(needle_matcher *matcher, uint32_t *mask, size_t words, uint32_t token) {
    if (needle_matcher_fill_mask(matcher, mask, words) != NEEDLE_OK) return false;
    bool is_allowed = mask[token / 32] >> (token % 32) & 1;
    bool has_advanced = needle_matcher_advance(matcher, token) == NEEDLE_OK;
    assert(is_allowed == has_advanced);
    return has_advanced;
}
