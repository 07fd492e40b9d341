// A Worker whose timers are known. /NAME runs the action of that name in the object of that name.
import { DurableObject } from "cloudflare:workers";

const every = (ms, work) => setInterval(() => work(), ms);

const actions = {
  two(write) {
    every(60, () => write(1));
    every(120, () => write(50));
  },
  countdown(write) {
    setInterval(() => {}, 50);
    setTimeout(() => write(100), 50);
  },
  rearmed(write) {
    const arm = () =>
      setTimeout(() => {
        write(2);
        arm();
      }, 50);
    arm();
  },
};

export class Room extends DurableObject {
  write = (rows) => {
    for (let row = 0; row < rows; row++) this.ctx.storage.kv.put(`row${row}`, 1);
  };

  fetch() {
    actions[this.ctx.id.name](this.write);
    return new Response();
  }
}

export default {
  fetch: (request, env) => env.ROOM.getByName(new URL(request.url).pathname.slice(1)).fetch(request),
};
