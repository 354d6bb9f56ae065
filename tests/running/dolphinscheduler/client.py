"""A client of DolphinScheduler's HTTP API, for 3.1 and 3.2. Each release ignores the parameters of the other."""

import json
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from bed.checks import Failed
from bed.cluster import Json

USER, PASSWORD, TENANT = "admin", "dolphinscheduler123", "tester"


def unique(word: str) -> str:
    return f"{word}-{uuid.uuid4().hex[:8]}"


@dataclass(frozen=True)
class Workflow:
    """A workflow of one task, which has the same name."""

    name: str
    code: int


class Client:
    """Logs in, and makes the tenant and the project if they are not there yet."""

    def __init__(self, address: str, version: str, user: str = TENANT) -> None:
        self.tenant = user
        self.url = f"http://{address}/dolphinscheduler"
        self.is_3_1 = version.startswith("3.1.")
        self.session = ""
        self.session = self.post("login", userName=USER, userPassword=PASSWORD)["sessionId"]
        if not any(tenant["tenantCode"] == self.tenant for tenant in self.get("tenants/list")):
            tenant = self.post("tenants", tenantCode=self.tenant, queueId=1)["id"]
            account = {"userName": USER, "userPassword": "", "email": "admin@example.com", "state": 1}
            self.post("users/update", id=1, tenantId=tenant, **account)
            self.post("projects", projectName="tests", description="")
        self.project = f"projects/{self.get('projects/list')[0]['code']}"
        # The server loads its task plugins after it opens its port. This fails until it has.
        self.shell("true")

    def send(self, path: str, body: bytes | None, kind: str = "application/x-www-form-urlencoded") -> bytes:
        request = Request(f"{self.url}/{path}", body, {"sessionId": self.session, "Content-Type": kind})
        # On a busy machine the node port refuses a connection now and then. Nothing has been sent by then.
        for _ in range(3):
            try:
                with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
                    return bytes(response.read())
            except URLError as error:
                if not isinstance(error.reason, ConnectionRefusedError):
                    raise
            time.sleep(1)
        raise Failed(f"{self.url} refuses connections")

    @staticmethod
    def data(path: str, answer: bytes) -> Any:
        result = json.loads(answer)
        if result["code"] != 0:
            raise Failed(f"the API refused {path}: {result['msg']}")
        return result["data"]

    def get(self, path: str, **query: object) -> Any:
        return self.data(path, self.send(f"{path}?{urlencode(query)}", None))

    def post(self, path: str, **form: object) -> Any:
        return self.data(path, self.send(path, urlencode(form).encode()))

    def workers(self) -> dict[str, str]:
        """The workers in the registry: each pod's name, and when its server started."""
        found = self.get("monitor/workers" if self.is_3_1 else "monitor/WORKER")
        return {worker["host"].split(".")[0]: worker["createTime"] for worker in found}

    def upload(self, name: str, text: str) -> None:
        fields = {"type": "FILE", "name": name, "pid": "-1", "currentDir": "/", "description": ""}
        parts = [f'name="{key}"\r\n\r\n{value}' for key, value in fields.items()]
        parts.append(f'name="file"; filename="{name}"\r\n\r\n{text}')
        body = "".join(f"--part\r\nContent-Disposition: form-data; {part}\r\n" for part in parts) + "--part--\r\n"
        self.data("resources", self.send("resources", body.encode(), "multipart/form-data; boundary=part"))

    def file(self, name: str) -> Json:
        """Gives what a task names an uploaded file by."""
        for file in self.get("resources/list", type="FILE", fullName=""):
            if file["fullName"].endswith(f"/{name}") or file["fullName"] == name:
                return {"id": file["id"]} if self.is_3_1 else {"resourceName": file["fullName"]}
        raise Failed(f"the API lists no file {name}")

    def download(self, name: str) -> str:
        file = self.file(name)
        if self.is_3_1:
            return self.send(f"resources/{file['id']}/download", None).decode()
        return self.send(f"resources/download?{urlencode({'fullName': file['resourceName']})}", None).decode()

    def define(self, kind: str, parameters: Mapping[str, object]) -> Workflow:
        name = unique(kind.lower())
        (code,) = self.get(f"{self.project}/task-definition/gen-task-codes", genNum=1)
        task = {
            "code": code,
            "name": name,
            "description": "",
            "taskType": kind,
            "taskParams": {"localParams": [], "resourceList": [], **parameters},
            "flag": "YES",
            "isCache": "NO",
            "taskPriority": "MEDIUM",
            "workerGroup": "default",
            "environmentCode": -1,
            "failRetryTimes": 0,
            "timeoutFlag": "CLOSE",
            "taskExecuteType": "BATCH",
        }
        relation = {"name": "", "preTaskCode": 0, "postTaskCode": code, "conditionType": "NONE", "conditionParams": {}}
        graph = {"taskDefinitionJson": json.dumps([task]), "taskRelationJson": json.dumps([relation])}
        workflow = self.post(f"{self.project}/process-definition", name=name, tenantCode=self.tenant, **graph)
        self.post(f"{self.project}/process-definition/{workflow['code']}/release", releaseState="ONLINE")
        return Workflow(name, workflow["code"])

    def shell(self, script: str, files: Sequence[str] = ()) -> Workflow:
        return self.define("SHELL", {"rawScript": script, "resourceList": [self.file(name) for name in files]})

    def datasource(self, password: str) -> int:
        """Registers the scheduler's own database as one that SQL tasks may query."""
        name, where = unique("database"), {"host": "postgres", "port": 5432, "database": "dolphinscheduler"}
        body = {"type": "POSTGRESQL", "name": name, "userName": "dolphinscheduler", "password": password, **where}
        self.data("datasources", self.send("datasources", json.dumps(body).encode(), "application/json"))
        return int(next(it["id"] for it in self.get("datasources/list", type="POSTGRESQL") if it["name"] == name))

    def query(self, sql: str, datasource: int, alert_group: int) -> Workflow:
        """The worker sends the rows straight to the alert server."""
        source = {"type": "POSTGRESQL", "datasource": datasource, "sql": sql, "sqlType": 0}
        return self.define("SQL", {**source, "sendEmail": True, "title": "rows", "groupId": alert_group})

    def start(self, workflow: Workflow, alert_group: int = 0) -> None:
        self.post(
            f"{self.project}/executors/start-process-instance",
            processDefinitionCode=workflow.code,
            scheduleTime="",
            failureStrategy="END",
            processInstancePriority="MEDIUM",
            tenantCode=self.tenant,
            warningType="ALL" if alert_group else "NONE",
            warningGroupId=alert_group,
        )

    def tasks(self, workflow: Workflow, state: str = "") -> list[Json]:
        """Every attempt at the workflow's task, or those in one state."""
        page = self.get(f"{self.project}/task-instances", taskName=workflow.name, pageNo=1, pageSize=100)
        return [task for task in page["totalList"] if state in ("", task["state"])]

    def log(self, task: Json) -> str:
        return str(self.get("log/detail", taskInstanceId=task["id"], skipLineNum=0, limit=10000)["message"])

    def http_alert(self, url: str) -> Json:
        """The parameters of an alert that is posted to the URL."""
        plugins = self.get("ui-plugins/query-by-type", pluginType="ALERT")
        (plugin,) = (plugin["id"] for plugin in plugins if plugin["pluginName"] == "Http")
        values = {"url": url, "requestType": "POST", "headerParams": "{}", "bodyParams": "{}", "contentField": "text"}
        fields = [{"field": key, "type": "input", "title": key, "value": value} for key, value in values.items()]
        return {"pluginDefineId": plugin, "pluginInstanceParams": json.dumps(fields)}

    def alert_group(self, alert: Json) -> int:
        name = unique("listener")
        kinds = {"instanceType": "NORMAL", "warningType": "ALL"}
        instance = self.post("alert-plugin-instances", instanceName=name, **kinds, **alert)
        return int(self.post("alert-groups", groupName=name, description="", alertInstanceIds=instance["id"])["id"])
