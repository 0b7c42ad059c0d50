const TRIALS_AT_ONCE = 1000;
const isError = (trial) => trial.status === "error" || trial.judgeFailed;
const outcome = (trial) =>
  trial.status === "error" ? "error" : trial.complete == null ? "unscored"
    : trial.complete ? "complete" : "incomplete";
const SIGNS = { complete: "✓", incomplete: "✗", error: "!", unscored: "?" };

const FILTERS = {
  Outcome: (trial) => [outcome(trial), trial.judgeFailed && "judge error", trial.worse && "worse than baseline",
    !["finished", "error"].includes(trial.status) && trial.status],
  Configuration: (trial) => [label(report.configs[trial.config])],
  Capability: (trial) => trial.capabilities,
  Domain: (trial) => [trial.domain],
  Failure: (trial) => [categories().get(categoryOf(trial))],
};

function drawFilters() {
  // Only the first letter typed adds an entry to the history.
  const oninput = (event) => go({ task: event.target.value }, { replace: address().has("task") });
  const search = byId("filters").querySelector("label") ??
    html("label", {}, "Task", html("input", { type: "search", name: "task", autocomplete: "off", oninput }));
  for (const old of [...byId("filters").children].slice(1)) old.remove();
  fill(byId("filters"), {}, [!search.isConnected && search, Object.entries(FILTERS).map(([title, of]) => {
    const name = title.toLowerCase(), values = distinct(report.trials.flatMap(of)).filter(Boolean).sort();
    return html("label", { hidden: values.length === 0 }, title,
      html("select", { name, "aria-label": title, autocomplete: "off", onchange: (event) => go({ [name]: event.target.value }) },
        html("option", { value: "" }, "all"), values.map((value) => html("option", { value }, words(value)))));
  })]);
}

function showFilters() {
  for (const control of byId("filters").querySelectorAll("[name]")) {
    const value = address().get(control.name) ?? "";
    // A link may ask for what this run does not have.
    if (control.options && ![...control.options].some((one) => one.value === value)) {
      control.append(html("option", { value }, value));
      control.parentNode.hidden = false;
    }
    if (control.value !== value) control.value = value;
  }
}

function matching() {
  const chosen = address(), search = (chosen.get("task") ?? "").trim().toLowerCase();
  const filters = Object.entries(FILTERS).map(([name, of]) => [chosen.get(name.toLowerCase()), of]);
  return report.trials.filter((trial) => trial.task.toLowerCase().includes(search) &&
    filters.every(([value, of]) => !value || of(trial).includes(value)));
}

function chip(trial, metric) {
  const value = trial[metric], state = outcome(trial);
  const text = isError(trial) && value == null ? "error"
    : value == null ? "–" : fixed(value, 2);
  return linkTo({ trial: trial.id }, { class: "chip", "data-tone": text === "error" ? "error" : state,
    title: `Repeat ${trial.repeat}: ${state}, ${metric} ${score(value)}` },
  `${SIGNS[state]} ${text}${trial.worse ? " ↓" : ""}`);
}

function drawGrid(metric, most = TRIALS_AT_ONCE) {
  const trials = matching();
  const tasks = grouped(trials, (trial) => trial.task);
  const columns = distinct(trials.map((trial) => trial.config)).sort((a, b) => a - b);
  const rows = [];
  let shown = 0;
  for (const task of [...tasks.keys()].sort()) {
    if (shown >= most) break;
    shown += tasks.get(task).length;
    const cells = grouped(tasks.get(task), (trial) => trial.config);
    rows.push([rowHead(task), columns.map((n) => cell(cells.get(n)?.map((t) => chip(t, metric))))]);
  }
  show(byId("grid"),
    muted(`${counted(trials.length, "trial")} of ${counted(tasks.size, "task")}. `,
      trials.length > 0 && `Each shows its ${metric} score (${MEANINGS[metric]}), with ✓ if all its checks passed. `,
      trials.some((trial) => trial.worse) && "↓ is worse than the baseline. ",
      trials.some(isError) && "An error is the fault of the harness, the task or an endpoint, and has no score."),
    rows.length > 0 && table(["task", ...columns.map((n) => configName(report.configs[n]))], rows),
    rows.length < tasks.size && html("button", { onclick: () => drawGrid(metric, Infinity) },
      `Show all ${whole(tasks.size)} tasks`));
}
