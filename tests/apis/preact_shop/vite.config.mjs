export default { oxc: { jsx: { importSource: "preact" } }, build: { modulePreload: false } };
