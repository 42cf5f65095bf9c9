/**
 * The entry point on Deno Deploy. It takes no flags: the environment holds its settings.
 *
 * @module
 */

import process from "node:process";
import { ignoreClosedPipes, reportFailure } from "../cli/output.ts";
import { serveUntilStopped } from "../cli/serving.ts";
import { stopSignal } from "../cli/stop-signal.ts";
import { loadOptions } from "../deployment/load-options.ts";
import { deployConfig, deployEnvironment, deployPort } from "./deploy-settings.ts";

ignoreClosedPipes();
const stop = stopSignal();
try {
  const options = await loadOptions({ env: deployEnvironment(process.env) });
  await serveUntilStopped(
    { ...options, config: deployConfig(options.config) },
    { host: process.env.HOST || "0.0.0.0", port: deployPort(process.env), stop },
  );
} catch (error) {
  reportFailure(error);
}
