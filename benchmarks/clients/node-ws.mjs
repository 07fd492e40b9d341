// Node's ws, parsing each frame. Usage: node node-ws.mjs URL PLAYERS plain|deflated
import { once } from "node:events";
import WebSocket from "ws";

const [url, players, encoding] = process.argv.slice(2);

for (let joined = 0; joined < Number(players); joined++) {
  const socket = new WebSocket(url, { perMessageDeflate: encoding === "deflated" });
  socket.on("message", (/** @type {Buffer} */ data) => JSON.parse(data.toString()));
  await once(socket, "open");
}
