import { takeBatch } from "./ledger.js";
import { leaveTrail } from "./trail.js";

/** Tells this isolate's batches from those of the one before a restart. */
let epoch = "";
let sequence = 0;
/** @type {{sequence: number}[]} */
let unacknowledged = [];

/** The entrypoint that Go reads. A batch is sent again until Go acknowledges it, so a lost response loses nothing. */
export const drain = {
  /** @param {Request} request */
  fetch(request) {
    epoch ||= crypto.randomUUID();
    leaveTrail();
    const query = new URL(request.url).searchParams;
    const acknowledged = query.get("epoch") === epoch ? Number(query.get("acknowledged")) : 0;
    unacknowledged = unacknowledged.filter((batch) => batch.sequence > acknowledged);
    unacknowledged.push({ sequence: ++sequence, ...takeBatch() });
    return Response.json({ epoch, batches: unacknowledged });
  },
};
