/** Small random changes to valid inputs, which reach further in than noise does. */

export const ODD_TEXTS = [
  ...[
    "",
    " ",
    "\0",
    "a\0b",
    "\ud800",
    "\udfff\ud800",
    "\u202e",
    "\ufeff",
    "é",
    "İ",
    "ß",
    "😀",
    "\r\n",
  ],
  ...["__proto__", "constructor", "prototype", "toString", "hasOwnProperty", "length", "then"],
  ...[
    "'",
    '"',
    "`",
    "\\",
    "';--",
    "%",
    "_",
    "*",
    "$&",
    "?",
    ":a",
    "weir.receipts",
    "rowid",
    "a.b.c",
  ],
  ...[
    "0",
    "-0",
    "007",
    "+1",
    "1e3",
    "1e999",
    "0x10",
    "1.",
    ".5",
    "NaN",
    "Infinity",
    "true",
    "null",
  ],
  ...["9223372036854775807", "9223372036854775808", "-9223372036854775808", "9".repeat(400)],
  ...[
    "2026-02-30",
    "0000-01-01",
    "9999-12-31T23:59:60Z",
    "2026-03-29T02:30+25:00",
    "+275760-09-13",
  ],
  ...[
    "now",
    "now-30d",
    "now+99999999999d",
    "$principal.email",
    "$principal.__proto__",
    "=",
    "AA==",
  ],
  "x".repeat(70_000),
];
export const ODD_NUMBERS = [0, -1, 1, 0.5, 100, 101, 2 ** 31, 2 ** 53, -(2 ** 63), 1e308, 5e-324];

/** A JSON value of any type. `words` are texts that mean something to the reader. */
function oddValue(random, words = ODD_TEXTS) {
  const inner = () => oddValue(random, words);
  return random.weighted([
    [6, () => random.pick(ODD_TEXTS)],
    [6, () => random.pick(words)],
    [3, () => random.pick(ODD_NUMBERS)],
    [3, () => random.pick([null, true, false, [], {}])],
    [1, () => random.several(1, 3, inner)],
    [1, () => Object.fromEntries([[random.pick(random.pick([words, ODD_TEXTS])), inner()]])],
  ]);
}

/** Every key and text in a JSON value. */
export function wordsOf(value) {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null) return [];
  return [
    ...(Array.isArray(value) ? [] : Object.keys(value)),
    ...Object.values(value).flatMap(wordsOf),
  ];
}

/** A copy of a JSON value with one part replaced, removed, added, repeated, renamed or wrapped. */
export function mutateValue(random, value, words = ODD_TEXTS) {
  const { between, chance, pick } = random;
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  if (entries.length === 0 || chance(0.03)) {
    if (typeof value === "string" && chance(0.4)) return mutateText(random, value);
    if (typeof value === "number" && chance(0.7)) return pick(ODD_NUMBERS);
    return chance(0.1) ? [value] : oddValue(random, words);
  }
  const at = between(0, entries.length - 1);
  const [key, part] = entries[at];
  const name = () => pick(pick([words, ODD_TEXTS]));
  const replacement = random.weighted([
    [16, () => [[key, mutateValue(random, part, words)]]],
    [1, () => []],
    [1, () => [[name(), part]]],
    [1, () => [entries[at], [name(), chance(0.5) ? part : oddValue(random, words)]]],
  ]);
  entries.splice(at, 1, ...replacement);
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/** A copy of a list with a run of items removed, repeated or moved, or one of `extras` put in. */
export function mutateList(random, items, extras) {
  const { between, pick } = random;
  const at = between(0, items.length);
  const run = items.slice(at, at + between(1, 4));
  return random.weighted([
    [3, () => items.toSpliced(at, run.length)],
    [4, () => items.toSpliced(at, 1, pick(extras))],
    [4, () => items.toSpliced(at, 0, pick(extras))],
    [2, () => items.toSpliced(between(0, items.length), 0, ...run)],
    [
      1,
      () =>
        items.toSpliced(
          at,
          0,
          ...Array(pick([2, 30, 300]))
            .fill(run)
            .flat(),
        ),
    ],
    [1, () => items.slice(0, at)],
  ]);
}

export function mutateText(random, text, extras = ODD_TEXTS) {
  return mutateList(random, text.split(""), extras).join("");
}

/** Applies `mutate` between `low` and `high` times over. */
export function repeatedly(random, low, high, start, mutate) {
  return random.several(low, high, () => {}).reduce((value) => mutate(value), start);
}
