import assert from "node:assert/strict";
import { test } from "node:test";
import { scryptHasher } from "../../../adapters/deployment/scrypt-hasher.ts";

const { hash, verify } = scryptHasher;

test("a hash is salted, and verifies its password however the accents were composed", async () => {
  const [first, second] = await Promise.all([hash("caf\u00e9 au lait"), hash("caf\u00e9 au lait")]);
  assert.notEqual(first, second);
  assert.match(first, /^\$scrypt\$ln=14,r=8,p=5\$/);
  assert.equal(await verify("cafe\u0301 au lait", first), true);
  assert.equal(await verify("cafe au lait", first), false);
});

test("a missing or unreadable hash matches no password", async () => {
  for (const stored of [undefined, "$scrypt$ln=14,r=8,p=5$$"]) {
    assert.equal(await verify("", stored), false);
  }
});
