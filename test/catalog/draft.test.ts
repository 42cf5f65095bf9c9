import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { parse } from "yaml";
import { draftCatalog } from "../../src/catalog/draft.ts";
import { findDrift } from "../../src/catalog/drift.ts";
import { reviewedEntries } from "../../src/catalog/reviewed-entries.ts";
import { ConfigShape } from "../../src/config/config.ts";
import { draftText } from "../../src/config/draft-text.ts";
import { readYaml } from "../../src/config/yaml-document.ts";
import { seeded } from "../support/seeds.ts";

const reservedNames = ["audit_events"];
const column = (name, rest = {}) => ({
  name,
  type: "TEXT",
  nullable: true,
  primaryKey: false,
  ...rest,
});
const at = (label) => ({ schema: label.split(".")[0], name: label.split(".")[1] });
const table = (label, columns = ["a"], rest = {}) => ({
  ...at(label),
  columns: columns.map((given) => (typeof given === "string" ? column(given) : given)),
  uniqueKeys: [],
  ...rest,
});
const view = (label, of, column) => table(label, ["a"], { reads: [{ table: at(of), column }] });

test("a name is kept unless it collides, and each rename is reported", () => {
  const { tables, renamed } = draftCatalog(
    [
      table("archive.orders"),
      table("public.Orders"),
      table("public.orders", ["ID", "id"]),
      table("public.audit_events"),
      table("public.sqlite_notes"),
      table("sales.LineItem"),
      table("weir.accounts"),
    ],
    { reservedNames },
  );
  assert.deepEqual(
    renamed.map(({ table, column, name }) => [table, column, name]),
    [
      ["archive.orders", undefined, "archive_orders"],
      ["Orders", undefined, "Orders_2"],
      ["orders", "ID", "ID_2"],
      ["audit_events", undefined, "source_audit_events"],
      ["sqlite_notes", undefined, "source_sqlite_notes"],
    ],
  );
  assert.equal(tables.LineItem.source_schema, "sales");
  assert.equal(tables.accounts, undefined);
});

test("whatever reads something excluded is excluded, in whichever order it is listed", () => {
  const schema = [
    view("public.third", "public.second", null),
    view("public.second", "public.first", "a"),
    view("public.first", "public.users", "password"),
    view("public.any_column", "public.users", undefined),
    view("public.counted", "public.users", null),
    view("public.harmless", "public.users", "a"),
    view("public.over_state", "weir.accounts", "a"),
    table("public.opaque", ["a"], { reads: "untraceable" }),
    table("public.part", ["a"], { unusable: "A partition." }),
    table("public.users", [
      "a",
      column("outer", { reads: ["inner"] }),
      column("inner", { reads: ["password"] }),
      "password",
    ]),
    table("weir.accounts"),
  ];
  const { tables, exclude } = draftCatalog(schema, { reservedNames });
  assert.deepEqual(Object.keys(tables), ["counted", "harmless", "users"]);
  assert.deepEqual(Object.keys(tables.users.columns), ["a"]);
  assert.equal(exclude.first, "It reads users.password, which is not published.");
  assert.equal(exclude.part, "A partition.");

  const all = draftCatalog(schema, { reservedNames, publishAll: true });
  assert.deepEqual(Object.keys(all.exclude), ["over_state", "opaque", "part"]);
});

test("a foreign key is a relationship only to what is published, and copies no secret", () => {
  const to = (name, label, target, type = "TEXT") =>
    column(name, { type, references: { table: at(label), column: target } });
  const { tables } = draftCatalog(
    [
      table("public.calls", [
        to("session", "public.sessions", "id"),
        to("bearer_ref", "public.sessions", "token"),
        to("made_with", "public.api_keys", "id", "INTEGER"),
        to("presented", "public.api_keys", "value"),
      ]),
      table("public.sessions", ["id", "token"]),
      table("public.api_keys", ["id", "value"]),
    ],
    { reservedNames },
  );
  assert.deepEqual(tables.calls.columns, {
    session: { type: "TEXT", references: "sessions.id" },
    made_with: { type: "INTEGER" },
  });
});

test("the published half of a composite key is not taken as unique", () => {
  const key = (name) => column(name, { primaryKey: true, nullable: false });
  const schema = [
    table("public.half", [key("a"), key("token")], { uniqueKeys: [["a", "token"]] }),
    table("public.whole", [key("a"), "b", "c"], { uniqueKeys: [["a"], ["b"]] }),
  ];
  const { tables } = reviewedEntries(draftCatalog(schema, { reservedNames }), reservedNames);
  assert.deepEqual(
    tables.map(({ columns }) => columns.map(({ unique }) => unique)),
    [[false], [true, true, false]],
  );
});

test("any draft reads back as written, publishes every column in order, and has no drift", () => {
  const text = fc.oneof(
    fc.constantFrom(
      ..."a A a_2 1 010 null ~ true << __proto__ audit_events sqlite_x ...".split(" "),
    ),
    fc.string({ maxLength: 6 }),
    fc.string({ unit: "binary", maxLength: 4 }).filter((name) => !name.includes("\0")),
  );
  const byName = { selector: ({ name }) => name, minLength: 1, maxLength: 5 };
  const columns = fc.uniqueArray(
    fc.tuple(text, text).map(([name, description]) => column(name, { description })),
    byName,
  );
  const schemas = fc.uniqueArray(
    fc.record({ schema: fc.constantFrom("public", "b"), name: text, description: text, columns }),
    { ...byName, selector: ({ schema, name }) => `${schema}.${name}` },
  );
  fc.assert(
    fc.property(schemas, (given) => {
      const schema = given.map((source) => ({ ...source, uniqueKeys: [] }));
      const draft = draftCatalog(schema, { reservedNames, publishAll: true });
      const written = draftText([], draft);
      const config = readYaml(written, "weir.yaml", ConfigShape).value;
      assert.equal(JSON.stringify(config.tables), JSON.stringify(draft.tables));
      // An editor's parser, which guesses types, has to see the same names.
      const seen = parse(written, { mapAsMap: true }).get("tables");
      assert.deepEqual([...seen.keys()], Object.keys(draft.tables));
      assert.deepEqual(
        reviewedEntries(config, reservedNames).tables.map((t) =>
          t.columns.map((c) => c.sourceName),
        ),
        schema.map((source) => source.columns.map(({ name }) => name)),
      );
      assert.deepEqual(findDrift(config, schema), []);
    }),
    seeded(20, 300),
  );
});
