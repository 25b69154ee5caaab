"""Makes NATS's keys, JWTs and credentials files, for which Debian packages no tool."""

import base64
import binascii
import json
import os
import time

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

UNLIMITED = {"subs": -1, "data": -1, "payload": -1}


def with_checksum(raw):
    return base64.b32encode(raw + binascii.crc_hqx(raw, 0).to_bytes(2, "little")).decode().rstrip("=")


def base64url(raw):
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


class Key:
    def __init__(self, kind):
        """`kind` is the letter that its public key starts with: O, A or U, for an operator, account or user."""
        secret, prefix = os.urandom(32), (ord(kind) - ord("A")) << 3
        self.private = Ed25519PrivateKey.from_private_bytes(secret)
        self.public = with_checksum(bytes([prefix]) + self.private.public_key().public_bytes(Encoding.Raw, PublicFormat.Raw))
        self.seed = with_checksum(bytes([(ord("S") - ord("A")) << 3 | prefix >> 5, prefix << 3 & 255]) + secret)

    def vouch_for(self, subject, kind, **claims):
        payload = {"iss": self.public, "sub": subject.public, "iat": int(time.time()),
                   "nats": {"type": kind, "version": 2, **claims}}
        unsigned = ".".join(base64url(json.dumps(part).encode()) for part in ({"typ": "JWT", "alg": "ed25519-nkey"}, payload))
        return f"{unsigned}.{base64url(self.private.sign(unsigned.encode()))}"


def configuration(operator, account):
    system = Key("A")
    limits = {**UNLIMITED, "conn": -1, "wildcards": True, "disk_storage": -1, "streams": -1, "consumer": -1}
    accounts = {account.public: operator.vouch_for(account, "account", limits=limits),
                system.public: operator.vouch_for(system, "account")}
    return json.dumps({"operator": operator.vouch_for(operator, "operator"), "system_account": system.public,
                       "resolver": "MEMORY", "resolver_preload": accounts}, indent=2)


def file_of(user, account):
    parts = {"NATS USER JWT": account.vouch_for(user, "user", **UNLIMITED), "USER NKEY SEED": user.seed}
    return "".join(f"-----BEGIN {name}-----\n{text}\n------END {name}------\n\n" for name, text in parts.items())
