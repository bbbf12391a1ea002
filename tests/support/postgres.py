import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg

from support.programs import free_port, program
from support.waiting import wait_for


def postgres_program(name):
    """Debian keeps the server's programs off the PATH."""
    found = Path("/usr/lib/postgresql").glob(f"*/bin/{name}")
    return max(found, key=lambda path: float(path.parts[-3]), default=None) or program(name)


class Postgres:
    """A server of its own. `admin` needs no password, and every other role does."""

    def __init__(self, *, durable=False):
        self.port = free_port()
        self._durable = durable
        # PostgreSQL refuses to run as root, and nobody else can enter root's tmp_path.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._databases = 0

    def url(self, database="postgres", user="admin"):
        return f"postgresql://{user}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        self._databases += 1
        query(self.url(), f"CREATE DATABASE test{self._databases}")
        return self.url(f"test{self._databases}")

    def start(self):
        settings = f"port={self.port} listen_addresses=127.0.0.1 unix_socket_directories="
        options = [f"--{each}" for each in (*settings.split(), f"fsync={self._durable}")]
        self.process = self._run("postgres", *options)
        wait_for(self._accepts)

    def stop(self):
        """As in a crash: the next start recovers from the log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def __enter__(self):
        postgres_program("initdb")
        self._folder = Path(tempfile.mkdtemp(prefix="postgres"))
        if self._user:
            shutil.chown(self._folder, self._user)
        options = ("--username=admin", "--no-sync", "--encoding=UTF8", "--no-locale")
        assert self._run("initdb", *options).wait() == 0
        rules = "host all admin 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        (self._folder / "pg_hba.conf").write_text(rules)
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def _run(self, name, *arguments):
        command = [postgres_program(name), "-D", self._folder, *arguments]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(command, user=self._user, cwd=self._folder, **quiet)

    def _accepts(self):
        with suppress(psycopg.OperationalError):
            return query(self.url(), "SELECT 1")


def query(url, statement, *values):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else None
