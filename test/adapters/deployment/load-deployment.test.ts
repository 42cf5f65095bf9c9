import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { loadDeployment } from "../../../adapters/deployment/load-deployment.ts";
import { scratchFolder } from "../../support/deployment.ts";

function loader(folder) {
  const config = join(folder, "weir.yaml");
  return (text, env = {}) => {
    writeFileSync(config, text);
    return loadDeployment({ env: { WEIR_CONFIG: config, ...env } });
  };
}

test("the environment wins over weir.yaml, and that over the private folder", async () => {
  await using folder = scratchFolder();
  const load = loader(folder.path);
  const at = (...path) => join(folder.path, ...path);
  mkdirSync(at(".weir"));
  writeFileSync(at(".weir", "source"), "\uFEFFprivate.db\r\n");
  writeFileSync(at(".weir", "signing-key"), "from-file\n");

  const bare = await load("", { WEIR_SOURCE: "" });
  assert.equal(bare.source.path, at("private.db"));
  assert.equal(bare.state.path, at(".weir", "state.db"));
  assert.equal(bare.signingKey, "from-file");
  assert.equal((await load("source: file:data/a.db")).source.path, at("data", "a.db"));

  const full = await load("source: a.db\nstate: b.db\nhosts: [a.example.com]", {
    WEIR_SOURCE: "c.db",
    WEIR_STATE: "postgres://db.example.com/state",
    WEIR_SIGNING_KEY: "from-env",
    WEIR_HOSTS: "b.example.com, c.example.com:8443",
    WEIR_APPROVAL_WEBHOOK: "https://hooks.example.com/x",
  });
  assert.equal(full.source.path, at("c.db"));
  assert.equal(full.state.kind, "postgres");
  assert.equal(full.signingKey, "from-env");
  assert.deepEqual(full.config.hosts, ["a.example.com", "b.example.com", "c.example.com:8443"]);
  assert.equal(full.approvalWebhook, "https://hooks.example.com/x");
});

test("a setting that cannot work is refused with where it came from", async () => {
  await using folder = scratchFolder();
  const load = loader(folder.path);
  await assert.rejects(
    loadDeployment({ config: join(folder.path, "x.yaml"), env: {} }),
    /weir init/,
  );
  await assert.rejects(load("slots: 1"), /No source is set.*WEIR_SOURCE/);
  await assert.rejects(load("\nsource: mysql://u:secret@db/x"), /line 2: source: (?!.*secret)/);
  await assert.rejects(load("", { WEIR_SOURCE: "mysql://db/x" }), /WEIR_SOURCE: /);
  await assert.rejects(load("source: .weir/state.db"), /separate files/);
  await assert.rejects(load("source: a.db\nhosts:\n  - https://a.example.com"), /line 3.*scheme/);
  await assert.rejects(load(Buffer.from("source: café.db", "latin1")), /not UTF-8/);
  await assert.rejects(load(Buffer.from("\uFEFFsource: a.db", "utf16le")), /not UTF-8/);
});
