// Moves the shards off each DB-Server that is no longer wanted, and lets each one that is wanted take shards again.

const internal = require("internal");
const { holders, isInSync, read, statusOf, title, wantedIds } = require("./agency.js");
const { Hopeless, call, few, finish, pairs, poll, seconds } = require("./client.js");

/** @import {Shard, State} from "./agency.js" */

const BRIEF_SECONDS = 5;
/** The supervision gives a job up when one move fails. */
const MOST_JOBS = 3;
const MOST_SAMPLED_SHARDS = 10;

/**
 * @template Reply
 * @param {"GET" | "POST" | "PUT"} method
 * @param {string} path
 * @param {object} [body]
 * @returns {Reply}
 */
function ask(method, path, body) {
  return call(internal.env.COORDINATORS || "", method, path, body);
}

/**
 * Takes one step to undo what keeps shards off a server that stays, and says which.
 * @param {State} state
 * @param {string[]} wanted
 */
function undo(state, wanted) {
  const job = state.jobs.find((it) => it.type === "cleanOutServer" && wanted.includes(it.server || ""));
  if (typeof state.targetCount === "number") {
    // The operator may have set it. The supervision cleans out servers of its own choice to get there.
    ask("PUT", "/_admin/cluster/numberOfServers", { numberOfDBServers: null });
    return `clearing the supervision's target of ${state.targetCount} DB-Servers`;
  }
  if (job) {
    ask("POST", "/_admin/cluster/cancelAgencyJob", { id: job.id });
    return `cancelling the drain of ${job.server}, which stays`;
  }
  const returning = state.cleaned.filter((id) => wanted.includes(id));
  return returning.length > 0 ? unlist(state, returning) : "";
}

/**
 * @param {State} state
 * @param {string[]} ids
 */
function unlist(state, ids) {
  ask("PUT", "/_admin/cluster/numberOfServers", { cleanedServers: state.cleaned.filter((id) => !ids.includes(id)) });
  return `taking ${few(ids)} off the list of cleaned servers`;
}

/**
 * Every server follows a satellite collection, and no drain moves those copies.
 * @param {State} state
 * @param {string} id
 */
function shardsOn(state, id) {
  return state.shards.filter((shard) => {
    if (typeof shard.collection.replicationFactor === "number" && shard.collection.replicationFactor > 0) {
      return holders(shard).includes(id);
    }
    return holders({ ...shard, planned: shard.planned.slice(0, 1), current: shard.current.slice(0, 1) }).includes(id);
  });
}

/**
 * One that is up must be listed as cleaned too, or it could get a new shard before it is deleted.
 * @param {State} state
 * @param {string} id
 */
function isDrained(state, id) {
  const takesNoShard = state.cleaned.includes(id) || statusOf(state, id) === "FAILED";
  return takesNoShard && shardsOn(state, id).length === 0;
}

/**
 * @param {State} state
 * @param {number} servers
 */
function tooLargeFor(state, servers) {
  const own = state.shards.filter(({ collection }) => !collection.distributeShardsLike);
  const large = own.filter(({ collection }) => Number(collection.replicationFactor) > servers);
  return [...new Set(large.map((it) => `${it.database}/${it.collection.name} (${it.collection.replicationFactor})`))];
}

/**
 * How many documents the shard's new follower has. It only tells progress, so an error counts as none.
 * @param {Shard} shard
 */
function copiedOf({ database, collection, name }) {
  const query = `collection=${encodeURIComponent(collection.name)}`;
  try {
    /** @type {{results: Record<string, {Plan: Record<string, {progress: {current: number}}>}>}} */
    const reply = ask(
      "GET",
      `/_db/${encodeURIComponent(database)}/_admin/cluster/collectionShardDistribution?${query}`,
    );
    return reply.results[collection.name].Plan[name].progress.current;
  } catch {
    return 0;
  }
}

class Drain {
  /**
   * @param {string[]} wanted
   * @param {number} patience
   */
  constructor(wanted, patience) {
    this.wanted = wanted;
    this.sampleSeconds = Math.min(30, patience / 3);
    this.sampledAt = internal.time();
    /** @type {Map<string, number>} The best that each measure of progress has been. */
    this.best = new Map();
    /** @type {string[]} The jobs that were started since anything last moved. */
    this.jobs = [];
  }

  /**
   * @param {string} id
   * @param {Shard[]} left
   */
  hasMoved(id, left) {
    /** @type {[string, number][]} */
    const measures = [[id, -left.length]];
    // One large shard may take longer than the patience.
    if (internal.time() - this.sampledAt >= this.sampleSeconds) {
      this.sampledAt = internal.time();
      for (const shard of left.filter((it) => !isInSync(it)).slice(0, MOST_SAMPLED_SHARDS)) {
        const copied = copiedOf(shard);
        if (copied > 0) measures.push([`${id} ${title(shard)}`, copied]);
      }
    }
    const better = measures.filter(([key, value]) => !this.best.has(key) || value > Number(this.best.get(key)));
    for (const [key, value] of better) this.best.set(key, value);
    return better.length > 0;
  }

  /** @param {string} id */
  start(id) {
    if (this.jobs.length >= MOST_JOBS) {
      /** @type {{reason?: string}} */
      const last = ask("GET", `/_admin/cluster/queryAgencyJob?id=${this.jobs[this.jobs.length - 1]}`);
      throw new Hopeless(`the supervision gave up on ${id} ${MOST_JOBS} times: ${last.reason || "it names no reason"}`);
    }
    /** @type {{id?: string}} */
    const job = ask("POST", "/_admin/cluster/cleanOutServer", { server: id });
    if (!job.id) throw new Error(`cleanOutServer gave no job for ${id}`);
    this.jobs.push(job.id);
    internal.print(`started job ${job.id}, which cleans out ${id}`);
  }

  /**
   * One server goes at a time: a job fails if it moves a shard to a server that another is cleaning out.
   * @param {() => void} moved
   */
  step(moved) {
    const state = read();
    const undone = undo(state, this.wanted);
    const leaving = state.dbServers.filter((id) => !this.wanted.includes(id) && !isDrained(state, id));
    if (undone || leaving.length === 0) return undone;

    const large = tooLargeFor(state, this.wanted.length);
    if (large.length > 0) {
      const remedy = "Lower their replicationFactor, or put the servers back";
      throw new Hopeless(`${this.wanted.length} DB-Servers cannot hold the copies of ${few(large)}. ${remedy}`);
    }
    const isGood = (/** @type {string} */ id) => statusOf(state, id) === "GOOD";
    const job = state.jobs.find((it) => it.type === "cleanOutServer" && isGood(it.server || ""));
    const id = (job && job.server) || leaving.find(isGood) || leaving[0];
    const left = shardsOn(state, id);
    if (this.hasMoved(id, left)) {
      this.jobs = [];
      moved();
    }

    const rest = left.length > 0 ? `${id} still has ${few(left.map(title))}` : `${id} is not listed as cleaned yet`;
    if (state.isInMaintenance) return `the supervision is in maintenance mode, and ${rest}`;
    if (job) return rest;
    if (!isGood(id)) return `${rest}. It is ${statusOf(state, id)}, so only shards with a copy elsewhere can move`;
    const down = this.wanted.filter((it) => !isGood(it));
    const up = this.wanted.length - down.length;
    if (up === 0 || tooLargeFor(state, up).length > 0) return `${few(down)} must be up to take the shards of ${id}`;
    if (!state.cleaned.includes(id)) this.start(id);
    // The supervision refuses to clean out a server twice.
    else if (left.some((shard) => shard.planned.includes(id))) return unlist(state, [id]);
    return rest;
  }
}

function drain() {
  const [wanted, patience] = [wantedIds(), seconds("PATIENCE_SECONDS")];
  const [now, before] = [pairs("OFFPRINT_PODS"), pairs("OFFPRINT_PODS_BEFORE")];
  const isSame = before.size === now.size && [...before.keys()].every((name) => now.has(name));
  if (before.size === 0 || isSame) {
    const silence = poll(Math.min(patience, BRIEF_SECONDS), () => read() && "");
    if (silence) return `no DB-Server is known to come or go, and the cluster cannot be asked: ${silence}`;
  }
  const work = new Drain(wanted, patience);
  const reason = poll(patience, (moved) => work.step(moved));
  if (reason) throw new Error(`nothing has moved for ${patience} seconds: ${reason}`);
  return `all shards are on the ${wanted.length} DB-Servers that stay`;
}

exports.main = () => finish(drain);
