import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import process from "node:process";
import { fileURLToPath } from "node:url";

const pathOf = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));

/** The command line that runs one of the project's TypeScript files on Deno. */
export function onDeno(file) {
  const deno = "Deno" in globalThis ? process.execPath : "deno";
  return [deno, "run", "--allow-all", "--config", pathOf("deno.json"), pathOf(file)];
}

/** The command line that runs one of the project's TypeScript files on Node. */
export function onNode(file) {
  const node = "Deno" in globalThis ? "node" : process.execPath;
  const tsx = new URL("../../node_modules/tsx/dist/loader.mjs", import.meta.url);
  return [node, "--import", tsx.href, pathOf(file)];
}

/** The command line of `weir` on the runtime that runs the tests. */
export const WEIR = ("Deno" in globalThis ? onDeno : onNode)("adapters/cli/main.ts");

/** This process's environment with `env`, and without the developer's own Weir settings. */
export function environment(env = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(WEIR_|DATABASE_URL$|NODE_TEST_CONTEXT$|FORCE_COLOR$)/.test(name),
  );
  return { ...Object.fromEntries(inherited), NO_COLOR: "1", ...env };
}

/**
 * Starts `weir` with `args`. Options: `cwd`, `env`, and `command` to replace {@link WEIR}. With
 * `await using`, it is stopped at the end of the block.
 */
export function spawnCli(args, { cwd = undefined, env = {}, command = WEIR } = {}) {
  const [program, ...first] = command;
  const child = spawn(program, [...first, ...args], { cwd, env: environment(env) });
  const output = { stdout: "", stderr: "" };
  const changes = new EventEmitter();
  let ended = false;
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
      changes.emit("change");
    });
  }
  child.stdin.on("error", () => {});
  const exited = once(child, "close").then(([code, signal]) => {
    ended = true;
    changes.emit("change");
    return { code, signal, ...output };
  });

  /** Resolves to the first match of `pattern` in what the process writes to `stream`. */
  async function waitFor(pattern, stream = "stdout") {
    while (!pattern.test(output[stream])) {
      assert.ok(!ended, `ended without printing ${pattern}:\n${output.stderr}`);
      await once(changes, "change");
    }
    return pattern.exec(output[stream]);
  }

  function stop(signal = "SIGINT") {
    // After `child.kill`, Deno reports that signal in place of the exit code.
    if (child.exitCode === null && child.signalCode === null) process.kill(child.pid, signal);
    return exited;
  }

  return { child, output, exited, waitFor, stop, [Symbol.asyncDispose]: () => stop() };
}

/** Runs `weir` to its end, with `options.input` as its input: `{code, stdout, stderr}`. */
export function runCli(args, { input = "", ...options } = {}) {
  const { child, exited } = spawnCli(args, options);
  child.stdin.end(input);
  return exited;
}

/** Runs a command with `--json`, and returns the one line that it must print. */
export async function runJson(args, options = {}) {
  const { code, stdout, stderr } = await runCli([...args, "--json"], options);
  assert.equal(code, 0, stderr);
  assert.match(stdout, /^[^\n]+\n$/);
  return JSON.parse(stdout);
}

/** Starts `weir serve` or `weir demo` on a free port, and adds what it announces, such as `url`. */
export async function serveCli(args, options = {}) {
  const running = spawnCli([...args, "--port", "0", "--json"], options);
  const [line] = await running.waitFor(/^.*\n/);
  return { ...running, ...JSON.parse(line) };
}
