import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createProgram } from "../../../adapters/cli/program.ts";
import { runCli } from "../../support/cli.ts";

function leavesOf(command, path = command.name()) {
  if (command.commands.length === 0) return [{ path, command }];
  return command.commands.flatMap((inner) => leavesOf(inner, `${path} ${inner.name()}`));
}

test("every command and flag is described in its help and in the manual", () => {
  const manual = readFileSync(new URL("../../../docs/cli.md", import.meta.url), "utf8");
  for (const { path, command } of leavesOf(createProgram())) {
    assert.ok(command.description(), path);
    assert.ok(manual.includes(path), path);
    for (const { long, description } of command.options) {
      assert.ok(description && manual.includes(long), `${path} ${long}`);
    }
  }
});

test("help exits with 0, and a mistake in the usage with 2", async () => {
  const help = await runCli(["grant", "set", "--help"]);
  assert.deepEqual([help.code, help.stderr], [0, ""]);
  assert.match(help.stdout, /^Usage: weir grant set/);
  for (const [args, advice] of [
    [["serv"], /Did you mean serve/],
    [["serve", "--port", "80x"], /whole number/],
    [["account", "add", "x", "--role", "boss"], /admin, builder, viewer, service/],
  ]) {
    const { code, stdout, stderr } = await runCli(args);
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, advice);
  }
});
