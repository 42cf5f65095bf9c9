import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { createCatalog } from "../../src/catalog/catalog.ts";
import { reviewedEntries } from "../../src/catalog/reviewed-entries.ts";
import { systemClock } from "../../src/clock.ts";
import { resolveLimits } from "../../src/config/limits.ts";
import { createReporting } from "../../src/semantic/reporting.ts";
import { filter, scopeOf } from "../support/callers.ts";
import { deploy, editConfig, startInstance } from "../support/deployment.ts";
import { SHOP } from "./shop.ts";

test("datasets, reports and scopes are checked before use", async (t) => {
  await using deployment = await deploy(SHOP);
  const { configFile, token } = deployment;
  const original = readFileSync(configFile, "utf8");

  /** Starts with one value changed, and expects an error that points at the line holding `mark`. */
  async function refusesToStart(path, value, mark, message) {
    writeFileSync(configFile, original);
    editConfig(configFile, { [path]: value });
    const line =
      readFileSync(configFile, "utf8")
        .split("\n")
        .findLastIndex((each) => each.includes(mark)) + 1;
    await assert.rejects(startInstance(configFile, token), (error) => {
      assert.match(error.message, message);
      assert.match(error.message, new RegExp(`weir\\.yaml\\D+${line}\\b`));
      return true;
    });
  }

  await t.test("a mistake in a dataset names its line", async () => {
    const text = (column) => ({ column, type: "text" });
    const cases = [
      ["table", "salse", "salse", /not a published table.*Did you mean sales/],
      ["table", "audit_events", "audit_events", /not a published table/],
      [
        "dimensions.x",
        text("customer.password_hash"),
        "customer.password_hash",
        /not a published column/,
      ],
      ["dimensions.x", text("costumer.mail"), "costumer", /no join costumer.*customer/],
      ["dimensions.x:y", text("hue"), "x:y", /A name is/],
      [
        "dimensions.when",
        { column: "created", type: "timestamp" },
        "when:",
        /Say how created holds time/,
      ],
      ["dimensions.placed_at.unit", "date_text", "date_text", /created holds integers/],
      ["dimensions.number.divide_by", 77, "77", /has the type real/],
      ["joins.area.references", "label", "references: label", /not unique/],
      ["joins.area.column", "area.code", "column: area.code", /depends on itself/],
      ["measures.total", { aggregate: "sum" }, "total:", /needs a column/],
      ["measures.colour", { aggregate: "count" }, "colour:", /already a dimension/],
    ];
    for (const [path, ...rest] of cases) await refusesToStart(`datasets.orders.${path}`, ...rest);
  });

  await t.test("a mistake in a report names its line", async () => {
    const cases = [
      ["dataset", "ordrs", "ordrs", /Did you mean orders/],
      ["measures", ["revenu"], "- revenu", /Did you mean revenue/],
      ["filters", [filter("placed_at", "gt", "yesterday")], "yesterday", /takes a time/],
      ["timezone", "Europe/Nowhere", "Nowhere", /IANA/],
      ["limit", 101, "limit: 101", /at most 100 rows/],
    ];
    for (const [path, ...rest] of cases)
      await refusesToStart(`reports.notes.query.${path}`, ...rest);
  });

  await t.test("a scope that names what the config lacks is refused", () => {
    const { config } = deployment.services;
    const catalog = createCatalog(reviewedEntries(config, []));
    const parts = { config, catalog, limits: resolveLimits(), clock: systemClock };
    const { checkScope } = createReporting(parts);
    checkScope(scopeOf("orders", ["count"], [filter("email", "eq", "$principal.email")]));
    const cases = [
      [scopeOf("order", []), "dataset"],
      [scopeOf("orders", ["count", "color"]), "fields.1"],
      [scopeOf("orders", [], [filter("count", "gt", "1")]), "row_policy.0.field"],
      [scopeOf("orders", [], [filter("region", "in")]), "row_policy.0.values"],
      [
        scopeOf("orders", [], [filter("number", "eq", "$principal.email")]),
        "row_policy.0.values.0",
      ],
    ];
    for (const [scope, path] of cases) {
      assert.throws(
        () => checkScope(scope),
        (error) => error.path.join(".") === `datasets.0.${path}`,
      );
    }
  });
});
