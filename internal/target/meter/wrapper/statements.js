const MOST_KEPT = 500;
const LONGEST = 200;
/** Only this much is read, since a statement may hold a megabyte of values. */
const MOST_READ = 4000;
/** A comment, a name in quotes, a numbered parameter, or a value: text, blob or number. */
const TOKEN = /--.*|\/\*[\s\S]*?\*\/|("[^"]*"|\?\d+)|(?:\bx)?'(?:[^']|'')*(?:'|$)|\b\d[\w.]*/gi;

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
