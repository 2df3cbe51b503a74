<script setup>
const { data } = await useFetch("/api/products", { query: { slug: useRoute().params.slug } });
useHead({ title: `${data.value.product.name} | Furniture` });
</script>
<template>
  <ClientOnly fallback="Loading…"><h1>{{ data.product.name }}</h1><Grid :products="data.related" /></ClientOnly>
</template>
