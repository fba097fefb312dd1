import { defineStore } from "pinia";
import { computed, ref } from "vue";

export interface Draft {
  description: string;
  cents: number;
  category: string;
  date: string;
}

export const useExpenses = defineStore("expenses", () => {
  const expenses = ref<(Draft & { id: number })[]>([]);
  const problem = ref("");
  const totalCents = computed(() => expenses.value.reduce((sum, { cents }) => sum + cents, 0));

  async function call(path: string, init?: RequestInit): Promise<Response | undefined> {
    const response = await fetch(`/api/expenses${path}`, init).catch(() => undefined);
    problem.value = response?.ok ? "" : "The request failed.";
    return response?.ok ? response : undefined;
  }

  async function load() {
    const response = await call("");
    if (response) expenses.value = await response.json();
  }

  async function add(draft: Draft) {
    const headers = { "content-type": "application/json" };
    if (await call("", { method: "POST", headers, body: JSON.stringify(draft) })) await load();
  }

  async function remove(id: number) {
    if (await call(`/${id}`, { method: "DELETE" })) await load();
  }

  return { expenses, problem, totalCents, load, add, remove };
});
