const MOST_KEPT = 500;
const LONGEST = 200;
/** Only this much is read, since a statement may hold a megabyte of values. */
const MOST_READ = 4000;
/** A comment, a name in quotes, a numbered parameter, or a value: text, blob or number. */
const TOKEN = /--.*|\/\*[\s\S]*?\*\/|("[^"]*"|\?\d+)|(?:\bx)?'(?:[^']|'')*(?:'|$)|\b\d[\w.]*/gi;

/** What asks SQLite for the time. A column's default only notes it, and decides nothing. */
const READS_CLOCK = /\bcurrent_(time|date|timestamp)\b|'now'|\b(unixepoch|julianday|datetime|date|time)\s*\(\s*\)/i;
const DECIDES = /\b(where|select|having)\b[\s\S]*/i;

let clockWasRead = false;

/** Reports whether any statement has chosen rows, or answered, by SQLite's clock, which follows no fast one. */
export function sqlHasReadClock() {
  return clockWasRead;
}

/** @type {Map<string, string>} */
const described = new Map();

/**
 * Returns an SQL statement on one line, with ? for each value.
 * @param {unknown} statement
 */
export function describeStatement(statement) {
  const text = String(statement).slice(0, MOST_READ);
  let description = described.get(text);
  if (description === undefined) {
    clockWasRead ||= text.split(";").some((part) => READS_CLOCK.test(DECIDES.exec(part)?.[0] ?? ""));
    description = text
      .replace(TOKEN, (token, kept) => kept ?? (/^[-/]/.test(token) ? " " : "?"))
      .replace(/\s+/g, " ")
      .trim()
      .slice(0, LONGEST);
    if (described.size >= MOST_KEPT) described.clear();
    described.set(text, description);
  }
  return description;
}
