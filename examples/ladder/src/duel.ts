import { DurableObject } from "cloudflare:workers";

const ROUNDS = 3;

export interface Result {
  /** The token of the winner's account. */
  winner: string;
}

/** A player's state lives on its socket, so the duel can hibernate and writes no rows. */
interface Seat {
  token: string;
  bids: number[];
}

const seatOf = (socket: WebSocket): Seat => socket.deserializeAttachment();

export class Duel extends DurableObject<{ RESULTS: Queue<Result> }> {
  fetch(request: Request): Response {
    const seated = this.ctx.getWebSockets().length;
    if (seated >= 2) return new Response("The duel is full", { status: 409 });
    const { 0: client, 1: server } = new WebSocketPair();
    this.ctx.acceptWebSocket(server);
    server.serializeAttachment({ token: new URL(request.url).searchParams.get("token"), bids: [] });
    if (seated === 1) this.tellBoth({ type: "round", number: 1 });
    return new Response(null, { status: 101, webSocket: client });
  }

  async webSocketMessage(socket: WebSocket, message: string | ArrayBuffer): Promise<void> {
    const rival = this.ctx.getWebSockets().find((other) => other !== socket);
    if (!rival) return;
    const mine = seatOf(socket);
    const theirs = seatOf(rival);
    if (mine.bids.length > theirs.bids.length || mine.bids.length === ROUNDS) return;
    mine.bids.push(Number(JSON.parse(String(message)).amount));
    socket.serializeAttachment(mine);
    socket.send(JSON.stringify({ type: "taken" }));

    const played = mine.bids.length;
    if (theirs.bids.length < played) return;
    if (played < ROUNDS) return this.tellBoth({ type: "round", number: played + 1 });
    const won = mine.bids.filter((bid, round) => bid > theirs.bids[round]).length;
    await this.env.RESULTS.send({ winner: 2 * won > ROUNDS ? mine.token : theirs.token });
    this.tellBoth({ type: "over" });
  }

  webSocketClose(socket: WebSocket): void {
    socket.close();
  }

  private tellBoth(message: object): void {
    for (const socket of this.ctx.getWebSockets()) socket.send(JSON.stringify(message));
  }
}
