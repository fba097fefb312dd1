import { mount } from "@vue/test-utils";
import { createPinia } from "pinia";
import { expect, test, vi } from "vitest";
import App from "./App.vue";

const tea = { description: "Tea", category: "food", date: "2025-01-02", cents: 435 };
const PATIENT = { timeout: 20_000 };

function start(...replies: unknown[]) {
  const fetch = vi.fn(async () => (replies.length > 0 ? Response.json(replies.shift()) : Response.error()));
  vi.stubGlobal("fetch", fetch);
  return { fetch, app: mount(App, { global: { plugins: [createPinia()] } }) };
}

test("adds an expense in whole cents", async () => {
  const { fetch, app } = start([], {}, [{ id: 1, ...tea }]);
  const { cents, ...texts } = tea;
  for (const [name, value] of Object.entries({ ...texts, amount: "4.35" })) {
    await app.get(`[name=${name}]`).setValue(value);
  }
  await app.get("form").trigger("submit");
  await expect.poll(() => app.text(), PATIENT).toContain("Total: 4.35");
  expect(fetch).toHaveBeenCalledWith("/api/expenses", expect.objectContaining({ body: JSON.stringify(tea) }));
});

test("deletes an expense", async () => {
  const { fetch, app } = start([{ id: 7, ...tea }], {}, []);
  await expect.poll(() => app.text(), PATIENT).toContain("Tea");
  await app.get("li button").trigger("click");
  await expect.poll(() => app.text(), PATIENT).toContain("Total: 0.00");
  expect(fetch).toHaveBeenCalledWith("/api/expenses/7", { method: "DELETE" });
});

test("says when a request fails", async () => {
  const { app } = start();
  await expect.poll(() => app.text(), PATIENT).toContain("The request failed.");
});
