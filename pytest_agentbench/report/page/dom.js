let report = JSON.parse(document.getElementById("overview").textContent);
const byId = (id) => document.getElementById(id);
const MEANINGS = {
  complete: "all checks passed",
  partial: "share of checks passed",
  judge: "the judge's rating",
  final: "0.3 × partial + 0.7 × judge",
};
const METRICS = Object.keys(MEANINGS);

// Strings only ever become text nodes: nothing on this page parses markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.entries(value).forEach((one) => node.style.setProperty(...one));
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}
const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const show = (node, ...children) => (node.replaceChildren(), fill(node, {}, children));

const muted = (...text) => html("p", { class: "muted" }, text);
const small = (...text) => html("small", {}, text);
const words = (name) => name.replaceAll("_", " ");
const tag = (text, tone = text) => html("span", { class: "tag", "data-tone": tone }, words(text));
const section = (id, title, ...body) => html("section", { id }, html("h2", {}, title), body);
const part = (id, title, ...body) => html("section", { id }, html("h3", {}, title), body);
const pre = (text) => html("pre", { tabindex: 0 }, text);
const table = (head, rows) =>
  html("div", { class: "scroll" }, html("table", {},
    html("thead", {}, html("tr", {}, head.map((name) => html("th", { scope: "col" }, name)))),
    html("tbody", {}, rows.map((cells) => html("tr", {}, cells)))));
const rowHead = (...content) => html("th", { scope: "row" }, content);
const cell = (...content) => html("td", {}, content);

// The terminal rounds an exact tie, such as 21/32, to the even digit. toFixed rounds it up.
function fixed(value, digits) {
  const tie = (value * 2 ** (digits + 1)) % 2 === 1, unit = 10 ** digits;
  return (tie ? (2 * Math.round((value * unit) / 2)) / unit : Number(value)).toFixed(digits);
}
const orDash = (format) => (value) => (value == null ? "–" : format(value));
const score = orDash((value) => fixed(value, 4));
const whole = orDash((value) => Number(fixed(value, 0)).toLocaleString("en"));
const seconds = orDash((value) => `${fixed(value, 1)} s`);
const dollars = orDash((value) => `$${fixed(value, 4)}`);
const about = (figure, isEstimate) => (isEstimate && figure !== "–" ? `~${figure}` : figure);
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const distinct = (values) => [...new Set(values)];
const largest = (values) => values.reduce((a, b) => Math.max(a, b), 0);

function grouped(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(key(item))) groups.set(key(item), []);
    groups.get(key(item)).push(item);
  }
  return groups;
}

const noiseVaries = () => report.configs.some((config) => config.noise !== "normal");
const setting = (config) =>
  [config.model, noiseVaries() && `${config.noise} noise`, report.runs.length > 1 && config.run]
    .filter(Boolean).join(" · ");
const label = (config) => [config.agent, setting(config)].filter(Boolean).join(" · ");
const configName = (config) => [config.agent, small(setting(config))];
