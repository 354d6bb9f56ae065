"""arangosh: runs the JavaScript in a real engine, and then makes the requests that it asked for."""

import json
import os
import subprocess

from .options import Options, fatal
from .wire import call

KNOWN = ["server.endpoint", "server.authentication", "server.jwt-secret-keyfile", "javascript.execute-string"]

# As in the real client, the second argument is an object, and a bare `true` forces nothing.
GLOBALS = """
function require(name) {
  if (name !== "internal") throw new Error("no module " + name);
  return {env: ENVIRONMENT};
}
var db = {_setLicense: function (key, settings) {
  if (typeof key !== "string") throw new TypeError("the licence is no string");
  print(JSON.stringify(["PUT", "/_admin/license" + (Object(settings).force ? "?force=true" : ""), key]));
}};
"""


def main() -> None:
    options = Options(KNOWN)
    secret = options.jwt_secret()
    if not secret and options.is_on("server.authentication", "true"):
        fatal("it asks for a password, and there is no terminal")
    script = f"var ENVIRONMENT = {json.dumps(dict(os.environ))};{GLOBALS}{options.get('javascript.execute-string')}"
    run = subprocess.run(["duk", "--run-stdin"], input=script, stdout=subprocess.PIPE, text=True)
    if run.returncode:
        fatal("the script threw")
    for line in run.stdout.splitlines():
        method, path, body = json.loads(line)
        status, reply = call(options.get("server.endpoint"), secret, method, path, body)
        if not 200 <= status < 300:
            fatal(f"{method} {path} gave {status}: {reply}")
