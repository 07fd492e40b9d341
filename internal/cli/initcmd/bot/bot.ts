// A Roomscope bot: one player of your game, for one match. Import your game's own client and rules here.
// Try it with: roomscope play roomscope.yaml --project . --trace

import type { Player } from "./roomscope";

export default async function play(player: Player): Promise<void> {
  // If a request makes the room, one player makes it for all:
  // const code = await player.shared("code", async () => (await fetch("/api/rooms", { method: "POST" })).text());

  // WebSocket and fetch are this player's own, with its cookies. A path leads to the game.
  const socket = new WebSocket(`/rooms/${player.room}?name=${player.id}`);
  await next(socket, "open");
  player.joined();

  // Returning ends this player's match. A bot that never returns plays until the time is up.
  for (let move = 0; move < 10; move++) {
    await player.think(1, 3);
    // A command is timed until its promise resolves. If it throws, the move counts as refused.
    await player.command("move", () => {
      socket.send(JSON.stringify({ type: "move", to: Math.floor(player.random() * 9) }));
      return next(socket, "message");
    });
  }

  // A check that fails is the finding invariant-broken.
  player.check(socket.readyState === WebSocket.OPEN, "the player is still connected");
}

/** Resolves at the socket's next event of a type, and rejects if it closes first. */
function next(socket: WebSocket, type: "open" | "message"): Promise<Event> {
  return new Promise((resolve, reject) => {
    const closed = (): void => reject(new Error("the socket closed"));
    const came = (event: Event): void => {
      socket.removeEventListener("close", closed);
      resolve(event);
    };
    socket.addEventListener("close", closed, { once: true });
    socket.addEventListener(type, came, { once: true });
  });
}
