import assert from "node:assert/strict";
import { Writable } from "node:stream";
import { test } from "node:test";
import fc from "fast-check";
import { jsonLog } from "../../../adapters/cli/json-log.ts";
import { printable } from "../../../adapters/cli/output.ts";
import { readAssignments } from "../../../adapters/cli/parameters.ts";
import { boundedLines } from "../../../adapters/cli/standard-input.ts";
import { table } from "../../../adapters/cli/table.ts";
import { MAX_REQUEST_BYTES } from "../../../src/tools/arguments.ts";
import { seeded } from "../../support/seeds.ts";

test("a parameter is a number only if it is written plainly as one, or is said to be", () => {
  for (const [assignment, type, value] of [
    ["n=9007199254740993", "integer", "9007199254740993"],
    [":n=-1", "integer", "-1"],
    ["n=9.50", "real", 9.5],
    ["n=007", "text", "007"],
    ["n=1e5", "text", "1e5"],
    ["n=2026-01-31", "text", "2026-01-31"],
    ["n=null", "text", "null"],
    ["n=", "text", ""],
    ["n=a:b=c\nd", "text", "a:b=c\nd"],
    ["n:text=42", "text", "42"],
    ["n:real=1e5", "real", 100000],
    ["n:blob=AP8=", "blob", "AP8="],
    ["n:null=", "null", null],
  ]) {
    assert.deepEqual(readAssignments([assignment]), { n: { type, value } }, assignment);
  }
  assert.deepEqual(Object.keys(readAssignments(["__proto__=1"])), ["__proto__"]);
});

test("a mistaken parameter is explained", () => {
  assert.throws(() => readAssignments(["n"]), /name=value/);
  assert.throws(() => readAssignments(["n=1", "n=2"]), /twice/);
  assert.throws(() => readAssignments(["n:date=1"]), /integer, real, text/);
  assert.throws(() => readAssignments(["n:real="]), /not a number/);
  assert.throws(() => readAssignments(["n:null=0"]), /no value/);
});

test("a table aligns by displayed width, and shows control characters as text", () => {
  const rows = [
    ["東京", "7"],
    ["e\u0301\n", "1234"],
    ["\x1b[2J", "0"],
  ];
  assert.deepEqual(
    table(["city", "n"], rows, (column) => column === 1),
    [
      "city          n",
      "---------  ----",
      "東京          7",
      "e\u0301\\n        1234",
      "\\u001b[2J     0",
    ],
  );
});

test("printed JSON holds no control character, and still means the same", () => {
  const active = fc.constantFrom("\x7f", "\x9b", "\u202e", "\u2028", "\\", "\n", "\0", "a");
  const property = fc.property(fc.string({ unit: active }), (text) => {
    const line = printable(JSON.stringify({ text }));
    assert.match(line, /^[ -~]*$/);
    assert.equal(JSON.parse(line).text, text);
  });
  fc.assert(property, seeded(1));
});

test("lines are the same however the input is cut, and an oversized one is skipped", async () => {
  const bytes = new TextEncoder().encode(`é\n${"x".repeat(MAX_REQUEST_BYTES + 1)}\n\nlast`);
  for (const cuts of [[], [1], [3, 4, MAX_REQUEST_BYTES], [bytes.length - 5]]) {
    const chunks = [0, ...cuts].map((start, index) => bytes.subarray(start, cuts[index]));
    const lines = [];
    for await (const line of boundedLines(chunks)) lines.push(line && String(line));
    assert.deepEqual(lines, ["é", undefined, "", "last"]);
  }
});

test("a log that nobody reads is dropped, and counted once it is read again", () => {
  const written = [];
  const waiting = [];
  const write = (chunk, _, done) => {
    written.push(String(chunk));
    waiting.push(done);
  };
  const { log, flush } = jsonLog(new Writable({ write }));
  for (const event of ["x".repeat(5_000_000), "lost", "lost"]) {
    log({ level: "info", event });
    flush();
  }
  waiting[0]();
  log({ level: "info", event: "kept" });
  flush();
  const [first, second] = written[1].trim().split("\n").map(JSON.parse);
  assert.deepEqual([first.event, first.dropped, second.event], ["log_dropped", 2, "kept"]);
});
