"""Parsing, help, suggestions, the man page and completion, for every command."""

import os
import pty
import re
import shlex
import subprocess
import unittest

from tool import SOURCE, ToolTest


class Usage(ToolTest):
    def helps(self):
        names = re.findall(r"^  (\w+)  ", self.berth("--help").stdout, re.M)
        self.assertIn("memory", names)
        return {name: self.berth(name, "--help").stdout for name in names}

    def test_every_command_and_option_is_explained_everywhere(self):
        manual = self.berth("man").stdout.replace("\\-", "-")
        zsh = self.berth("completion", "zsh").stdout
        page = (SOURCE / "docs/cli.md").read_text()
        for name, text in self.helps().items():
            with self.subTest(name):
                self.assertIn(f".SS \\&berth {name}", manual)
                self.assertIn(f"`berth {name}", page)
                options = re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.M)
                for option in options:
                    self.assertIn(option, manual)
                    self.assertIn(f"'*{option}", zsh)
                examples = re.findall(rf"berth {name}\b([^|>)\n]*)", text.split("Examples:")[1])
                self.assertTrue(examples)
                for word in shlex.split(" ".join(examples)):
                    if word.startswith("--"):
                        self.assertIn(word.split("=")[0], options)

    def test_wrong_usage_says_what_was_meant(self):
        cases = {
            "": "missing COMMAND",
            "memroy": "did you mean 'memory'?",
            "frobnicate": "lists them",
            "memory --wacth": "did you mean '--watch'?",
            "memory -json": "did you mean '--json'?",
            "memory --avail=1": "did you mean '--available'?",
            "memory --zzz": "unknown option '--zzz'\n",
            "memory --json=1": "takes no value",
            "memory --total": "needs a value",
            "memory --total --json": "needs a value",
            "memory --total lots": "a size such as",
            "memory --total 15E": "at most",
            "memory --total 1G": "go together",
            "memory -- --help": "unexpected argument '--help'",
            "completion": "missing SHELL",
            "completion \033[2J": "not '?[2J'",
        }
        for line, message in cases.items():
            with self.subTest(line):
                result = self.berth(*line.split(), status=2)
                self.assertIn(message, result.stderr)
                self.assertEqual(result.stdout, "")

    def test_bash_completes_commands_and_options(self):
        script = self.berth("completion", "bash").stdout
        script += 'COMP_WORDS=(berth "$@"); COMP_CWORD=$#; _berth; echo "${COMPREPLY[*]}"'
        cases = {("me",): "memory", ("memory", "--p"): "--process --pressure", ("memory", "a"): ""}
        for words, offers in cases.items():
            printed = subprocess.check_output(["bash", "-c", script, "bash", *words], text=True)
            self.assertEqual(printed.strip(), offers)

    def test_colour_is_only_for_a_terminal(self):
        def on_terminal(**env):
            ours, theirs = pty.openpty()
            self.addCleanup(os.close, ours)
            self.addCleanup(os.close, theirs)
            self.berth("memory", stdout=theirs, env={"TERM": "xterm", "NO_COLOR": "", **env})
            return os.read(ours, 4096)

        self.assertIn(b"\033[1m", on_terminal())
        self.assertNotIn(b"\033", on_terminal(NO_COLOR="1"))
        self.assertNotIn("\033", self.berth("memory").stdout)

    def test_a_full_standard_output_is_an_error(self):
        with open("/dev/full", "w") as full:
            self.assertIn("standard output", self.berth("memory", stdout=full, status=3).stderr)


if __name__ == "__main__":
    unittest.main()
