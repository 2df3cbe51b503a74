<script setup>
import { dollars } from "../stock";
defineProps(["products"]);
const count = ref(8);
</script>
<template>
  <ul>
    <li v-for="product in products.slice(0, count)" class="card">
      <img :src="`/media/${product.image}`" alt="">
      <h3><a :href="`/products/${product.slug}`">{{ product.name }}</a></h3>
      <span class="price">{{ dollars(product.price) }}</span>
    </li>
  </ul>
  <button @click="count += 8">Show more</button>
</template>
