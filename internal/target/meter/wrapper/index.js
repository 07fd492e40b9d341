// The entry module imports this before the Worker, whose code may keep hold of globals as it loads.
import "./clock/steps.js";
import * as workers from "cloudflare:workers";
import { meterBindings } from "./bindings.js";
import { watchDeadlines } from "./deadlines.js";
import { watchAttachments } from "./limits.js";
import { meterConsole } from "./logs.js";
import { mockFetch } from "./mocks.js";
import { meterOutbound } from "./outbound.js";
import { meterSockets } from "./sockets.js";
import { meterTimers } from "./timers.js";
import { watchRejections } from "./uncaught.js";

export { drain } from "./drain.js";
export { clock } from "./ledger.js";
export { logEntrypoints } from "./logs.js";
export { meterClass } from "./objects.js";
export { meterWorker, watchWorker } from "./worker.js";

meterTimers();
meterSockets();
watchAttachments();
watchDeadlines();
// Before meterOutbound, so that a mocked request holds its object as any other does.
mockFetch();
meterOutbound();
meterBindings(workers.env);
meterConsole();
watchRejections();
