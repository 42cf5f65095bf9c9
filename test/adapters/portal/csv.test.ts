import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { toCsv } from "../../../adapters/portal/app/console/csv.ts";
import { toTypedValue } from "../../../mod.ts";
import { seeded } from "../../support/seeds.ts";

/** The record that `values` give, without the header and the last line break. */
function record(...values) {
  const csv = toCsv({ columns: [], rows: [values.map(toTypedValue)] });
  return csv.slice("\uFEFF\r\n".length, -2);
}

test("a CSV file has a byte order mark, a guarded header and CRLF line ends", () => {
  const columns = [{ name: "naïve" }, { name: "-1" }];
  assert.equal(toCsv({ columns, rows: [] }), `\uFEFF"naïve","'-1"\r\n`);
});

test("numbers are exact and unguarded, and only NULL is an empty field", () => {
  assert.equal(record(-9223372036854775808n, -1.5, 2, 1e21), "-9223372036854775808,-1.5,2.0,1e+21");
  assert.equal(record(null, "", "NULL", Uint8Array.of(0, 255)), `,"","NULL",x'00ff'`);
});

test("text that a spreadsheet would evaluate gets an apostrophe", () => {
  for (const text of ["=1+1", "+1", "-1", "@SUM(A1)", "\tx", "\rx", "  =1", "\0=1", "＝1"]) {
    assert.equal(record(text), `"'${text}"`);
  }
});

test("so does a formula that a spreadsheet splitting on semicolons would find inside text", () => {
  assert.equal(record("a;=1+1;b"), `"a;'=1+1;b"`);
  assert.equal(record("a\n-SUM(A1)\n+cmd|x"), `"a\n'-SUM(A1)\n'+cmd|x"`);
});

test("other text is kept as it is", () => {
  for (const text of ["a=b", "dev-017@example.com", "list:\r\n- one (1)\r\n- two", "1,2; -3"]) {
    assert.equal(record(text), `"${text}"`);
  }
});

test("any text stays one field, and gains nothing but apostrophes", () => {
  const texts = fc.string({ unit: fc.constantFrom(...'",;\r\n\t =+-@(|aé') });
  const staysOneField = (text) => {
    const [, inner] = /^"((?:[^"]|"")*)"$/.exec(record(text));
    assert.doesNotMatch(inner, /^\s*[=+\-@]|[;\r\n] *=/);
    assert.equal(inner.replaceAll('""', '"').replaceAll("'", ""), text);
  };
  fc.assert(fc.property(texts, staysOneField), seeded(1, 1000));
});
