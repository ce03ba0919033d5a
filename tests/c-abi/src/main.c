/* The ABI, used and misused. CI also runs this under valgrind. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "plain.h"
#include "with_masks/baked.h"

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define GIVES(status, call) expect((call) == NEEDLE_##status, #call, __LINE__)
#define OK(call) GIVES(OK, call)

/* Each byte is a token, and then come these. */
enum { END = 256, TOOL_CALL, TOKENS, WORDS = (TOKENS + 31) / 32 };

static needle_vocab *vocab;

static void expect(bool holds, const char *what, int line) {
    if (holds) return;
    fprintf(stderr, "line %d: %s\nlast error: %s\n", line, what, needle_last_error());
    exit(1);
}

static bool equals(needle_bytes bytes, const char *text) {
    return bytes.len == strlen(text) && memcmp(bytes.data, text, bytes.len) == 0;
}

static bool has(const uint32_t *mask, uint32_t token) { return mask[token / 32] >> (token % 32) & 1; }

/* Frees the constraint, which a matcher must outlive. */
static needle_matcher *start(const needle_grammar *grammar) {
    needle_constraint *constraint;
    needle_matcher *matcher;
    OK(needle_grammar_bind(grammar, vocab, &constraint));
    OK(needle_matcher_new(constraint, &matcher));
    needle_constraint_free(constraint);
    return matcher;
}

static bool generates(const needle_grammar *grammar, const char *text) {
    needle_matcher *matcher = start(grammar);
    bool is_complete = false;
    if (needle_matcher_advance_bytes(matcher, needle_str(text)) == NEEDLE_OK) {
        OK(needle_matcher_is_complete(matcher, &is_complete));
    }
    needle_matcher_free(matcher);
    return is_complete;
}

static void a_vocabulary_copies_its_tokens(void) {
    char bytes[256];
    needle_bytes token, tokens[TOKENS] = {{NULL, 0}};
    for (int id = 0; id < 256; id++) {
        bytes[id] = (char)id;
        tokens[id] = (needle_bytes){&bytes[id], 1};
    }
    uint32_t end = TOKENS;
    size_t len;
    GIVES(BAD_VOCAB, needle_vocab_new(tokens, TOKENS, &end, 1, &vocab));
    GIVES(BAD_VOCAB, needle_vocab_new(tokens, TOKENS, NULL, 0, &vocab));
    end = END;
    GIVES(NULL_POINTER, needle_vocab_new(NULL, TOKENS, &end, 1, &vocab));
    GIVES(BAD_ARGUMENT, needle_vocab_new(tokens, (size_t)-1, &end, 1, &vocab));
    OK(needle_vocab_new(tokens, TOKENS, &end, 1, &vocab));
    memset(bytes, 0, sizeof bytes);

    OK(needle_vocab_token(vocab, 'a', &token));
    EXPECT(equals(token, "a"));
    OK(needle_vocab_token(vocab, TOOL_CALL, &token));
    EXPECT(!token.data);
    GIVES(UNKNOWN_TOKEN, needle_vocab_token(vocab, TOKENS, &token));
    OK(needle_vocab_mask_words(vocab, &len));
    EXPECT(len == WORDS);
    GIVES(SHORT_BUFFER, needle_vocab_end_ids(vocab, NULL, 0, &len));
    EXPECT(len == 1);
    end = 0;
    OK(needle_vocab_end_ids(vocab, &end, 1, &len));
    EXPECT(end == END);
}

static void an_export_keeps_a_schemas_text_as_text(void) {
    EXPECT(strstr(plain_odd_error_grosse_schema(), "#error gr"));
    EXPECT(generates(plain_odd_error_grosse_grammar(), "\"yes\""));
    OK(needle_grammar_validate(plain_matcher_grammar(), needle_str("[1,\n2]")));
    GIVES(INVALID_TEXT, needle_grammar_validate(plain_matcher_grammar(), needle_str("[1,2,3]")));
    GIVES(BAD_ARGUMENT, needle_grammar_validate(plain_matcher_grammar(), needle_str("\xff")));
}

static void masks_logits_and_single_tokens_agree(void) {
    needle_matcher *first = start(plain_matcher_grammar()), *second;
    OK(needle_matcher_fork(first, &second));
    OK(needle_matcher_advance(second, '['));
    const needle_matcher *matchers[] = {first, second};
    uint32_t mask[WORDS], batch[2][WORDS + 1];
    OK(needle_fill_masks(matchers, 2, batch[0], 2 * (WORDS + 1), WORDS + 1));
    for (int row = 0; row < 2; row++) {
        float logits[TOKENS + 1] = {0};
        OK(needle_matcher_fill_mask(matchers[row], mask, WORDS));
        OK(needle_matcher_mask_logits(matchers[row], logits, TOKENS + 1));
        EXPECT(memcmp(mask, batch[row], sizeof mask) == 0 && batch[row][WORDS] == 0);
        EXPECT(has(mask, '[') == (row == 0) && has(mask, '7') == (row == 1));
        for (uint32_t token = 0; token < TOKENS; token++) {
            bool allows;
            OK(needle_matcher_allows(matchers[row], token, &allows));
            EXPECT(allows == has(mask, token) && logits[token] == (allows ? 0 : -INFINITY));
        }
        EXPECT(logits[TOKENS] == -INFINITY);
    }
    needle_matcher_free(first);
    needle_matcher_free(second);
}

/* valgrind reports a result that depends on the bytes that malloc returned. */
static void output_buffers_may_be_uninitialized(void) {
    needle_matcher *matcher = start(plain_matcher_grammar());
    const needle_matcher *matchers[] = {matcher};
    const size_t mask_size = (WORDS + 1) * sizeof(uint32_t);
    for (const char *next = "[7,12]"; *next; next++) {
        uint32_t from_ones[WORDS + 1], *mask = malloc(mask_size), *batch = malloc(mask_size);
        float *logits = malloc((TOKENS + 2) * sizeof(float));
        memset(from_ones, 0xff, mask_size);
        memset(logits, 0, TOKENS * sizeof(float));
        OK(needle_matcher_fill_mask(matcher, from_ones, WORDS + 1));
        OK(needle_matcher_fill_mask(matcher, mask, WORDS + 1));
        OK(needle_fill_masks(matchers, 1, batch, WORDS + 1, WORDS + 1));
        OK(needle_matcher_mask_logits(matcher, logits, TOKENS + 2));
        EXPECT(memcmp(mask, from_ones, mask_size) == 0 && memcmp(batch, from_ones, mask_size) == 0);
        EXPECT(mask[WORDS] == 0 && logits[(int)*next] == 0 && logits[TOKENS + 1] == -INFINITY);
        OK(needle_matcher_advance(matcher, (uint32_t)*next));
        free(mask);
        free(batch);
        free(logits);
    }
    needle_matcher_free(matcher);
}

static void short_buffers_and_bad_ids_change_nothing(void) {
    needle_matcher *matcher = start(plain_matcher_grammar());
    const needle_matcher *matchers[] = {matcher, matcher, NULL};
    uint32_t words[3 * WORDS] = {7};
    float logits[TOKENS] = {0};
    bool allows;
    GIVES(SHORT_BUFFER, needle_matcher_fill_mask(matcher, words, WORDS - 1));
    GIVES(BAD_ARGUMENT, needle_matcher_fill_mask(matcher, (uint32_t *)((uintptr_t)words + 1), WORDS));
    GIVES(SHORT_BUFFER, needle_matcher_mask_logits(matcher, logits, TOKENS - 1));
    GIVES(SHORT_BUFFER, needle_fill_masks(matchers, 2, words, 2 * WORDS - 1, WORDS));
    GIVES(SHORT_BUFFER, needle_fill_masks(matchers, 2, words, 2 * WORDS, WORDS - 1));
    GIVES(SHORT_BUFFER, needle_fill_masks(matchers, 2, words, 2 * WORDS, SIZE_MAX / 2 + 1));
    GIVES(NULL_POINTER, needle_fill_masks(matchers, 3, words, 3 * WORDS, WORDS));
    EXPECT(words[0] == 7 && logits[0] == 0);

    GIVES(UNKNOWN_TOKEN, needle_matcher_advance(matcher, UINT32_MAX));
    GIVES(UNKNOWN_TOKEN, needle_matcher_allows(matcher, TOKENS, &allows));
    GIVES(NOT_ALLOWED, needle_matcher_advance(matcher, ']'));
    EXPECT(strstr(needle_last_error(), "token 93"));
    GIVES(NOT_ALLOWED, needle_matcher_advance_bytes(matcher, needle_str("[x")));
    GIVES(ROLLBACK_TOO_FAR, needle_matcher_rollback(matcher, SIZE_MAX));
    GIVES(BAD_CHOICE, needle_matcher_forbid_tool(matcher, 0));
    OK(needle_matcher_advance(matcher, '['));
    needle_matcher_free(matcher);
}

static void null_pointers_give_a_status(void) {
    needle_matcher *matcher = start(plain_matcher_grammar()), *fork = matcher;
    needle_constraint *constraint;
    uint32_t words[WORDS];
    size_t len;
    bool flag;
    GIVES(NULL_POINTER, needle_matcher_fork(NULL, &fork));
    EXPECT(!fork && strstr(needle_last_error(), "`matcher` is null"));
    GIVES(NULL_POINTER, needle_matcher_fork(matcher, NULL));
    GIVES(NULL_POINTER, needle_matcher_new(NULL, &fork));
    GIVES(NULL_POINTER, needle_matcher_fill_mask(NULL, words, WORDS));
    GIVES(NULL_POINTER, needle_matcher_fill_mask(matcher, NULL, WORDS));
    GIVES(NULL_POINTER, needle_matcher_mask_logits(matcher, NULL, TOKENS));
    GIVES(NULL_POINTER, needle_matcher_advance(NULL, 0));
    GIVES(NULL_POINTER, needle_matcher_advance_bytes(matcher, (needle_bytes){NULL, 1}));
    GIVES(NULL_POINTER, needle_matcher_check_draft(matcher, NULL, 1, &len));
    GIVES(NULL_POINTER, needle_matcher_is_complete(NULL, &flag));
    GIVES(NULL_POINTER, needle_matcher_has_ended(matcher, NULL));
    GIVES(NULL_POINTER, needle_grammar_bind(plain_matcher_grammar(), NULL, &constraint));
    GIVES(NULL_POINTER, needle_grammar_bind(NULL, vocab, &constraint));
    GIVES(NULL_POINTER, needle_vocab_len(NULL, &len));
    needle_constraint_free(constraint);
    needle_matcher_free(fork);
    needle_matcher_free(matcher);
}

static void drafts_budgets_and_rollback_work_over_the_end(void) {
    needle_matcher *matcher = start(plain_matcher_grammar());
    const uint32_t draft[] = {'[', '1', ']', END, 'x'};
    size_t len;
    bool flag;
    OK(needle_matcher_check_draft(matcher, draft, 5, &len));
    EXPECT(len == 4);
    OK(needle_matcher_min_budget(matcher, &len));
    EXPECT(len == 2);
    GIVES(OVER_BUDGET, needle_matcher_set_budget(matcher, 1));
    OK(needle_matcher_set_budget(matcher, 3));
    OK(needle_matcher_set_rollback_window(matcher, 2));
    for (int at = 0; at < 4; at++) OK(needle_matcher_advance(matcher, draft[at]));
    OK(needle_matcher_has_ended(matcher, &flag));
    EXPECT(flag);
    GIVES(ROLLBACK_TOO_FAR, needle_matcher_rollback(matcher, 3));
    OK(needle_matcher_rollback(matcher, 2));
    OK(needle_matcher_budget_blocks(matcher, '2', &flag));
    EXPECT(flag);
    GIVES(OVER_BUDGET, needle_matcher_advance(matcher, '2'));
    needle_matcher_free(matcher);
}

static size_t encode_bytewise(void *context, needle_bytes text, uint32_t *tokens) {
    for (size_t at = 0; at < text.len; at++) tokens[at] = (unsigned char)text.data[at];
    ++*(int *)context;
    return text.len;
}

static void forced_text_comes_as_bytes_and_as_tokens(void) {
    needle_matcher *matcher = start(plain_odd_error_grosse_grammar());
    OK(needle_matcher_advance_bytes(matcher, needle_str("\"y")));
    char bytes[3];
    uint32_t tokens[4];
    size_t len;
    int calls = 0;
    GIVES(SHORT_BUFFER, needle_matcher_forced_bytes(matcher, NULL, 0, &len));
    OK(needle_matcher_forced_bytes(matcher, bytes, len, &len));
    EXPECT(equals((needle_bytes){bytes, len}, "es\""));
    GIVES(SHORT_BUFFER, needle_matcher_forced_tokens(matcher, NULL, NULL, tokens, 3, &len));
    OK(needle_matcher_forced_tokens(matcher, encode_bytewise, &calls, tokens, 4, &len));
    EXPECT(calls == 1 && len == 4 && tokens[0] == 'e' && tokens[3] == END);
    needle_matcher_free(matcher);
}

static void baked_masks_know_their_vocabulary_and_choose_tools(void) {
    const needle_vocab *own;
    OK(needle_constraint_vocab(baked_vec_bool_constraint(), &own));
    OK(needle_constraint_check_vocab(baked_calls_error_constraint(), own));
    GIVES(WRONG_VOCAB, needle_constraint_check_vocab(baked_calls_error_constraint(), vocab));

    size_t lock = 1;
    needle_tool_choice choice = {NEEDLE_CHOICE_REQUIRED, &lock, 1, false, 0};
    needle_matcher *matcher;
    OK(needle_matcher_for_tools(baked_calls_error_constraint(), &choice, &matcher));
    GIVES(NOT_ALLOWED, needle_matcher_advance_bytes(matcher, needle_str("[]")));
    GIVES(NOT_ALLOWED, needle_matcher_advance_bytes(matcher, needle_str("[{\"name\": \"d")));
    OK(needle_matcher_advance_bytes(matcher, needle_str("[{\"name\": \"l")));
    needle_matcher_free(matcher);
    lock = 2;
    GIVES(BAD_CHOICE, needle_matcher_for_tools(baked_calls_error_constraint(), &choice, &matcher));
    choice.mode = 9;
    GIVES(BAD_ARGUMENT, needle_matcher_for_tools(baked_calls_error_constraint(), &choice, &matcher));
}

static void a_schema_compiles_with_its_options(void) {
    needle_bytes schema = needle_str("{\"type\": \"array\", \"items\": {\"$ref\": \"urn:day\"}}");
    needle_document day = {needle_str("urn:day"), needle_str("{\"format\": \"date\"}")};
    needle_schema_options options = {{NEEDLE_SPACING_COMPACT, false, false}, true, &day, 1};
    needle_policy policy = {NEEDLE_SPACING_SPACED, false, false};
    needle_grammar *compact, *spaced;
    GIVES(BAD_SCHEMA, needle_grammar_from_schema(schema, NULL, &compact));
    EXPECT(strstr(needle_last_error(), "#/items/$ref"));
    OK(needle_grammar_from_schema(schema, &options, &compact));
    OK(needle_grammar_with_policy(compact, &policy, &spaced));
    EXPECT(generates(compact, "[\"a\",1]") && !generates(compact, "[1, 2]"));
    EXPECT(generates(spaced, "[1, 2]") && !generates(spaced, "[1,2]"));
    needle_grammar_free(compact);
    needle_grammar_free(spaced);

    needle_vocab *missing;
    GIVES(BAD_VOCAB, needle_vocab_read(needle_str("no such file"), NULL, 0, &missing));
}

static void a_format_outlives_its_parts(void) {
    needle_format *text, *value, *comma, *values, *whole;
    needle_marker colon = {needle_str(":"), NEEDLE_NO_TOKEN};
    needle_grammar *grammar;
    OK(needle_format_text_until(&colon, &text));
    OK(needle_format_schema(plain_matcher_grammar(), &value));
    OK(needle_format_literal(needle_str(";"), &comma));
    OK(needle_format_repeat(value, comma, 2, NEEDLE_UNBOUNDED, &values));
    OK(needle_format_sequence((const needle_format *[]){text, values}, 2, &whole));
    needle_format *parts[] = {text, value, comma, values};
    for (int at = 0; at < 4; at++) needle_format_free(parts[at]);
    OK(needle_format_grammar(whole, &grammar));
    needle_format_free(whole);
    EXPECT(generates(grammar, "so:[1];[];[2]") && !generates(grammar, "so:[1]"));
    needle_grammar_free(grammar);
}

static void a_call_is_generated_read_and_written(void) {
    const char *text = "Yes.\n<tool_call>\n{\"name\": \"add\", \"arguments\": [1]}\n</tool_call>";
    needle_marker opener = {needle_str("<tool_call>"), TOOL_CALL};
    needle_tool add = {needle_str("add"), plain_matcher_grammar()};
    needle_call_format *format;
    needle_grammar *grammar;
    GIVES(BAD_ARGUMENT, needle_call_format_new(99, 0, NULL, NULL, 0, &format));
    OK(needle_call_format_new(NEEDLE_STYLE_HERMES, NEEDLE_REASONING_DEFAULT, NULL, &opener, 1, &format));
    GIVES(BAD_FORMAT, needle_call_format_grammar(format, (needle_tool[]){add, add}, 2, &grammar));
    OK(needle_call_format_grammar(format, &add, 1, &grammar));
    EXPECT(generates(grammar, text));

    char decoded[12];
    size_t len;
    const uint32_t tokens[] = {'a', TOOL_CALL, END};
    GIVES(SHORT_BUFFER, needle_call_format_decode(format, vocab, tokens, 3, decoded, 11, &len));
    OK(needle_call_format_decode(format, vocab, tokens, 3, decoded, len, &len));
    EXPECT(equals((needle_bytes){decoded, len}, "a<tool_call>"));

    needle_reply *reply;
    needle_pieces *pieces;
    GIVES(INVALID_TEXT, needle_call_format_read(format, (needle_bytes){text, 20}, false, &reply));
    OK(needle_call_format_read(format, needle_str(text), false, &reply));
    EXPECT(!reply->reasoning.data && equals(reply->answer, "Yes.") && reply->call_count == 1);
    EXPECT(equals(reply->calls[0].name, "add") && equals(reply->calls[0].arguments, "[1]"));
    OK(needle_call_format_write(format, reply, &pieces));
    needle_reply_free(reply);
    EXPECT(pieces->count == 4 && equals(pieces->items[0].text, "Yes.\n"));
    EXPECT(pieces->items[1].is_marker && pieces->items[1].token == TOOL_CALL);
    needle_pieces_free(pieces);
    needle_grammar_free(grammar);
    needle_call_format_free(format);
}

int main(void) {
    a_vocabulary_copies_its_tokens();
    an_export_keeps_a_schemas_text_as_text();
    masks_logits_and_single_tokens_agree();
    output_buffers_may_be_uninitialized();
    short_buffers_and_bad_ids_change_nothing();
    null_pointers_give_a_status();
    drafts_budgets_and_rollback_work_over_the_end();
    forced_text_comes_as_bytes_and_as_tokens();
    baked_masks_know_their_vocabulary_and_choose_tools();
    a_schema_compiles_with_its_options();
    a_format_outlives_its_parts();
    a_call_is_generated_read_and_written();
    needle_vocab_free(vocab);
    return 0;
}
