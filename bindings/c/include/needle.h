/* @generated from the Rust source by tests/header.rs. */

/* Needle's C ABI.
 *
 * A function that can fail returns a `needle_status`. Unless that is `NEEDLE_OK` it has changed no
 * object, and `needle_last_error` says why. Results come through the last arguments.
 *
 * A new object is the caller's, to free once with the function for its type, in any order: each
 * keeps what it needs of those that it was made from. After a failure it is null, and freeing null
 * does nothing. No function keeps a pointer that it was given.
 *
 * Null, short or misaligned buffers and unknown ids give a status. A pointer that is not null must
 * be to a live object of its type, or to as many items as its count says. Null with a count of 0
 * is an empty array. A buffer that only receives a result may be uninitialized.
 *
 * Any number of threads may use an object through a `const` pointer. Only a matcher ever changes. */

#ifndef NEEDLE_H
#define NEEDLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct needle_vocab needle_vocab;
typedef struct needle_grammar needle_grammar;
typedef struct needle_constraint needle_constraint;
typedef struct needle_matcher needle_matcher;
typedef struct needle_format needle_format;
typedef struct needle_call_format needle_call_format;

/* Bytes or UTF-8 text, which need no NUL after them and may hold one. */
typedef struct needle_bytes {
    /* Null for none. */
    const char *data;
    size_t len;
} needle_bytes;

/* How a call went. */
typedef enum needle_status {
    /* It did what was asked. */
    NEEDLE_OK = 0,
    /* A pointer that is needed is null. */
    NEEDLE_NULL_POINTER = 1,
    /* A buffer has too little room. */
    NEEDLE_SHORT_BUFFER = 2,
    /* A pointer is misaligned, a text is not UTF-8, or a number is none of its constants. */
    NEEDLE_BAD_ARGUMENT = 3,
    /* An id is past the last token. */
    NEEDLE_UNKNOWN_TOKEN = 4,
    /* The grammar does not allow the token or the bytes here. */
    NEEDLE_NOT_ALLOWED = 5,
    /* The document could not end within the budget. */
    NEEDLE_OVER_BUDGET = 6,
    /* The matcher does not remember that many tokens. */
    NEEDLE_ROLLBACK_TOO_FAR = 7,
    /* The tokens, or their file, do not make a vocabulary. */
    NEEDLE_BAD_VOCAB = 8,
    /* The schema is malformed, allows nothing or cannot be enforced. */
    NEEDLE_BAD_SCHEMA = 9,
    /* The format is ambiguous or past a limit, or cannot hold the reply. */
    NEEDLE_BAD_FORMAT = 10,
    /* The grammar and the vocabulary do not make a constraint. */
    NEEDLE_CANNOT_BIND = 11,
    /* The masks are for another vocabulary. */
    NEEDLE_WRONG_VOCAB = 12,
    /* The choice of tools cannot be followed. */
    NEEDLE_BAD_CHOICE = 13,
    /* The document or the reply is not valid. */
    NEEDLE_INVALID_TEXT = 14,
    /* A bug in Needle. Do nothing more with the matcher that was given, but free it. */
    NEEDLE_INTERNAL_ERROR = 15,
} needle_status;

/* Why this thread's latest failed call failed, in UTF-8. It lasts until the next one fails. */
const char *needle_last_error(void);

/* ---- Vocabularies. ---- */

/* Makes a vocabulary of each token's bytes, in id order, and the ids that end an answer. A special
 * token has no bytes. Make one for each model. */
needle_status needle_vocab_new(
    const needle_bytes *tokens,
    size_t token_count,
    const uint32_t *end_ids,
    size_t end_count,
    needle_vocab **out);

/* Frees a vocabulary. */
void needle_vocab_free(needle_vocab *vocab);

/* How many tokens there are, special ones included. */
needle_status needle_vocab_len(const needle_vocab *vocab, size_t *out);

/* How many 32-bit words a mask has. */
needle_status needle_vocab_mask_words(const needle_vocab *vocab, size_t *out);

/* A token's bytes, which last as long as `vocab`. A special token or an end token has none. */
needle_status needle_vocab_token(const needle_vocab *vocab, uint32_t token, needle_bytes *out);

/* The tokens that end an answer, in order. `len` is set also if they do not fit. */
needle_status needle_vocab_end_ids(
    const needle_vocab *vocab,
    uint32_t *ids,
    size_t capacity,
    size_t *len);

/* ---- Grammars, and their policy. ---- */

/* At most one space wherever JSON allows whitespace. */
#define NEEDLE_SPACING_FLEXIBLE 0u

/* Always `", "` and `": "`, and no other space. */
#define NEEDLE_SPACING_SPACED 1u

/* No space. */
#define NEEDLE_SPACING_COMPACT 2u

/* Which of a schema's valid documents a matcher generates. All zeros is the default. */
typedef struct needle_policy {
    /* A `NEEDLE_SPACING_` constant. */
    uint32_t spacing;
    /* Keys may come in any order. */
    bool any_order;
    /* Undeclared keys may stand wherever the schema does not forbid them. */
    bool extra_keys;
} needle_policy;

/* The same grammar under another policy. */
needle_status needle_grammar_with_policy(
    const needle_grammar *grammar,
    const needle_policy *policy,
    needle_grammar **out);

/* Frees a grammar. */
void needle_grammar_free(needle_grammar *grammar);

/* Checks a document in any spelling, whatever the policy. */
needle_status needle_grammar_validate(const needle_grammar *grammar, needle_bytes text);

/* Builds the token masks for a vocabulary. Do this once, and make a matcher for each document. */
needle_status needle_grammar_bind(
    const needle_grammar *grammar,
    const needle_vocab *vocab,
    needle_constraint **out);

/* ---- Constraints, and the matchers that they hand out. ---- */

/* Frees a constraint that `needle_grammar_bind` made. */
void needle_constraint_free(needle_constraint *constraint);

/* The tokens that the masks are for. They belong to `constraint`. */
needle_status needle_constraint_vocab(
    const needle_constraint *constraint,
    const needle_vocab **out);

/* Confirms that the masks are for `vocab`, as baked ones may not be. */
needle_status needle_constraint_check_vocab(
    const needle_constraint *constraint,
    const needle_vocab *vocab);

/* Makes a matcher at the start of a document. */
needle_status needle_matcher_new(const needle_constraint *constraint, needle_matcher **out);

/* Any calls or none, and a plain answer if the style has one. */
#define NEEDLE_CHOICE_AUTO 0u

/* Any calls or none, and no plain answer. */
#define NEEDLE_CHOICE_WITHOUT_ANSWER 1u

/* At least one call, and no plain answer. */
#define NEEDLE_CHOICE_REQUIRED 2u

/* Which calls one reply may make. All zeros allows any. */
typedef struct needle_tool_choice {
    /* A `NEEDLE_CHOICE_` constant. */
    uint32_t mode;
    /* The indices of the tools that may be called, or null for all. */
    const size_t *tools;
    /* How many indices there are. */
    size_t tool_count;
    /* Whether `max_calls` holds. */
    bool has_max_calls;
    /* The most calls in the reply. */
    size_t max_calls;
} needle_tool_choice;

/* Makes a matcher for a reply that calls only as `choice` says. It builds no mask. */
needle_status needle_matcher_for_tools(
    const needle_constraint *constraint,
    const needle_tool_choice *choice,
    needle_matcher **out);

/* ---- Masks. ---- */

/* Writes the whole mask: bit `v % 32` of word `v / 32` allows token `v`. Words past the vocabulary
 * are cleared. After an end token, only end tokens are allowed. */
needle_status needle_matcher_fill_mask(
    const needle_matcher *matcher,
    uint32_t *words,
    size_t word_count);

/* Writes each matcher's mask into its row of a `[batch, row_words]` buffer of `word_count` words.
 * Further rows are left as they are. */
needle_status needle_fill_masks(
    const needle_matcher *const *matchers,
    size_t matcher_count,
    uint32_t *words,
    size_t word_count,
    size_t row_words);

/* Sets the logit of every token that is not allowed to minus infinity, and so too any logit past
 * the vocabulary. */
needle_status needle_matcher_mask_logits(
    const needle_matcher *matcher,
    float *logits,
    size_t logit_count);

/* Whether a token is in the mask. */
needle_status needle_matcher_allows(const needle_matcher *matcher, uint32_t token, bool *out);

/* Whether the grammar allows a token and the budget does not. */
needle_status needle_matcher_budget_blocks(
    const needle_matcher *matcher,
    uint32_t token,
    bool *out);

/* ---- Following a document. ---- */

/* Makes a matcher at the same place, which goes on by itself. */
needle_status needle_matcher_fork(const needle_matcher *matcher, needle_matcher **out);

/* Frees a matcher. */
void needle_matcher_free(needle_matcher *matcher);

/* Consumes a token. */
needle_status needle_matcher_advance(needle_matcher *matcher, uint32_t token);

/* Consumes text, such as an answer that the prompt has begun. It does not count against the
 * budget, and a rollback does not reach past it. */
needle_status needle_matcher_advance_bytes(needle_matcher *matcher, needle_bytes bytes);

/* Takes back the last `count` tokens, end tokens among them, and returns them to the budget. */
needle_status needle_matcher_rollback(needle_matcher *matcher, size_t count);

/* Sets how many tokens a rollback can take back, from the next one on. The default is 64. */
needle_status needle_matcher_set_rollback_window(needle_matcher *matcher, size_t tokens);

/* How many of a draft's first tokens are allowed, one after the other. None is consumed. */
needle_status needle_matcher_check_draft(
    const needle_matcher *matcher,
    const uint32_t *tokens,
    size_t token_count,
    size_t *out);

/* Whether the document is valid as it stands: an end token is allowed, or has been consumed. */
needle_status needle_matcher_is_complete(const needle_matcher *matcher, bool *out);

/* Whether an end token has been consumed. */
needle_status needle_matcher_has_ended(const needle_matcher *matcher, bool *out);

/* Makes the masks steer the document to a valid end within `tokens` more, not counting the end
 * token. */
needle_status needle_matcher_set_budget(needle_matcher *matcher, size_t tokens);

/* The least budget that is accepted now. */
needle_status needle_matcher_min_budget(const needle_matcher *matcher, size_t *out);

/* Lets a format's reasoning run for `tokens` in all. Each further token must bring its end nearer. */
needle_status needle_matcher_set_reasoning_budget(needle_matcher *matcher, size_t tokens);

/* Whether the next token goes on with a format's reasoning, or ends it. */
needle_status needle_matcher_is_reasoning(const needle_matcher *matcher, bool *out);

/* Makes the tool of this index unreachable for the rest of the reply. */
needle_status needle_matcher_forbid_tool(needle_matcher *matcher, size_t tool);

/* ---- Text that the model need not be asked for. ---- */

/* Splits `text` as the model's tokenizer does, with no start token and no space put before it.
 * `tokens` has room for `text.len`. It returns how many it wrote, or 0 if it cannot, and must not
 * throw or change the matcher. */
typedef size_t (*needle_encoder)(void *context, needle_bytes text, uint32_t *tokens);

/* The bytes that every way on starts with, such as a key and its punctuation. None is consumed.
 * `len` is set also if they do not fit. */
needle_status needle_matcher_forced_bytes(
    const needle_matcher *matcher,
    char *bytes,
    size_t capacity,
    size_t *len);

/* The tokens up to the model's next choice, without a tail that a longer token could span. None
 * is consumed. `encode` is called with `context`; where it is null or does not spell the text, each
 * token is the longest that fits. `len` is set also if they do not fit. */
needle_status needle_matcher_forced_tokens(
    const needle_matcher *matcher,
    needle_encoder encode,
    void *context,
    uint32_t *tokens,
    size_t capacity,
    size_t *len);

/* ---- Schemas and tokenizer files at run time. These need the feature `compile`. ---- */

/* A schema that others may refer to. */
typedef struct needle_document {
    /* What a `$ref` calls it. */
    needle_bytes uri;
    /* Its JSON. */
    needle_bytes text;
} needle_document;

/* How to compile a schema. All zeros is the default. */
typedef struct needle_schema_options {
    /* The grammar's policy. */
    needle_policy policy;
    /* `format` only annotates. */
    bool ignore_formats;
    /* What references may lead to. Nothing is ever fetched. */
    const needle_document *documents;
    /* How many documents there are. */
    size_t document_count;
} needle_schema_options;

/* Compiles a JSON Schema or a tool definition. `options` may be null. */
needle_status needle_grammar_from_schema(
    needle_bytes schema,
    const needle_schema_options *options,
    needle_grammar **out);

/* Reads a vocabulary from a `tokenizer.json`, a GGUF or a tiktoken file. Unless end tokens are
 * named, they come from the GGUF or from the config files beside the file. */
needle_status needle_vocab_read(
    needle_bytes path,
    const needle_bytes *end_tokens,
    size_t end_count,
    needle_vocab **out);

/* ---- Replies of markers, free text and values. These need the feature `formats`. ---- */

/* In place of a token, for a marker that has none. */
#define NEEDLE_NO_TOKEN 4294967295u

/* In place of a greatest count. */
#define NEEDLE_UNBOUNDED 4294967295u

/* Text that a model may also have as one special token. */
typedef struct needle_marker {
    /* How it is spelled. */
    needle_bytes text;
    /* Its token, or `NEEDLE_NO_TOKEN`. */
    uint32_t token;
} needle_marker;

/* Exactly this text, over any plain tokens. */
needle_status needle_format_literal(needle_bytes text, needle_format **out);

/* Exactly this token, special or plain. */
needle_status needle_format_token(uint32_t token, needle_format **out);

/* A marker, in either of its forms. */
needle_status needle_format_marker(const needle_marker *marker, needle_format **out);

/* A document of `grammar`. */
needle_status needle_format_schema(const needle_grammar *grammar, needle_format **out);

/* Each of `parts` in turn. */
needle_status needle_format_sequence(
    const needle_format *const *parts,
    size_t count,
    needle_format **out);

/* Any one of `parts`. With an empty literal among them, the others are optional. */
needle_status needle_format_choice(
    const needle_format *const *parts,
    size_t count,
    needle_format **out);

/* `item` from `min` to `max` times, with `separator` between each two. */
needle_status needle_format_repeat(
    const needle_format *item,
    const needle_format *separator,
    uint32_t min,
    uint32_t max,
    needle_format **out);

/* Any UTF-8 text, or none. */
needle_status needle_format_text(needle_format **out);

/* Any UTF-8 text up to the first `marker`, and the marker. */
needle_status needle_format_text_until(const needle_marker *marker, needle_format **out);

/* The same, held to the reasoning budget. */
needle_status needle_format_reasoning_until(const needle_marker *marker, needle_format **out);

/* The grammar of the whole reply. */
needle_status needle_format_grammar(const needle_format *format, needle_grammar **out);

/* Frees a format. */
void needle_format_free(needle_format *format);

/* ---- Tool calls, as each family of models writes them. These need the feature `formats`. ---- */

/* A plain JSON list of calls. */
#define NEEDLE_STYLE_JSON 0u

/* Hermes and Qwen. */
#define NEEDLE_STYLE_HERMES 1u

/* SmolLM2. */
#define NEEDLE_STYLE_SMOLLM2 2u

/* Llama 3.1. */
#define NEEDLE_STYLE_LLAMA3 3u

/* Mistral Nemo. */
#define NEEDLE_STYLE_MISTRAL 4u

/* Needle 2. */
#define NEEDLE_STYLE_NEEDLE2 5u

/* As the style has it. */
#define NEEDLE_REASONING_DEFAULT 0u

/* A reply has no reasoning. */
#define NEEDLE_REASONING_OFF 1u

/* A reply may start with reasoning in `<think>` tags. */
#define NEEDLE_REASONING_OPTIONAL 2u

/* It must. */
#define NEEDLE_REASONING_REQUIRED 3u

/* The prompt ends with `<think>`, so the reply starts inside it. */
#define NEEDLE_REASONING_OPENED 4u

/* Makes one model's way to write calls, from a `NEEDLE_STYLE_` and a `NEEDLE_REASONING_` constant.
 * A null `policy` is the style's own. `special_tokens` gives the markers their tokens; those that
 * are no marker are passed over. */
needle_status needle_call_format_new(
    uint32_t style,
    uint32_t reasoning,
    const needle_policy *policy,
    const needle_marker *special_tokens,
    size_t special_count,
    needle_call_format **out);

/* Frees a format of calls. */
void needle_call_format_free(needle_call_format *format);

/* What a reply may call. */
typedef struct needle_tool {
    /* Any text. */
    needle_bytes name;
    /* The grammar of its arguments. */
    const needle_grammar *arguments;
} needle_tool;

/* The grammar of a reply that may call `tools`. Bind it once: every choice of tools has its masks. */
needle_status needle_call_format_grammar(
    const needle_call_format *format,
    const needle_tool *tools,
    size_t tool_count,
    needle_grammar **out);

/* The text of a reply's tokens with each marker spelled out, and no NUL after it. `len` is set
 * also if it does not fit. */
needle_status needle_call_format_decode(
    const needle_call_format *format,
    const needle_vocab *vocab,
    const uint32_t *tokens,
    size_t token_count,
    char *text,
    size_t capacity,
    size_t *len);

/* ---- Reading and writing replies that call tools. These need the feature `formats`. ---- */

/* One call in a reply. */
typedef struct needle_call {
    /* The tool's name. */
    needle_bytes name;
    /* A JSON value. */
    needle_bytes arguments;
    /* Mistral's calls have one. Otherwise its data is null. */
    needle_bytes id;
} needle_call;

/* What a model said in one turn. */
typedef struct needle_reply {
    /* What stood between the tags. Without them, its data is null. */
    needle_bytes reasoning;
    /* The plain text before the calls or in their place. */
    needle_bytes answer;
    /* In the order in which they were written. */
    const needle_call *calls;
    /* How many calls there are. */
    size_t call_count;
} needle_reply;

/* A stretch of a written reply. They are apart so that users' text need never become a token of
 * control, whatever it spells. */
typedef struct needle_piece {
    /* How it is spelled. */
    needle_bytes text;
    /* Whether it is a marker, and not text to encode as plain tokens. */
    bool is_marker;
    /* A marker's token, or `NEEDLE_NO_TOKEN`. */
    uint32_t token;
} needle_piece;

/* A written reply. */
typedef struct needle_pieces {
    /* In order. */
    const needle_piece *items;
    /* How many there are. */
    size_t count;
} needle_pieces;

/* Splits a reply whose markers are spelled out. Neither a call's name nor its arguments are held
 * against any tool. With `is_partial` the text may stop anywhere, and the calls are those that are
 * whole. */
needle_status needle_call_format_read(
    const needle_call_format *format,
    needle_bytes text,
    bool is_partial,
    needle_reply **out);

/* Frees a reply that `needle_call_format_read` made, with its texts. */
void needle_reply_free(needle_reply *reply);

/* Writes a reply as its family's chat template would, for a conversation's history. */
needle_status needle_call_format_write(
    const needle_call_format *format,
    const needle_reply *reply,
    needle_pieces **out);

/* Frees a written reply, with its texts. */
void needle_pieces_free(needle_pieces *pieces);

/* A C string as bytes. */
static inline needle_bytes needle_str(const char *text) {
    needle_bytes bytes = {text, text ? strlen(text) : 0};
    return bytes;
}

#ifdef __cplusplus
}
#endif

#endif
