import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readSqliteSchema } from "../../../adapters/libsql/schema-reader.ts";
import { scratchFolder, writeSqlite } from "../../support/deployment.ts";

async function schemaOf(sql) {
  await using folder = scratchFolder();
  const path = join(folder.path, "50% of #1?.db");
  writeSqlite(path, sql);
  const bytes = readFileSync(path);
  const tables = await readSqliteSchema(path);
  assert.deepEqual(readFileSync(path), bytes);
  assert.equal(readdirSync(folder.path).length, 1);
  return Object.fromEntries(tables.map((table) => [table.name, table]));
}

const each = ({ columns }, field) => Object.fromEntries(columns.map((c) => [c.name, c[field]]));

/** Stores a definition as another build of SQLite would have, which this one would refuse. */
const foreign = (name, sql) => `
  PRAGMA writable_schema = ON;
  UPDATE sqlite_schema SET sql = ${sql} WHERE name = '${name}';`;

test("a type comes from the declaration, or else from stored values or the view's SQL", async () => {
  const { t, v } = await schemaOf(`
    CREATE TABLE t (
      a BIGINT, b VARCHAR(9), c DOUBLE, d BLOB, e DECIMAL(9, 2), day DATE, epoch DATETIME,
      flag BOOLEAN, bare, at UNIX_MILLIS
    );
    INSERT INTO t (e, day, epoch, bare) VALUES (1, '2026-01-02', 1767312000, 1.5);
    CREATE VIEW v AS SELECT count(*) n, sum(a * e) s, max(epoch) m, b || 'x' j, d, bare FROM t;`);
  assert.equal(
    Object.values(each(t, "type")).join(" "),
    "INTEGER TEXT REAL BLOB REAL TEXT INTEGER INTEGER REAL INTEGER",
  );
  assert.equal(each(t, "unit").at, "unix_milliseconds");
  assert.equal(each(t, "unit").epoch, undefined);
  assert.equal(Object.values(each(v, "type")).join(" "), "INTEGER REAL INTEGER TEXT BLOB REAL");
});

test("keys, nullability and comments are as SQLite holds them", async () => {
  const { Parent, pair, child } = await schemaOf(`
    CREATE TABLE Parent (
      Id INTEGER PRIMARY KEY, -- Assigned in order.
      code TEXT NOT NULL UNIQUE /* As printed. */,
      note TEXT DEFAULT '-- not a comment',
      slug TEXT
    );
    CREATE UNIQUE INDEX some ON Parent (note) WHERE note > '';
    CREATE UNIQUE INDEX folded ON Parent (lower(slug));
    CREATE TABLE pair (a TEXT, b TEXT, PRIMARY KEY (b, a));
    CREATE TABLE child (
      p REFERENCES PARENT, q REFERENCES parent (CODE), lost REFERENCES gone (id), x, y,
      FOREIGN KEY (x, y) REFERENCES pair
    );`);
  assert.deepEqual(Parent.uniqueKeys, [["Id"], ["code"]]);
  assert.deepEqual(each(Parent, "nullable"), { Id: false, code: false, note: true, slug: true });
  assert.deepEqual(each(pair, "nullable"), { a: true, b: true });
  assert.deepEqual(Object.values(each(Parent, "description")), [
    "Assigned in order.",
    "As printed.",
    undefined,
    undefined,
  ]);
  assert.deepEqual(
    child.columns.map(({ references: to }) => to && `${to.table.name}.${to.column}`),
    ["Parent.Id", "Parent.code", undefined, "pair.b", "pair.a"],
  );
});

test("what this SQLite cannot evaluate is marked, and the rest is still read", async () => {
  const schema = await schemaOf(`
    CREATE TABLE t (a REAL, b REAL);
    CREATE INDEX i ON t (a);
    CREATE TABLE scaled (a, b AS (abs(a)));
    CREATE TABLE embeddings (a);
    CREATE TABLE embeddings_chunks (a);
    CREATE VIEW broken AS SELECT gone FROM t;
    CREATE VIEW logarithm AS SELECT log(a) FROM t;
    CREATE VIEW middle AS SELECT median(a) FROM t;
    CREATE VIEW pattern AS SELECT a FROM t WHERE a REGEXP '1';
    CREATE VIEW files AS SELECT readfile('x');
    ${foreign("i", "'CREATE INDEX i ON t (floor(a))'")}
    ${foreign("scaled", "'CREATE TABLE scaled (a, b AS (log(a)))'")}
    ${foreign("embeddings", "'CREATE VIRTUAL TABLE embeddings USING vec0(a)', rootpage = 0")}`);
  assert.equal(schema.t.unusable, undefined);
  assert.equal(schema.t.columns.length, 2);
  assert.match(each(schema.scaled, "unusable").b, /log\(\)/);
  assert.match(schema.embeddings_chunks.unusable, /shadow table/);
  assert.match(schema.broken.unusable, /does not compile/);
  for (const name of ["logarithm", "middle", "pattern", "files"]) assert.ok(schema[name].unusable);
});

test("a name that is not UTF-8 is marked, and does not abort the process", async () => {
  const { t, v, w } = await schemaOf(`
    CREATE TABLE t (a, b);
    CREATE VIEW v AS SELECT a FROM t;
    CREATE VIEW w AS SELECT 1;
    ${foreign("t", "'CREATE TABLE t (a, caf' || x'e9' || ')'")}
    ${foreign("w", "'CREATE VIEW w AS SELECT gon' || x'e9' || ' FROM t'")}`);
  assert.deepEqual(Object.values(each(t, "unusable")), [undefined, "Its name is not valid UTF-8."]);
  assert.deepEqual(v.reads.at(-1), { table: { name: "t" }, column: "a" });
  assert.match(w.unusable, /does not compile/);
});

test("a file that cannot be a source is refused with the cause, and none is created", async () => {
  await using folder = scratchFolder();
  const at = (name) => join(folder.path, name);
  writeFileSync(at("text.db"), "id,name\n".repeat(100));
  writeSqlite(at("utf16.db"), "PRAGMA encoding = 'UTF-16le'; CREATE TABLE t (a)");
  await assert.rejects(readSqliteSchema(at("missing.db")), /missing\.db does not exist/);
  await assert.rejects(readSqliteSchema(at("text.db")), /not a SQLite database/);
  await assert.rejects(readSqliteSchema(folder.path), /not a SQLite database file/);
  await assert.rejects(readSqliteSchema(at("utf16.db")), /UTF-16/);
  assert.deepEqual(readdirSync(folder.path).sort(), ["text.db", "utf16.db"]);
});
