#include "channel.h"

#include <sodium.h>
#include <string.h>

/* Reliable records come in order, so their nonces are counted and not sent. This bit keeps them from the others'. */
#define RELIABLE_NONCES (UINT64_C(1) << 63)

enum { NUMBER_SIZE = 4, REPLAY_WINDOW = 64 };

void channel_start(channel *self, ENetPeer *peer) {
    *self = (channel){.peer = peer, .seen = 1};
    enet_peer_timeout(peer, 0, SILENCE_MS, SILENCE_MS);
    /* ENet would drop unreliable packets whenever the round trip varies. The protocol above has its own budget. */
    enet_peer_throttle_configure(peer, ENET_PEER_PACKET_THROTTLE_INTERVAL, ENET_PEER_PACKET_THROTTLE_SCALE, 0);
}

static void on_packet_freed(ENetPacket *packet) { ((channel *)packet->userData)->unsent -= packet->dataLength; }

static bool queue(channel *self, ENetPacket *packet, bool reliable) {
    packet->userData = self;
    packet->freeCallback = on_packet_freed;
    self->unsent += packet->dataLength;
    if (enet_peer_send(self->peer, reliable ? RELIABLE_CHANNEL : UNRELIABLE_CHANNEL, packet) == 0) return true;
    enet_packet_destroy(packet);
    return false;
}

bool channel_send_plain(channel *self, const void *bytes, size_t size) {
    ENetPacket *packet = enet_packet_create(bytes, size, ENET_PACKET_FLAG_RELIABLE);
    return packet && queue(self, packet, true);
}

bool channel_send(channel *self, record content) {
    if (!content.reliable && self->unreliable_sent == UINT32_MAX) return false;
    size_t head = content.reliable ? 1 : NUMBER_SIZE;
    enet_uint32 flags = content.reliable ? ENET_PACKET_FLAG_RELIABLE
                                         : ENET_PACKET_FLAG_UNSEQUENCED | ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT;
    ENetPacket *packet = enet_packet_create(NULL, head + content.size + NOISE_TAG, flags);
    if (!packet) return false;
    if (content.size > 0) memcpy(packet->data + head, content.bytes, content.size);
    if (content.reliable) {
        packet->data[0] = (uint8_t)content.kind;
        noise_encrypt(&self->keys, RELIABLE_NONCES | self->reliable_sent, packet->data, head + content.size);
    } else {
        put_u32(packet->data, ++self->unreliable_sent);
        noise_encrypt(&self->keys, self->unreliable_sent, packet->data + head, content.size);
    }
    if (!queue(self, packet, content.reliable)) return false;
    self->reliable_sent += content.reliable;
    return true;
}

bool channel_receive(channel *self, ENetPacket *packet, bool reliable, record *content) {
    size_t head = reliable ? 1 : NUMBER_SIZE;
    if (packet->dataLength < head + NOISE_TAG) return false;
    *content = (record){RECORD_PACKET, packet->data + head, packet->dataLength - head - NOISE_TAG, reliable};
    if (reliable) {
        uint64_t nonce = RELIABLE_NONCES | self->reliable_received;
        if (!noise_decrypt(&self->keys, nonce, packet->data, head + content->size)) return false;
        self->reliable_received++;
        content->kind = packet->data[0];
        return true;
    }

    uint32_t number = get_u32(packet->data), newest = self->newest_unreliable;
    if (number <= newest && (newest - number >= REPLAY_WINDOW || self->seen >> (newest - number) & 1)) return false;
    if (!noise_decrypt(&self->keys, number, packet->data + head, content->size)) return false;
    if (number > newest) {
        self->seen = number - newest < REPLAY_WINDOW ? self->seen << (number - newest) : 0;
        self->newest_unreliable = number;
    }
    self->seen |= UINT64_C(1) << (self->newest_unreliable - number);
    return true;
}

size_t ticket_split(const char *ticket, size_t size, uint8_t signature[NOISE_KEY]) {
    enum { VARIANT = sodium_base64_VARIANT_URLSAFE_NO_PADDING };
    const size_t digits = sodium_base64_ENCODED_LEN(NOISE_KEY, VARIANT) - 1;
    if (size > MAX_TICKET || size < digits + 2 || ticket[size - digits - 1] != '.') return 0;
    if (sodium_base642bin(signature, NOISE_KEY, ticket + size - digits, digits, NULL, NULL, NULL, VARIANT) != 0)
        return 0;
    return size - digits - 1;
}
