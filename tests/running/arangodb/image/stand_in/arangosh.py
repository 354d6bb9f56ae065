"""arangosh: runs the JavaScript in a real engine, and makes the requests that it asks for."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from .options import Options, fatal, log
from .wire import call

KNOWN = """
    javascript.execute-string log.level quiet server.authentication server.connection-timeout server.endpoint
    server.jwt-secret-keyfile server.request-timeout
""".split()


class Shell:
    def __init__(self, options: Options) -> None:
        self.options, self.secret, self.endpoint = options, options.jwt_secret(), options.get("server.endpoint")
        if not self.secret and options.is_on("server.authentication", "true"):
            fatal("it asks for a password, and there is no terminal")

    def reconnect(self, endpoint: str, more: list[Any]) -> bool:
        """As in the newest client, a password with no JWT secret after it drops the secret of the command line."""
        if len(more) > 3:
            self.secret = more[3].encode()
        elif len(more) > 1:
            self.secret = b""
        elif not self.secret:
            fatal("it asks for a password, and there is no terminal")
        self.endpoint = endpoint
        seconds = float(self.options.get("server.connection-timeout", "5"))
        status, reply = call(endpoint, self.secret, "GET", "/_api/version", seconds=seconds)
        if status != 200:
            raise ConnectionError(reply["errorMessage"] if status else reply)
        return True

    def request(self, endpoint: str, method: str, path: str, body: str) -> object:
        seconds = float(self.options.get("server.request-timeout", "1200"))
        status, reply = call(endpoint, self.secret, method, path, json.loads(body), seconds)
        if not status:
            raise ConnectionError("not connected")
        return {"code": status, "error": False} if reply is None else reply

    def answer(self, words: list[Any]) -> object:
        match words:
            case ["script"]:
                return self.options.get("javascript.execute-string")
            case ["print", text]:
                log(text)
                return None
            case ["sha256", text]:
                return hashlib.sha256(text.encode()).hexdigest()
            case ["reconnect", endpoint, "_system", *more]:
                return self.reconnect(endpoint, more)
            case ["endpoint"]:
                return self.endpoint
            case ["request", endpoint, method, path, body]:
                return self.request(endpoint, method, path, body)
        fatal(f"the stand-in has no {words[0]} with these arguments")


def main() -> None:
    shell = Shell(Options(KNOWN))
    command = ["qjs", "--std", str(Path(__file__).with_suffix(".js"))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as engine:
        assert engine.stdout
        for line in engine.stdout:
            try:
                reply = ["", shell.answer(json.loads(line))]
            except ConnectionError as error:
                reply = [str(error), None]
            print(json.dumps(reply), file=engine.stdin, flush=True)
    sys.exit(engine.returncode)
