import assert from "node:assert/strict";
import { test } from "node:test";
import { OVERSIZED } from "./oversized.ts";
import { startSubject } from "./subject.ts";

test("a request at ten times a limit is refused", async (t) => {
  await using subject = await startSubject(1);
  for (const [name, body, refusal] of OVERSIZED) {
    await t.test(name, async () => assert.equal(await subject.post(body), refusal));
  }
});
