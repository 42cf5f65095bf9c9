import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

/** Far longer than anything should take, so that a slow machine fails no test. */
const PATIENCE_MS = 30_000;

/** Polls until `check` gives something truthy, and resolves to that. */
export async function eventually(check) {
  for (const giveUpAt = Date.now() + PATIENCE_MS; Date.now() < giveUpAt; await sleep(10)) {
    const found = await check();
    if (found) return found;
  }
  assert.fail(`never came true: ${check}`);
}

/** A promise, and the function that resolves it. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { opened, open };
}
