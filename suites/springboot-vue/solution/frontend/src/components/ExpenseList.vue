<script setup lang="ts">
import { useExpenses } from "../stores/expenses";

const store = useExpenses();
const amount = (cents: number) => (cents / 100).toFixed(2);
</script>

<template>
  <ul>
    <li v-for="expense in store.expenses" :key="expense.id">
      {{ expense.date }} {{ expense.description }} ({{ expense.category }}) {{ amount(expense.cents) }}
      <button @click="store.remove(expense.id)">Delete</button>
    </li>
  </ul>
  <p>Total: {{ amount(store.totalCents) }}</p>
</template>
