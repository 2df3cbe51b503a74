import { h } from "./dom.js";

const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  alert: `${circle(12, 12, 9)}M12 7.5v5.5M12 16.5v.1`,
  around: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  attribute: "M9 4c-3 0-1 8-5 8 4 0 2 8 5 8M15 4c3 0 1 8 5 8-4 0-2 8-5 8",
  bell: "M6 17V11a6 6 0 0 1 12 0v6l1.5 1.5h-15zM10 21h4",
  changes: "M4 8h15l-4-4M20 16H5l4 4",
  check: "M5 12.5l4.5 4.5L19 7",
  clock: `${circle(12, 12, 9)}M12 7v5l3.5 2`,
  close: "M6 6l12 12M18 6L6 18",
  down: "M6 9l6 6 6-6",
  download: "M12 4v11M7 10.5l5 5 5-5M5 20h14",
  feed: "M5 4a15 15 0 0 1 15 15M5 11a8 8 0 0 1 8 8M5.5 18.5v.1",
  filter: "M4 5h16l-6 8v6l-4-2v-4z",
  follow: "M5 4v8a3 3 0 0 0 3 3h11M15 10l5 5-5 5",
  globe: `${circle(12, 12, 9)}M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18`,
  image: "M4 5h16v14H4zM4 16l5-5 7 8M14 16l2.5-2.5L20 17M15.5 9v.1",
  link: "M9.5 14.5l5-5M11 6.5l1.5-1.5a4.5 4.5 0 0 1 6.5 6.5L17.5 13M13 17.5L11.5 19A4.5 4.5 0 0 1 5 12.5L6.5 11",
  list: "M9 6h11M9 12h11M9 18h11M4 6v.1M4 12v.1M4 18v.1",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  pages: "M6 6l6 6-6 6M13 6l6 6-6 6",
  pencil: "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
  play: "M7 4.5v15L19 12z",
  plus: "M12 5v14M5 12h14",
  pointer: "M5 4l15 7-6.5 2.5L11 20z",
  redo: "M15 5l5 5-5 5M20 10H9a5 5 0 0 0 0 10h3",
  right: "M9 6l6 6-6 6",
  search: `${circle(11, 11, 6.5)}M16 16l4.5 4.5`,
  spark: "M12 3l2.2 6.8L21 12l-6.8 2.2L12 21l-2.2-6.8L3 12l6.8-2.2z",
  stop: "M6.5 6.5h11v11h-11z",
  table: "M4 5h16v14H4zM4 10h16M10 10v9",
  target: `${circle(12, 12, 7)}M12 2v5M12 17v5M2 12h5M17 12h5`,
  text: "M5 7V5h14v2M12 5v14M9 19h6",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  undo: "M9 5l-5 5 5 5M4 10h11a5 5 0 0 1 0 10h-3",
  upload: "M12 16V5M7 9.5l5-5 5 5M5 20h14",
};

export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: PATHS[name] }));
