const routes = {
  async "/write"(env) {
    await env.DB.prepare("INSERT INTO notes VALUES ('written')").run();
    await env.KV.put("key", "k".repeat(1000));
    await env.FILES.put("file", "f".repeat(5000));
    env.POINTS.writeDataPoint({ doubles: [1] });
    return "done";
  },
  async "/read"(env) {
    const notes = await env.SAME.prepare("SELECT text FROM notes").raw();
    return [notes.flat(), (await env.KV.get("key")).length, (await (await env.FILES.get("file")).text()).length];
  },
  async "/probe"(env) {
    for (const table of ["lost", "later"]) await env.DB.exec(`SELECT * FROM ${table}`).catch(() => {});
    await env.DB.exec("CREATE TABLE IF NOT EXISTS later (a)");
    return "probed";
  },
  async "/send"(env) {
    await env.JOBS.sendBatch([{ body: "a" }, { body: "b" }, { body: "poison" }]);
    return "sent";
  },
};

export default {
  fetch: async (request, env) => Response.json(await routes[new URL(request.url).pathname](env)),

  scheduled({ cron, scheduledTime }, env, ctx) {
    console.log(`${cron} was due at ${scheduledTime}`);
    ctx.waitUntil(env.KV.get("none").then(() => env.KV.put("swept", "yes")));
  },

  queue({ queue, messages }) {
    console.log(`${queue} got ${messages.map(({ body, attempts }) => `${body}#${attempts}`)}`);
    if (queue === "jobs" && messages[0].body === "poison") throw new Error("cannot digest it");
  },
};
