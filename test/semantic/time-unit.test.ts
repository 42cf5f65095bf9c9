import assert from "node:assert/strict";
import { test } from "node:test";
import { timeUnitOf } from "../../src/semantic/time-unit.ts";

test("a unit of time is read in its usual spellings, and a vague one is not guessed", () => {
  const cases = [
    ["INTEGER", ["seconds", "s", "epoch_seconds", "Unix seconds"], "unix_seconds"],
    ["INTEGER", ["milliseconds", "unix_ms", "epoch_millis", "unix_epoch_ms"], "unix_milliseconds"],
    ["INTEGER", ["nanoseconds", "ns", "unix_nano", "epoch-ns"], "unix_nanoseconds"],
    ["TEXT", [undefined, "date_text", "date text", "date", "iso8601", "rfc3339"], "date_text"],
    ["INTEGER", [undefined, "epoch", "minutes", "size"], undefined],
    ["TEXT", ["epoch", "unix_days"], undefined],
  ];
  for (const [type, units, expected] of cases) {
    for (const unit of units) {
      assert.equal(timeUnitOf({ type }, unit), expected, unit);
      assert.equal(timeUnitOf({ type, unit }), expected, unit);
    }
  }
});
