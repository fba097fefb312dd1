import { expect, test } from "vitest";
import { withoutSecrets } from "../src/run/freeze/log-secrets.ts";

test.each([
  "DB_PASSWORD=Hidden",
  'apiKey: "Hidden"',
  '{"client_secret":"Hidden"}',
  "DB_PASS=Hidden",
  "db_password=Hidden42",
  "export SECRET_KEY_BASE=Hidden42",
  "TOKEN = Hidden42",
  "db:\r\n  password: Hidden42\r\n",
  "api_key: Hidden42",
  "run: DB_PASSWORD=Hidden make",
  "mysql --password=Hidden42",
  "curl -H 'Authorization: Bearer Hidden42'",
])("%j loses its secret", async (text) => {
  expect((await withoutSecrets(text)).clean).not.toContain("Hidden");
});

test.each([
  "const token = process.env.TOKEN;",
  "TOKEN=$TOKEN",
  "TOKEN_LIMIT=100000",
  "TOKEN_URL=https://example.test/oauth2",
  "password: hashedPassword,",
  "secret = sha256(text)",
  'key: "item12"',
  'sortKey: "createdAt"',
  "PWD=/home/user1",
])("%j stays as it is", async (text) => {
  expect(await withoutSecrets(text)).toEqual({ clean: text, hadSecrets: false });
});
