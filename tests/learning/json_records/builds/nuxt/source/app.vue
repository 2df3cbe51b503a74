<script setup>
const links = useState("menu", () => ["Products", "Catalog", "Static"].map((label) => ({ label, to: `/${label.toLowerCase()}` })));
</script>
<template>
  <nav><a v-for="link in links" :href="link.to">{{ link.label }}</a></nav>
  <main><NuxtPage /></main>
</template>
