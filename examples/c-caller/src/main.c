/* A decoding loop over baked masks. Random logits stand in for a model. */

#include <stdio.h>
#include <stdlib.h>

#include "shop.h"

void run_with_own_vocab(void);

static void check(needle_status status) {
    if (status != NEEDLE_OK) {
        fprintf(stderr, "error %d: %s\n", (int)status, needle_last_error());
        exit(1);
    }
}

static uint32_t best_token(const float *logits, size_t count) {
    uint32_t best = 0;
    for (uint32_t token = 1; token < count; token++) {
        if (logits[token] > logits[best]) best = token;
    }
    return best;
}

int main(void) {
    const needle_constraint *constraint = shop_receipt_constraint();
    const needle_vocab *vocab;
    size_t token_count;
    check(needle_constraint_vocab(constraint, &vocab));
    check(needle_vocab_len(vocab, &token_count));
    float *logits = malloc(token_count * sizeof *logits);
    if (!logits) return 1;

    needle_matcher *matcher;
    check(needle_matcher_new(constraint, &matcher));
    check(needle_matcher_set_budget(matcher, 120));
    for (bool has_ended = false; !has_ended;) {
        for (size_t token = 0; token < token_count; token++) logits[token] = (float)rand();
        check(needle_matcher_mask_logits(matcher, logits, token_count));
        uint32_t token = best_token(logits, token_count);
        check(needle_matcher_advance(matcher, token));
        check(needle_matcher_has_ended(matcher, &has_ended));

        needle_bytes text;
        check(needle_vocab_token(vocab, token, &text));
        if (text.data) fwrite(text.data, 1, text.len, stdout);
    }
    putchar('\n');
    needle_matcher_free(matcher);
    free(logits);

    run_with_own_vocab();
    return 0;
}
