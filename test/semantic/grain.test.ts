import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import Database from "libsql";
import { formatHour, GRAINS, grainSql } from "../../src/semantic/grain.ts";
import { formatInstant, parseInstant } from "../../src/semantic/instant.ts";
import { timeZoneNamed } from "../../src/semantic/time-zone.ts";
import { periodOf } from "./reference-evaluator.ts";

const AWKWARD_ZONES = [
  "UTC",
  "Africa/Casablanca",
  "America/Boa_Vista",
  "America/St_Johns",
  "Asia/Gaza",
  "Australia/Lord_Howe",
  "Europe/Dublin",
  "Pacific/Apia",
];
const zones = process.env.WEIR_TEST_ALL_ZONES ? Intl.supportedValuesOf("timeZone") : AWKWARD_ZONES;

const field = {
  timeUnit: "unix_milliseconds",
  location: { relation: { alias: "t" }, column: { name: "value", type: "INTEGER" } },
};

/** Both sides of every change of offset, and an even spread up to the year 9000, in milliseconds. */
function probesOf(zone) {
  const spread = (from, to, days) => {
    const [start, step] = [Date.UTC(from, 0), days * 86_400_000 + 3_723_456];
    return Array.from({ length: (Date.UTC(to, 0) - start) / step }, (_, i) => start + i * step);
  };
  const changes = zone.periods.slice(1).flatMap(({ at }) => [at * 1000 - 1, at * 1000]);
  return [
    ...changes,
    ...spread(1800, 2100, 97),
    ...spread(2098, 2110, 5),
    ...spread(2110, 9000, 9973),
  ];
}

test("every grain agrees with Intl, from local mean time to the far future", () => {
  const database = new Database(":memory:");
  try {
    for (const name of zones) {
      const zone = timeZoneNamed(name);
      const columns = GRAINS.map((grain) => grainSql(field, grain, zone));
      const rows = database
        .prepare(`SELECT t.value, ${columns} FROM json_each(?) AS t`)
        .safeIntegers()
        .raw()
        .all(JSON.stringify(probesOf(zone)));
      for (const [ms, hour, ...days] of rows) {
        const expected = GRAINS.map(
          (grain) => periodOf({ ns: ms * 1_000_000n }, grain, name).shown,
        );
        assert.deepEqual([formatHour(hour), ...days], expected, `${name} at ${ms}`);
      }
    }
  } finally {
    database.close();
  }
});

test("a local time that is repeated means the first, and one that is skipped moves forward", () => {
  const inUtc = (text) => formatInstant(parseInstant(text, timeZoneNamed("Europe/Berlin")), 0);
  assert.equal(inUtc("2026-10-25T02:30"), "2026-10-25T00:30:00Z");
  assert.equal(inUtc("2026-10-25T03:00"), "2026-10-25T02:00:00Z");
  assert.equal(inUtc("2026-03-29T02:30"), "2026-03-29T01:30:00Z");
  assert.equal(inUtc("2026-03-29 03:00:00.25"), "2026-03-29T01:00:00.25Z");
});

test("only IANA names are zones, in any letter case", () => {
  assert.equal(timeZoneNamed("europe/berlin").name, "Europe/Berlin");
  for (const name of ["+01:00", "Europe", "localtime", "constructor", ""]) {
    assert.equal(timeZoneNamed(name), undefined, name);
  }
});
