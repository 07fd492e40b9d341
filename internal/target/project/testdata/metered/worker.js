// Uses each product a known number of times. /room/USE does so in a room, and /worker/USE in the Worker in front.
import { DurableObject } from "cloudflare:workers";

const uses = {
  // 6 reads, 3 writes, 1 delete and 2 lists.
  async kv({ KV }) {
    for (const key of ["a", "b", "c"]) await KV.put(key, "value");
    await KV.get("a");
    await KV.get("missing");
    await KV.get(["a", "b", "missing"]);
    await KV.getWithMetadata("c");
    await KV.delete("a");
    await KV.list();
    await KV.list({ prefix: "b" });
    await KV.put("", "a call that fails is free").catch(() => {});
  },

  // 9 rows written, and 18 read, as an insert reads one. Each way to send a statement is used once.
  async d1({ DB }) {
    const insert = DB.prepare("INSERT INTO scores VALUES (?, 0)");
    await insert.bind(1).run();
    await DB.batch([insert.bind(2), insert.bind(3)]);
    await DB.exec("INSERT INTO scores VALUES (4, 0)");
    await DB.prepare("SELECT * FROM scores").all();
    await DB.prepare("SELECT * FROM scores").raw();
    await DB.prepare("SELECT * FROM scores WHERE id = 2").first();
    await DB.withSession().prepare("UPDATE scores SET points = 1 WHERE id = 3").run();
    await DB.prepare("DELETE FROM scores WHERE points >= 0").run();
  },

  // 6 of class A and 3 of class B.
  async r2({ FILES }) {
    await FILES.put("a", "replay");
    await FILES.put("b", "replay");
    await FILES.list();
    const upload = await FILES.createMultipartUpload("c");
    await upload.complete([await upload.uploadPart(1, "part")]);
    await (await FILES.get("a")).text();
    await FILES.get("missing");
    await FILES.head("b");
    await FILES.delete(["a", "b"]);
  },

  // 4 messages of 5 units in all make 15 operations, and the retry is one more.
  async queue({ JOBS }) {
    await JOBS.send({ won: 1 });
    await JOBS.send("x".repeat(100_000), { contentType: "text" });
    await JOBS.sendBatch([{ body: { won: 2 } }, { body: { retry: true } }]);
  },

  // 3 rows written, and none for deleteAll.
  async storage(_, storage) {
    await storage.put({ a: 1, b: 2, c: 3 });
    await storage.deleteAll();
  },
};

export class Room extends DurableObject {
  use(name) {
    return uses[name](this.env, this.ctx.storage);
  }
}

export default {
  async fetch(request, env) {
    const [, where, name] = new URL(request.url).pathname.split("/");
    await (where === "room" ? env.ROOMS.getByName(name).use(name) : uses[name](env));
    return new Response("done");
  },

  queue({ messages: [message] }) {
    if (message.body.retry && message.attempts === 1) message.retry();
    else console.log("consumed");
  },
};
