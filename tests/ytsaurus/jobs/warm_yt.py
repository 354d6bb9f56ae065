"""Runs the real `yt` command without loading it each time, which is most of what a call costs.

`warm_yt.py serve SOCKET` loads it once, with this process's environment, and forks for each call.
`warm_yt.py call SOCKET ARGUMENT...` makes a call, with this process's streams and exit status.
"""

import importlib
import os
import socket
import sys


def serve(path: str) -> None:
    main = importlib.import_module("yt.cli.yt_binary").main
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.bind(path)
    listener.listen()
    print("ready", flush=True)
    while True:
        caller, _ = listener.accept()
        words, streams, _, _ = socket.recv_fds(caller, 1 << 17, 3)
        child = os.fork()
        if child == 0:
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
            sys.argv = ["yt", *map(os.fsdecode, words.split(b"\0"))]
            sys.exit(main())
        for stream in streams:
            os.close(stream)
        caller.send(bytes([os.waitpid(child, 0)[1] != 0]))
        caller.close()


def call(path: str, arguments: list[str]) -> int:
    server = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    server.connect(path)
    socket.send_fds(server, [b"\0".join(map(os.fsencode, arguments))], [0, 1, 2])
    return server.recv(1)[0]


if sys.argv[1] == "serve":
    serve(sys.argv[2])
else:
    sys.exit(call(sys.argv[2], sys.argv[3:]))
