import assert from "node:assert/strict";
import { createServer } from "node:http";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { postgresTest } from "./postgres.ts";

export const OPERATOR = { kind: "operator" };

export const STAFF = `
  CREATE TABLE staff (id INTEGER PRIMARY KEY, name TEXT, salary INTEGER, note TEXT);
  INSERT INTO staff VALUES (1, 'dev-001', 100, 'write to dev-001@example.com'), (2, 'dev-002', NULL, 'none');
  CREATE TABLE rooms (id INTEGER PRIMARY KEY);
  INSERT INTO rooms VALUES (7);`;

/** Holds every SQL request that selects the report profile. */
export const HOLD_REPORTS = {
  name: "reports-need-approval",
  when: 'has(request.arguments.profile) && request.arguments.profile == "report"',
  action: "approve",
};

/** Runs a test on each state store. `state` is what `deploy` takes. */
export function stateTest(name, run) {
  test(`${name} (SQLite state)`, (t) => run(undefined, t));
  postgresTest(`${name} (PostgreSQL state)`, (database, t) => run(database.url, t, database));
}

/** Resolves to the first truthy value of `look`. */
export async function eventually(look) {
  for (const deadline = Date.now() + 20_000; Date.now() < deadline; await sleep(10)) {
    const found = await look();
    if (found) return found;
  }
  assert.fail("the expected state was never reached");
}

/** Signs in, and returns the session's JWT and what it is verified as. */
export async function signIn({ services }, { email, password }) {
  const { token } = await services.access.logins.open({ email, password });
  return { token, authority: await services.access.authenticate(token) };
}

/** Adds an account with a personal token and, if given a scope, a grant. */
export async function addAccount({ services: { access } }, name, role, scope = undefined) {
  const { id, password } = await access.accounts.add(OPERATOR, { name, role });
  const { token } = await access.tokens.create(OPERATOR, id, {});
  if (scope) await access.grants.set(OPERATOR, id, { datasets: [], content: false, ...scope }, {});
  return { id, email: name, password, token };
}

/** Starts a call and resolves, once it is waiting, to its approval's id and its outcome. */
export async function held({ logs }, start) {
  const seen = logs.length;
  const outcome = start();
  outcome.catch(() => {});
  const event = await eventually(() =>
    logs.slice(seen).find(({ event }) => event === "approval_requested"),
  );
  return { id: event.approval_id, attemptId: event.attempt_id, outcome };
}

/** A local endpoint that records what it is sent, and answers as `respond` does. */
export async function webhookReceiver(respond = (response) => response.end()) {
  const received = [];
  const server = createServer((request, response) => {
    const chunks = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", () => {
      received.push({ path: request.url, body: Buffer.concat(chunks).toString() });
      respond(response);
    });
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}/hook`,
    received,
    async [Symbol.asyncDispose]() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
