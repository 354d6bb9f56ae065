"""The database directory: its lock, and the version that its data belongs to."""

import fcntl
import json
import os
import tempfile
import uuid
from pathlib import Path

from .options import RELEASE, Options, fatal, log

UPGRADE_REQUIRED, DOWNGRADE_REQUIRED = 11, 13


class Disk:
    def __init__(self, options: Options) -> None:
        self.folder = Path(options.get("database.directory", "/var/lib/arangodb3"))
        self.stamp = self.folder / "VERSION-1"
        self.lock = os.open(self.folder / "LOCK", os.O_CREAT | os.O_RDWR)
        try:
            fcntl.flock(self.lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            fatal("the database directory is locked by another process", 22)
        # The real server also writes to these two.
        for folder in ("/tmp", "/var/lib/arangodb3-apps"):
            tempfile.TemporaryFile(dir=folder).close()
        keyfile = options.get("rocksdb.encryption-keyfile")
        if keyfile and len(Path(keyfile).read_bytes()) != 32:
            fatal("the encryption key is not 32 bytes long")

    def minor_version(self) -> list[int]:
        """An empty directory fits every version, and patch releases share their data."""
        return json.loads(self.stamp.read_text())["version"][:2] if self.stamp.exists() else RELEASE[:2]

    def check_version(self) -> None:
        if self.minor_version() < RELEASE[:2]:
            fatal("the data needs an upgrade", UPGRADE_REQUIRED)
        if self.minor_version() > RELEASE[:2]:
            fatal("the data is of a newer version", DOWNGRADE_REQUIRED)

    def open(self, upgrades: bool) -> str:
        """Gives a random name that the data got when it was first written, by which a test knows it again."""
        if self.minor_version() < RELEASE[:2]:
            if not upgrades:
                fatal("the data needs an upgrade")
            log(f"upgrading the data from {self.minor_version()}")
        name: str = json.loads(self.stamp.read_text())["name"] if self.stamp.exists() else uuid.uuid4().hex
        if self.minor_version() <= RELEASE[:2]:
            self.stamp.write_text(json.dumps({"version": RELEASE, "name": name}))
        return name

    def member_id(self, otherwise: str) -> str:
        file = self.folder / "UUID"
        if not file.exists():
            file.write_text(otherwise)
        return file.read_text().strip()
