<script setup lang="ts">
import { onMounted } from "vue";
import ExpenseForm from "./components/ExpenseForm.vue";
import ExpenseList from "./components/ExpenseList.vue";
import { useExpenses } from "./stores/expenses";

const store = useExpenses();
onMounted(store.load);
</script>

<template>
  <h1>Expenses</h1>
  <p v-if="store.problem" role="alert">{{ store.problem }}</p>
  <ExpenseForm />
  <ExpenseList />
</template>
