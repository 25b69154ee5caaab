"""Players written from docs/transport.md, which share no code with gait, and a test case that serves them."""

import base64
import ctypes
import hmac
import json
import socket
import struct

from dissononce.cipher.chachapoly import ChaChaPolyCipher
from dissononce.dh.x25519.x25519 import X25519DH
from dissononce.hash.sha256 import SHA256Hash
from dissononce.processing.handshakepatterns.interactive.NN import NNHandshakePattern
from dissononce.processing.impl.cipherstate import CipherState
from dissononce.processing.impl.handshakestate import HandshakeState
from dissononce.processing.impl.symmetricstate import SymmetricState
from harness import PATIENCE, Case, until

TEXT, BINARY, CLOSE = 1, 2, 8

GAME = """
server.state.log = server.state.log or {}
local function note(...) table.insert(server.state.log, table.concat({ ... }, " ")) end
server.on("join", function(player)
  player.pawn = world:spawn { position = { 0, player.id * 200, 0 } }
  player.data.visits = (player.data.visits or 0) + 1
  note("join", player.name)
  player:send("hello", { name = player.name, visits = player.data.visits, role = player.claims.role })
end)
server.on("rejoin", function(player) note("rejoin", player.name) end)
server.on("leave", function(player, event)
  note("leave", player.name, event.reason)
  if player.pawn then player.pawn:remove() end
end)
server.on("message", function(player, name, value) player:send(name, value) end)
"""


class Web:
    """A WebSocket. `status` is the answer to its request, and `welcome` the answer to its login."""

    def __init__(self, port, login=None, headers=None, tls=None):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=PATIENCE)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname="localhost")
        self.input = self.socket.makefile("rb")
        fields = {"Host": f"127.0.0.1:{port}", "Upgrade": "websocket", "Connection": "Upgrade",
                  "Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==", **(headers or {})}
        lines = ["GET / HTTP/1.1", *(f"{name}: {value}" for name, value in fields.items()), "", ""]
        try:
            self.socket.sendall("\r\n".join(lines).encode())
            self.status = int(self.input.readline().split()[1])
        except (ConnectionError, IndexError):
            self.drop()
            raise ConnectionError("the server hung up") from None
        while self.input.readline().strip():
            pass
        if login is not None:
            self.send(login)
            self.welcome = self.receive()

    def drop(self):
        self.input.close()
        self.socket.close()

    def quit(self):
        self.socket.sendall(self.frame(struct.pack(">H", 1000), CLOSE))

    @staticmethod
    def frame(payload, kind=TEXT):
        size = len(payload)
        length = bytes([128 + size]) if size < 126 else struct.pack(">BH" if size < 65536 else ">BQ",
                                                                    254 if size < 65536 else 255, size)
        return bytes([128 + kind]) + length + bytes(4) + payload

    def send(self, message):
        self.socket.sendall(self.frame(message if isinstance(message, bytes) else json.dumps(message).encode()))

    def receive(self):
        """The next message, or None after the last."""
        message, is_final = b"", False
        while not is_final:
            head = self.input.read(2)
            if len(head) < 2 or head[0] & 15 == CLOSE:
                return None
            size = head[1] if head[1] < 126 else int.from_bytes(self.input.read(2 if head[1] == 126 else 8), "big")
            message, is_final = message + self.input.read(size), head[0] >= 128
        return json.loads(message)

    def expect(self, kind, condition=lambda message: True):
        def look():
            message = self.receive()
            assert message and (kind == "close" or message["type"] != "close"), f"{message} in place of a {kind}"
            return message["type"] == kind and condition(message) and message

        return until(look, f"a {kind}")

    def value(self, name):
        return self.expect("message", lambda message: message["name"] == name)["value"]

    def echo(self, value):
        self.send({"type": "message", "name": "echo", "value": value})
        return self.value("echo")


class Address(ctypes.Structure):
    _fields_ = [("host", ctypes.c_uint32), ("port", ctypes.c_uint16)]


class Packet(ctypes.Structure):
    _fields_ = [("references", ctypes.c_size_t), ("flags", ctypes.c_uint32), ("data", ctypes.c_void_p),
                ("size", ctypes.c_size_t)]


class Event(ctypes.Structure):
    _fields_ = [("type", ctypes.c_int), ("peer", ctypes.c_void_p), ("channel", ctypes.c_uint8),
                ("data", ctypes.c_uint32), ("packet", ctypes.POINTER(Packet))]


class Handle(ctypes.c_void_p):
    """ctypes passes a subclass on as a pointer, and would cut a plain one to an int."""


enet = ctypes.CDLL("libenet.so.7")
enet.enet_host_create.restype = enet.enet_host_connect.restype = enet.enet_packet_create.restype = Handle
COOKIE_REQUEST = b"\xff\xffgait\x01\x00" + b"anything" + bytes(4)
CONNECT_WITHOUT_COOKIE = struct.pack(">HHBBHHBB10I", 0x8fff, 0, 0x82, 255, 1, 0, 255, 255,
                                     1400, 65536, 2, 0, 0, 5000, 2, 2, 7, 0)


class Udp:
    """Shakes hands over the stock ENet with another implementation of Noise."""

    CONNECT, DISCONNECT, RECEIVE = 1, 2, 3
    NAME, TICKET, WELCOME, CLOSE = 1, 2, 3, 4

    def __init__(self, port):
        address = Address(socket.htonl(socket.INADDR_LOOPBACK), port)
        self.host = enet.enet_host_create(None, ctypes.c_size_t(1), ctypes.c_size_t(2), 0, 0)
        with socket.fromfd(ctypes.c_int.from_address(self.host.value).value, socket.AF_INET, socket.SOCK_DGRAM) as raw:
            raw.settimeout(PATIENCE)
            raw.sendto(COOKIE_REQUEST, ("127.0.0.1", port))
            cookie = ctypes.c_uint32(int.from_bytes(raw.recv(100)[16:], "little"))
        self.peer = enet.enet_host_connect(self.host, ctypes.byref(address), ctypes.c_size_t(2), cookie)
        assert self.event().type == self.CONNECT

        symmetric = SymmetricState(CipherState(ChaChaPolyCipher()), SHA256Hash())
        handshake, first = HandshakeState(symmetric, X25519DH()), bytearray()
        handshake.initialize(NNHandshakePattern(), True, b"gait 1")
        handshake.write_message(b"", first)
        self.send_plain(bytes(first))
        self.sending, self.receiving = handshake.read_message(self.receive_plain(), bytearray())
        self.sending.set_nonce(1 << 63)
        self.receiving.set_nonce(1 << 63)
        self.hash = symmetric.get_handshake_hash()

    def drop(self):
        enet.enet_host_destroy(self.host)

    def event(self):
        event = Event()
        assert enet.enet_host_service(self.host, ctypes.byref(event), PATIENCE * 1000) > 0, "the server is silent"
        return event

    def send_plain(self, data):
        enet.enet_peer_send(self.peer, 0, enet.enet_packet_create(data, ctypes.c_size_t(len(data)), 1))

    def receive_plain(self):
        """The next reliable packet, or None if the server hangs up."""
        while (event := self.event()).type == self.RECEIVE:
            if event.channel == 0:
                return ctypes.string_at(event.packet.contents.data, event.packet.contents.size)
        return None

    def ask(self, kind, content):
        self.send_plain(self.sending.encrypt_with_ad(b"", bytes([kind]) + content))
        record = self.receiving.decrypt_with_ad(b"", self.receive_plain())
        return record[0], record[1:]

    def proof(self, ticket, side):
        return hmac.digest(base64.urlsafe_b64decode(ticket.rpartition(".")[2] + "="), side + self.hash, "sha256")

    def present(self, ticket, proof=None):
        return self.ask(self.TICKET, (proof or self.proof(ticket, b"client")) + ticket.rpartition(".")[0].encode())


class PlayersCase(Case):
    def open(self, *flags, script=GAME, grace=PATIENCE):
        """The grace period is long, since a peer is silent while the test attends to others."""
        flags += ("--grace", str(grace)) if grace else ()
        self.console = self.serve(script, "--players", "127.0.0.1:0", *flags)
        self.port = self.server.port("players")

    def web(self, login=None, **options):
        peer = Web(self.port, login, **options)
        self.addCleanup(peer.drop)
        return peer

    def udp(self):
        peer = Udp(self.port)
        self.addCleanup(peer.drop)
        return peer

    def join(self, name):
        peer = self.web({"name": name})
        peer.hello = peer.value("hello")
        return peer

    def await_events(self, *expected):
        until(lambda: len(self.console.value("server.state.log")) >= len(expected), f"the events {expected}")
        self.assertEqual(self.console.value("server.state.log"), list(expected))
