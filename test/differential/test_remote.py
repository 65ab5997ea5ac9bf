"""Back ends and partial merges run over ssh, on an sshd of the test's own that listens on loopback."""

import os
import re
import socket
import subprocess
import time
import unittest
from pathlib import Path

from harness import ROOT, DifferentialTest, llvm, ours, run

SERVER = """ListenAddress 127.0.0.1:{port}
HostKey {folder}/host
AuthorizedKeysFile {folder}/client.pub
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
DisableForwarding yes
PermitUserRC no
SetEnv HOME={folder}/remote PATH={programs}:/usr/bin:/bin
"""
CLIENT = """Host *
HostName 127.0.0.1
Port {port}
IdentityFile {folder}/client
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile {folder}/known_hosts
GlobalKnownHostsFile none
StrictHostKeyChecking yes
BatchMode yes
KexAlgorithms curve25519-sha256
"""


class RemoteTest(DifferentialTest):
    def start_server(self) -> None:
        """`self.options` then send GNU parallel's jobs to the folder `remote`, and `self.local` is another."""
        self.local, self.remote = self.scratch / "local", self.scratch / "remote"
        self.local.mkdir()
        self.remote.mkdir()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        for key in ("host", "client"):
            run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.scratch / key)
        self.write("known_hosts", f"[127.0.0.1]:{port} {(self.scratch / 'host.pub').read_text()}")
        settings = {"port": port, "folder": self.scratch, "programs": ours("profdata").parent}
        client = self.write("ssh_config", CLIENT.format(**settings))
        if os.geteuid() == 0:  # Only then does sshd confine itself, always to this folder.
            Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
        self.log = self.write("sshd.log", "")
        configuration = self.write("sshd_config", SERVER.format(**settings))
        server = subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", configuration, "-E", self.log])
        self.addCleanup(server.wait)
        self.addCleanup(server.terminate)
        while "Server listening" not in self.log.read_text():
            self.assertIsNone(server.poll(), self.log.read_text())
            time.sleep(0.02)
        self.options = ["--sshloginfile", str(self.write("machines.txt", f"2/ssh -F {client} 127.0.0.1\n"))]
        self.options += ["--workdir", str(self.remote)]
        self.environment = {"HOME": str(self.scratch), "PATH": f"{settings['programs']}:{os.environ['PATH']}"}

    def test_back_ends(self) -> None:
        self.start_server()
        (self.local / "main.c").write_text('int printf(const char *, ...), f(int); int main() { printf("%d", f(1)); }')
        (self.local / "f.c").write_text("int f(int x) { return x + 41; }")
        run(llvm("clang"), "-O2", "-flto=thin", "-c", "main.c", "f.c", cwd=self.local)
        run(llvm("llvm-ar"), "rc", "libf.a", "f.o", cwd=self.local)
        compiler = self.write("clang", f'#!/bin/sh\npwd >>{self.scratch}/places\nexec {llvm("clang")} "$@"\n')
        compiler.chmod(0o755)
        link = [ours("lto"), "link", llvm("clang"), "-flto=thin", "-fuse-ld=lld", "main.o", "libf.a", "-o", "app"]
        link += [f"-fthinlto-distributor={ROOT}/scripts/parallel-distributor"]
        link += [f"-Xthinlto-distributor={word}" for word in self.options]
        run(*link, f"-Wl,--thinlto-remote-compiler={compiler}", cwd=self.local, env=self.environment)
        self.assertEqual(run(self.local / "app").stdout, "42")
        places = (self.scratch / "places").read_text().split()
        self.assertEqual([Path(place).parent for place in places], [self.remote] * 2)
        self.assertIn("Accepted publickey", self.log.read_text())

    def test_sharded_merge(self) -> None:
        self.start_server()
        (self.local / "profiles").mkdir()
        for shard in (1, 2):
            (self.local / f"profiles/shard{shard}").write_text(f":ir\nf\n7\n1\n{shard}\n\nonly{shard}\n7\n1\n5\n")
        page = (ROOT / "docs" / "pgo-profdata.md").read_text()
        recipe = re.findall(r"^```sh\n(parallel .*?)^```", page, re.M | re.S)[0]
        recipe = recipe.replace("--sshloginfile machines.txt", " ".join(self.options))
        run("bash", "-euc", recipe, cwd=self.local, env=self.environment)
        merge = [llvm("llvm-profdata"), "merge", "--text", "-o", "-"]
        expected = run(*merge, "profiles/shard1", "profiles/shard2", cwd=self.local).stdout
        self.assertEqual(run(*merge, "program.profdata", cwd=self.local).stdout, expected)
        self.assertIn("Accepted publickey", self.log.read_text())


if __name__ == "__main__":
    unittest.main()
