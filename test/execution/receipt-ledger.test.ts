import assert from "node:assert/strict";
import { createReceipts } from "../../src/execution/receipt-ledger.ts";
import { randomId } from "../../src/random-id.ts";
import { OPERATOR, SQL_SCOPE } from "../support/accounts.ts";
import { postgresTest } from "../support/postgres.ts";
import { accessOn, DAY, stateTest, storeAt, UNAVAILABLE } from "../support/state.ts";
import { eventually, gate } from "../support/waiting.ts";

const RESULT = { rows: 3, bytes: 120, truncated: false };

/** Each way to lose authority, and the credential that it takes away. */
const REVOCATIONS = {
  "the grant is revoked": ["token", ({ grants }, { id }) => grants.revoke(OPERATOR, id)],
  "the scope changes": [
    "token",
    ({ grants }, { id }) => grants.set(OPERATOR, id, { ...SQL_SCOPE, capabilities: ["discover"] }),
  ],
  "the token is revoked": ["token", ({ tokens }, { tokenId }) => tokens.revoke(OPERATOR, tokenId)],
  "the account is disabled": [
    "token",
    ({ accounts }, { name }) => accounts.disable(OPERATOR, name),
  ],
  "the password changes": ["jwt", ({ accounts }, { name }) => accounts.setPassword(OPERATOR, name)],
  "the login is signed out": [
    "jwt",
    async ({ logins, authenticate }, { jwt }) => logins.close(await authenticate(jwt)),
  ],
};

async function ledgerOn(store) {
  const access = await accessOn(store);
  const receipts = createReceipts(access.parts);
  return {
    access,
    receipts,
    async query(credential = "token", mode = "sql") {
      const member = await access.member("admin", SQL_SCOPE);
      const authority = await access.authenticate(member[credential]);
      return { member, subject: { queryId: randomId(), attemptId: randomId(), mode, authority } };
    },
    async written({ queryId }) {
      const sql = "SELECT kind, outcome FROM weir.receipts WHERE query_id = ? ORDER BY stage";
      const rows = await access.state.read({ sql, args: [queryId] });
      return rows.map(({ kind, outcome }) => (outcome ? `${kind} ${outcome}` : kind));
    },
  };
}

stateTest("the receipt ledger", async (store, t) => {
  const { access, receipts, query, written } = await ledgerOn(store);
  const elsewhere = await accessOn(store, { clock: access.clock });

  await t.test("a release records who, under what, and how much", async () => {
    const { member, subject } = await query();
    const admittedAt = access.clock.now();
    assert.equal(await receipts.admit(subject, [], {}), true);
    access.clock.advance(1);
    assert.equal(await receipts.release(subject, RESULT, {}), true);
    const common = {
      tenant_id: "default",
      admitted_at: admittedAt,
      query_id: subject.queryId,
      attempt_id: subject.attemptId,
      mode: "sql",
      subject_id: member.id,
      principal_kind: "admin",
      application_id: "",
      grant_revision: 1n,
      policy_epoch: 1n,
    };
    assert.deepEqual(
      await access.state.read({ sql: "SELECT * FROM weir.receipts ORDER BY stage" }),
      [
        {
          ...common,
          ...{ stage: 0n, kind: "admin_sql_admission", recorded_at: admittedAt },
          ...{ outcome: null, result_rows: null, result_bytes: null },
        },
        {
          ...common,
          ...{ stage: 1n, kind: "admin_sql_release", recorded_at: access.clock.now() },
          ...{ outcome: "complete", result_rows: 3n, result_bytes: 120n },
        },
      ],
    );
  });

  await t.test("a cut SQL result is truncated, and any reporting result is bounded", async () => {
    const expected = { sql: "admin_sql_release truncated", prepared: "reporting_release bounded" };
    for (const [mode, receipt] of Object.entries(expected)) {
      const { subject } = await query("token", mode);
      await receipts.admit(subject, [], {});
      await receipts.release(subject, { ...RESULT, truncated: true }, {});
      assert.equal((await written(subject))[1], receipt);
    }
  });

  await t.test("an admission commits with its companion writes or not at all", async () => {
    const { subject } = await query();
    const broken = [{ sql: "INSERT INTO weir.no_such_table VALUES (1)" }];
    await assert.rejects(receipts.admit(subject, broken, {}), UNAVAILABLE);
    await receipts.fail(subject, "cancelled", {});
    assert.equal(await receipts.release(subject, RESULT, {}), false);
    assert.deepEqual(await written(subject), []);
  });

  await t.test("a query gets a release or a failure, never both", async () => {
    const release = (subject) => receipts.release(subject, RESULT, {}).catch(() => false);
    const fail = (subject) => receipts.fail(subject, "release_unavailable", {});
    const orders = [
      async (subject) => [await release(subject), await fail(subject)][0],
      async (subject) => [await fail(subject), await release(subject)][1],
      async (subject) => (await Promise.all([release(subject), fail(subject)]))[0],
    ];
    for (const order of orders) {
      const { subject } = await query();
      await receipts.admit(subject, [], {});
      const last = (await order(subject))
        ? "admin_sql_release complete"
        : "admin_sql_failure release_unavailable";
      assert.deepEqual(await written(subject), ["admin_sql_admission", last]);
    }
  });

  const lapses = {
    ...REVOCATIONS,
    "the login expires": ["jwt", ({ clock }) => clock.advance(DAY)],
    "the grant expires": ["token", ({ clock }) => clock.advance(365 * DAY)],
    "the grant is revoked and issued again": [
      "token",
      async ({ grants }, { id }) => {
        await grants.revoke(OPERATOR, id);
        await grants.set(OPERATOR, id, SQL_SCOPE, { replace: true });
      },
    ],
  };
  for (const [when, [credential, revoke]] of Object.entries(lapses)) {
    await t.test(`nothing is released or admitted once ${when} on another instance`, async () => {
      const { member, subject } = await query(credential);
      await receipts.admit(subject, [], {});
      await revoke(elsewhere, member);
      assert.equal(await receipts.release(subject, RESULT, {}), false);
      await receipts.fail(subject, "authority_unavailable", {});
      assert.equal((await written(subject))[1], "admin_sql_failure authority_unavailable");

      const next = { ...subject, queryId: randomId() };
      assert.equal(await receipts.admit(next, [], {}), false);
      assert.deepEqual(await written(next), []);
    });
  }

  await t.test("renewing a grant does not end a running query", async () => {
    const { member, subject } = await query();
    await receipts.admit(subject, [], {});
    await elsewhere.grants.renew(OPERATOR, member.id);
    assert.equal(await receipts.release(subject, RESULT, {}), true);
  });
});

postgresTest("release and revocation are ordered across instances", async (database, t) => {
  await using store = storeAt({ kind: "postgres", url: database.url });
  const { access, receipts, query } = await ledgerOn(store);
  const second = await store.open();

  /** The second instance's store, which stops just before its next commit. */
  function pausing() {
    const [reached, commit] = [gate(), gate()];
    const transaction = (work) =>
      second.transaction(async (session) => {
        const result = await work(session);
        reached.open();
        await commit.opened;
        return result;
      });
    const write = ([statement]) => transaction(async (session) => [await session.run(statement)]);
    const read = (statement) => second.read(statement);
    return { reached, commit, state: { read, write, transaction } };
  }

  async function someoneWaitsForALock() {
    const waiting = `SELECT 1 FROM pg_stat_activity
                     WHERE datname = current_database() AND wait_event_type = 'Lock'`;
    await eventually(async () => (await database.query(waiting)).rowCount > 0);
  }

  for (const [when, [credential, revoke]] of Object.entries(REVOCATIONS)) {
    await t.test(`a release waits, and is refused, while ${when}`, async () => {
      const { member, subject } = await query(credential);
      await receipts.admit(subject, [], {});
      const { reached, commit, state } = pausing();
      const revoking = revoke(await accessOn(store, { ...access.parts, state }), member);
      await reached.opened;
      const releasing = receipts.release(subject, RESULT, {});
      await someoneWaitsForALock().finally(commit.open);
      await revoking;
      assert.equal(await releasing, false);
    });
  }

  await t.test("releases and every kind of revocation at once do not deadlock", async () => {
    const elsewhere = await accessOn(store, { ...access.parts, state: second });
    for (let round = 0; round < 5; round++) {
      const { member, subject } = await query("jwt");
      const subjects = Array.from({ length: 6 }, () => ({ ...subject, queryId: randomId() }));
      for (const each of subjects) await receipts.admit(each, [], {});
      const { authority } = subject;
      const changes = Object.values(REVOCATIONS).map(([, revoke]) =>
        revoke({ ...elsewhere, authenticate: async () => authority }, member),
      );
      const releases = subjects.map((each) => receipts.release(each, RESULT, {}));
      await assert.doesNotReject(Promise.all([...changes, ...releases]));
    }
  });
});
