"""Asks a cluster of stand-ins through the real client, and writes to it from a pod."""

from dataclasses import dataclass

from bed.checks import expect, until
from bed.cluster import Cluster

LISTS = {"fe": "FRONTENDS", "be": "BACKENDS", "cn": "COMPUTE NODES"}
# It reads the password anew each time, and prints each number that was acknowledged.
WRITER = """for ((n = 0; ; n++)); do
  MYSQL_PWD=$(< /tmp/password) timeout 5 mysql -h "$1" -P 9030 -u root -e "INSERT INTO t VALUES ($n)" &> /dev/null &&
    echo $n
  sleep 0.3
done"""


@dataclass
class Database:
    cluster: Cluster
    name: str
    password: str = ""

    def sql(self, statement: str) -> str:
        """Gives the rows under their header, or the client's error."""
        login = f'MYSQL_PWD=$1 mysql -h {self.name}-fe-0.{self.name}-fe-search -P 9030 -u root -B -e "$2" 2>&1 || true'
        return self.cluster.exec(f"{self.name}-fe-0", "fe", "sh", "-c", login, "sql", self.password, statement)

    def nodes(self, role: str) -> list[dict[str, str]]:
        lines = [line.split("\t") for line in self.sql(f"SHOW {LISTS[role]}").splitlines() if "\t" in line]
        return sorted((dict(zip(lines[0], line, strict=True)) for line in lines[1:]), key=lambda row: row["IP"])

    def host(self, role: str, ordinal: int) -> str:
        return f"{self.name}-{role}-{ordinal}.{self.name}-{role}-search.{self.cluster.namespace}.svc.cluster.local"

    def expect_nodes(self, role: str, count: int) -> None:
        wanted = [(self.host(role, ordinal), "true") for ordinal in range(count)]
        claim = f"{self.name} lists just {count} {role}, each alive and under its pod's name"
        until(claim, lambda: [(row["IP"], row["Alive"]) for row in self.nodes(role)] == wanted, 60)

    def start_writing(self, copies: int) -> None:
        answer = self.sql(f'CREATE TABLE t (id INT) PROPERTIES ("replication_num" = "{copies}")')
        expect(not answer, f"the table has {copies} copies", answer)
        command = ["bash", "-c", WRITER, "writer", f"{self.name}-fe-service"]
        self.cluster.kubectl("run", "writer", "--image=starrocks/fe-ubuntu:3.5.7", "--command", "--", *command)
        self.cluster.kubectl("wait", "--for=condition=Ready", "pod/writer")
        self.use_password(self.password)
        until("writes to every tablet are acknowledged", lambda: len(self.acknowledged()) >= 8)

    def use_password(self, password: str) -> None:
        self.password = password
        self.cluster.exec("writer", "writer", "sh", "-c", "cat > /tmp/password", stdin=password)

    def acknowledged(self) -> set[str]:
        return {line for line in self.cluster.kubectl("logs", "writer").splitlines() if line.isdigit()}

    def lost(self) -> tuple[int, int]:
        """Gives how many acknowledged writes cannot be read, and how many there are."""
        acknowledged = self.acknowledged()
        return len(acknowledged - set(self.sql("SELECT id FROM t").split())), len(acknowledged)

    def expect_nothing_lost(self) -> None:
        before = len(self.acknowledged())
        until("writes go on", lambda: len(self.acknowledged()) >= before + 8, 60)
        lost, acknowledged = self.lost()
        expect(not lost, f"none of {acknowledged} acknowledged writes is lost", lost)
