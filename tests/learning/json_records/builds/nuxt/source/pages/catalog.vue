<script setup>
const page = Number(useRoute().query.page ?? 1);
const { data } = await useFetch("/api/products", { query: { page } });
</script>
<template>
  <h1>Catalog</h1>
  <ClientOnly fallback="Loading…"><Grid :products="data.items" /></ClientOnly>
  <a v-if="page < 3" :href="`/catalog?page=${page + 1}`">Next page</a>
</template>
