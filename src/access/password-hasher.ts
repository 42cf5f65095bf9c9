/** Port: a slow, salted password hash. The Web APIs have no memory-hard one. */
export interface PasswordHasher {
  /** The result names its algorithm, cost and salt. */
  hash(password: string): Promise<string>;
  /** Takes as long with no hash, or an unreadable one, so that timing reveals no account. */
  verify(password: string, hash: string | undefined): Promise<boolean>;
}
