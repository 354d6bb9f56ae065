"""Stand-ins for the official images: DolphinScheduler 3.1.1 and ZooKeeper from Maven Central, and Debian's PostgreSQL.

They hold the real programs, laid out and started as the official images do, with scripts and configs of our own.
"""

import shutil
import zipfile
from pathlib import Path

from bed.images import cached, image, jdk, maven

VERSION = "3.1.1"
FILES = Path(__file__).parent / "image"
HOME = "/opt/dolphinscheduler"

# All the images share one base, which has what any of them needs.
PACKAGES = ["postgresql", "sudo"]

# Small heaps and quick starts, and no server that gives up or refuses work because the machine is busy.
SMALL_JAVA = "-Xmx400m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xverify:none -Duser.timezone=UTC"
BUSY_MACHINE = [
    f"JAVA_OPTS={SMALL_JAVA}",
    "REGISTRY_ZOOKEEPER_BLOCK_UNTIL_CONNECTED=60s",
    "MASTER_MAX_CPU_LOAD_AVG=500",
    "WORKER_MAX_CPU_LOAD_AVG=500",
]

TASK_LOGS = "LOGGING_CONFIG=classpath:task-logs.xml"

# Each server's main class, and what Apache's image has in that server's own application.yaml.
SERVERS = {
    "master": ("server.master.MasterServer", ["SERVER_PORT=5679", TASK_LOGS]),
    "worker": ("server.worker.WorkerServer", ["SERVER_PORT=1235", TASK_LOGS]),
    "alert-server": ("alert.AlertServer", ["SERVER_PORT=50053"]),
    "api": (
        "api.ApiApplicationServer",
        ["SERVER_PORT=12345", "SERVER_SERVLET_CONTEXT_PATH=/dolphinscheduler", "SPRING_QUARTZ_AUTO_STARTUP=false"],
    ),
}


def gather_jars(folder: Path) -> None:
    maven(FILES / "maven/pom.xml", folder)
    (sources,) = folder.glob("tools/*-sources.jar")
    with zipfile.ZipFile(sources) as archive:
        archive.extractall(folder, [name for name in archive.namelist() if name.startswith("sql/")])
    sources.unlink()
    # Most jars are in several programs. As links they are stored and unpacked once.
    first: dict[str, Path] = {}
    for jar in sorted(folder.glob("*/*.jar")):
        if (original := first.setdefault(jar.name, jar)) != jar:
            jar.unlink()
            jar.hardlink_to(original)


def home(program: str, script: str) -> Path:
    """Gives a program's own folder, whose `libs` leads into the layer that all images share."""

    def lay_out(folder: Path) -> None:
        shutil.copytree(FILES / "conf", folder / "conf")
        (folder / "bin").mkdir()
        shutil.copy(FILES / "bin" / script, folder / "bin")
        (folder / "libs").symlink_to(f"/opt/jars/{program}")
        if program == "tools":
            (folder / "sql").symlink_to("/opt/jars")

    return cached(f"dolphinscheduler-home-{program}", [FILES / "conf", FILES / "bin" / script], lay_out)


def images(_program: Path) -> dict[str, Path]:
    java = jdk(8)
    jars = cached("dolphinscheduler-jars", [FILES / "maven"], gather_jars)

    def java_image(name: str, own: list[tuple[Path, str]], env: list[str], start: str) -> Path:
        variables = ["JAVA_HOME=/opt/java", "DOCKER=true", *BUSY_MACHINE, *env]
        flags = [start, f"--workdir={HOME}", *(f"--env={variable}" for variable in variables)]
        layers = [(java, "/opt/java"), (jars, "/opt/jars"), *own]
        return image(f"dolphinscheduler-{name}", add=layers, packages=PACKAGES, flags=flags)

    built = {}
    for name, (main, settings) in SERVERS.items():
        env = [f"MAIN_CLASS=org.apache.dolphinscheduler.{main}", f"SPRING_APPLICATION_NAME={name}", *settings]
        own = [(home(name, "start.sh"), HOME)]
        built[f"apache/dolphinscheduler-{name}"] = java_image(name, own, env, "--cmd=/bin/bash ./bin/start.sh")
    tools = [(home("tools", "upgrade-schema.sh"), f"{HOME}/tools")]
    built["apache/dolphinscheduler-tools"] = java_image("tools", tools, [], "--entrypoint=/bin/bash")

    server = "-Dzookeeper.admin.enableServer=false org.apache.zookeeper.server.ZooKeeperServerMain 2181 /data 2000"
    start = f"--cmd=/opt/java/bin/java {SMALL_JAVA} -cp /opt/jars/zookeeper/* {server}"
    built["zookeeper"] = java_image("zookeeper", [], [], start)
    script = [(FILES / "bin/postgres.sh", "/usr/local/bin/")]
    built["postgres"] = image("dolphinscheduler-postgres", add=script, packages=PACKAGES, flags=["--cmd=postgres.sh"])
    return built
