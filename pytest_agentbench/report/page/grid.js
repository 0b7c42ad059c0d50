const TRIALS_AT_ONCE = 1000;
const isError = (trial) => trial.status === "error" || trial.judgeFailed;
const outcome = (trial) =>
  trial.status === "error" ? "error" : trial.complete == null ? "unscored"
    : trial.complete ? "complete" : "incomplete";
const SIGNS = { complete: "✓", incomplete: "✗", error: "!", unscored: "?" };

const FILTERS = {
  Outcome: (trial) => [outcome(trial), trial.judgeFailed && "judge error",
    !["finished", "error"].includes(trial.status) && trial.status],
  Configuration: (trial) => [label(report.configs[trial.config])],
  Capability: (trial) => trial.capabilities,
  Domain: (trial) => [trial.domain],
  Failure: (trial) => [CATEGORIES.get(categoryOf(trial))],
};
const chosen = { search: "", filters: new Map() };

function drawFilters(redraw) {
  const search = html("input", { type: "search", oninput: () => {
    chosen.search = search.value.trim().toLowerCase();
    redraw();
  } });
  show(byId("filters"), html("label", {}, "Task", search), Object.entries(FILTERS).map(([name, of]) => {
    const values = distinct(report.trials.flatMap(of)).filter(Boolean).sort();
    const onchange = (event) => (chosen.filters.set(name, event.target.value), redraw());
    return values.length > 0 && html("label", {}, name,
      html("select", { "aria-label": name, onchange }, html("option", { value: "" }, "all"),
        values.map((value) => html("option", { value }, value))));
  }));
}

const matches = (trial) => trial.task.toLowerCase().includes(chosen.search) &&
  [...chosen.filters].every(([name, value]) => !value || FILTERS[name](trial).includes(value));

function chip(trial, metric) {
  const value = trial[metric], state = outcome(trial);
  const text = isError(trial) && value == null ? "error"
    : value == null ? "–" : fixed(value, 2);
  return html("a", { class: "chip", href: `#trial-${trial.number}`,
    "data-tone": text === "error" ? "error" : state,
    title: `Repeat ${trial.repeat}: ${state}, ${metric} ${score(value)}` }, `${SIGNS[state]} ${text}`);
}

function drawGrid(metric, most = TRIALS_AT_ONCE) {
  const trials = report.trials.filter(matches);
  const tasks = grouped(trials, (trial) => trial.task);
  const columns = distinct(trials.map((trial) => trial.config));
  const rows = [];
  let drawn = 0;
  for (const task of [...tasks.keys()].sort()) {
    if (drawn >= most) break;
    drawn += tasks.get(task).length;
    const cells = grouped(tasks.get(task), (trial) => trial.config);
    rows.push([rowHead(task), columns.map((n) => cell(cells.get(n)?.map((t) => chip(t, metric))))]);
  }
  show(byId("grid"),
    muted(`${counted(trials.length, "trial")} of ${counted(tasks.size, "task")}. `,
      trials.length > 0 && `Each shows its ${metric} score, with ✓ if all its checks passed. Open one for details.`),
    rows.length > 0 && table(["task", ...columns.map((n) => configName(report.configs[n]))], rows),
    rows.length < tasks.size && html("button", { onclick: () => drawGrid(metric, Infinity) },
      `Show all ${whole(tasks.size)} tasks`));
}
