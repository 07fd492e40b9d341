// Answers a list of views with the frames, in base64, that take one player from each to the next.

import { Keys } from "./binary.js";
import { Update } from "./update.js";

export { BenchRoom, IdleRoom } from "./worker.js";

export default {
  async fetch(request) {
    const { views, version, binary, shown } = await request.json();
    const keys = new Keys();
    const recipient = { version, binary, newestOwed: shown, keyCount: 0 };
    const frames = views.slice(1).map((view, index) => {
      const frame = new Update(views[index], view, { seq: index + 1, tick: 0 }, keys).frameFor(recipient);
      return frame ? (binary ? frame : new TextEncoder().encode(frame)).toBase64() : null;
    });
    return Response.json(frames);
  },
};
