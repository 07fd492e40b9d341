// Each class is one way to run up a bill, and the path picks it. With the variable FIXED it is its healthy twin.
import { DurableObject } from "cloudflare:workers";

const DAY_MS = 86_400_000;

class Room extends DurableObject {
  fixed = Boolean(this.env.FIXED);
  sql = this.ctx.storage.sql;

  async fetch() {
    const [client, server] = Object.values(new WebSocketPair());
    this.accept(server);
    await this.joined();
    return new Response(null, { status: 101, webSocket: client });
  }

  accept(socket) {
    this.ctx.acceptWebSocket(socket);
  }

  async webSocketMessage(socket) {
    socket.send("heard");
    await this.moved();
  }

  async webSocketClose(socket) {
    socket.close(1000);
    if (this.isEmpty()) await this.emptied();
  }

  isEmpty() {
    return this.ctx.getWebSockets().every((socket) => socket.readyState !== WebSocket.OPEN);
  }

  joined() {}
  moved() {}
  emptied() {}
}

// Prunes after each step, by a column that has no index.
export class Trail extends Room {
  joined() {
    this.sql.exec("CREATE TABLE IF NOT EXISTS steps (at INTEGER)");
  }

  moved() {
    this.sql.exec("INSERT INTO steps VALUES (?)", Date.now());
    if (this.fixed) this.sql.exec("DELETE FROM steps WHERE rowid < last_insert_rowid() - 100000");
    else this.sql.exec("DELETE FROM steps WHERE at < ?", Date.now() - DAY_MS);
  }

  emptied() {
    return this.ctx.storage.deleteAll();
  }
}

// Sets each of 100 scores against all the others.
export class Ranking extends Room {
  joined() {
    this.sql.exec("CREATE TABLE IF NOT EXISTS scores (points INTEGER PRIMARY KEY)");
    for (let points = 0; points < 100; points++) this.sql.exec("INSERT OR IGNORE INTO scores VALUES (?)", points);
  }

  moved() {
    if (this.fixed) this.sql.exec("SELECT points FROM scores ORDER BY points DESC").toArray();
    else this.sql.exec("SELECT (SELECT COUNT(*) FROM scores b WHERE b.points - a.points) FROM scores a").toArray();
  }

  emptied() {
    return this.ctx.storage.deleteAll();
  }
}

// Saves every 10 s, whether or not anybody is there.
export class Autosave extends Room {
  joined() {
    return this.ctx.storage.setAlarm(Date.now() + 10_000);
  }

  async alarm() {
    if (this.fixed && this.isEmpty()) return this.ctx.storage.deleteAll();
    this.ctx.storage.kv.put("saved", Date.now());
    await this.joined();
  }
}

// Keeps a picture of each move for good.
export class Gallery extends Room {
  joined() {
    this.sql.exec("CREATE TABLE IF NOT EXISTS pictures (pixels BLOB)");
  }

  moved() {
    this.sql.exec("INSERT INTO pictures VALUES (zeroblob(20000))");
  }

  emptied() {
    if (this.fixed) return this.ctx.storage.setAlarm(Date.now() + DAY_MS);
  }

  alarm() {
    return this.ctx.storage.deleteAll();
  }
}

// Ticks while anybody is there. The path decides whether all rooms are in one hall.
export class Hall extends Room {
  joined() {
    this.ticker ??= setInterval(() => {}, 1000);
  }

  emptied() {
    clearInterval(this.ticker);
    this.ticker = undefined;
  }
}

// Tells one object of every move in every room.
export class Reporter extends Room {
  async moved() {
    const shards = Number(this.env.SHARDS);
    if (shards) await this.env.tally.getByName(`${Number.parseInt(`${this.ctx.id}`.slice(-4), 16) % shards}`).count();
    else if (!this.fixed) await this.env.tally.getByName("everyone").count();
  }
}

export class Tally extends DurableObject {
  count() {}
}

// Answers pings in code.
export class Lounge extends Room {
  joined() {
    if (this.fixed) this.ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair('{"type":"ping"}', "heard"));
  }
}

// Waits long for a host that does not answer.
export class Referee extends Room {
  async moved() {
    const signal = AbortSignal.timeout(this.fixed ? 500 : 10_000);
    await fetch("https://rules.example/check", { signal }).catch(() => {});
  }
}

// Holds its sockets itself, and so cannot hibernate.
export class Poll extends Room {
  accept(socket) {
    if (this.fixed) return super.accept(socket);
    socket.accept();
    socket.addEventListener("message", () => socket.send("heard"));
    socket.addEventListener("close", () => socket.close(1000));
  }
}

// Looks for absent players far more often than it needs to.
export class RollCall extends Room {
  joined() {
    return this.ctx.storage.setAlarm(Date.now() + (this.fixed ? 120_000 : 15_000));
  }

  alarm() {
    return this.joined();
  }

  async emptied() {
    await this.ctx.storage.deleteAlarm();
    await this.ctx.storage.deleteAll();
  }
}

// Cannot hibernate either, and never clears its timer.
export class Canvas extends Poll {
  joined() {
    if (!this.fixed) this.fader ??= setInterval(() => {}, 3000);
  }
}

// Is visited by the census for as long as that lasts, which does not make it an object that rooms share.
export class Club extends Room {
  joined() {
    return this.env.census.getByName("all").enrol(this.ctx.id.toString());
  }

  members() {
    return this.ctx.getWebSockets().length;
  }
}

export class Census extends DurableObject {
  async enrol(id) {
    this.ctx.storage.kv.put(id, 0);
    if (!(await this.ctx.storage.getAlarm())) await this.ctx.storage.setAlarm(Date.now() + 30_000);
  }

  async alarm() {
    const clubs = this.env.club;
    for (const [id] of [...this.ctx.storage.kv.list()]) await clubs.get(clubs.idFromString(id)).members();
    await this.ctx.storage.setAlarm(Date.now() + 30_000);
  }
}

// Has no sockets, so its players must keep asking.
export class Notice extends DurableObject {
  fetch() {
    return Response.json({ news: [] });
  }
}

export default {
  fetch(request, env) {
    const [, kind, room] = new URL(request.url).pathname.split("/");
    return env[kind].getByName(room).fetch(request);
  },
};
