// Gives root the password of its Secret when that changes, and leaves alone one that a person has set since.
//
// To tell the two apart, root's `extra` keeps a salted hash of the value that the Secret last had.

const internal = require("internal");
const { Refusal, call, finish, poll, seconds } = require("./client.js");

const { env } = internal;
const ROOT = "/_api/user/root";
const MARK = "offprintSecretHash";

/**
 * @param {"GET" | "PATCH"} method
 * @param {object} [body]
 */
function root(method, body) {
  /** @type {{user?: string, extra?: Record<string, unknown>}} */
  const reply = call(env.SERVER || "", method, ROOT, body);
  if (reply.user !== "root") throw new Error(`${method} ${ROOT} does not give the user`);
  return reply.extra || {};
}

/** @param {string} passwd */
function isInForce(passwd) {
  try {
    /** @type {{result?: boolean}} */
    const reply = call(env.SERVER || "", "POST", ROOT, { passwd });
    if (reply.result === true) return true;
  } catch (error) {
    if (error instanceof Refusal && error.code === 404) return false;
    throw error;
  }
  throw new Error(`POST ${ROOT} does not say whether the password is right`);
}

/**
 * @param {string} salt
 * @param {string} password
 */
function hashed(salt, password) {
  return `${salt}:${internal.sha256(salt + password)}`;
}

/** @param {string} password */
function converge(password) {
  const extra = root("GET");
  const mark = extra[MARK];
  const isKnown = typeof mark === "string" && mark === hashed(mark.split(":")[0], password);
  const marked = { extra: { ...extra, [MARK]: hashed(internal.genRandomAlphaNumbers(16), password) } };
  const isSet = isInForce(password);
  // An empty password is nobody's choice once there is a Secret, and the input says that the database is closed.
  if (!isSet && ((mark && !isKnown) || isInForce(""))) {
    root("PATCH", { ...marked, passwd: password });
    return "root now has the password of its Secret";
  }
  if (!isKnown) root("PATCH", marked);
  if (isSet) return "root has the password of its Secret";
  return "root has a password that was set by hand, and keeps it until its Secret changes";
}

function password() {
  const wanted = env.ARANGODB_DEFAULT_ROOT_PASSWORD;
  if (wanted === undefined) return "the servers are given no password for root";
  const isEarly = env.BEFORE_MEMBERS === "true";
  let verdict = "";
  const reason = poll(isEarly ? 0 : seconds("PATIENCE_SECONDS"), () => {
    verdict = converge(wanted);
    return "";
  });
  if (reason && !isEarly) throw new Error(`root's password cannot be set: ${reason}`);
  return reason ? `root's password is left to the Job after the members: ${reason}` : verdict;
}

exports.main = () => finish(password);
