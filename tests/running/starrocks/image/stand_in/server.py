"""A stand-in for FE, BE and CN.

Each answers health checks, and notes its starts and clean stops on its data volume. BE keeps the rows of its tablets
there. There is no election: the first FE has the catalog whoever is said to lead, and the others pass their
connections on to it.
"""

import argparse
import os
import re
import select
import signal
import socket
import threading
import time
from pathlib import Path

from .catalog import Catalog
from .wire import answering, call, listen, talk_mysql

# On the first FE this file is empty. On the others it holds the name of the first, and their own ID.
ROLE = Path("meta/image/ROLE")
EDIT_LOG_PORT = 9010


def pass_on(client: socket.socket, first: tuple[str, int]) -> None:
    with socket.create_connection(first, timeout=5) as server:
        while True:
            source = select.select([client, server], [], [])[0][0]
            if not (data := source.recv(65536)):
                return
            (server if source is client else client).sendall(data)


def answer_health(client: socket.socket) -> None:
    status = b"200 OK" if client.recv(65536).startswith(b"GET /api/health ") else b"404 Not Found"
    client.sendall(b"HTTP/1.0 " + status + b"\r\nContent-Length: 0\r\n\r\n")


def answer_as_backend(tablet: int | None = None, add: int | None = None, replace: list[int] | None = None) -> list[int]:
    if tablet is None:
        return []
    with Path(f"storage/tablet-{tablet}").open("a+" if replace is None else "w+") as rows:
        rows.writelines(f"{row}\n" for row in (replace or [] if add is None else [add]))
        rows.seek(0)
        return [int(row) for row in rows]


def exit_if_dropped(first: str, me: str, known_as: int) -> None:
    ids = call(f"{first}:{EDIT_LOG_PORT}")
    if ids is not None and ids.get(me) != known_as:
        print("current node is not added to the cluster, will exit", flush=True)
        os._exit(255)


def start_frontend(helper: str, query_port: int, is_shared_data: bool) -> None:
    me = f"{socket.getfqdn()}:{EDIT_LOG_PORT}"
    if not ROLE.exists():
        ROLE.parent.mkdir(exist_ok=True)
        # The helper may be any FE, and the first has the same domain.
        first = re.sub(r"-\d+\.", "-0.", helper.partition(":")[0], count=1)
        ROLE.write_text(first and f"{first} {call(f'{first}:{EDIT_LOG_PORT}')[me]}")
    if not ROLE.read_text():
        catalog = Catalog(me, is_shared_data)
        listen(EDIT_LOG_PORT, answering(lambda: dict(catalog.state.ids)))
        return listen(query_port, lambda client: talk_mysql(client, catalog.state.password, catalog.execute))
    first, known_as = ROLE.read_text().split()

    def follow() -> None:
        while True:
            time.sleep(2)
            exit_if_dropped(first, me, int(known_as))

    exit_if_dropped(first, me, int(known_as))
    threading.Thread(target=follow, daemon=True).start()
    listen(EDIT_LOG_PORT, answering(dict))
    listen(query_port, lambda client: pass_on(client, (first, query_port)))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("role")
    parser.add_argument("--helper", default="")
    args, _ = parser.parse_known_args()
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    conf = dict(re.findall(r"^(\w+) *= *(\w+)$", Path(f"conf/{args.role}.conf").read_text(), re.MULTILINE))
    Path("log", f"{args.role}.log").touch()
    with Path("meta" if args.role == "fe" else "storage", "history").open("a", buffering=1) as history:
        history.write(f"started as {os.getuid()}\n")
        if args.role == "fe":
            start_frontend(args.helper, int(conf.get("query_port", 9030)), conf.get("run_mode") == "shared_data")
            listen(int(conf.get("http_port", 8030)), answer_health)
        else:
            listen(int(conf.get("heartbeat_service_port", 9050)), answering(answer_as_backend))
            listen(int(conf.get("webserver_port", 8040)), answer_health)
        signal.sigwait([signal.SIGTERM])
        history.write("stopped\n")


if __name__ == "__main__":
    main()
