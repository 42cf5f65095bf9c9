import assert from "node:assert/strict";
import { TOOL_NAMES } from "../../src/access/authority.ts";
import { credentialAllows } from "../../src/access/permission.ts";
import { unknownTools } from "../../src/access/tokens.ts";
import { OPERATOR } from "../support/accounts.ts";
import { accessOn, stateTest } from "../support/state.ts";

stateTest("personal tokens", async (store, t) => {
  const access = await accessOn(store, { signingKey: undefined });
  const { tokens, authenticate } = access;
  const owner = await access.member();

  await t.test("a tool scope allows exact qualified names, or everything if empty", async () => {
    const cases = [
      [[], [...TOOL_NAMES]],
      [["data__query"], ["data__query"]],
      [["*", "data__catalog"], ["data__catalog"]],
      ...["*", "data__*", "query", "DATA__QUERY", " data__query", ""].map((name) => [[name], []]),
    ];
    for (const [tools, allowed] of cases) {
      const authority = await authenticate(
        (await tokens.create(OPERATOR, owner.id, { tools })).token,
      );
      assert.deepEqual(
        TOOL_NAMES.filter((tool) => credentialAllows(authority, tool)),
        allowed,
      );
    }
    assert.deepEqual(unknownTools(["*", "data__query", "query"]), ["*", "query"]);
  });

  await t.test("a malformed stored tool scope confers nothing", async () => {
    for (const tools of ["", "null", "{}", '"data__query"', "[1]", "["]) {
      const { id, token } = await tokens.create(OPERATOR, owner.id);
      const sql = "UPDATE weir.credentials SET tools = ? WHERE id = ?";
      await access.state.write([{ sql, args: [tools, id] }]);
      assert.equal(await authenticate(token), undefined);
    }
  });

  await t.test("nothing but the token itself authenticates", async () => {
    const [{ token_hash }] = await access.state.read({
      sql: "SELECT token_hash FROM weir.credentials WHERE id = ?",
      args: [owner.tokenId],
    });
    const { token, tokenId } = owner;
    const near = [token.slice(0, -1), `${token}0`, `${token}\0`, token.toUpperCase()];
    for (const wrong of [...near, tokenId, `weir_${token_hash}`, "", undefined, "x".repeat(1e6)]) {
      assert.equal(await authenticate(wrong), undefined);
    }
    assert.equal((await authenticate(token)).credential.id, tokenId);
  });

  await t.test("a revocation binds another instance at once, and is audited once", async () => {
    const other = await accessOn(store);
    const { id, token } = await tokens.create(OPERATOR, owner.id, { label: "laptop" });
    assert.ok(await other.authenticate(token));
    assert.equal(await tokens.revoke(OPERATOR, id, "someone else"), false);
    assert.equal(await tokens.revoke(OPERATOR, "unknown\0"), false);
    assert.equal(await tokens.revoke(OPERATOR, id, owner.id), true);
    assert.equal(await tokens.revoke(OPERATOR, id), true);
    assert.equal(await other.authenticate(token), undefined);
    assert.ok(await other.authenticate(owner.token));
    const actions = (await access.audited("token", id)).map(({ action }) => action);
    assert.deepEqual(actions, ["create", "revoke"]);
  });

  await t.test("an account's list shows its own tokens and no secret", async () => {
    const { id: accountId } = await access.accounts.add(OPERATOR, { name: "bot", role: "service" });
    const options = { tools: ["data__query"], label: "nightly" };
    const { id } = await tokens.create(OPERATOR, accountId, options);
    const createdAt = access.clock.now();
    assert.deepEqual(await tokens.list(accountId), [
      { id, accountId, accountName: "bot", ...options, createdAt, revoked: false },
    ]);
    assert.ok((await tokens.list()).length > 1);
    await assert.rejects(tokens.create(OPERATOR, accountId, { label: "a\nb" }), /one line/);
  });
});
