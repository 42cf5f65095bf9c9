export const OPERATOR = { kind: "operator" };
export const SQL_SCOPE = { capabilities: ["discover", "admin_sql"], datasets: [], content: false };

/** Adds an account to a deployment, with a personal token and, if given a scope, a grant. */
export async function addAccount({ access }, name, role, scope = undefined) {
  const { id, password } = await access.accounts.add(OPERATOR, { name, role });
  const { token } = await access.tokens.create(OPERATOR, id);
  if (scope) await access.grants.set(OPERATOR, id, { datasets: [], content: false, ...scope });
  return { id, email: name, password, token };
}

/** Signs in without HTTP, and returns the login's JWT and what it is verified as. */
export async function openLogin({ access }, { email, password }) {
  const { token } = await access.logins.open({ email, password });
  return { token, authority: await access.authenticate(token) };
}
