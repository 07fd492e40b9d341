// Writes as many bytes as the address says, in the way that it says, and catches what that throws.
const text = (length) => "x".repeat(length);
const shapes = {
  text,
  // V8 writes every number of such an array in eight bytes.
  numbers: (count) => [0.5, ...new Array(count).fill(1)],
  mixed: (count) => new Map(Array.from({ length: count }, (_, i) => [i, { at: new Date(), name: `€${i}`, n: 5n }])),
};

export class Room {
  constructor(ctx, env) {
    Object.assign(this, { storage: ctx.storage, env });
  }
  async fetch(request) {
    const [, , way, size, shape = "text"] = new URL(request.url).pathname.split("/");
    try {
      return new Response(String((await this[way](shapes[shape](Number(size)))) ?? "ok"));
    } catch (error) {
      return new Response(error.message);
    }
  }
  attach(value) {
    new WebSocketPair()[0].serializeAttachment(value);
  }
  async put(value) {
    await this.storage.put("k", value);
  }
  async putAfterMany(value) {
    for (let i = 0; i < 500; i++) this.storage.put("small", i);
    await this.storage.put({ small: 1, k: value });
  }
  async key(value) {
    await this.storage.put(value, 1);
  }
  syncPut(value) {
    this.storage.kv.put("k", value);
  }
  #exec(statement, ...values) {
    this.storage.sql.exec("CREATE TABLE IF NOT EXISTS t (a, b)");
    this.storage.sql.exec(statement, ...values);
  }
  row(value) {
    this.#exec("INSERT INTO t VALUES (?, ?)", value, `${value}é`);
  }
  rows(value) {
    this.#exec("INSERT INTO t (a) VALUES (?), (?)", value, `${value}é`);
  }
  doubled(value) {
    this.#exec("INSERT INTO t (a) VALUES (?1 || ?1)", value);
  }
  statement(value) {
    this.#exec(`INSERT INTO t (a) VALUES ('${value}')`);
  }
}
export class Plain extends Room {}

export default {
  fetch: (request, env) => env[new URL(request.url).pathname.split("/")[1]].getByName("r").fetch(request),
};
