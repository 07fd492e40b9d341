// A shared note that speaks y-websocket's protocol. It stores every edit, and hibernates between them.

import { DurableObject } from "cloudflare:workers";
import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import * as sync from "y-protocols/sync";
import * as Y from "yjs";

const SYNC = 0;
const AWARENESS = 1;
const KEPT_MS = 24 * 3600_000;
const MOST_ROWS = 100;

interface Env {
  NOTE: DurableObjectNamespace<Note>;
}

export default {
  fetch(request, env) {
    const name = new URL(request.url).pathname.match(/^\/notes\/([\w-]+)$/)?.[1];
    if (name && request.headers.get("Upgrade") === "websocket") return env.NOTE.getByName(name).fetch(request);
    return new Response("Not found", { status: 404 });
  },
} satisfies ExportedHandler<Env>;

export class Note extends DurableObject<Env> {
  private rows = 0;
  private doc = this.load();

  override fetch(): Response {
    const { 0: client, 1: socket } = new WebSocketPair();
    this.ctx.acceptWebSocket(socket);
    this.ctx.storage.setAlarm(Date.now() + KEPT_MS);
    // This asks for whatever the client wrote while it was away.
    socket.send(syncMessage((encoder) => sync.writeSyncStep1(encoder, this.doc)));
    return new Response(null, { status: 101, webSocket: client });
  }

  override webSocketMessage(socket: WebSocket, message: string | ArrayBuffer): void {
    try {
      const bytes = new Uint8Array(message as ArrayBuffer);
      const decoder = decoding.createDecoder(bytes);
      const kind = decoding.readVarUint(decoder);
      if (kind === SYNC) {
        const answer = syncMessage((encoder) => sync.readSyncMessage(decoder, encoder, this.doc, socket));
        if (answer.length > 1) socket.send(answer);
      } else if (kind === AWARENESS) {
        // Cursors are only passed on. Yjs's Awareness class has a timer, which would keep the room awake.
        this.broadcast(bytes);
      }
    } catch {
      socket.close(1003, "Expected a Yjs message");
    }
  }

  override webSocketClose(socket: WebSocket): void {
    socket.close(1000);
  }

  // Stored bytes are billed until they are deleted, so a note goes when nobody has opened it for a day.
  override async alarm(): Promise<void> {
    if (this.ctx.getWebSockets().length > 0) return this.ctx.storage.setAlarm(Date.now() + KEPT_MS);
    await this.ctx.storage.deleteAll();
    this.doc = this.load();
  }

  private load(): Y.Doc {
    const doc = new Y.Doc();
    this.rows = 0;
    for (const [, update] of this.ctx.storage.kv.list<Uint8Array>()) {
      Y.applyUpdate(doc, update);
      this.rows++;
    }
    doc.on("update", (update) => {
      this.store(update);
      // The writer hears it too, and so knows that it is stored.
      this.broadcast(syncMessage((encoder) => sync.writeUpdate(encoder, update)));
    });
    return doc;
  }

  // Every row is read at each waking, so a hundred of them are folded into one.
  private store(update: Uint8Array): void {
    const { kv } = this.ctx.storage;
    if (this.rows < MOST_ROWS) {
      kv.put(`edit:${this.rows++}`, update);
      return;
    }
    kv.put("edit:0", Y.encodeStateAsUpdate(this.doc));
    while (this.rows > 1) kv.delete(`edit:${--this.rows}`);
  }

  private broadcast(message: Uint8Array): void {
    for (const socket of this.ctx.getWebSockets()) {
      if (socket.readyState === WebSocket.OPEN) socket.send(message);
    }
  }
}

function syncMessage(write: (encoder: encoding.Encoder) => void): Uint8Array {
  const encoder = encoding.createEncoder();
  encoding.writeVarUint(encoder, SYNC);
  write(encoder);
  return encoding.toUint8Array(encoder);
}
