// Types into a note through the real Yjs client, and then opens the note afresh to see that nothing was lost.

import * as decoding from "lib0/decoding";
import { messageYjsUpdate } from "y-protocols/sync";
import { messageSync, WebsocketProvider } from "y-websocket";
import * as Y from "yjs";
// In your own game, `roomscope init --bot` writes these types beside the bot.
import type { Player } from "../../internal/cli/initcmd/bot/roomscope";

const WORDS = 10;

export default async function play(player: Player) {
  const writer = await open(player);
  player.joined();
  const text = writer.doc.getText();
  const words = Array.from({ length: WORDS }, (_, i) => `${player.id}.${i} `);
  for (const word of words) {
    await player.think(0.2, 0.5);
    await player.command("type", () => {
      text.insert(text.length, word);
      return stored(writer);
    });
  }

  const reader = await open(player);
  const kept = reader.doc.getText().toString();
  const lost = words.filter((word) => !kept.includes(word));
  player.check(lost.length === 0, "the room has every word");
}

/** The provider takes the global WebSocket, which is this player's, and reconnects by itself. */
async function open(player: Player): Promise<WebsocketProvider> {
  const provider = new WebsocketProvider(`${player.url}/notes`, player.room, new Y.Doc());
  await new Promise((resolve) => provider.once("sync", resolve));
  return provider;
}

/** Yjs acknowledges nothing, so this waits for the room to send the writer's latest edit back. */
function stored(provider: WebsocketProvider): Promise<void> {
  const { clientID, store } = provider.doc;
  const written = Y.getState(store, clientID);
  return new Promise((resolve) => {
    const hear = ({ data }: MessageEvent) => {
      const decoder = decoding.createDecoder(new Uint8Array(data));
      if (decoding.readVarUint(decoder) !== messageSync || decoding.readVarUint(decoder) !== messageYjsUpdate) return;
      if (Y.parseUpdateMeta(decoding.readVarUint8Array(decoder)).to.get(clientID) === written) done();
    };
    const done = () => {
      provider.ws?.removeEventListener("message", hear);
      provider.off("sync", resynced);
      resolve();
    };
    // After a break in the connection, the edit goes with the next handshake.
    const resynced = (synced: boolean) => synced && done();
    provider.ws?.addEventListener("message", hear);
    provider.on("sync", resynced);
  });
}
