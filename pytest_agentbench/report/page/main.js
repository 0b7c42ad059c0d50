let drawn = {};

function metricChosen() {
  const scored = report.configs.filter(hasScore("partial"));
  const usual = scored.length && scored.every(hasScore("final")) ? "final" : "partial";
  return METRICS.find((name) => name === address().get("score")) ?? usual;
}

function followAddress() {
  const metric = (byId("metric").value = metricChosen());
  const filters = changed({ trial: null, zoom: null });
  if (drawn.metric !== metric) drawScores(metric);
  if (drawn.filters !== filters) (showFilters(), drawGrid(metric));
  drawn = { metric, filters };
  followTrial();
}

function drawReport() {
  report.trials.forEach((trial, number) => (trial.number = number));
  const tasks = distinct(report.trials.map((trial) => trial.task));
  document.title = `agentbench: ${report.runs.join(", ")}`;
  show(byId("about"), [...report.runs, counted(tasks.length, "task"),
    counted(report.trials.length, "trial")].join(" · "));
  byId("picker").hidden = byId("tasks").hidden = !report.trials.length;
  drawFilters();
  drawn = {};
  followAddress();
}

function listen() {
  show(byId("metric"), METRICS.map((name) => html("option", { title: MEANINGS[name] }, name)));
  byId("metric").addEventListener("change", (event) => go({ score: event.target.value }));
  closable("trial");
  addEventListener("popstate", () => report.trials && followAddress());
}
