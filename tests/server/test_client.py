"""`gait console`: from a command line, from a pipe and at a terminal."""

import os
import pty
import select
import stat
import subprocess

from harness import GAIT, PATIENCE, Case, environment


class Scripted(Case):
    def console(self, *words, **options):
        done = self.gait("console", f"127.0.0.1:{self.server.port()}", *words, **options)
        return done.returncode, done.stdout, done.stderr

    def test_one_command_exits_by_its_status(self):
        self.serve()
        self.assertEqual(self.console("-c", "get max_speed"), (0, "584\n", ""))
        self.assertEqual(self.console("-c", "error('boom', 0)"), (1, "", "error: boom\n"))
        self.assertEqual(self.console("-c", "if true then")[0], 1)
        self.assertEqual(self.console("-c", '{"jsonrpc":"2.0","id":1,"method":"nothing"}')[0], 1)
        self.assertEqual(self.console("-c", '{"jsonrpc":"2.0","method":"list"}'), (0, "", ""))
        self.assertEqual(self.console("-c", "shutdown"), (0, "", ""))

    def test_lines_from_a_pipe(self):
        self.serve()
        lines = "\ufeffspawn a\r\n\r\nfor i = 1, 2 do\r\nprint(i) end\r\nlist = 3\neval list"
        self.assertEqual(self.console(input=lines), (0, "a (id 1)\n1\n2\n3\n", ""))

    def test_the_token_is_given_for_the_user(self):
        self.serve(env={"GAIT_TOKEN": "secret"})
        self.write("token", "secret\n")
        self.assertEqual(self.console("-c", "1", "--token-file", "token"), (0, "1\n", ""))
        self.assertEqual(self.console("-c", "1", env={"GAIT_TOKEN": "secret"}), (0, "1\n", ""))
        self.assertEqual(self.console("-c", "1", env={"GAIT_TOKEN": "guess"}), (1, "", "gait: wrong token\n"))
        self.assertEqual(self.console("-c", "1")[0], 1)


class AtATerminal(Case):
    def open_terminal(self, **settings):
        self.terminal, its_end = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        self.console = subprocess.Popen(
            [GAIT, "console", f"127.0.0.1:{self.server.port()}"], stdin=its_end, stdout=its_end, stderr=its_end,
            env=environment(HOME=str(self.folder), TERM="xterm", **settings))
        self.addCleanup(self.console.wait)
        self.addCleanup(self.console.kill)
        os.close(its_end)
        self.type("", "gait> ")

    def type(self, keys, *expected):
        os.write(self.terminal, keys.encode())
        screen = b""
        for text in expected:
            while text.encode() not in screen:
                self.assertTrue(select.select([self.terminal], [], [], PATIENCE)[0], f"no {text!r} in {screen!r}")
                screen += os.read(self.terminal, 4096)
            screen = screen.partition(text.encode())[2]

    def test_completion_history_and_pushed_lines(self):
        other = self.serve("world:spawn { name = 'héro' }")
        self.open_terminal()
        self.type("expl\th\tjump_sp\t\n", "in force", "930", "gait> ")
        self.type("world.tick_r\t + 1\n", "61", "gait> ")
        self.type("get max_\t", "max_fall_speed", "max_speed")
        self.type("sl\t\n", "45", "gait> ")
        self.type("watch log\n", "watch log", "gait> ")
        other.ask("server.log 'news'")
        self.type("", "news", "gait> ")
        self.type("\x04")
        self.assertEqual(self.console.wait(PATIENCE), 0)

        self.open_terminal()
        self.type("\x10\x10\n", "45", "gait> ")
        self.server.stop()
        self.type("", "closed the connection")

    def test_two_consoles_add_to_one_history(self):
        self.serve()
        history = self.write("history", "")
        history.chmod(0o664)
        terminals = []
        for _ in range(2):
            self.open_terminal(GAIT_HISTORY=str(history))
            terminals.append(self.terminal)
        for self.terminal, line, reply in zip(terminals * 2, ["40 + 1", "'é\\65' .. 'z'", "40 + 3"], ["41", "éAz", "43"]):
            self.type(line + "\n", reply, "gait> ")
        self.assertEqual(stat.S_IMODE(history.stat().st_mode), 0o664)
        self.open_terminal(GAIT_HISTORY=str(history))
        for reply in "41", "éAz":
            self.type("\x10\x10\x10\n", reply, "gait> ")

    def test_a_history_that_is_no_file_is_left_alone(self):
        self.serve()
        pipe = self.folder / "pipe"
        os.mkfifo(pipe, 0o644)
        before = pipe.stat()
        self.open_terminal(GAIT_HISTORY=str(pipe))
        self.type("40 + 1\n", "41", "gait> ")
        self.assertEqual(pipe.stat().st_mode, before.st_mode)
