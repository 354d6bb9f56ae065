// Reads the cluster's state from the agency. One request covers every database, and it needs no coordinator.

const { Silence, call, describe, pairs, words } = require("./client.js");

/**
 * @typedef {{leaderId: string, commitIndex: number, configuration: {id: string}}} Config
 * @typedef {{address: string, config?: Config, fault?: string, isSilent?: boolean}} Agent
 * @typedef {{Status: string, Endpoint: string}} Health
 * @typedef {{type: string, server?: string}} Job
 * @typedef {object} Collection
 * @property {string} name
 * @property {number | "satellite"} replicationFactor
 * @property {string} [distributeShardsLike]
 * @property {Record<string, string[]>} [shards]
 *
 * @typedef {object} Store
 * @property {{Collections: Record<string, Record<string, Collection>>, DBServers: object}} [Plan]
 * @property {{Collections: Record<string, Record<string, Record<string, {servers: string[]}>>>}} Current
 * @property {{Health: Record<string, Health>, State?: {Mode?: string}}} Supervision
 * @property {Target} Target
 *
 * @typedef {object} Target
 * @property {Record<string, Job>} ToDo
 * @property {Record<string, Job>} Pending
 * @property {string[]} CleanedServers
 * @property {number | null} [NumberOfDBServers]
 *
 * @typedef {object} Shard
 * @property {string} database
 * @property {Collection} collection
 * @property {string} name
 * @property {string[]} planned the leader first
 * @property {string[]} current the leader, and the followers that are in sync
 *
 * @typedef {ReturnType<typeof parse>} State
 */

const KEYS = [
  "Plan/Collections",
  "Plan/DBServers",
  "Current/Collections",
  "Supervision/Health",
  "Supervision/State",
  "Target/ToDo",
  "Target/Pending",
  "Target/CleanedServers",
  "Target/NumberOfDBServers",
].map((key) => `/arango/${key}`);

/** @returns {Agent[]} */
function askAgents() {
  return words("AGENTS").map((address) => {
    try {
      /** @type {Config} */
      const config = call(address, "GET", "/_api/agency/config");
      if (typeof config.commitIndex === "number" && config.configuration) return { address, config };
      return { address, fault: `${address} does not give its configuration` };
    } catch (error) {
      return { address, fault: describe(error), isSilent: error instanceof Silence };
    }
  });
}

/** @param {Agent[]} agents */
function leaderOf(agents) {
  for (const { address, config } of agents) {
    if (config && config.leaderId === config.configuration.id) return { address, config };
  }
  throw new Error(agents.map((agent) => agent.fault).find(Boolean) || "the agency has no leader");
}

/**
 * A part that is missing throws, and never counts as empty.
 * @param {Required<Store>} store
 */
function parse({ Plan, Current, Supervision, Target }) {
  const shards = Object.entries(Plan.Collections).flatMap(([database, collections]) =>
    Object.entries(collections).flatMap(([id, collection]) =>
      Object.entries(collection.shards || {}).map(([name, servers]) => {
        const reported = ((Current.Collections[database] || {})[id] || {})[name];
        /** @type {Shard} */
        const shard = { database, collection, name, planned: servers, current: reported ? reported.servers : [] };
        return shard;
      }),
    ),
  );
  /** @param {Record<string, Job>} jobs @param {boolean} hasStarted */
  const listed = (jobs, hasStarted) => Object.entries(jobs).map(([id, job]) => ({ ...job, id, hasStarted }));
  return {
    shards,
    dbServers: Object.keys(Plan.DBServers),
    health: new Map(Object.entries(Supervision.Health)),
    isInMaintenance: (Supervision.State || {}).Mode === "Maintenance",
    jobs: [...listed(Target.ToDo, false), ...listed(Target.Pending, true)],
    cleaned: [...Target.CleanedServers],
    targetCount: Target.NumberOfDBServers,
  };
}

/**
 * Gives nothing if no server has ever joined.
 * @param {Agent[]} agents
 */
function readIfAny(agents) {
  /** @type {{arango?: Store}[]} */
  const reply = call(leaderOf(agents).address, "POST", "/_api/agency/read", [KEYS]);
  if (!Array.isArray(reply) || !reply[0]) throw new Error("the agency's leader does not give the cluster's state");
  const store = reply[0].arango;
  try {
    return store && store.Plan ? parse({ ...store, Plan: store.Plan }) : undefined;
  } catch (error) {
    throw new Error(`the agency's state is incomplete: ${describe(error)}`);
  }
}

function read() {
  const state = readIfAny(askAgents());
  if (!state) throw new Error("no server has joined the agency yet");
  return state;
}

/**
 * @param {State} state
 * @param {string} id
 */
function statusOf(state, id) {
  const health = state.health.get(id);
  return health ? health.Status : "unknown";
}

/**
 * Those who have, or are to have, a copy. A leader that is handing over has `_` before its ID.
 * @param {Shard} shard
 */
function holders(shard) {
  return [...shard.planned, ...shard.current].map((id) => id.replace(/^_/, ""));
}

/** @param {Shard} shard */
function isInSync({ planned, current }) {
  const isLed = planned.length > 0 && planned[0] === current[0] && !planned[0].startsWith("_");
  return isLed && planned.length === current.length && planned.every((id) => current.includes(id));
}

/** @param {Shard} shard */
function title(shard) {
  return `${shard.database}/${shard.collection.name}/${shard.name}`;
}

/** The IDs of the members that are in the finished output. */
function wantedIds() {
  const ids = pairs("MEMBER_IDS");
  const wanted = [...pairs("OFFPRINT_PODS").keys()].map((workload) => ids.get(workload) || "");
  if (wanted.length === 0 || wanted.includes("")) throw new Error("OFFPRINT_PODS does not fit MEMBER_IDS");
  return wanted;
}

module.exports = { askAgents, holders, isInSync, leaderOf, read, readIfAny, statusOf, title, wantedIds };
