// k6 at its cheapest: 100 sockets for each virtual user, and no parsing.
import { WebSocket } from "k6/experimental/websockets";

const SOCKETS_FOR_EACH_USER = 100;
const compression = /** @type {import("k6/experimental/websockets").CompressionAlgorithm} */ ("deflate");

export const options = { vus: Number(__ENV.PLAYERS) / SOCKETS_FOR_EACH_USER, duration: "5m" };

export default function () {
  for (let opened = 0; opened < SOCKETS_FOR_EACH_USER; opened++) {
    const socket = new WebSocket(__ENV.URL, null, __ENV.ENCODING === "deflated" ? { compression } : {});
    socket.onmessage = () => {};
  }
}
