#include "noise.h"

#include <sodium.h>
#include <string.h>

static const char PROTOCOL[] = "Noise_NN_25519_ChaChaPoly_SHA256", PROLOGUE[] = "gait 1";

enum { NONCE_SIZE = crypto_aead_chacha20poly1305_ietf_NPUBBYTES };

static void mix_hash(noise *state, const void *bytes, size_t size) {
    crypto_hash_sha256_state hash;
    crypto_hash_sha256_init(&hash);
    crypto_hash_sha256_update(&hash, state->hash, NOISE_KEY);
    crypto_hash_sha256_update(&hash, bytes, size);
    crypto_hash_sha256_final(&hash, state->hash);
}

/* HKDF with two outputs, either of which may be `chain`. libsodium has it only from version 1.0.19. */
static void derive(const uint8_t *chain, const uint8_t *input, size_t size, uint8_t *first, uint8_t *second) {
    uint8_t key[NOISE_KEY], block[NOISE_KEY + 1];
    crypto_auth_hmacsha256(key, input, size, chain);
    crypto_auth_hmacsha256(block, (const uint8_t[]){1}, 1, key);
    memcpy(first, block, NOISE_KEY);
    block[NOISE_KEY] = 2;
    crypto_auth_hmacsha256(second, block, sizeof block, key);
    sodium_memzero(key, sizeof key);
    sodium_memzero(block, sizeof block);
}

/* Both sides take the first message in alike: the client's ephemeral key, and then an empty payload. */
static void start(noise *state, const uint8_t first[NOISE_FIRST]) {
    memcpy(state->hash, PROTOCOL, NOISE_KEY);
    memcpy(state->chain, PROTOCOL, NOISE_KEY);
    mix_hash(state, PROLOGUE, strlen(PROLOGUE));
    mix_hash(state, first, NOISE_KEY);
    mix_hash(state, "", 0);
}

/* The second message is the tokens `e, ee` and the tag of an empty payload. This makes that tag, and splits. */
static bool conclude(noise *state, const uint8_t *server_key, const uint8_t *other_key, bool is_server, uint8_t *tag) {
    uint8_t shared[NOISE_KEY] = {0}, key[NOISE_KEY], none[1] = {0};
    const uint8_t nonce[NONCE_SIZE] = {0};
    bool ok = crypto_scalarmult(shared, state->ephemeral, other_key) == 0;
    mix_hash(state, server_key, NOISE_KEY);
    derive(state->chain, shared, sizeof shared, state->chain, key);
    crypto_aead_chacha20poly1305_ietf_encrypt(tag, NULL, none, 0, state->hash, NOISE_KEY, NULL, nonce, key);
    mix_hash(state, tag, NOISE_TAG);
    if (is_server) derive(state->chain, none, 0, state->receive_key, state->send_key);
    else derive(state->chain, none, 0, state->send_key, state->receive_key);
    sodium_memzero(shared, sizeof shared);
    sodium_memzero(key, sizeof key);
    sodium_memzero(state->ephemeral, NOISE_KEY);
    sodium_memzero(state->chain, NOISE_KEY);
    return ok;
}

void noise_begin(noise *state, uint8_t first[NOISE_FIRST]) {
    randombytes_buf(state->ephemeral, NOISE_KEY);
    crypto_scalarmult_base(first, state->ephemeral);
    start(state, first);
}

bool noise_answer(noise *state, const uint8_t first[NOISE_FIRST], uint8_t second[NOISE_SECOND]) {
    start(state, first);
    randombytes_buf(state->ephemeral, NOISE_KEY);
    crypto_scalarmult_base(second, state->ephemeral);
    return conclude(state, second, first, true, second + NOISE_KEY);
}

bool noise_finish(noise *state, const uint8_t second[NOISE_SECOND]) {
    uint8_t tag[NOISE_TAG];
    return conclude(state, second, second, false, tag) && crypto_verify_16(tag, second + NOISE_KEY) == 0;
}

static void write_nonce(uint8_t bytes[NONCE_SIZE], uint64_t nonce) {
    memset(bytes, 0, 4);
    for (int i = 0; i < 8; i++) bytes[4 + i] = (uint8_t)(nonce >> 8 * i);
}

void noise_encrypt(const noise *state, uint64_t nonce, uint8_t *bytes, size_t size) {
    uint8_t number[NONCE_SIZE];
    write_nonce(number, nonce);
    crypto_aead_chacha20poly1305_ietf_encrypt(bytes, NULL, bytes, size, NULL, 0, NULL, number, state->send_key);
}

bool noise_decrypt(const noise *state, uint64_t nonce, uint8_t *bytes, size_t size) {
    uint8_t number[NONCE_SIZE];
    write_nonce(number, nonce);
    return crypto_aead_chacha20poly1305_ietf_decrypt(bytes, NULL, NULL, bytes, size + NOISE_TAG, NULL, 0, number,
                                                     state->receive_key) == 0;
}

void noise_proof(const noise *state, const uint8_t secret[NOISE_KEY], bool of_server, uint8_t proof[NOISE_KEY]) {
    enum { LABEL = 6 };
    uint8_t text[LABEL + NOISE_KEY];
    memcpy(text, of_server ? "server" : "client", LABEL); // NOLINT(bugprone-not-null-terminated-result)
    memcpy(text + LABEL, state->hash, NOISE_KEY);
    crypto_auth_hmacsha256(proof, text, sizeof text, secret);
}
