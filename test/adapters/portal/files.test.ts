import assert from "node:assert/strict";
import { test } from "node:test";
import { portal } from "../../../adapters/portal/portal.ts";

test("the portal serves its page and each file that the page names", async () => {
  const html = new TextDecoder().decode((await portal("/")).body);
  const paths = [...html.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, path]) => path);
  assert.equal(paths.length, 3);
  for (const path of paths) assert.ok((await portal(path)).body.length > 0, path);
});

test("the portal serves nothing else", async () => {
  for (const path of ["/portal/", "/portal/main.tsx", "/portal/../portal.ts", "/constructor"]) {
    assert.equal(await portal(path), undefined, path);
  }
});
