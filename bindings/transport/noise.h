/* The handshake Noise_NN_25519_ChaChaPoly_SHA256 of the Noise Protocol Framework (revision 34), on libsodium.
 *
 * It gives two strangers a pair of keys, and a hash that is theirs alone. Each then shows that it knows the ticket's
 * signature by a MAC of that hash, which is the channel binding of the framework's section 11.2.
 */
#ifndef GAIT_TRANSPORT_NOISE_H
#define GAIT_TRANSPORT_NOISE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NOISE_KEY = 32, NOISE_TAG = 16, NOISE_FIRST = NOISE_KEY, NOISE_SECOND = NOISE_KEY + NOISE_TAG };

typedef struct noise {
    uint8_t hash[NOISE_KEY], chain[NOISE_KEY], ephemeral[NOISE_KEY];
    uint8_t send_key[NOISE_KEY], receive_key[NOISE_KEY];
} noise;

/* The client begins, the server answers, and the client finishes. The last two fail on a message that is not valid. */
void noise_begin(noise *state, uint8_t first[NOISE_FIRST]);
bool noise_answer(noise *state, const uint8_t first[NOISE_FIRST], uint8_t second[NOISE_SECOND]);
bool noise_finish(noise *state, const uint8_t second[NOISE_SECOND]);

/* Both work in place. `size` is that of the plain text, and the tag follows it. */
void noise_encrypt(const noise *state, uint64_t nonce, uint8_t *bytes, size_t size);
bool noise_decrypt(const noise *state, uint64_t nonce, uint8_t *bytes, size_t size);

/* What the client or the server sends to show that it knows `secret`. It is of no use on another connection. */
void noise_proof(const noise *state, const uint8_t secret[NOISE_KEY], bool of_server, uint8_t proof[NOISE_KEY]);

#endif
