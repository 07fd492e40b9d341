// The rules: each player in turn lays a card, and the highest card of a round takes the trick.

export const SEATS = 3;
const HAND = 3;

export interface Game {
  hands: number[][];
  tricks: number[];
  laid: number[];
  turn: number;
}

export function deal(): Game {
  const deck = Array.from({ length: 52 }, (_, card) => card + 1);
  const draw = () => deck.splice(Math.floor(Math.random() * deck.length), 1)[0];
  const hands = Array.from({ length: SEATS }, () => Array.from({ length: HAND }, draw));
  return { hands, tricks: hands.map(() => 0), laid: [], turn: 0 };
}

/** Lays a card, or says why it cannot be laid. */
export function lay(game: Game, seat: number, card: number): string | undefined {
  if (seat !== game.turn) return "not your turn";
  if (!game.hands[seat].includes(card)) return "not your card";
  game.hands[seat] = game.hands[seat].filter((held) => held !== card);
  game.laid.push(card);
  game.turn = (seat + 1) % SEATS;
  if (game.laid.length === SEATS) {
    game.tricks[game.laid.indexOf(Math.max(...game.laid))]++;
    game.laid = [];
  }
}

export function isOver(game: Game): boolean {
  return game.hands.every((hand) => hand.length === 0);
}
