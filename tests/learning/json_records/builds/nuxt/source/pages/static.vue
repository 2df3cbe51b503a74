<script setup>
const { data } = await useFetch("/api/products");
</script>
<template><h1>All products</h1><Grid :products="data" /></template>
