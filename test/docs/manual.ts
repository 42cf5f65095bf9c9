import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { runCli, WEIR } from "../support/cli.ts";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));

export const PAGES = readdirSync(join(ROOT, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

/** The database that the manual's examples speak of, in SQL that both kinds of source take. */
export const SHOP = `
  CREATE TABLE regions (id INTEGER PRIMARY KEY, name TEXT);
  CREATE TABLE customers (id INTEGER PRIMARY KEY, region_id INTEGER REFERENCES regions (id));
  CREATE TABLE orders (
    id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers (id),
    status TEXT, created INTEGER, total INTEGER, total_cents INTEGER
  );
  CREATE TABLE posts (id INTEGER PRIMARY KEY, tags TEXT);
  INSERT INTO regions VALUES (1, 'north'), (2, 'south');
  INSERT INTO customers VALUES (1, 1), (2, 2);
  INSERT INTO orders VALUES
    (1, 1, 'open', 1768000000, 150, 15000),
    (2, 1, 'shipped', 1768000000, 250, 25000),
    (3, 2, 'shipped', 1768000000, 350, 35000);
  INSERT INTO posts VALUES (1, '["a", "b"]');`;

export const read = (page) => readFileSync(join(ROOT, page), "utf8");

/** The text of each of a page's code blocks in `language`. */
export function examples(page, language) {
  const blocks = read(page).matchAll(/^```(\w*)\n(.*?)^```$/gms);
  return [...blocks].filter(([, tag]) => tag === language).map(([, , text]) => text);
}

/** The first such block that holds `words`. */
export function example(page, language, words = "") {
  const found = examples(page, language).find((text) => text.includes(words));
  assert.ok(found, `${page} has no ${language} example with ${words}`);
  return found;
}

/** Returns a function that runs a script in `folder`, with `weir` on the PATH, to its output. */
export function shellIn(folder) {
  const bin = join(folder, "bin");
  mkdirSync(bin);
  const words = WEIR.map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  writeFileSync(join(bin, "weir"), `#!/bin/sh\nexec ${words.join(" ")} "$@"\n`, { mode: 0o755 });
  return async (script, variables = {}) => {
    const env = { PATH: bin + delimiter + process.env.PATH, ...variables };
    const result = await runCli([script], { command: ["sh", "-ec"], cwd: folder, env });
    assert.equal(result.code, 0, script + result.stderr);
    return result;
  };
}
