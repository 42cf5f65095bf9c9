import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { runCli, WEIR } from "./support/cli.ts";
import { deploy } from "./support/deployment.ts";

const ROOT = fileURLToPath(new URL("../", import.meta.url));
const PAGES = readdirSync(join(ROOT, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
const read = (page) => readFileSync(join(ROOT, page), "utf8");

function anchorsOf(page) {
  return [...read(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("every link between pages leads somewhere", () => {
  for (const page of ["README.md", ...PAGES]) {
    for (const [, path, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      assert.ok(existsSync(join(ROOT, target)), `${page} links to ${target}`);
      if (anchor) assert.ok(anchorsOf(target).includes(anchor), `${page} links to #${anchor}`);
    }
  }
});

test("the README lists every page", () => {
  for (const page of PAGES) assert.ok(read("README.md").includes(`(${page})`), page);
});

test("the library's example runs", async () => {
  await using weir = await deploy();
  const url = (path) => JSON.stringify(new URL(`../${path}`, import.meta.url).href);
  const example = /```js\n(.*?)```/s
    .exec(read("docs/library.md"))[1]
    .replace('"weir"', url("mod.ts"))
    .replace('"weir/node"', url("adapters/node/mod.ts"));
  const file = join(weir.folder, "example.mjs");
  writeFileSync(file, example);
  const command = [...WEIR.slice(0, -1), file];
  const env = { WEIR_TOKEN: weir.token };
  const { stdout, stderr } = await runCli([], { command, env, cwd: weir.folder });
  assert.equal(stdout, "9007199254740993n\n", stderr);
});
