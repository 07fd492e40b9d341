// A comment with an @ names its line for the test.
import { DurableObject, WorkerEntrypoint } from "cloudflare:workers";
import { Server, save } from "library";

interface Message {
  type: string;
}

Error.stackTraceLimit = 0;
Error.prepareStackTrace = () => "the game's own";

const sleep = (ms: number) => new Promise((done) => setTimeout(done, ms)); // @sleep

export class Room extends DurableObject {
  lobby = this.env.LOBBY.getByName("all");

  constructor(ctx, env) {
    super(ctx, env);
    ctx.blockConcurrencyWhile(async () => {
      await ctx.storage.get("first");
      await ctx.storage.put("started", 1); // @constructor
    });
  }

  fetch(request: Request) {
    const [client, server] = Object.values(new WebSocketPair());
    if (request.url.endsWith("?accept")) {
      server.accept(); // @accept
      const heard = async () => {
        await this.ctx.storage.put("heard", 1); // @heard
        await sleep(50);
        server.send("done");
      };
      server.addEventListener("message", heard); // @listen
    } else {
      this.ctx.acceptWebSocket(server);
    }
    return new Response(null, { status: 101, webSocket: client });
  }

  async webSocketMessage(socket /* @message */, text: string) {
    const { type }: Message = JSON.parse(text);
    await new Promise((done) => this[type](done));
    socket.send("done");
  }

  async move(done) {
    this.ctx.storage.sql.exec("CREATE TABLE IF NOT EXISTS moves (x)");
    this.ctx.storage.sql.exec("INSERT INTO moves VALUES (7), ('private')"); // @insert
    save(this.ctx.storage); // @through-library
    await this.ctx.storage.transaction((transaction) => transaction.put("a", 1)); // @transaction
    await this.env.DB.prepare("CREATE TABLE IF NOT EXISTS wins (x)").run(); // @d1
    await this.lobby.touch(); // @call
    await this.lobby.fetch("https://lobby/count"); // @stub-fetch
    await this.env.SIDE.note();
    await this.env.JOBS.send("job"); // @send
    console.log(new Error().stack, Error.stackTraceLimit); // @log
    done();
  }

  later(done) {
    const second = () => this.ctx.storage.put("second", 1).then(done); // @second
    const first = () => {
      this.ctx.storage.kv.put("first", 1); // @first
      setTimeout(second, 50); // @again
    };
    setTimeout(first, 50); // @timeout
  }

  tick(done) {
    const tick = async () => {
      await this.lobby.touch();
      clearInterval(interval);
      done();
    };
    const interval = setInterval(tick, 50); // @interval
  }

  async loop(done) {
    for (let turn = 0; turn < 4; turn++) await sleep(5);
    this.ctx.storage.kv.put("looped", 1); // @looped
    done();
  }

  async check(done) {
    const deadline = setTimeout(() => {}, 60_000);
    await fetch("https://slow.example/up"); // @fetch
    clearTimeout(deadline);
    done();
  }

  async lend(done) {
    const callback = () => this.ctx.storage.kv.put("told", 1); // @callback
    await this.lobby.keep(callback); // @lend
    done();
  }

  async tell(done) {
    await this.lobby.tell();
    done();
  }

  async arm(done) {
    await this.ctx.storage.setAlarm(Date.now() + 100); // @arm
    done();
  }

  async alarm() {
    await this.lobby.touch();
    for (const socket of this.ctx.getWebSockets()) socket.send("rang");
  }
}

export class Lobby extends DurableObject {
  touch() {
    this.ctx.storage.kv.put("seen", 1); // @touch
  }
  fetch() {
    return new Response(this.ctx.storage.kv.get("seen")); // @count
  }
  keep(callback) {
    this.kept = callback.dup();
  }
  async tell() {
    await this.kept();
    this.kept[Symbol.dispose]();
  }
}

export class Hooked extends Server {
  onMessage(socket /* @hook */) {
    socket.send("done");
  }
}

export class Side extends WorkerEntrypoint {
  async note() {
    await this.env.KV.put("noted", "1"); // @side
  }
}

export default {
  fetch(request /* @worker */, env) {
    const [, kind, name] = new URL(request.url).pathname.split("/");
    if (kind === "best") return env.SCORES.fetch(request);
    return (kind === "hooked" ? env.HOOKED : env.ROOMS).getByName(name).fetch(request); // @forward
  },
  async queue(_, env) {
    await env.KV.get("job"); // @queue
  },
  async scheduled(_, env) {
    await env.LOBBY.getByName("all").touch();
  },
};
