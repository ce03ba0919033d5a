// The same schema, bound at run time to a vocabulary that the build did not know.

#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "shop.h"

static void check(needle_status status) {
    if (status != NEEDLE_OK) throw std::runtime_error(needle_last_error());
}

// Calls a function that makes an object, and owns the result.
template <typename T, typename Make, typename... Arguments>
static auto own(void (*free)(T *), Make make, Arguments... arguments) {
    T *object;
    check(make(arguments..., &object));
    return std::unique_ptr<T, void (*)(T *)>(object, free);
}

extern "C" void run_with_own_vocab() {
    // Each byte, and then an end token.
    std::string bytes(256, 0);
    std::vector<needle_bytes> tokens(257);
    for (size_t id = 0; id < 256; id++) {
        bytes[id] = static_cast<char>(id);
        tokens[id] = {&bytes[id], 1};
    }
    const uint32_t end = 256;

    auto vocab = own(needle_vocab_free, needle_vocab_new, tokens.data(), tokens.size(), &end, 1);
    auto constraint =
        own(needle_constraint_free, needle_grammar_bind, shop_receipt_grammar(), vocab.get());
    auto matcher = own(needle_matcher_free, needle_matcher_new, constraint.get());

    const char *start = R"({"shop": "Acme", "date": "2026-02-)";
    check(needle_matcher_advance_bytes(matcher.get(), needle_str(start)));
    std::vector<uint32_t> mask((tokens.size() + 31) / 32);
    check(needle_matcher_fill_mask(matcher.get(), mask.data(), mask.size()));
    std::printf("after %s may come:", start);
    for (uint32_t id = 0; id < end; id++) {
        if (mask[id / 32] >> (id % 32) & 1) std::printf(" %c", bytes[id]);
    }
    std::printf("\n");
}
