import type { WeirOptions } from "../../src/weir.ts";
import { childEngine } from "../engine/child-engine.ts";
import { portal } from "../portal/portal.ts";
import { prometheusMetrics } from "../prometheus/metrics.ts";
import { type LoadOptions, loadDeployment } from "./load-deployment.ts";
import { openState } from "./open-state.ts";
import { scryptHasher } from "./scrypt-hasher.ts";

/** Reads `weir.yaml` and the environment into what `createWeir` takes. */
export async function loadOptions(options: LoadOptions = {}): Promise<WeirOptions> {
  const { config, source, state, signingKey, approvalWebhook, locate } =
    await loadDeployment(options);
  if (source.kind === "sqlite") {
    const { requireSourceFile } = await import("../libsql/schema-file.ts");
    requireSourceFile(source.path);
  }
  return {
    config,
    openState: () => openState(state),
    startEngine: childEngine(source),
    passwords: scryptHasher,
    metrics: prometheusMetrics(),
    signingKey,
    approvalWebhook,
    locate,
    portal,
  };
}
