// Holds one member's restart until the cluster can do without that member.

const { env, time } = require("internal");
const { askAgents, holders, isInSync, leaderOf, readIfAny, statusOf, title } = require("./agency.js");
const { answers, describe, few, finish, poll, seconds, words } = require("./client.js");

/** @import {Agent, State} from "./agency.js" */

/** An agent that is more log entries than this behind its leader is still catching up. */
const LARGEST_LAG = 100;
/** One failed connection does not make a member down. */
const DOWN_SECONDS = 2;
/** Under Argo CD, the agent before may be restarting right now. */
const NO_MAJORITY_SECONDS = 60;

/** Gives a function that says whether what it is told has been true without a break for `duration`. */
function lasting(/** @type {number} */ duration) {
  let since = Number.POSITIVE_INFINITY;
  return (/** @type {boolean} */ holds) => {
    since = holds ? Math.min(since, time()) : Number.POSITIVE_INFINITY;
    return time() - since >= duration;
  };
}

/** @param {Agent[]} agents */
function faultsOfAgents(agents) {
  const leader = leaderOf(agents).config;
  return agents.flatMap(({ address, config, fault }) => {
    if (!config) return [fault || address];
    if (config.leaderId !== leader.leaderId) return [`${config.configuration.id} does not follow the agency's leader`];
    return leader.commitIndex - config.commitIndex > LARGEST_LAG ? [`${config.configuration.id} is catching up`] : [];
  });
}

/**
 * A DB-Server counts if it has a shard, and a coordinator if it is wanted and has run before.
 * @param {State} state
 */
function faultsOfServers(state) {
  if (state.isInMaintenance) return ["the supervision is in maintenance mode, so it would fail nothing over"];
  const coordinators = words("COORDINATOR_IDS").filter((id) => state.health.has(id));
  const faults = [...new Set([...state.shards.flatMap(holders), ...coordinators])].flatMap((id) => {
    const health = state.health.get(id);
    if (!health || health.Status !== "GOOD") return [`${id} is ${statusOf(state, id)}`];
    // The supervision takes some seconds to notice.
    return answers(health.Endpoint) ? [] : [`${id} does not answer`];
  });
  const stopping = state.jobs.filter((job) => job.type === "resignLeadership" && job.hasStarted);
  faults.push(...stopping.map((job) => `${job.server} is handing over its shards`));
  const behind = state.shards.filter((shard) => !isInSync(shard)).map(title);
  return behind.length > 0 ? [...faults, `not in sync: ${few(behind)}`] : faults;
}

/**
 * @param {string} id
 * @param {State | undefined} state
 */
function isDown(id, state) {
  const isSilent = !answers(env.MEMBER_ADDRESS || "");
  if (!state || state.isInMaintenance || id.startsWith("AGNT-")) return isSilent;
  // A DB-Server answers while it still recovers. `BAD` alone may be no more than an election in the agency.
  const status = statusOf(state, id);
  return status === "FAILED" || status === "unknown" || (isSilent && status !== "GOOD");
}

function gate() {
  const id = env.MEMBER_ID || "";
  if (env.OFFPRINT_STATE && env.OFFPRINT_STATE === env.OFFPRINT_STATE_BEFORE) return `${id} does not restart`;
  const hasSettled = lasting(env.OFFPRINT_STATE ? seconds("SETTLE_SECONDS") : 0);
  const [staysDown, staysWithoutMajority] = [lasting(DOWN_SECONDS), lasting(NO_MAJORITY_SECONDS)];

  let verdict = `the cluster is healthy and in sync, so ${id} may restart`;
  const reason = poll(seconds("PATIENCE_SECONDS"), () => {
    const agents = askAgents();
    let state;
    let faults;
    try {
      state = readIfAny(agents);
      faults = [...faultsOfAgents(agents), ...(state ? faultsOfServers(state) : [])];
    } catch (error) {
      faults = [describe(error)];
    }
    const [down, voters] = [isDown(id, state), agents.filter((agent) => !agent.isSilent).length];
    const isSettled = hasSettled(faults.length === 0 && !down);
    if (staysDown(down)) {
      verdict = `${id} is not running, so nothing holds up its start`;
    } else if (staysWithoutMajority(id.startsWith("AGNT-") && 2 * voters <= agents.length)) {
      verdict = `the agency has no majority left to lose, so ${id} may restart`;
    } else if (!isSettled) {
      return few(faults) || (down ? `${id} seems to be down` : "the cluster must stay healthy a little longer");
    }
    return "";
  });
  if (reason) throw new Error(`${id} must not restart: ${reason}. If this change is the repair, skip \`gate\` for it`);
  return verdict;
}

exports.main = () => finish(gate);
