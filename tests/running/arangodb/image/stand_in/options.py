"""The command line, and what the image says of its release."""

import os
import sys
from collections.abc import Collection
from pathlib import Path
from typing import NoReturn

VERSION = os.environ["ARANGO_VERSION"]
RELEASE = [int(number) for number in VERSION.split(".")]
IS_ENTERPRISE = os.environ["STAND_IN_EDITION"] == "enterprise"


def log(text: str) -> None:
    print(text, flush=True)


def fatal(text: str, status: int = 1) -> NoReturn:
    log(f"FATAL {text}")
    os._exit(status)


class Options:
    def __init__(self, known: Collection[str]) -> None:
        self.values: dict[str, list[str]] = {}
        for word in sys.argv[1:]:
            name, has_value, value = word.removeprefix("--").partition("=")
            if name not in known:
                fatal(f"unknown option `{word}`", 3)
            self.values.setdefault(name, []).append(value if has_value else "true")

    def all(self, name: str) -> list[str]:
        return self.values.get(name, [])

    def get(self, name: str, default: str = "") -> str:
        return self.values.get(name, [default])[-1]

    def is_on(self, name: str, default: str = "false") -> bool:
        return self.get(name, default) == "true"

    def jwt_secret(self) -> bytes:
        """Gives the secret that signs tokens, or nothing. In a folder, that is the first file by name."""
        if folder := self.get("server.jwt-secret-folder"):
            files = sorted(file for file in Path(folder).iterdir() if not file.name.startswith("."))
            return files[0].read_bytes().strip()
        keyfile = self.get("server.jwt-secret-keyfile")
        return Path(keyfile).read_bytes().strip() if keyfile else b""
