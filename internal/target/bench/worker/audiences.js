// Groups the players who see the same, so that each view is made, compared and encoded once.

import { Keys } from "./binary.js";
import { Update } from "./update.js";

/** @import { JsonObject } from "./diff.js" */
/** @import { Faults } from "./faults.js" */
/** @import { Player } from "./player.js" */
/** @import { World } from "./world.js" */
/**
 * @typedef {object} Audience
 * @property {Set<Player>} players
 * @property {JsonObject} view what every one of them holds
 * @property {string} [text] the view as JSON, once somebody has needed it
 */

/** The audiences of one setup: another setup changes who sees what, and needs new ones. */
export class Audiences {
  #world;
  #faults;
  #keys = new Keys();
  /** @type {Map<number, Audience>} */
  #byViewpoint = new Map();

  /**
   * @param {World} world
   * @param {Faults} faults
   */
  constructor(world, faults) {
    this.#faults = faults;
    this.#world = world;
  }

  /** @param {Player} player */
  add(player) {
    this.#audienceOf(player).players.add(player);
  }

  /** @param {Player} player */
  remove(player) {
    const viewpoint = this.#world.viewpointOf(player.id);
    const players = this.#byViewpoint.get(viewpoint)?.players;
    players?.delete(player);
    if (players?.size === 0) this.#byViewpoint.delete(viewpoint);
  }

  /** @param {Player} player */
  viewText(player) {
    const audience = this.#audienceOf(player);
    audience.text ??= JSON.stringify(audience.view);
    return audience.text;
  }

  /** @param {Player} player */
  sendState(player) {
    const { seq, tick } = this.#world;
    const shown = player.newestOwed === undefined ? "" : `,"c":${player.newestOwed}`;
    player.send(`{"t":"state","seq":${seq},"tick":${tick}${shown},"state":${this.viewText(player)}}`);
  }

  /**
   * Brings every player up to date with the world. It must follow each change of the world.
   * @param {number} [from] the seq that the players hold, in event mode
   */
  sendPatches(from) {
    const position = { seq: this.#world.seq, tick: this.#world.tick, from };
    for (const [viewpoint, audience] of this.#byViewpoint) {
      const view = this.#world.viewFrom(viewpoint);
      const update = new Update(audience.view, this.#faults.patchTarget(audience.view, view), position, this.#keys);
      audience.view = view;
      audience.text = undefined;
      for (const player of audience.players) {
        this.#faults.beforeSend(player, audience.players);
        const ration = this.#faults.rationFor(player, position.tick);
        if (ration === "state") this.sendState(player);
        const frame = ration === "patch" && update.frameFor(player);
        if (frame) player.send(frame);
      }
    }
  }

  /** @param {Player} player */
  #audienceOf(player) {
    const viewpoint = this.#world.viewpointOf(player.id);
    let audience = this.#byViewpoint.get(viewpoint);
    if (!audience) {
      audience = { players: new Set(), view: this.#world.viewFrom(viewpoint) };
      this.#byViewpoint.set(viewpoint, audience);
    }
    return audience;
  }
}
