import assert from "node:assert/strict";
import { test } from "node:test";
import { deploy } from "../support/deployment.ts";
import { listen } from "../support/mcp.ts";

test("a browser that has signed in is not delayed by guesses from its address", async () => {
  const clock = { now: () => 1_800_000_000n * 10n ** 9n, elapsed: () => 0n };
  await using site = await deploy({ options: { clock } });
  await using server = await listen(site.weir);
  async function signIn(password, headers = {}) {
    const response = await fetch(`${server.url}/api/v1/auth/login`, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify({ email: site.email, password }),
    });
    await response.body?.cancel();
    return response;
  }
  const browser = { "sec-fetch-site": "same-origin" };

  assert.equal((await signIn(site.password)).headers.getSetCookie().length, 1);
  const [session, device] = (await signIn(site.password, browser)).headers.getSetCookie();
  assert.match(session, /^agentctl_session=/);
  assert.match(device, /^weir_device=\w{32}; Path=\/api\/v1\/auth\/login; .*HttpOnly/);

  await Promise.all(Array.from({ length: 10 }, () => signIn("wrong", browser)));
  assert.equal((await signIn(site.password, browser)).status, 429);
  const [cookie] = device.split(";");
  assert.equal((await signIn(site.password, { ...browser, cookie })).status, 200);
});
