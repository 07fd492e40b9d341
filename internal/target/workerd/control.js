// What Roomscope asks of the platform. It runs in an isolate of its own, where the meter does not count.

import unsafe from "workerd:unsafe";

/** The simulators' level for warnings. Errors are lower. */
const WARN = 2;
/** How long an object is given to hibernate, in turns of the event loop, since a busy machine makes those no fewer. */
const MOST_TURNS = 25;

/** @type {Record<string, (request: Request, query: URLSearchParams, env: any) => Promise<Response>>} */
const routes = {
  /** Runs a list of `{sql}` in one transaction. */
  async "/sql"(request, query, env) {
    const headers = { "MF-Namespace": query.get("database") ?? "" };
    const response = await env.D1.fetch("http://d1/query", { method: "POST", headers, body: request.body });
    const { error } = await response.json();
    return new Response(error, { status: error ? 400 : 200 });
  },

  async "/scheduled"(_, query, env) {
    const event = { cron: query.get("cron"), scheduledTime: new Date(Number(query.get("due"))) };
    const { outcome } = await env[`WORKER_${query.get("worker")}`].scheduled(event);
    return new Response(`its handler ended with the outcome "${outcome}"`, { status: outcome === "ok" ? 200 : 500 });
  },

  /** Counts the messages that wait in a list of queues. */
  async "/backlog"(request, _, env) {
    let waiting = 0;
    for (const queue of /** @type {string[]} */ (await request.json())) {
      const response = await env.QUEUES.fetch("http://queues/metrics", { headers: { "MF-Namespace": queue } });
      waiting += (await response.json()).backlogCount;
    }
    return Response.json(waiting);
  },

  /** Passes on a WebSocket to the clock of a Worker or a simulator. */
  "/clock": (request, query, env) => env[`CLOCK_${query.get("name")}`].fetch(request),

  async "/hibernate"(_, query, env) {
    /** @type {boolean | undefined} */
    let gone;
    // It fails for an object that is not running, as when the runtime has put it to sleep by itself.
    const settled = unsafe.evict(stubOf(query, env), { webSockets: "hibernate" }).then(
      () => (gone = true),
      (error) => (gone = /not currently running/.test(error)),
    );
    for (let turns = 0; gone === undefined && turns < MOST_TURNS; turns++) {
      await Promise.race([settled, scheduler.wait(1)]);
    }
    // The wait for an object that is held ends with this request.
    return Response.json(gone === true);
  },

  async "/tell"(request, query, env) {
    return stubOf(query, env).fetch(`https://clock.roomscope.invalid/${await request.text()}`);
  },

  /** Prints what the queues warn of. Without the message's id, equal lines are counted as one. */
  async "/core/log"(request) {
    const line = await request.text();
    if (Number(request.headers.get("MF-Log-Level")) <= WARN) console.error(line.replace(/message "\w+"/, "a message"));
    return new Response();
  },
};

/**
 * An object that is reached by its id alone would not know its name.
 * @param {URLSearchParams} query
 * @param {any} env
 * @returns {DurableObjectStub}
 */
function stubOf(query, env) {
  const namespace = env[`CLASS_${query.get("class")}`];
  const name = query.get("name");
  return namespace.get(name ? namespace.idFromName(name) : namespace.idFromString(query.get("id")));
}

export default {
  /**
   * @param {Request} request
   * @param {unknown} env
   */
  async fetch(request, env) {
    const { pathname, searchParams } = new URL(request.url);
    try {
      return (await routes[pathname]?.(request, searchParams, env)) ?? new Response(null, { status: 404 });
    } catch (error) {
      return new Response(String(error), { status: 500 });
    }
  },
};
