"""JSON-RPC 2.0 on the console."""

import math
import random
import struct

from harness import Case, Refused


def request(method, *params, **members):
    return {"jsonrpc": "2.0", "method": method, "params": params, **members}


class Rpc(Case):
    def test_results_are_typed(self):
        client = self.serve("", "--paused")
        self.assertEqual(client.exchange('{"jsonrpc":"2.0","id":1,"method":"eval","params":["return 1 + 1"]}'),
                         {"jsonrpc": "2.0", "id": 1, "result": [2]})
        self.assertEqual(client.call("eval", "nil, gait.vec(1, 2, 3), { a = { true } }, 0/0, 'é\\n\\255'"),
                         [None, [1, 2, 3], {"a": [True]}, None, "é\n\ufffd"])
        self.assertEqual(client.call("spawn", "a", 1, 2, 3)["position"], [1, 2, 3])
        self.assertEqual(client.call("spawn", name="b", position=[4, 5, 6])["id"], 2)
        self.assertEqual([pawn["name"] for pawn in client.call("list")], ["a", "b"])
        self.assertIs(client.call("set", "collide_pawns", False), False)
        self.assertEqual(client.exchange(request("eval", "print 'hi'", id="x"))["output"], ["hi"])

    def test_the_standard_errors(self):
        client = self.serve()
        for message, id_, code in [
            ("{nonsense", None, -32700), ("[" * 5000, None, -32700), ("[]", None, -32600), ("{}", None, -32600),
            ({"id": 1, "method": "list"}, 1, -32600), (request("list", id=[]), None, -32600),
            (request(1, id=2), 2, -32600), (request("lsit", id="a"), "a", -32601),
            (request("jump", id=None), None, -32602), (request("jump", "nobody", id=3), 3, -32602),
            (request("set", "radius", -1, id=4), 4, -32602), (request("eval", "error 'x'", id=5), 5, -32000),
            (request("eval", "t = {} t[1] = t return t", id=6), 6, -32000),
        ]:
            response = client.exchange(message)
            self.assertEqual((response["id"], response["error"]["code"]), (id_, code), message)
            self.assertNotIn("result", response)

    def test_batches_and_notifications(self):
        client = self.serve()
        client.send('{"jsonrpc":"2.0","method":"eval","params":["n = 1"]}\n[{"jsonrpc":"2.0","method":"nothing"}]')
        responses = client.exchange([request("eval", "n = n + 1"), 7, request("eval", "n", id=9)])
        self.assertEqual([response["id"] for response in responses], [None, 9])
        self.assertEqual((responses[0]["error"]["code"], responses[1]["result"]), (-32600, [2]))

    def test_doubles_are_exact(self):
        client = self.serve("server.command('echo', '', function(value) return value end)")
        dice = random.Random(1)
        numbers = [struct.unpack("d", dice.randbytes(8))[0] for _ in range(5000)]
        numbers += [dice.uniform(-1, 1) * 10 ** dice.randint(-7, 16) for _ in range(20000)]
        numbers += [math.nextafter(10.0 ** power, way) for power in range(-7, 17) for way in (0, math.inf)]
        numbers = [number for number in numbers if math.isfinite(number)] + [0.1, -0.0, 5e-324, 1e-5, 1e14]
        self.assertEqual([number.hex() for number in client.call("echo", numbers)], [each.hex() for each in numbers])
        self.assertEqual([client.call("echo", whole) for whole in (2 ** 63 - 1, 10 ** 20)], [2 ** 63 - 1, 1e20])

    def test_a_huge_integer_changes_no_other_number_and_no_id(self):
        client = self.serve("server.command('echo', '', function(...) return { ... } end)")
        values = [2 ** 63 - 1, -2 ** 63, '" 99999999999999999999 \\', 0.1]
        responses = client.exchange([request("echo", 2 ** 63, -10 ** 30, *values, id=id_)
                                     for id_ in (2 ** 53 + 1, 10 ** 20 + 1, 1e30)])
        self.assertEqual(repr([response["id"] for response in responses]), repr([2 ** 53 + 1, 10 ** 20 + 1, 1e30]))
        self.assertEqual(repr(responses[0]["result"]), repr([2.0 ** 63, -1e30, *values]))

    def test_step_sets_inputs_and_returns_what_watch_all_pushes(self):
        client = self.serve("world:spawn { name = 'a' } world:spawn { position = { 500, 0, 0 } }", "--paused")
        client.call("step", 5)
        client.call("watch", "all")
        frame = client.call("step", ticks=1, inputs=[{"pawn": "a", "move": [1, 0], "yaw": 90, "crouch": True},
                                                     {"pawn": 2, "jump": True}])
        self.assertEqual(client.pushed, [{"jsonrpc": "2.0", "method": "tick", "params": frame}])
        first, second = frame["pawns"]
        self.assertEqual((frame["tick"], first["id"], first["yaw"], second["mode"]), (6, 1, 90, "falling"))
        self.assertGreater(first["velocity"][1], 0)
        self.assertEqual(first["position"], client.value("world:pawn(1).position"))
        self.assertTrue(client.value("world:pawn(1).crouched"))
        self.assertIn({"type": "jump", "tick": 6, "pawn": 2}, frame["events"])
        self.assertIn("land", [event["type"] for event in client.call("step", {"ticks": 100})["events"]])

    def test_a_step_with_one_bad_input_changes_nothing(self):
        client = self.serve("world:spawn {}", "--paused")
        before = client.value("world:hash()")
        for bad in {"pawn": 9}, {"pawn": 1, "move": [1]}, {"pawn": 1, "jmup": True}, {"pawn": 1, "yaw": 1e300}, {}, 1:
            with self.assertRaises(Refused) as caught:
                client.call("step", inputs=[{"pawn": 1, "move": [1, 0]}, bad])
            self.assertEqual(caught.exception.code, -32602)
        self.assertEqual(client.value("world:hash()"), before)
