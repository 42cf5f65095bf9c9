import { type ChildProcessByStdio, spawn } from "node:child_process";
import { extname } from "node:path";
import process from "node:process";
import type { Readable, Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import { lineReader, SPENT_WHILE_IDLE, type ToChild, type ToParent } from "./protocol.ts";

/** What the runtimes and the PostgreSQL driver need. Weir's own variables hold secrets. */
const INHERITED =
  /^(PATH|HOME|USER|USERPROFILE|APPDATA|SYSTEMROOT|TMPDIR|TEMP|LD_LIBRARY_PATH|XDG_CACHE_HOME|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|DENO_(DIR|CERT|TLS_CA_STORE)|PG[A-Z_]+|TZ)$/i;

const V8_FLAGS = ["--expose-gc", "--max-old-space-size=512", "--max-semi-space-size=8"];

function commandArguments(): string[] {
  // The compiler does not rewrite this name, so it takes the extension of the running module.
  const extension = extname(fileURLToPath(import.meta.url));
  const entry = fileURLToPath(new URL(`./child${extension}`, import.meta.url));
  if ("Deno" in globalThis) {
    return ["run", "--allow-all", "--quiet", `--v8-flags=${V8_FLAGS.join(",")}`, entry];
  }
  const loader = extension === ".ts" ? ["--import", import.meta.resolve("tsx")] : [];
  return [...V8_FLAGS, ...loader, entry];
}

/** One child process, from its start to its death. */
export class EngineProcess {
  /** Resolves once the process is gone and all that it wrote has been read. */
  readonly exited: Promise<void>;
  onMessage: (message: ToParent) => void = () => {};
  onExit: () => void = () => {};
  alive = true;
  /** Whether it has started and can take a job. */
  ready = false;
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;

  constructor() {
    const env = Object.fromEntries(
      Object.entries(process.env).filter(([name]) => INHERITED.test(name)),
    );
    // Its standard error is dropped: a driver's panic can quote SQL and data.
    this.#child = spawn(process.execPath, commandArguments(), {
      env,
      stdio: ["pipe", "pipe", "ignore"],
      windowsHide: true,
    });
    const read = lineReader<ToParent>((message) => {
      this.ready ||= message.type === "ready";
      this.onMessage(message);
    });
    this.#child.stdout.setEncoding("utf8");
    this.#child.stdout.on("data", (chunk: string) => {
      try {
        read(chunk);
      } catch {
        this.kill();
      }
    });
    this.#child.stdin.on("error", () => this.kill());
    this.exited = new Promise<void>((resolve) => {
      this.#child.on("close", () => resolve());
      this.#child.on("error", () => resolve());
    }).then(() => {
      this.alive = false;
      this.#child.stdin.destroy();
      this.onExit();
    });
  }

  get wasSpentWhileIdle(): boolean {
    return this.#child.exitCode === SPENT_WHILE_IDLE;
  }

  send(message: ToChild): void {
    if (this.alive) this.#child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  kill(): void {
    if (this.alive) this.#child.kill("SIGKILL");
    this.alive = false;
  }
}
