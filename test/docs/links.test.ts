import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { PAGES, ROOT, read } from "./manual.ts";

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
