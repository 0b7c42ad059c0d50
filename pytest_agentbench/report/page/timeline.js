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
    lane("steps", windows.map(band), steps.map((step, n) => html("i", {
      class: "step", "data-source": step.source, style: { left: share(step.t) },
      title: `${seconds(step.t)}: ${step.source}`, onclick: () => reveal(n) }))),
    distinct([...windows, ...strikes].map((one) => one.kind)).map((kind) =>
      lane(kind, windows.filter((one) => one.kind === kind).map(band),
        strikes.filter((one) => one.kind === kind).map((one) => html("b", { class: "strike",
          title: `${seconds(one.t)}: struck ${one.target}`, style: { left: share(one.t) } }, "×")))),
    html("span"),
    html("div", { class: "ticks" }, ticks.map((t) => html("small", { style: { left: share(t) } }, `${t} s`))));
}

const gist = (step) => (step.parts.Calls ?? step.parts.Message ?? "").slice(0, 200);
const faultTag = (text) => html("span", { class: "tag fault", "data-tone": "fault" }, text);

function stepRow(step, detail) {
  return html("details", {},
    html("summary", {}, html("time", {}, seconds(step.t)), tag(step.source), step.side && tag("side"),
      step.turn > 0 && tag(`turn ${step.turn}`, "turn"),
      step.struck.map(([kind, target]) => faultTag(`${kind} on ${target}`)),
      html("span", { class: "gist" }, gist(step))),
    Object.entries(step.parts).map(([name, text]) => [small(name), pre(text)]),
    step.cut && fileLink(detail, detail.links?.steps, "The whole of this step, in trajectory.json"));
}

function timeline(detail) {
  const rows = detail.steps.map((step) => stepRow(step, detail));
  const reveal = (n) => {
    rows[n].open = true;
    rows[n].scrollIntoView({ block: "center" });
  };
  const faulty = detail.windows.length + detail.strikes.length > 0;
  return [
    (detail.strikes.length > 0 || rows.length > 1) && [timelineChart(detail, reveal),
      faulty && muted("A band is a network fault in force, and × is a fault that struck the agent.")],
    detail.met.map((fault) => html("p", {},
      fault.recovered ? tag("recovered", "passed") : tag("not recovered", "failed"),
      ` ${fault.kind} struck ${fault.target} ${counted(Number(fault.count), "time")}.`)),
    detail.timelineNotes.map((note) => muted(note)), html("div", { class: "steps" }, rows),
  ];
}
