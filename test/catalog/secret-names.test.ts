import assert from "node:assert/strict";
import { test } from "node:test";
import { columnSecret, tableSecret } from "../../src/catalog/secret-names.ts";

const words = (text) => text.trim().split(/\s+/);
const flagged = (names, type) => names.filter((name) => columnSecret({ name, type }));

test("columns that hold secrets are recognised in any spelling", () => {
  const text = words(`
    password password_hash PasswordHash PASSWORD passwordhash hashed_password encrypted_password
    passwd pwd user_pass pass password2 PasswordSalt salt api_key apiKey APIKey apikey api-key
    api_key_hash key_hash secret client_secret secretKey secret_access_key private_key token
    access_token refreshToken token_hash session_token card_token reset_password_token jwt
    otp_secret totp recovery_codes credentials connection_string webhook_url ssn SSN customer_ssn
    ssn_last4 social_security_number NationalIDNumber tax_id passport_number credit_card
    credit_card_number cardNumber cvv iban session_key license_key session_cookie
    access_tokens SecurityStamp db_password_name_hash
  `);
  assert.deepEqual(flagged(text, "TEXT"), text);
  const numbers = words("ssn pin card_number cvv password token otp");
  assert.deepEqual(flagged(numbers, "INTEGER"), numbers);
});

test("ordinary columns raise no alarm", () => {
  const counts = words(`
    input_tokens output_tokens tokens total_tokens token_count tokens_used cache_read_tokens
    cost_per_token time_to_first_token max_tokens token_limit token_id key sort_key issue_key
    primary_key secretary passenger_id compass pass_rate boarding_pass shipping spinner lesson
    author hash commit_hash email card_type password_changed_at has_password token_expires_at
    api_key_name is_secret passwordless tax_rate tokenizer keyword postal_code footprint
  `);
  assert.deepEqual(flagged(counts, "TEXT"), []);
  const numbers = words("session_tokens api_key_id session_key customer_key salt cookies pass");
  assert.deepEqual(flagged(numbers, "INTEGER"), []);
});

test("a table is excluded by its name only if secrets are what it is for", () => {
  const secret = words(`
    login_tokens tokens api_keys ApiKeys secrets credentials user_credentials password_resets
    password_history oauth_access_tokens personal_access_tokens refresh_tokens secret_notes
  `);
  assert.deepEqual(secret.filter(tableSecret), secret);
  const ordinary = words(`
    sessions users token_usage api_key_usage model_tokens keys keywords passengers secretaries
    pins cookies season_pass token_prices accounts
  `);
  assert.deepEqual(ordinary.filter(tableSecret), []);
});
