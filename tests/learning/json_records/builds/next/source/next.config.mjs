export default { experimental: { cpus: 1 }, generateBuildId: () => "shop" };
