// Runs a Job's printed scripts under Node.js, with a clock that only `sleep` moves, against a cluster that goes through
// the phases that a test gives. A phase lasts for its `seconds` or, with none, until a request changes something.

const { createHash } = require("node:crypto");
const { files, command, env, phases } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));

const USUAL = {
  health: { P0: "GOOD", P1: "GOOD", C0: "GOOD" },
  // `FACTOR: PLANNED / CURRENT`, each in a database of its own.
  shards: ["2: P0 P1 / P0 P1", "2: P1 P0 / P1 P0"],
  cleaned: [],
  jobs: [],
  // Parts of the addresses that do not answer.
  silent: [],
  // By a part of the address and the request. `CUT` is a reply that does not parse.
  replies: {},
  password: "",
};
const ROLES = { A: "AGNT", P: "PRMR", C: "CRDN" };
const long = (text) => text.replace(/\b(_?)([APC])(\d)\b/g, (_, mark, role, n) => `${mark}${ROLES[role]}-0000000${n}`);
const short = (text) => text.replace(/([APC])(?:GNT|RMR|RDN)-0{7}/g, "$1");
const hostOf = (id) => `db-${{ A: "agent", P: "dbserver", C: "coordinator" }[id[0]]}-0000000${id[1]}.`;

const [log, changes] = [[], []];
let [now, since, address] = [0, 0, ""];
let phase;

function advance() {
  phase = { ...(phase || USUAL), seconds: undefined, ...phases.shift() };
  since = now;
}

function store() {
  const [plan, current] = [{}, {}];
  phase.shards.forEach((text, index) => {
    const [factor, planned, servers] = text.split(/[:/]/).map((part) => part.split(" ").filter(Boolean));
    const replicationFactor = Number(factor[0]) || factor[0];
    plan[`db${index}`] = { 7: { name: "c", replicationFactor, shards: { s: planned } } };
    if (servers.length > 0) current[`db${index}`] = { 7: { s: { servers } } };
  });
  const each = (make) => Object.fromEntries(Object.entries(phase.health).flatMap(make));
  const jobs = phase.jobs.map((text) => text.split(" ")).map(([type, server]) => [`job-${server}`, { type, server }]);
  return {
    Plan: { Collections: plan, DBServers: each(([id]) => (id[0] === "P" ? [[id, "none"]] : [])) },
    Current: { Collections: current },
    Supervision: {
      Health: each(([id, Status]) => [[id, { Status, Endpoint: hostOf(id) }]]),
      State: { Mode: phase.mode },
    },
    Target: {
      ToDo: {},
      Pending: Object.fromEntries(jobs),
      CleanedServers: phase.cleaned,
      NumberOfDBServers: phase.target,
    },
  };
}

function reply(request, body) {
  const given = Object.entries(phase.replies).find(([part]) => `${address} ${request}`.includes(part));
  if (given && given[1] === "CUT") throw new Error("Error parsing the server JSON reply");
  if (given) return given[1];
  const agent = `A${(address.match(/agent-0+(\d)\./) || [])[1]}`;
  if (request === "GET /_api/agency/config") return { leaderId: "A1", commitIndex: 500, configuration: { id: agent } };
  if (request === "POST /_api/agency/read") return agent === "A1" ? [{ arango: store() }] : { error: false, code: 307 };
  if (request.includes("collectionShardDistribution")) {
    return { results: { c: { Plan: { s: { progress: { current: phase.isCopying ? now : 1 } } } } } };
  }
  if (request === "GET /_api/user/root") return { user: "root", extra: phase.extra };
  if (request === "POST /_api/user/root") {
    return body.passwd === phase.password ? { result: true } : { error: true, code: 404 };
  }
  if (request.startsWith("GET")) return { reason: "a move failed" };
  changes.push([request.split("/").pop(), JSON.parse(short(JSON.stringify(body)))]);
  if (phase.seconds === undefined && phases.length > 0) advance();
  return { error: false, id: "9", user: "root" };
}

function reach(endpoint) {
  address = endpoint;
  if (phase.silent.some((part) => address.includes(/^[APC]\d$/.test(part) ? hostOf(part) : part))) {
    throw new Error("could not connect");
  }
}

const opened = new Set();
const arango = { reconnect: reach };

function ArangoConnection() {
  const endpoint = address;
  if (opened.has(endpoint)) process.exit(9);
  opened.add(endpoint);
  for (const method of ["GET", "POST", "PUT", "PATCH"]) {
    this[method] = (path, body) => {
      reach(endpoint);
      return path === "/_api/version" ? {} : JSON.parse(long(JSON.stringify(reply(`${method} ${path}`, body))));
    };
  }
}

const modules = {
  fs: { read: () => "the JWT secret\n" },
  internal: {
    ArangoConnection,
    arango,
    env,
    genRandomAlphaNumbers: () => "salt",
    print: (text) => log.push(short(text)),
    sha256: (text) => createHash("sha256").update(text).digest("hex"),
    sleep(seconds) {
      now += seconds;
      if (now - since >= phase.seconds) advance();
      if (now > 1e5) throw new Error("the script never ends");
    },
    time: () => now,
  },
};

function load(path) {
  const name = path.replace(/^(\.|\/offprint)\//, "");
  if (!modules[name]) {
    const module = { exports: {} };
    // These are the real loader's parameters, which a module must not declare again.
    const others = "print, process, console, __filename, __dirname";
    new Function("require", "module", "exports", others, files[name])(load, module, module.exports);
    modules[name] = module.exports;
  }
  return modules[name];
}

advance();
const status = new Function("require", `return ${command.split("--javascript.execute-string=")[1]}`)(load);
console.log(JSON.stringify({ status, log, changes, seconds: now }));
