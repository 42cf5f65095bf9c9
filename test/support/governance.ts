import { createServer } from "node:http";
import { eventually } from "./waiting.ts";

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
