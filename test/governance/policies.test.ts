import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { compilePolicies } from "../../src/governance/policies.ts";
import { addAccount } from "../support/accounts.ts";
import { deploy, editConfig, refused, startInstance, typed } from "../support/deployment.ts";
import { STAFF } from "../support/governance.ts";

const deny = (name, when, stage = "request") => ({ name, when, stage, action: "deny" });
const onSql = (text) => `request.mode == "sql" && request.arguments.sql.contains("${text}")`;

test("a mistaken condition is refused at start, with its cause", () => {
  const mistakes = [
    ["request.tool ==", /invalid condition/],
    ['requset.tool == "x"', /no variable `requset`. Did you mean `request`/],
    ["has(request.argumnets.sql)", /no request field `argumnets`. Did you mean `arguments`/],
    [
      "has(request.arguments.profle)",
      /no request.arguments field `profle`. Did you mean `profile`/,
    ],
    ['"statement" in request.arguments', /no request.arguments field `statement`/],
    ['request["arguments"]["limt"] > 5', /Did you mean `limit`/],
    ['request.arguments.filters.exists(f, f.feild == "a")', /no filter field `feild`/],
    ["has(response.colums)", /no response field `colums`. Did you mean `columns`/, "response"],
    ['response.columns.exists(c, c.nme == "a")', /no column field `nme`/, "response"],
    ["response.rows[0].exists(c, has(c.text))", /no cell field `text`/, "response"],
    ['principal.role == "admin"', /no principal field `role`/],
    ['request.tables.exists(t, u == "staff")', /no variable `u`/],
    ['request.tables.exists(t, t == "a") && t == "b"', /no variable `t`/],
    ['request.tool.includes("x")', /no function `includes`/],
    ["request.tool.contains()", /`contains` does not take these arguments/],
    ["size(response.rows) > 1", /needs `stage: response`/],
    ['request.tool.matches("(?=x)")', /not RE2/],
    ['"Staff" in request.tables', /as it is published: staff/],
    ["request.tool", /true or false/],
    ["request", /true or false/],
    ['"yes"', /true or false/],
    ["1 + 2", /true or false/],
    ["size(request.tables)", /true or false/],
    ['request.tables.filter(t, t == "staff")', /true or false/],
    ["true && principal.email", /true or false/],
    ["true ? 1 : false", /true or false/],
  ];
  for (const [when, message, stage] of mistakes) {
    const expected = { name: "ConfigError", path: ["policies", 1, "when"], message };
    assert.throws(
      () => compilePolicies([deny("a", "false"), deny("b", when, stage)], ["staff"]),
      expected,
      when,
    );
  }
  assert.throws(() => compilePolicies([deny("a", "false"), deny("a", "true")], []), {
    path: ["policies", 1, "name"],
  });
});

test("conditions may use CEL's macros, operators and string functions", () => {
  const call = {
    tool: "data__query",
    arguments: {
      sql: "SELECT :constructor FROM Staff",
      limit: 10,
      parameters: typed({ constructor: 2, $typeName: "x" }),
    },
    tables: ["staff"],
    attempt: { mode: "sql", profile: "interactive" },
    authority: {
      principal: { kind: "admin", subjectId: "a1", email: "a@example.com", applicationId: "" },
    },
  };
  const document = { columns: [{ name: "n" }], rows: [Object.values(typed({ a: 5n, b: null }))] };
  const truths = [
    '"staff" in request.tables && request.tables.all(t, t.startsWith("s"))',
    'request.tables.exists_one(t, t == "staff") && size(request.tables.map(t, t + "x")) == 1',
    'request.arguments.sql.lowerAscii().contains("from staff")',
    'request.arguments.sql.matches("(?i)\\\\bSTAFF$")',
    'request.arguments.limit + 1 == 11 && request["arguments"]["limit"] > 9.5',
    "request.arguments.parameters.constructor.value * 1.5 == 3.0",
    '!has(request.arguments.profile) && request.profile == "interactive"',
    'principal.kind == "admin" ? principal.id == "a1" : false',
    'principal.email.endsWith("@example.com") && type(principal.application) == string',
    '{"admin": true}[principal.kind]',
    'int(response.rows[0][0].value) == 5 && response.rows[0][1].type == "null"',
    "response.nope == 1 || true",
    '"rows" in response && size(response["rows"]) == 1',
  ];
  for (const when of truths) {
    const findings = compilePolicies([deny("p", when, "response")], ["staff"]).response(
      call,
      document,
    );
    assert.deepEqual(findings, [{ policy: "p", stage: "response", decision: "deny" }], when);
  }
});

test("policies govern calls", async (t) => {
  await using site = await deploy({
    schema: STAFF,
    config: {
      policies: [
        { name: "held-first", when: onSql("both"), action: "approve" },
        deny("denied-second", onSql("both")),
        deny("no-rooms", '"rooms" in request.tables'),
        deny("no-42", `${onSql(":n")} && request.arguments.parameters.n.value == "42"`),
        deny("not-them", 'principal.email == "dev-009@example.com"'),
        deny("not-quick", `${onSql("heavy")} && request.profile == "interactive"`),
        {
          name: "broken",
          when: `${onSql("broken")} && request.arguments.limit > 1`,
          action: "audit",
        },
        deny("no-boolean", `${onSql("textual")} ? request.arguments.sql : false`),
        deny("no-salaries", 'response.columns.exists(c, c.name == "salary")', "response"),
        deny(
          "no-dev-002",
          'response.rows.exists(r, r.exists(c, c.value == "dev-002"))',
          "response",
        ),
        deny("reflects", `${onSql("mirror")} && int(response.rows[0][0].value) > 0`, "response"),
      ],
    },
  });

  await t.test("a call that no policy matches runs", async () => {
    assert.deepEqual(await site.rows("SELECT name FROM staff WHERE id = 1"), [["dev-001"]]);
  });

  await t.test("a policy sees the tables, however the SQL spells them", async () => {
    const sql = 'WITH r AS (SELECT * FROM "ROOMS") SELECT 1 WHERE EXISTS (SELECT 1 FROM r)';
    await refused(site.query(sql), "policy_denied", /no-rooms/);
    assert.deepEqual(await site.rows("WITH rooms AS (SELECT 1) SELECT * FROM rooms"), [[1n]]);
  });

  await t.test("a policy sees parameter values", async () => {
    await refused(site.query("SELECT :n", { parameters: typed({ n: 42n }) }), "policy_denied");
    assert.deepEqual(await site.rows("SELECT :n", { parameters: typed({ n: 41n }) }), [[41n]]);
  });

  await t.test("a policy sees the principal", async () => {
    const scope = { capabilities: ["discover", "admin_sql"] };
    const { token } = await addAccount(site.services, "dev-009@example.com", "admin", scope);
    await refused(site.weir.callTool(token, "data__catalog", {}), "policy_denied", /not-them/);
  });

  await t.test("request.profile holds the default when the caller sends none", async () => {
    await refused(site.query("SELECT 'heavy'"), "policy_denied", /not-quick/);
    assert.deepEqual(await site.rows("SELECT 'heavy'", { profile: "report" }), [["heavy"]]);
  });

  await t.test("a denial beats an earlier hold, and admits nothing", async () => {
    await refused(site.query("SELECT 'both'"), "policy_denied", /denied-second/);
    assert.equal(site.logs.at(-1).query_id, undefined);
    assert.ok(!site.logs.some(({ event }) => event === "approval_requested"));
  });

  await t.test("a policy that fails to evaluate denies, whatever its action", async () => {
    await refused(site.query("SELECT 'broken'"), "policy_denied", /could not be evaluated/);
    await refused(site.query("SELECT 'textual'"), "policy_denied", /could not be evaluated/);
    const failed = site.logs.filter(({ event }) => event === "policy_failed");
    assert.deepEqual(
      failed.map(({ policy }) => policy),
      ["broken", "no-boolean"],
    );
  });

  await t.test("every response denial has the same message, whatever the rows", async () => {
    const messages = new Set();
    for (const sql of [
      "SELECT salary FROM staff",
      "SELECT name FROM staff",
      "SELECT name AS mirror FROM staff WHERE id = 1",
    ]) {
      messages.add(JSON.stringify(await refused(site.query(sql), "response_blocked")));
    }
    assert.deepEqual(
      [...messages],
      ['{"reason":"response_blocked","hint":"A policy withheld this response."}'],
    );
  });

  await t.test("a policy on columns or rows lets the catalog through", async () => {
    const page = await site.weir.callTool(site.token, "data__catalog", { schema: "admin_sql" });
    assert.equal(page.dialect, "sqlite");
    assert.ok(await site.weir.callTool(site.token, "data__catalog", {}));
  });

  await t.test("a repeated query returns its typed rows again, whole", async () => {
    const sql = "SELECT 9007199254740993, printf('%.5000c', 'x'), '  a\n\n\n  a  '";
    const expected = [[9007199254740993n, "x".repeat(5000), "  a\n\n\n  a  "]];
    assert.deepEqual([await site.rows(sql), await site.rows(sql)], [expected, expected]);
  });

  await t.test("a mistaken policy stops the start, naming its line", async () => {
    editConfig(site.configFile, { policies: [deny("typo", "requset.tool == 1")] });
    const lines = readFileSync(site.configFile, "utf8").split("\n");
    const line = lines.findIndex((text) => text.includes("requset")) + 1;
    await assert.rejects(startInstance(site.configFile, site.token), ({ message }) => {
      assert.match(message, new RegExp(`weir\\.yaml\\D+${line}\\b.*Policy typo`, "s"));
      return true;
    });
  });
});

test("the operator can switch off one tool, or all of them", async () => {
  await using site = await deploy({ config: { disabled_tools: ["data__query"] } });
  const authority = await site.services.access.authenticate(site.token);
  const listed = ({ services }) =>
    services.gateway.list(authority, "admin").map(({ name }) => name);
  assert.ok(listed(site).includes("data__catalog") && !listed(site).includes("data__query"));
  await refused(site.query("SELECT 1"), "unavailable", /switched/);
  assert.ok(await site.weir.callTool(site.token, "data__catalog", {}));

  editConfig(site.configFile, {
    disabled_tools: [],
    enabled: false,
    approvals: { max_pending: 1 },
  });
  await using off = await startInstance(site.configFile, site.token);
  assert.deepEqual(listed(off), []);
  await refused(off.query("SELECT 1"), "unavailable");
  await refused(off.weir.callTool(site.token, "data__catalog", {}), "unavailable");
});
