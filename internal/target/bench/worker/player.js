// One player's connection: what it speaks, what it may send and what it is owed.

/** @import { Keys } from "./binary.js" */
/**
 * What a socket carries through hibernation.
 * @typedef {{ id: string, version: number, binary: boolean, place: number }} Attachment
 */

const LATEST_VERSION = 3;
const MESSAGES_PER_SECOND = 30;

export class Player {
  heardAt = Date.now();
  /** The revision of the presence list that the player holds. */
  presenceRevision = 0;
  /** @type {Keys | undefined} the list of binary keys of which the player holds the first keyCount */
  keys;
  keyCount = 0;
  /** @type {number[]} */
  #owed = [];
  #allowance = MESSAGES_PER_SECOND;
  #allowanceAt = this.heardAt;

  /**
   * @param {WebSocket} socket
   * @param {Attachment} attachment
   */
  constructor(socket, { id, version, binary, place }) {
    this.socket = socket;
    this.id = id;
    this.version = version;
    this.binary = binary;
    this.place = place;
  }

  /**
   * @param {WebSocket} socket
   * @param {URLSearchParams} query
   * @param {number} place orders the presence list
   */
  static join(socket, query, place) {
    const asked = Math.trunc(Number(query.get("v"))) || 1;
    const attachment = {
      id: query.get("player") ?? "",
      version: Math.min(Math.max(asked, 1), LATEST_VERSION),
      binary: query.get("patches") === "b1",
      place,
    };
    socket.serializeAttachment(attachment);
    return new Player(socket, attachment);
  }

  /**
   * The player of a socket from before hibernation, unless the room had closed it.
   * @param {WebSocket} socket
   */
  static recover(socket) {
    const attachment = /** @type {Attachment | null} */ (socket.deserializeAttachment());
    return attachment ? new Player(socket, attachment) : undefined;
  }

  /**
   * Notes a message, and reports whether it is within the player's rate.
   * @param {number} now
   */
  hear(now) {
    const earned = ((now - this.#allowanceAt) * MESSAGES_PER_SECOND) / 1000;
    this.#allowance = Math.min(MESSAGES_PER_SECOND, this.#allowance + earned);
    this.#allowanceAt = now;
    this.heardAt = now;
    if (this.#allowance < 1) return false;
    this.#allowance--;
    return true;
  }

  /** @param {number} id a command that is to be acknowledged */
  owe(id) {
    this.#owed.push(id);
  }

  /** The protocol's `c` for the next frame. */
  get newestOwed() {
    return this.#owed.at(-1);
  }

  /**
   * Sends every ack that is owed.
   * @param {number} seq
   * @param {number} [tick]
   */
  acknowledge(seq, tick) {
    if (this.#owed.length === 0) return;
    for (const id of this.#owed) this.sendFrame({ t: "ack", id, seq, tick });
    this.#owed.length = 0;
  }

  /** @param {object} frame */
  sendFrame(frame) {
    this.send(JSON.stringify(frame));
  }

  /** @param {string | Uint8Array} data */
  send(data) {
    try {
      this.socket.send(data);
    } catch {
      // The socket has ended and its close event is on the way; the other players must not suffer.
    }
  }

  /**
   * @param {number} code
   * @param {string} reason
   */
  close(code, reason) {
    try {
      this.socket.serializeAttachment(null);
      this.socket.close(code, reason);
    } catch {
      // The connection was already broken.
    }
  }
}
