// Plays a winning move if there is one, and otherwise any legal move.

// In your own game, `roomscope init --bot` writes these types beside the bot.
import type { Player } from "../../internal/cli/initcmd/bot/roomscope";
import { drop, hasFour, legalMoves, type State } from "./src/rules";

export default async function play(player: Player) {
  // One of the two players makes the room, and both get its code.
  const { code } = await player.shared("room", async () => (await fetch("/api/rooms", { method: "POST" })).json());
  // After a restart the bot starts over with the same id, and so gets its seat back.
  const socket = new WebSocket(`/api/rooms/${code}/socket?key=${player.id}`);

  let state: State | undefined;
  let changed = () => {};
  let failed = (_: Error) => {};
  socket.onclose = () => failed(new Error("the socket closed"));
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.type === "error") return failed(new Error(message.reason));
    state = message;
    changed();
  };
  /** Waits until the room's latest state passes a test. */
  const until = (test: (state: State) => boolean) =>
    new Promise<State>((resolve, reject) => {
      changed = () => state && test(state) && resolve(state);
      failed = reject;
      changed();
    });

  const { seat } = await until(() => true);
  player.joined();
  for (;;) {
    const { game } = await until(({ started, game }) => game.over || (started && game.turn === seat));
    if (game.over) {
      player.check(game.winner === null || hasFour(game.columns, game.winner), "the winner has four in a row");
      return;
    }
    await player.think(0.1, 0.3); // People think for longer, which costs nothing more while the room sleeps.
    const moves = legalMoves(game);
    const winning = moves.find((move) => drop(game, move).winner === seat);
    const column = winning ?? moves[Math.floor(player.random() * moves.length)];
    // This is timed until the disc is on the board. If the room answers with an error, it counts as refused.
    await player.command("drop", () => {
      socket.send(JSON.stringify({ type: "drop", column }));
      return until((next) => next.game.columns[column].length > game.columns[column].length);
    });
  }
}
