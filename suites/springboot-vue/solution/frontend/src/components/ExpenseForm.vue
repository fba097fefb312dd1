<script setup lang="ts">
import { reactive } from "vue";
import { useExpenses } from "../stores/expenses";

const store = useExpenses();
const form = reactive({ description: "", amount: 0, category: "", date: "" });

function submit() {
  const { amount, ...rest } = form;
  store.add({ ...rest, cents: Math.round(amount * 100) });
}
</script>

<template>
  <form @submit.prevent="submit">
    <label>Description <input v-model="form.description" name="description" required /></label>
    <label>Amount <input v-model.number="form.amount" name="amount" type="number" min="0.01" step="0.01" /></label>
    <label>Category <input v-model="form.category" name="category" required /></label>
    <label>Date <input v-model="form.date" name="date" type="date" required /></label>
    <button>Add</button>
  </form>
</template>
