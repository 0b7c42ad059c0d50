const NOISE = ["normal", "low", "medium", "high"];
const PLOT = { width: 380, height: 240, left: 38, right: 356, top: 12, bottom: 196 };
const plotY = (value) => PLOT.bottom - value * (PLOT.bottom - PLOT.top);
const plotX = (share) => PLOT.left + share * (PLOT.right - PLOT.left);

// Runs join in one curve, unless two of them measured the same point.
function allSeries() {
  const same = grouped(report.configs, (config) => JSON.stringify([config.agent, config.model]));
  return [...same.values()].flatMap((configs) => {
    const name = [configs[0].agent, configs[0].model].filter(Boolean).join(" · ");
    if (distinct(configs.map((c) => c.noise)).length === configs.length) return [{ name, configs }];
    return [...grouped(configs, (c) => c.run)].map(([run, some]) => (
      { name: `${name} · ${run}`, configs: some }));
  }).map((series, number) => ({ ...series, number }));
}

const colour = (series) => ({ color: `var(--series-${series.number % 6})` });
const SHAPES = [
  "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0", "m-4-4h8v8h-8z", "m0-5.5l5 9.5h-10z",
  "m0-6l5 6l-5 6l-5-6z", "m0 5.5l5-9.5h-10z",
];
const marker = (series, x, y, title) =>
  svg("path", { class: "point", d: `M${x} ${y}${SHAPES[series.number % 5]}`, style: colour(series) },
    title && svg("title", {}, title));
const legend = () => html("p", { class: "legend" }, allSeries().map((series) =>
  html("span", {}, svg("svg", { viewBox: "0 0 14 14" }, marker(series, 7, 7)), series.name)));

function roundTicks(most) {
  const rough = (most || 1) / 5, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const length = Math.ceil((most || 1) / step - 1e-9) + 1;
  return Array.from({ length }, (_, n) => Number((n * step).toPrecision(6)));
}

function plot(title, axis, ticks, marks) {
  return svg("svg", { class: "chart", role: "img", "aria-label": title,
    viewBox: `0 0 ${PLOT.width} ${PLOT.height}` },
  [0, 0.25, 0.5, 0.75, 1].map((value) => [
    svg("path", { class: "rule", d: `M${PLOT.left} ${plotY(value)}H${PLOT.right}` }),
    svg("text", { x: PLOT.left - 8, y: plotY(value) + 4, "text-anchor": "end" }, String(value)),
  ]),
  ticks.map(([x, text]) => svg("text", { x, y: PLOT.bottom + 18, "text-anchor": "middle" }, text)),
  svg("text", { x: plotX(0.5), y: PLOT.height - 4, "text-anchor": "middle" }, axis), marks);
}

const hasScore = (metric) => (config) => config.scores[metric].value != null;

function noiseCurve(metric) {
  const title = "Noise curve";
  const levels = NOISE.filter((level) =>
    report.configs.filter(hasScore(metric)).some((config) => config.noise === level));
  if (levels.length < 2) return null;
  const x = (level) => plotX((levels.indexOf(level) + 0.3) / (levels.length - 0.4));
  const marks = allSeries().map((series) => {
    const points = levels
      .flatMap((level) => series.configs.filter((c) => c.noise === level).filter(hasScore(metric)))
      .map((c) => [x(c.noise), plotY(c.scores[metric].value), c]);
    return [
      svg("polyline", { class: "curve", style: colour(series),
        points: points.map(([px, py]) => `${px},${py}`).join(" ") }),
      points.map(([px, py, c]) =>
        marker(series, px, py, `${label(c)}: ${score(c.scores[metric].value)}`)),
    ];
  });
  const ticks = levels.map((level) => [x(level), level]);
  return section("noise", title, plot(title, `${metric} by noise level`, ticks, marks), legend());
}

function scatter(metric, field, title, unit, format) {
  const known = (config) => config[field] != null && hasScore(metric)(config);
  const plotted = report.configs.filter(known), missing = report.configs.length - plotted.length;
  if (!plotted.length) return null;
  const ticks = roundTicks(largest(plotted.map((config) => config[field])));
  const x = (value) => plotX(value / ticks.at(-1));
  const marks = allSeries().map((series) => series.configs.filter(known).map((config) => {
    const value = config.scores[metric].value;
    return marker(series, x(config[field]), plotY(value),
      `${label(config)}: ${score(value)}, ${format(config[field])}`);
  }));
  return section(field, title,
    plot(title, `${metric} by mean ${unit} per trial`, ticks.map((t) => [x(t), String(t)]), marks),
    legend(),
    missing > 0 && muted(`Not drawn: ${counted(missing, "configuration")} with no score or unknown ${unit}.`));
}
