"""Who may serve a zone, and how a server gets into NATS."""

import signal
import subprocess
import threading

import cluster
import credentials
from cluster import freeze, harness


class Joining(cluster.Case):
    def refusal(self, *flags):
        result = self.gait("serve", "main.lua", "--console", "127.0.0.1:0", *flags)
        self.assertEqual(result.returncode, 1, result.stderr)
        return result.stderr

    def test_wrong_options_and_saves_are_refused(self):
        (west,) = self.zones(names=("west",))
        nats = ("--nats", self.nats.url)
        self.assertIn("needs --nats", self.refusal("--zone", "west"))
        self.assertIn("needs --zone", self.refusal(*nats))
        self.assertIn("a zone's name is", self.refusal(*nats, "--zone", "a.b"))
        self.assertIn("already has a server", self.refusal(*nats, "--zone", "west"))
        self.assertEqual(west.server.stop(), 0)
        self.assertIn("saved game of the zone 'west'", self.refusal(*nats, "--zone", "east", "--state", "west.save"))
        self.nats.kill()
        self.assertIn("--nats: cannot connect", self.refusal(*nats, "--zone", "west"))

    def test_a_zone_may_start_a_moment_before_nats(self):
        self.start_nats()
        self.nats.kill()
        latecomer = threading.Timer(0.5, self.nats.start)
        latecomer.start()
        self.addCleanup(latecomer.join)
        self.zones(names=("west",))

    def test_a_frozen_server_that_was_replaced_stops(self):
        west, east = self.zones()
        west.ask('claim { name = "ann", position = { 500, 0, 0 } }')
        east.await_names("ann")
        freeze(east.process)
        second = self.start("main.lua", "--nats", self.nats.url, "--zone", "east").connect()
        self.assertEqual(second.value("world:pawn 'ann'.name"), "ann")
        east.process.send_signal(signal.SIGCONT)
        self.assertEqual(east.process.wait(harness.PATIENCE), 1)
        self.assertIn("another server has taken the zone east", east.server.log)

    def test_a_password_and_tls_with_a_certificate_on_both_sides(self):
        for name in "own", "other":
            subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                            "-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost",
                            "-keyout", f"{name}.key", "-out", f"{name}.pem"],
                           cwd=self.folder, check=True, capture_output=True)
        pem, key = self.folder / "own.pem", self.folder / "own.key"
        self.start_nats("--user", "gait", "--pass", "sesame", "--tlsverify", "--tlscert", pem, "--tlskey", key,
                        "--tlscacert", pem)

        def flags(password="sesame", authority="own.pem", host="localhost"):
            return ("--nats", f"tls://gait:{password}@{host}:{self.nats.port}", "--nats-ca", authority,
                    "--nats-cert", "own.pem", "--nats-key", "own.key")

        west, east = self.zones(flags=flags())
        west.ask('claim { name = "ann", position = { 500, 0, 0 } }')
        east.await_names("ann")
        for wrong in flags(password="barley"), flags(authority="other.pem"), flags(host="127.0.0.1"):
            message = self.refusal(*wrong, "--zone", "north")
            self.assertIn("--nats: cannot connect", message)
            self.assertNotRegex(message, "sesame|barley")

    def test_a_credentials_file(self):
        operator, account, user, stranger = (credentials.Key(kind) for kind in "OAUA")
        self.start_nats("-c", self.write("nats.conf", credentials.configuration(operator, account)))
        self.write("own.creds", credentials.file_of(user, account))
        self.write("other.creds", credentials.file_of(user, stranger))
        west, east = self.zones(flags=("--nats-creds", "own.creds"))
        west.ask('claim { name = "ann", position = { 500, 0, 0 } }')
        east.await_names("ann")
        for wrong in (), ("--nats-creds", "other.creds"):
            self.assertIn("--nats: cannot connect", self.refusal("--nats", self.nats.url, "--zone", "north", *wrong))
