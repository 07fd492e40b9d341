// A bot that parses each frame, as node-ws.mjs does.

/** @param {{ joined(): void, signal: AbortSignal }} player */
export default async function play(player) {
  const socket = new WebSocket("/rooms/feed");
  socket.onmessage = ({ data }) => JSON.parse(data);
  await new Promise((resolve) => socket.addEventListener("open", resolve, { once: true }));
  player.joined();
  await new Promise((resolve) => player.signal.addEventListener("abort", resolve));
}
