// What scripts find in arangosh, for QuickJS. arangosh.py does the rest: each line to it is a request, in JSON.

function host(...request) {
  std.out.puts(`${JSON.stringify(request)}\n`);
  std.out.flush();
  const [fault, value] = JSON.parse(std.in.getline());
  if (fault) throw new Error(fault);
  return value;
}

function ArangoConnection() {
  const endpoint = host("endpoint");
  for (const method of ["GET", "POST", "PUT", "PATCH"]) {
    // As in the real client, a string is sent as it is.
    const text = (body) => (typeof body === "string" ? body : JSON.stringify(body));
    this[method] = (path, body = null) => host("request", endpoint, method, path, text(body));
  }
}

const arango = new ArangoConnection();
arango.reconnect = (...words) => host("reconnect", ...words);

const modules = {
  fs: { read: (path) => std.loadFile(path) },
  internal: {
    ArangoConnection,
    arango,
    env: std.getenviron(),
    genRandomAlphaNumbers: (length) => Math.random().toString(36).slice(2).padEnd(length, "0"),
    print: (text) => host("print", text),
    sha256: (text) => host("sha256", text),
    sleep: (seconds) => os.sleep(1000 * seconds),
    time: () => Date.now() / 1000,
  },
};

function requireIn(folder) {
  return (name) => {
    const path = name.replace(/^\.\//, `${folder}/`);
    if (!modules[path]) {
      const [text, module] = [std.loadFile(path), { exports: {} }];
      if (text === null) throw new Error(`no module ${name}`);
      new Function("require", "module", "exports", "print, process, console, __filename, __dirname", text)(
        requireIn(path.replace(/\/[^/]*$/, "")),
        module,
        module.exports,
      );
      modules[path] = module.exports;
    }
    return modules[path];
  };
}

globalThis.require = requireIn(".");
globalThis.db = {
  // As in the real client, the second argument is an object, and a bare `true` forces nothing.
  _setLicense(key, settings) {
    if (typeof key !== "string") throw new TypeError("the licence is no string");
    const reply = arango.PUT(`/_admin/license${Object(settings).force ? "?force=true" : ""}`, JSON.stringify(key));
    if (reply.error) throw new Error(reply.errorMessage);
  },
};

try {
  const result = std.evalScript(host("script"));
  std.exit(typeof result === "number" && result !== 0 ? 1 : 0);
} catch (error) {
  host("print", `${error}\n${error.stack}`);
  std.exit(1);
}
