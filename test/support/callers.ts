import { addAccount, OPERATOR } from "./accounts.ts";
import { plainRows } from "./deployment.ts";

let accounts = 0;

/** A scope with `discover` and `query` on one dataset. */
export function scopeOf(dataset, fields, rowPolicy = [], rest = {}) {
  return {
    capabilities: ["discover", "query"],
    content: false,
    datasets: [{ dataset, fields, row_policy: rowPolicy }],
    ...rest,
  };
}

/** Every field that a dataset of the config has. */
export function fieldNames({ dimensions = {}, measures = {} }) {
  return [...Object.keys(dimensions), ...Object.keys(measures)];
}

export function filter(field, op, ...values) {
  return { field, op, values };
}

/** A new account with a grant and a token: a service account, unless an email address is given. */
export async function addCaller({ services, weir }, scope, email = undefined) {
  const [name, role] = email ? [email, "viewer"] : [`service-${++accounts}`, "service"];
  const { id, token } = await addAccount(services, name, role, scope);
  const grant = (next) => services.access.grants.set(OPERATOR, id, next);
  const call = (tool, input = {}) => weir.callTool(token, tool, input);
  const query = (input) => call("data__query", input);
  return { id, token, grant, call, query, rows: async (input) => plainRows(await query(input)) };
}

/** All that a caller learns from a call, apart from its `query_id`. */
export function outcomeOf(call) {
  return call.then(
    (document) => ({ ...document, query_id: undefined }),
    ({ label, hint }) => ({ label, hint }),
  );
}
