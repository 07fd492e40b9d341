// Four in a row: two players drop discs into columns. The room and the bot both import this file.

const COLUMNS = 7;
const ROWS = 6;
/** Across, up, and the two diagonals. */
const DIRECTIONS = [
  [1, 0],
  [0, 1],
  [1, 1],
  [1, -1],
];

export interface Game {
  /** Each column's discs from the bottom up. A disc is its player's seat. */
  columns: number[][];
  turn: number;
  winner: number | null;
  over: boolean;
}

/** What a player is sent when anyone joins or moves. */
export interface State {
  type: "state";
  seat: number;
  /** Whether both seats are taken. */
  started: boolean;
  game: Game;
}

export function newGame(): Game {
  return { columns: Array.from({ length: COLUMNS }, () => []), turn: 0, winner: null, over: false };
}

export function legalMoves(game: Game): number[] {
  return game.over ? [] : [...game.columns.keys()].filter((column) => game.columns[column].length < ROWS);
}

/** Returns the game after a legal move. */
export function drop(game: Game, column: number): Game {
  const columns = game.columns.with(column, [...game.columns[column], game.turn]);
  const winner = hasFour(columns, game.turn) ? game.turn : null;
  const over = winner !== null || columns.every((discs) => discs.length === ROWS);
  return { columns, turn: 1 - game.turn, winner, over };
}

export function hasFour(columns: number[][], seat: number): boolean {
  const startsLine = (x: number, y: number) =>
    DIRECTIONS.some(([dx, dy]) => [0, 1, 2, 3].every((step) => columns[x + dx * step]?.[y + dy * step] === seat));
  return columns.some((discs, x) => discs.some((_, y) => startsLine(x, y)));
}
