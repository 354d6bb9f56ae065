// Calls a member, waits, and ends the Job. Before 3.12, arangosh's JavaScript has neither `?.` nor `??`.
// A module must not declare `print`, which arangosh passes to it.

const fs = require("fs");
const internal = require("internal");

/** No wait would help. */
class Hopeless extends Error {}

/** A member is down, still starting, or has another JWT secret. */
class Silence extends Error {}

/** @param {string} name */
function words(name) {
  return (internal.env[name] || "").split(" ").filter(Boolean);
}

/**
 * Reads a variable of `KEY=VALUE` words.
 * @param {string} name
 */
function pairs(name) {
  return new Map(words(name).map((word) => /** @type {[string, string]} */ (word.split("="))));
}

/** @param {string} name */
function seconds(name) {
  const text = internal.env[name] || "";
  if (!/^\d+$/.test(text)) throw new Hopeless(`${name} must be a number of seconds`);
  return Number(text);
}

/** @param {unknown} error */
function describe(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Keeps a message short enough for the Job's status.
 * @param {string[]} items
 */
function few(items) {
  return items.slice(0, 5).join(", ") + (items.length > 5 ? ` and ${items.length - 5} more` : "");
}

/** @type {Map<string, import("internal").Connection>} Each `reconnect` would leave a socket open. */
const connections = new Map();

/** @param {string} address */
function open(address) {
  const file = internal.env.JWT_SECRET_FILE;
  const secret = file ? fs.read(file).replace(/^[ \t\r\n]+|[ \t\r\n]+$/g, "") : "";
  // A secret that is not ASCII may not survive as a string, and with two arguments arangosh keeps its own copy.
  if (/[^\t\r\n -~]/.test(secret)) internal.arango.reconnect(address, "_system");
  else internal.arango.reconnect(address, "_system", "root", "", false, secret);
  return new internal.ArangoConnection();
}

/** @param {string} address */
function connect(address) {
  try {
    const connection = connections.get(address) || open(address);
    connections.set(address, connection);
    const reply = /** @type {{error?: boolean, errorMessage?: string}} */ (connection.GET("/_api/version"));
    if (reply.error) throw new Error(reply.errorMessage);
    return connection;
  } catch (error) {
    throw new Silence(`${address} does not answer: ${describe(error)}`);
  }
}

/** @param {string} address */
function answers(address) {
  try {
    connect(address);
    return true;
  } catch {
    return false;
  }
}

class Refusal extends Error {
  /**
   * @param {string} request
   * @param {{code?: number, errorMessage?: string}} reply
   */
  constructor(request, reply) {
    super(`${request} gave ${reply.code}: ${reply.errorMessage}`);
    this.code = reply.code;
  }
}

/**
 * Gives the parsed reply, which the caller must still check: for an empty one, arangosh makes up `{error: false}`.
 * @template Reply
 * @param {string} address
 * @param {"GET" | "POST" | "PUT" | "PATCH"} method
 * @param {string} path
 * @param {object} [body]
 * @returns {Reply}
 */
function call(address, method, path, body = {}) {
  const connection = connect(address);
  const reply = method === "GET" ? connection.GET(path) : connection[method](path, body);
  if (typeof reply !== "object" || reply === null) throw new Error(`${method} ${path} gave no JSON`);
  if ("error" in reply && reply.error) throw new Refusal(`${method} ${path}`, /** @type {object} */ (reply));
  return /** @type {Reply} */ (reply);
}

/**
 * Runs `check` until it gives no reason to wait, or `patience` has passed since it last called `moved`.
 * An error is such a reason too.
 * @param {number} patience in seconds
 * @param {(moved: () => void) => string} check
 * @returns {string} the reason that is left
 */
function poll(patience, check) {
  let deadline = internal.time() + patience;
  const moved = () => {
    deadline = internal.time() + patience;
  };
  for (let said = ""; ; ) {
    const start = internal.time();
    let reason;
    try {
      reason = check(moved);
    } catch (error) {
      if (error instanceof Hopeless) throw error;
      reason = describe(error) || "an error with no message";
    }
    if (!reason || internal.time() >= deadline) return reason;
    if (reason !== said) internal.print(`waiting: ${reason}`);
    said = reason;
    // The plan of a large cluster is costly to read.
    internal.sleep(Math.min(10, Math.max(1, 2 * (internal.time() - start))));
  }
}

/**
 * arangosh exits with 1 if its command gives a number other than 0. An error would end the log with a stack trace.
 * @param {() => string} procedure gives the last line of the log, or throws
 */
function finish(procedure) {
  try {
    internal.print(procedure());
    return 0;
  } catch (error) {
    internal.print(`error: ${describe(error)}`);
    return 1;
  }
}

module.exports = { Hopeless, Refusal, Silence, answers, call, describe, few, finish, pairs, poll, seconds, words };
