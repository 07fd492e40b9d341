// The entry module imports this before the Worker, whose code may keep hold of globals as it loads.
import { meterOutbound } from "./outbound.js";
import { meterSockets } from "./sockets.js";
import { meterTimers } from "./timers.js";
import { watchRejections } from "./uncaught.js";

export { drain } from "./drain.js";
export { meterClass } from "./objects.js";
export { meterWorker, watchWorker } from "./worker.js";

meterTimers();
meterSockets();
meterOutbound();
watchRejections();
