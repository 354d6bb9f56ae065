"""Builds the three images: a real Elasticsearch under our own start scripts, the proxy's stand-in, and Python."""

import shutil
from pathlib import Path

from bed.images import cached, image, jdk, maven
from bed.programs import run

FILES = Path(__file__).parent / "image"
HOME = "/usr/share/elasticsearch"
PACKAGES = ["curl", "openssl", "python3"]
# As in OpenShift's image, `sh` is bash, and any user may write to these folders.
SETUP = """ln -sf bash /usr/bin/sh; useradd --uid 1000 elasticsearch
install -d -m 777 /elasticsearch /etc/elasticsearch"""
NEEDED_MODULES = {"reindex", "transport-netty4"}
PLUGIN = """name=openshift
description=A stand-in
classname=offprint.OpenShiftPlugin
version=0
elasticsearch.version=6.7.1
java.version=11
"""


def install_server(folder: Path) -> None:
    downloads, home, classes, tools = folder / "downloads", folder / "home", folder / "classes", jdk(11) / "bin"
    maven(FILES / "pom.xml", downloads, "-Dmdep.stripVersion")
    shutil.unpack_archive(downloads / "elasticsearch-oss.zip", downloads)
    next(downloads.glob("elasticsearch-6*")).rename(home)
    shutil.unpack_archive(downloads / "opendistro_security.zip", home / "plugins/opendistro_security")
    shutil.rmtree(downloads)
    for module in (home / "modules").iterdir():
        if module.name not in NEEDED_MODULES:
            shutil.rmtree(module)
    for program in (home / "bin").iterdir():
        program.chmod(0o755)

    plugin = home / "plugins/openshift"
    plugin.mkdir()
    (plugin / "plugin-descriptor.properties").write_text(PLUGIN)
    run(tools / "javac", "-cp", home / "lib/*", "-d", classes, *FILES.glob("java/*.java"))
    run(tools / "jar", "--create", "--file", plugin / "openshift.jar", "-C", classes, "offprint")
    run(tools / "jar", "--update", "--file", next(home.glob("lib/elasticsearch-6*.jar")), "-C", classes, "org")


def images(_: Path) -> dict[str, Path]:
    inputs: list[str | Path] = [FILES / "pom.xml", FILES / "java", PLUGIN, *sorted(NEEDED_MODULES)]
    server = cached("elasticsearch", inputs, install_server)
    variables = {
        "ES_HOME": HOME,
        "ES_PATH_CONF": "/etc/elasticsearch",
        "JAVA_HOME": "/opt/java/lib/jvm",
        "PATH": "/opt/java/lib/jvm/bin:/usr/local/bin:/usr/bin",
    }
    node = image(
        "elasticsearch",
        packages=PACKAGES,
        setup=SETUP,
        add=[
            (jdk(11), "/opt/java"),
            (server / "home", HOME),
            (FILES / "jvm.options", "/etc/elasticsearch/"),
            (FILES / "node", "/"),
        ],
        flags=[
            *(f"--env={name}={value}" for name, value in variables.items()),
            *("--user=1000", "--workdir=/opt/app-root/src", "--cmd=sh /opt/app-root/src/run.sh"),
        ],
    )
    # Like the real one, it names no user.
    proxy = image(
        "elasticsearch-proxy",
        packages=PACKAGES,
        setup=SETUP,
        add=[(FILES / "proxy.py", "/usr/bin/elasticsearch-proxy")],
        flags=["--entrypoint=/usr/bin/elasticsearch-proxy"],
    )
    return {
        "openshift-logging/elasticsearch6": node,
        "openshift-logging/elasticsearch-proxy": proxy,
        "openshift-logging/curator5": image("curator", packages=PACKAGES, setup=SETUP, flags=["--user=1001"]),
    }
