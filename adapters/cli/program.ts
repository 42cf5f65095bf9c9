import { Command, InvalidArgumentError, Option } from "commander";
import { ROLES } from "../../src/access/authority.ts";
import { VERSION } from "../../src/version.ts";
import { DEFAULT_HOST, DEFAULT_PORT } from "../listening.ts";

const PARAMETER_HELP = `
Parameters:
  n=42  n=1.5  n=north   An integer, a real, and text. 007 and 2026-01-31 are text.
  n:text=42              A stated type: integer, real, text, blob (base64) or null.

Example:
  weir query "SELECT status, count(*) FROM orders WHERE total > :least GROUP BY 1" --param least=100`;

/** Every command and flag. Each command's code is loaded when it runs, so that all start quickly. */
export function createProgram(): Command {
  const weir = new Command("weir")
    .description("Governed, read-only SQL for AI agents, over MCP.")
    .version(VERSION)
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
  addRunningCommands(weir);
  addCatalogCommands(weir.command("catalog").description("compare weir.yaml with the source"));
  addAccountCommands(weir.command("account").description("manage people and service accounts"));
  addTokenCommands(weir.command("token").description("manage the tokens that clients send"));
  addGrantCommands(weir.command("grant").description("manage what each account may query"));
  return weir;
}

function addRunningCommands(weir: Command): void {
  weir
    .command("demo")
    .description("serve a sample deployment from a temporary folder")
    .option("--port <port>", `port to listen on (default: ${DEFAULT_PORT}, or any free one)`, port)
    .option("--json", "print {url, email, password, token}")
    .action(async (options) => (await import("./commands/demo.ts")).demo(options));

  weir
    .command("init")
    .description("draft weir.yaml from a database, and create the first administrator")
    .option("--source <address>", "SQLite file or postgres:// URL to read (or set WEIR_SOURCE)")
    .requiredOption("--admin <email>", "the first administrator")
    .option("--state <address>", "where Weir keeps its own data (default: .weir/state.db)")
    .option("--publish-all", "also publish what looks like a secret")
    .option("--json", "print {email, password, token}")
    .action(async (options) => (await import("./commands/init.ts")).init(options));

  onDeployment(weir, "serve", "serve MCP, the API and the portal over HTTP")
    .option("--host <address>", "address to listen on", DEFAULT_HOST)
    .option("--port <port>", "port to listen on; 0 takes any free one", port, DEFAULT_PORT)
    .option("--no-ui", "switch off the portal and the login routes")
    .action(async (options) => (await import("./commands/serve.ts")).serve(options));

  weir
    .command("stdio")
    .description("speak MCP over standard input and output, with the token in WEIR_TOKEN")
    .addOption(configOption())
    .action(async (options) => (await import("./commands/stdio.ts")).stdio(options));

  onDeployment(weir, "query", "run a governed query, with the token in WEIR_TOKEN")
    .argument("<sql>", "one SQLite SELECT, or - to read it from standard input")
    .option("--param <name=value>", "a value for :name; may be repeated", collect)
    .option("--profile <name>", "interactive (the default), or report for a larger budget")
    .option("--limit <rows>", "the most rows to return", wholeNumber)
    .addHelpText("after", PARAMETER_HELP)
    .action(async (sql, options) => (await import("./commands/query.ts")).query(sql, options));
}

function addCatalogCommands(catalog: Command): void {
  const load = () => import("./commands/catalog.ts");
  onDeployment(catalog, "check", "report drift, and exit with 1 if there is any").action(
    async (options) => (await load()).check(options),
  );
  onDeployment(
    catalog,
    "update",
    "list new tables and columns under exclude, and change nothing else",
  ).action(async (options) => (await load()).update(options));
}

function addAccountCommands(account: Command): void {
  const load = () => import("./commands/account.ts");
  const passwordOption = ["--password-stdin", "read the password, rather than make one"] as const;
  onAccount(account, "add", "create an account, which has no grant yet")
    .addOption(new Option("--role <role>", "what it may do").choices(ROLES).makeOptionMandatory())
    .option(...passwordOption)
    .action(async (name, options) => (await load()).add(name, options));
  onDeployment(account, "list", "list the accounts").action(async (options) =>
    (await load()).list(options),
  );
  onAccount(account, "disable", "end an account's logins and tokens at once").action(
    async (name, options) => (await load()).disable(name, options),
  );
  onAccount(account, "password", "replace a password, which ends the account's logins")
    .option(...passwordOption)
    .action(async (name, options) => (await load()).password(name, options));
}

function addTokenCommands(token: Command): void {
  const load = () => import("./commands/token.ts");
  onAccount(token, "create", "create a token, which is shown only once")
    .option("--tool <name>", "limit it to a tool, such as data__query; may be repeated", collect)
    .option("--label <text>", "what the token is for")
    .action(async (name, options) => (await load()).create(name, options));
  onDeployment(token, "list", "list the tokens, without their secrets")
    .argument("[name]", "only this account's")
    .action(async (name, options) => (await load()).list(name, options));
  onDeployment(token, "revoke", "end a token at once")
    .argument("<id>", "as `weir token list` shows it")
    .action(async (id, options) => (await load()).revoke(id, options));
}

function addGrantCommands(grant: Command): void {
  const load = () => import("./commands/grant.ts");
  onAccount(grant, "set", "set a grant's scope, keeping its expiry and revocation")
    .requiredOption("--file <file>", "the scope, as YAML or JSON")
    .option("--replace", "issue a new grant in place of an expired or revoked one")
    .action(async (name, options) => (await load()).set(name, options));
  onAccount(grant, "show", "print a grant").action(async (name, options) =>
    (await load()).show(name, options),
  );
  onAccount(grant, "revoke", "end a grant at once, even for a query that is running").action(
    async (name, options) => (await load()).revoke(name, options),
  );
  onAccount(grant, "renew", "extend a grant, unless it is revoked").action(async (name, options) =>
    (await load()).renew(name, options),
  );
}

function onDeployment(parent: Command, name: string, description: string): Command {
  return parent
    .command(name)
    .description(description)
    .addOption(configOption())
    .option("--json", "print one line of JSON");
}

function onAccount(parent: Command, name: string, description: string): Command {
  const about = "an email, or a service account's name";
  return onDeployment(parent, name, description).argument("<name>", about);
}

function configOption(): Option {
  return new Option("--config <file>", "the deployment's config (default: weir.yaml)");
}

function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

function port(text: string): number {
  const number = wholeNumber(text);
  if (number > 65535) throw new InvalidArgumentError("A port is at most 65535.");
  return number;
}
