#!/usr/bin/python3
"""A stand-in for the UI. It needs its three files, and `/user` asks the cluster whose token it holds."""

import json
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

APP = Path("/opt/app")
(CLUSTER,) = json.loads((APP / "clusters-config.json").read_text())["clusters"]
TOKEN = json.loads((APP / "secrets/yt-interface-secret.json").read_text())["oauthToken"]
(APP / "dist/server/configs/custom/common.js").read_text()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        body = b""
        if self.path == "/user":
            address = f"http://{CLUSTER['proxy']}/auth/whoami"
            request = urllib.request.Request(address, headers={"Authorization": f"OAuth {TOKEN}"})
            body = urllib.request.urlopen(request, timeout=20).read()
        self.send_response(200 if self.path in ("/readyz", "/user") else 404)
        self.end_headers()
        self.wfile.write(body)


ThreadingHTTPServer(("", 80), Handler).serve_forever()
