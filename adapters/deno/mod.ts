/**
 * Weir's wiring for Deno: `serve(await createWeir(await loadOptions()))`.
 *
 * @module
 */

export { loadOptions } from "../deployment/load-options.ts";
export type { Listening, ListenOptions } from "../listening.ts";
export { serve } from "./serve.ts";
