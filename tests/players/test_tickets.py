"""Who is let in: tickets from PyJWT and from `gait ticket`, over both transports, and TLS."""

import socket
import ssl
import stat
import struct
import subprocess
import time
import uuid

import jwt
from harness import PATIENCE
from peers import CONNECT_WITHOUT_COOKIE, COOKIE_REQUEST, PlayersCase, Udp

KEY = "a key of more than thirty-two bytes, with é"


def ticket(name="ann", key=KEY, algorithm="HS256", **claims):
    claims = {"sub": name, "exp": time.time() + 600, "jti": uuid.uuid4().hex, **claims}
    return jwt.encode({name: value for name, value in claims.items() if value is not None}, key, algorithm)


class Tickets(PlayersCase):
    def open_with_key(self, *flags, **options):
        self.write("key", KEY + "\n")
        self.open("--ticket-key", "key", *flags, **options)

    def assert_refused(self, login, words, reason="ticket"):
        answer = self.web(login).welcome
        self.assertEqual((answer["type"], answer.get("reason")), ("close", reason), answer)
        self.assertIn(words, answer["detail"])

    def test_a_ticket_gives_the_name_and_claims_once(self):
        self.open_with_key()
        once = ticket(role="guide")
        self.assertEqual(self.web({"ticket": once, "name": "bob"}).value("hello"),
                         {"name": "ann", "visits": 1, "role": "guide"})
        self.assert_refused({"ticket": once}, "has been used")
        self.assertEqual(self.udp().present(once), (Udp.CLOSE, b"ticket the ticket has been used"))
        self.await_events("join ann")

    def test_bad_tickets_are_told_why(self):
        self.open_with_key("--server-name", "west")
        header, _, signature = ticket().split(".")
        for bad, words in [
            (ticket(key=KEY + "x"), "not signed"), (ticket(key=None, algorithm="none"), "not signed"),
            (ticket(algorithm="HS512"), "not signed"), ("", "not signed"), ("a.b.c", "not signed"),
            (f"{header}.{ticket('bob').split('.')[1]}.{signature}", "not signed"),
            (ticket(exp=time.time() - 2), "expired"), (ticket(exp=None), "no `exp`"),
            (ticket(nbf=time.time() + 600), "not valid yet"), (ticket(aud="east"), "another server"),
            (ticket(None), "not a name"), (ticket("two\nlines"), "not a name"),
        ]:
            with self.subTest(words):
                self.assert_refused({"ticket": bad}, words)
        self.assert_refused({"name": "ann"}, "needs a ticket")
        self.assertEqual(self.udp().ask(Udp.NAME, b"ann"), (Udp.CLOSE, b"ticket this server needs a ticket"))
        self.await_events()
        for audience in "west", ["east", "west"], f"127.0.0.1:{self.port}":
            self.assertEqual(self.web({"ticket": ticket(aud=audience)}).welcome["type"], "welcome")

    def test_the_program_makes_keys_and_tickets_that_another_library_reads(self):
        self.assertEqual(self.gait("ticket", "--new-key", "new").returncode, 0)
        key = (self.folder / "new").read_text().strip()
        self.assertEqual(stat.S_IMODE((self.folder / "new").stat().st_mode), 0o600)
        self.assertIn("exists", self.gait("ticket", "--new-key", "new").stderr)
        # The same key, as Windows PowerShell would save it.
        self.write("saved", (key + "\r\n").encode("utf-16"))
        made = [self.gait("ticket", "--key", file, "Zoë", "--claims", '{"role":"guide"}', "--server", "west",
                          "--expires", "900").stdout for file in ("new", "saved")]
        self.assertNotEqual(*made)
        for text in made:
            claims = jwt.decode(text.strip(), key, ["HS256"], audience="west")
            self.assertEqual((claims["sub"], claims["role"]), ("Zoë", "guide"))
            self.assertAlmostEqual(claims["exp"], time.time() + 900, delta=PATIENCE)
        self.open("--ticket-key", "new", "--server-name", "west")
        self.assertEqual(self.web({"ticket": made[0]}).value("hello")["name"], "Zoë")

    def test_over_udp_both_sides_prove_the_signature_and_a_proof_serves_one_connection(self):
        self.open_with_key(grace=None)
        mine, first, second = ticket(), self.udp(), self.udp()
        kind, text = second.present(mine, first.proof(mine, b"client"))
        self.assertEqual((kind, text), (Udp.CLOSE, b"ticket the ticket is not signed with this server's key"))
        kind, welcome = first.present(mine)
        self.assertEqual((kind, welcome[:32]), (Udp.WELCOME, first.proof(mine, b"server")))
        self.assertEqual(struct.unpack("<II", welcome[32:40]), (1, 10000))
        kind, again = self.udp().present(welcome[40:].decode())
        self.assertEqual((kind, again[32:36]), (Udp.WELCOME, welcome[32:36]))

    def test_a_record_that_was_tampered_with_ends_the_connection(self):
        self.open()
        peer = self.udp()
        sealed = peer.sending.encrypt_with_ad(b"", b"\x01ann")
        peer.send_plain(sealed[:1] + bytes([sealed[1] ^ 1]) + sealed[2:])
        self.assertIsNone(peer.receive_plain())

    def test_a_stranger_gets_no_more_than_it_sent(self):
        self.open_with_key()
        with socket.socket(type=socket.SOCK_DGRAM) as stranger:
            stranger.settimeout(PATIENCE)
            stranger.connect(("127.0.0.1", self.port))

            def assert_only_answer_is_a_cookie():
                stranger.send(COOKIE_REQUEST)
                reply = stranger.recv(2000)
                self.assertEqual((len(reply), reply[:16]), (len(COOKIE_REQUEST), b"\xff\xffgait\x01\x01anything"))
                return reply

            reply = assert_only_answer_is_a_cookie()
            for datagram in CONNECT_WITHOUT_COOKIE, reply, b"", b"\0" * 1400, b"\xff" * 5000, COOKIE_REQUEST[:-1]:
                stranger.send(datagram)
                assert_only_answer_is_a_cookie()
            assert_only_answer_is_a_cookie()
            # With the cookie ENet does answer, so the request above was sound in all else.
            stranger.send(CONNECT_WITHOUT_COOKIE[:-4] + reply[16:][::-1])
            self.assertNotEqual(stranger.recv(2000)[:2], b"\xff\xff")

    def test_a_second_login_takes_the_player_over(self):
        self.open_with_key("--max-players", "1")
        first = self.web({"ticket": ticket()})
        pawn = first.expect("snapshot", lambda snapshot: snapshot["pawn"])["pawn"]
        waiting = ticket("bob")
        self.assert_refused({"ticket": waiting}, "its 1 players", "full")
        second = self.web({"ticket": ticket(role="guide")})
        self.assertEqual(first.expect("close")["reason"], "replaced")
        self.assertEqual(second.expect("snapshot")["pawn"], pawn)
        self.assertEqual(self.console.value("server.players()[1].claims.role"), "guide")
        self.assert_refused({"ticket": first.welcome["resume"]}, "logged in again", "timeout")
        self.console.ask("kick ann")
        self.web({"ticket": waiting})
        self.await_events("join ann", "rejoin ann", "leave ann kicked", "join bob")

    def test_data_and_used_tickets_outlive_a_restart(self):
        self.open_with_key("--state", "save")
        used = ticket()
        self.web({"ticket": used}).value("hello")
        self.assertEqual(self.server.stop(), 0)
        self.assertEqual(self.gait("run", "main.lua", "--ticks", "1", "--state", "save").returncode, 0)
        self.open_with_key("--state", "save")
        self.assert_refused({"ticket": used}, "has been used")
        self.assertEqual(self.web({"ticket": ticket()}).value("hello")["visits"], 2)
        self.assertEqual(self.web({"ticket": ticket("bob")}).value("hello")["visits"], 1)

    def test_without_tickets_only_pages_of_this_machine_come_in(self):
        self.open()
        for headers, status in [
            ({"Origin": "http://localhost:5173"}, 101), ({"Origin": "http://127.0.0.1:8080"}, 101),
            ({"Origin": "https://site.example"}, 403), ({"Origin": "http://localhost.site.example"}, 403),
            ({"Origin": "null"}, 403), ({"Host": "site.example"}, 403),
        ]:
            self.assertEqual(self.web(headers=headers).status, status, headers)
        self.assert_refused({"ticket": ticket()}, "no --ticket-key")
        self.assert_refused({"name": "\x1b[2J"}, "control characters", "name")
        self.assert_refused(b"[]", "first message", "protocol")

    def test_tls(self):
        subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost "
                       "-addext subjectAltName=DNS:localhost -keyout tls.key -out tls.pem".split(),
                       cwd=self.folder, check=True, capture_output=True)
        self.open_with_key("--tls-cert", "tls.pem", "--tls-key", "tls.key")
        trust = ssl.create_default_context(cafile=self.folder / "tls.pem")
        peer = self.web({"ticket": ticket()}, tls=trust, headers={"Origin": "https://game.example"})
        self.assertEqual(peer.echo("x" * 50000), "x" * 50000)

    def test_mistaken_options_are_named(self):
        self.script("")
        self.write("short", "secret\n")
        for flags, words in [
            ("--players 0.0.0.0:0", "needs --ticket-key"), ("--players :0 --ticket-key short", "32 to 1024 bytes"),
            ("--players :0 --ticket-key none", "No such file"), ("--players :0 --tls-cert short", "go together"),
            ("--players :0 --tls-cert short --tls-key short", "in PEM"), ("--ticket-key short", "needs --players"),
            ("--players [::1]:0", "IPv4"),
        ]:
            result = self.gait("serve", "main.lua", "--console", ":0", *flags.split())
            self.assertEqual(result.returncode, 1, flags)
            self.assertIn(words, result.stderr)
