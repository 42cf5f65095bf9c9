/**
 * Runs a corpus of queries through `init --publish-all` and MCP, and compares with plain libSQL.
 *
 *   node --import tsx bench/corpus.ts FOLDER [--slow] [--verbose] [--only TEXT]
 *
 * FOLDER holds, at any depth, `queries.jsonl` files of {"db", "sql"} lines with `<db>.sqlite` beside
 * them. It exits with 1 on a wrong answer, or on a refusal that no documented rule calls for.
 */
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { Command } from "commander";
import Database from "libsql";
import { deploy, scratchFolder } from "../test/support/deployment.ts";
import { connect, listen } from "../test/support/mcp.ts";
import { agreesUpToTies, plainAnswer, rowKey } from "./corpus/answers.ts";

const ROW_LIMIT = 100;
const SLOW_MS = 20;
const SLOW_RATIO = 3;
const WRONG = "WRONG ANSWER";
const UNCALLED_FOR = "UNCALLED-FOR REFUSAL";

const READS_CLOCK_OR_CHANCE = /'now'|\bcurrent_(date|time)|\brandom|(date|time|day|epoch)\(\s*\)/i;

const EXTENSION_CALL = new RegExp(
  `\\b(${[
    "log|median|mode|\\w+_quartile|square|coth|atn2",
    "replicate|pad[lrc]|charindex|leftstr|rightstr|reverse|proper|strfilter|difference|regexpi?",
    "uuid\\w*|sha3\\w*|readfile|writefile|load_extension",
  ].join("|")})\\s*\\(`,
  "i",
);

/** The documented refusals of SQL that libSQL runs: a name, the hint, and what the SQL must show. */
const RULES = [
  ["CAST to a date or time type", /no date or time types/, /\bAS\s+(date|time|interval)/i],
  ["arithmetic on current_date", /would use only the year/, /\bcurrent_(date|timestamp)\b/i],
  ["table-valued function", /Table-valued functions/, /\b(json_\w+|pragma_\w+|generate_series)\b/i],
  ["implicit row id", /rowid, _rowid_ and oid/, /\b(_?rowid_?|oid)\b/i],
  ["system catalog", /No such table/, /\b(sqlite|pragma)_\w+/i],
  ["schema-qualified name", /without a schema/, /\b(main|temp)\W?\./i],
  ["REGEXP or MATCH", /Regular expressions|Full-text/, /\b(regexp|match)\b/i],
  ["libSQL extension function", /This function is not available/, EXTENSION_CALL],
  ["depth or compound limit", /levels deep|compound SELECT may have/, /./],
];

const command = new Command("corpus")
  .argument("<folder>")
  .option(
    "--slow",
    `list queries over ${SLOW_MS} ms that take ${SLOW_RATIO} times the source's time`,
  )
  .option("--verbose", "list every query whose answer is not simply right")
  .option("--only <text>", "run only the databases whose path contains this")
  .parse();
const [folder] = command.args;
const options = command.opts();

function databasesIn(root) {
  const databases = new Map();
  const lists = readdirSync(root, { recursive: true }).filter(
    (f) => basename(f) === "queries.jsonl",
  );
  for (const list of lists.sort().map((file) => join(root, file))) {
    for (const line of readFileSync(list, "utf8").split("\n")) {
      if (line.trim() === "") continue;
      const { db, sql } = JSON.parse(line);
      const file = join(dirname(list), `${db}.sqlite`);
      if (!databases.has(file)) databases.set(file, []);
      databases.get(file).push(sql);
    }
  }
  return [...databases].filter(([file]) => file.includes(options.only ?? ""));
}

/** Asks as an agent would: again under `report` if the interactive budget is too small. */
async function ask(client, sql, profile = "interactive") {
  const started = performance.now();
  try {
    const result = await client.query(sql, { limit: ROW_LIMIT, profile }, { timeout: 120_000 });
    return { result, ms: performance.now() - started };
  } catch (error) {
    const needsMore = /source_rows|^deadline_exceeded/.test(error.label ?? "");
    return needsMore && profile === "interactive" ? ask(client, sql, "report") : { error };
  }
}

function judgeRefusal(sql, expected, { label = "", hint = "" }) {
  if (expected.failed && label === "invalid_request") return "refused, as by libSQL";
  if (/^limit_exceeded: .*(rows|bytes|columns)$/.test(label)) return `refused: ${label}`;
  const rule = RULES.find(([, says, shows]) => says.test(hint) && shows.test(sql));
  return rule && label === "invalid_request" ? `refused: ${rule[0]}` : UNCALLED_FOR;
}

function judgeAnswer(database, sql, expected, { columns, rows, truncated }) {
  // A row on which libSQL fails may be one that the query does not need.
  if (expected.failed)
    return expected.failed === "run" ? "ran, where libSQL fails on a row" : WRONG;
  if (columns.some(({ name }, index) => name !== expected.columns[index])) return WRONG;
  const agrees = (keys, more) =>
    keys.length === Math.min(expected.rows.length, ROW_LIMIT) &&
    more === expected.rows.length > ROW_LIMIT &&
    agreesUpToTies(database, sql, expected, keys);
  if (agrees(rows.map(rowKey), truncated)) return "right";
  if (READS_CLOCK_OR_CHANCE.test(sql)) return "ran; depends on the clock or on chance";

  // As with a tie inside a subquery, or group_concat: libSQL itself then has several answers.
  database.exec("PRAGMA reverse_unordered_selects = ON");
  const { rows: reversed = [] } = plainAnswer(database, sql);
  database.exec("PRAGMA reverse_unordered_selects = OFF");
  const isSettled = agrees(reversed.slice(0, ROW_LIMIT), reversed.length > ROW_LIMIT);
  return isSettled ? WRONG : "ran; depends on the order in which rows are scanned";
}

async function* runDatabase(file, statements) {
  await using scratch = scratchFolder();
  const [source, plainCopy] = ["source.db", "plain.db"].map((name) => join(scratch.path, name));
  for (const copy of [source, plainCopy]) copyFileSync(file, copy);
  const database = new Database(plainCopy);
  await using deployment = await deploy({ source, publishAll: true });
  await using server = await listen(deployment.weir);
  await using client = await connect(`${server.url}/mcp/admin`, deployment.token);
  await client.query("SELECT 1");

  for (const sql of statements) {
    const { result, error, ms } = await ask(client, sql);
    // A statement that Weir refuses may be a write, so the plain copy takes none.
    database.exec("PRAGMA query_only = ON");
    const expected = plainAnswer(database, sql);
    const verdict = result
      ? judgeAnswer(database, sql, expected, result)
      : judgeRefusal(sql, expected, error);
    const isSlow = options.slow && ms > SLOW_MS && ms > SLOW_RATIO * expected.ms;
    const timing = isSlow && { ms, sourceMs: expected.ms, againMs: (await ask(client, sql)).ms };
    yield { sql, verdict, error, timing };
  }
  database.close();
}

const tally = new Map();
let slowCount = 0;
for (const [file, statements] of databasesIn(folder)) {
  for await (const { sql, verdict, error, timing } of runDatabase(file, statements)) {
    tally.set(verdict, (tally.get(verdict) ?? 0) + 1);
    const report = (title) =>
      console.log(`${title} [${relative(folder, file)}]\n  ${sql.replace(/\s+/g, " ")}`);
    if (verdict === WRONG || verdict === UNCALLED_FOR || (options.verbose && verdict !== "right")) {
      report(error ? `${verdict} (${error.message}: ${error.hint})` : verdict);
    }
    if (timing) {
      slowCount++;
      const [first, again, source] = [timing.ms, timing.againMs, timing.sourceMs].map((ms) =>
        ms?.toFixed(1),
      );
      report(`SLOW: ${first} ms, then ${again} ms; ${source} ms on the source`);
    }
  }
}

console.log();
for (const [verdict, count] of [...tally].sort(([, a], [, b]) => b - a)) {
  console.log(`${String(count).padStart(6)}  ${verdict}`);
}
if (options.slow) console.log(`${String(slowCount).padStart(6)}  of these were slow`);
if (tally.size === 0) console.error(`No queries were found under ${folder}.`);
process.exitCode = tally.size === 0 || tally.has(WRONG) || tally.has(UNCALLED_FOR) ? 1 : 0;
