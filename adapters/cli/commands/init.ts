import process from "node:process";
import { clientConfiguration } from "../../clients/client-configuration.ts";
import { type InitResult, initDeployment } from "../../deployment/init-deployment.ts";
import { DEFAULT_HOST, DEFAULT_PORT } from "../../listening.ts";
import { count, note, type OutputOptions, print } from "../output.ts";
import { withProgress } from "../progress.ts";
import { table } from "../table.ts";

interface InitFlags extends OutputOptions {
  readonly source?: string;
  readonly admin: string;
  readonly state?: string;
  readonly publishAll?: boolean;
}

export async function init(flags: InitFlags): Promise<void> {
  const { source, admin, state, publishAll } = flags;
  const deployment = await withProgress("Reading the database's schema", () =>
    initDeployment({ folder: process.cwd(), source, admin, state, publishAll }),
  );
  const { email, password, token } = deployment;
  // What was left out matters to a person even when a script takes the credentials.
  if (flags.json) note(review(deployment).join("\n"));
  print(flags, { email, password, token }, [
    ...review(deployment),
    "",
    "The administrator's password and token are shown only now:",
    `  Email     ${email}`,
    `  Password  ${password}`,
    `  Token     ${token}`,
    "",
    "Review weir.yaml, run `weir serve`, and give your MCP client this configuration:",
    "",
    ...clientConfiguration(`http://${DEFAULT_HOST}:${DEFAULT_PORT}`, token),
  ]);
}

function review({ published, excluded, renamed, notes }: InitResult): string[] {
  const section = (headings: string[], rows: string[][]) =>
    rows.length > 0 ? ["", ...table(headings, rows)] : [];
  const label = (entry: { table: string; column?: string | undefined }) =>
    entry.column === undefined ? entry.table : `${entry.table}.${entry.column}`;
  return [
    `Wrote weir.yaml, which publishes ${count(published.length, "table")}.`,
    ...section(
      ["Left out", "Reason"],
      excluded.map((entry) => [label(entry), entry.reason]),
    ),
    ...section(
      ["Renamed", "Published as", "Reason"],
      renamed.map((entry) => [label(entry), entry.name, entry.reason]),
    ),
    ...notes.flatMap((text) => ["", text]),
  ];
}
