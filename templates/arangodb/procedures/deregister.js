// Takes each DB-Server and coordinator that is gone out of the agency.

const internal = require("internal");
const { holders, read, statusOf, wantedIds } = require("./agency.js");
const { Refusal, call, few, finish, poll, seconds } = require("./client.js");

const BRIEF_SECONDS = 5;

/** @param {string} id */
function remove(id) {
  try {
    call(internal.env.COORDINATORS || "", "POST", "/_admin/cluster/removeServer", { server: id });
  } catch (error) {
    if (!(error instanceof Refusal && error.code === 404)) throw error;
  }
}

function deregister() {
  const [wanted, patience] = [wantedIds(), seconds("PATIENCE_SECONDS")];
  const silence = poll(Math.min(patience, BRIEF_SECONDS), () => read() && "");
  if (silence) return `the cluster cannot be asked, so the next run must look again: ${silence}`;

  let isOnlyEarly = false;
  /** @type {string[]} */
  let holding = [];
  const reason = poll(patience, () => {
    isOnlyEarly = false;
    const state = read();
    const holds = new Set(state.shards.flatMap(holders));
    const unwanted = [...state.health.keys()].filter((id) => !wanted.includes(id));
    // The copies of a satellite collection stay on a drained server for a little longer.
    holding = unwanted.filter((id) => holds.has(id) && !state.cleaned.includes(id));
    const leaving = unwanted.filter((id) => !holding.includes(id));
    const gone = leaving.filter((id) => statusOf(state, id) === "FAILED" && !holds.has(id));
    for (const id of gone) {
      remove(id);
      internal.print(`asked to remove ${id}`);
    }
    if (gone.length > 0) return `the agency still lists ${few(gone)}`;
    isOnlyEarly = true;
    return leaving.length > 0 ? `the supervision has not given up on ${few(leaving)} yet` : "";
  });
  // Beside a load balancer, Argo CD runs this before it prunes.
  if (reason && !isOnlyEarly) throw new Error(reason);
  if (holding.length > 0) return `${few(holding)} cannot be removed: shards are still planned there`;
  return reason ? `${reason}, so the next run must look again` : "the agency lists no member that has left";
}

exports.main = () => finish(deregister);
