function timelineChart(detail, reveal) {
  const { steps, windows, strikes } = detail;
  const ticks = roundTicks(largest([1, detail.seconds ?? 0, ...steps.map((step) => step.t),
    ...strikes.map((strike) => strike.t), ...windows.map((one) => one.to ?? one.from)]));
  const share = (t) => `${(100 * Math.max(t, 0)) / ticks.at(-1)}%`;
  const band = (one) => html("i", { class: "window",
    title: `${one.kind}: ${seconds(one.from)} to ${seconds(one.to)}`,
    style: { left: share(one.from), width: share((one.to ?? ticks.at(-1)) - one.from) } });
  const lane = (name, ...marks) => [small(name), html("div", { class: "lane" }, marks)];
  return html("div", { class: "timeline" },
    lane("steps", windows.map(band), steps.map((step, n) => html("button", {
      class: "step", "data-source": step.source, tabindex: -1, style: { left: share(step.t) },
      title: `${seconds(step.t)}: ${step.source}`, onclick: () => reveal(n) }))),
    distinct([...windows, ...strikes].map((one) => one.kind)).map((kind) =>
      lane(kind, windows.filter((one) => one.kind === kind).map(band),
        strikes.filter((one) => one.kind === kind).map((one) => html("b", { class: "strike",
          title: `${seconds(one.t)}: struck ${one.target}`, style: { left: share(one.t) } }, "×")))),
    html("span"),
    html("div", { class: "ticks" }, ticks.map((t) => html("small", { style: { left: share(t) } }, `${t} s`))));
}

function stepRow(step, windows) {
  const during = windows.filter((one) => one.from <= step.t && step.t < (one.to ?? Infinity));
  return html("details", {},
    html("summary", {}, html("time", {}, seconds(step.t)), tag(step.source), step.side && tag("side"),
      step.turn > 0 && tag(`turn ${step.turn}`, "turn"),
      distinct(during.map((one) => one.kind)).map((kind) => tag(kind, "error")),
      html("span", { class: "gist" }, (step.parts.Calls ?? step.parts.Message ?? "").slice(0, 200))),
    Object.entries(step.parts).map(([name, text]) => [small(name), html("pre", {}, text)]));
}

function timeline(detail) {
  const rows = detail.steps.map((step) => stepRow(step, detail.windows));
  const reveal = (n) => {
    rows[n].open = true;
    rows[n].scrollIntoView({ block: "center" });
  };
  const faulty = detail.windows.length + detail.strikes.length > 0;
  return [
    (faulty || rows.length > 0) && timelineChart(detail, reveal),
    faulty && muted("A band is a network fault in force, and × is a fault that struck the agent."),
    detail.met.map((fault) => html("p", {},
      fault.recovered ? tag("recovered", "passed") : tag("not recovered", "failed"),
      ` ${fault.kind} struck ${fault.target} ${counted(Number(fault.count), "time")}.`)),
    detail.timelineNotes.map((note) => muted(note)), html("div", { class: "steps" }, rows),
  ];
}
