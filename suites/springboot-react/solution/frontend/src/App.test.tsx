import { cleanup, configure, fireEvent, render, screen, within } from "@testing-library/react";
import { afterEach, expect, test, vi } from "vitest";
import { App } from "./App";

configure({ asyncUtilTimeout: 20_000 });
afterEach(cleanup);

const plan = { id: 1, title: "Plan", status: "TODO" };

function serve(...replies: unknown[]) {
  const fetch = vi.fn(async () => Response.json(replies.shift()));
  vi.stubGlobal("fetch", fetch);
  return fetch;
}

test("adds a task to the first column", async () => {
  const fetch = serve([], plan, [plan]);
  render(<App />);
  fireEvent.change(screen.getByLabelText("Title"), { target: { value: " Plan " } });
  fireEvent.click(screen.getByText("Add"));
  await within(screen.getByLabelText("TODO")).findByText("Plan");
  expect(fetch).toHaveBeenCalledWith("/api/tasks", expect.objectContaining({ body: '{"title":"Plan"}' }));
});

test("moves a task", async () => {
  const done = { ...plan, status: "DONE" };
  const fetch = serve([plan], done, [done]);
  render(<App />);
  fireEvent.change(await screen.findByLabelText("Plan"), { target: { value: "DONE" } });
  await within(screen.getByLabelText("DONE")).findByText("Plan");
  expect(fetch).toHaveBeenCalledWith("/api/tasks/1/status", expect.objectContaining({ method: "PUT" }));
});

test("shows a server error", async () => {
  vi.stubGlobal("fetch", async () => new Response(null, { status: 500 }));
  render(<App />);
  expect((await screen.findByRole("alert")).textContent).toContain("500");
});
