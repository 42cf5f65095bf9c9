import process from "node:process";
import { SetupError } from "../../../src/errors.ts";
import { startServices } from "../../../src/services.ts";
import { loadOptions } from "../../deployment/load-options.ts";
import type { DeploymentFlags } from "../deployment-flags.ts";
import { jsonLog } from "../json-log.ts";
import { boundedLines } from "../standard-input.ts";
import { StdioSession } from "../stdio-session.ts";
import { exitWithin, stopSignal, whenAborted } from "../stop-signal.ts";
import { tokenFromEnvironment } from "../token-from-environment.ts";

/** How long calls may go on once the input has ended, for a script that pipes them in. */
const FINISH_MS = 3000;
const EXIT_MS = 2000;

export async function stdio({ config }: DeploymentFlags): Promise<void> {
  const token = tokenFromEnvironment();
  const stop = stopSignal();
  const { log, flush } = jsonLog();
  const services = await startServices({ ...(await loadOptions({ config })), log });
  try {
    if (!(await services.access.authenticate(token))) {
      throw new SetupError(
        "WEIR_TOKEN is unknown or revoked, or its account is disabled. Make another with `weir token create NAME`.",
      );
    }
    const session = new StdioSession(services, token, (reply) => {
      process.stdout.write(`${JSON.stringify(reply)}\n`);
    });
    const clientLeft = new Promise((resolve) => process.stdout.once("error", resolve));
    await Promise.race([converse(session), whenAborted(stop), clientLeft]);
    session.cancelAll();
    await session.settled();
  } finally {
    process.stdin.destroy();
    await services.close();
    flush();
    exitWithin(EXIT_MS);
  }
}

async function converse(session: StdioSession): Promise<void> {
  for await (const line of boundedLines(process.stdin)) session.receive(line);
  await Promise.race([session.settled(), whenAborted(AbortSignal.timeout(FINISH_MS))]);
}
