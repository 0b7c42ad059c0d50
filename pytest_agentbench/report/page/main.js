function start() {
  report.trials.forEach((trial, number) => (trial.number = number));
  const tasks = distinct(report.trials.map((trial) => trial.task));
  document.title = `agentbench: ${report.runs.join(", ")}`;
  show(byId("about"), [...report.runs, counted(tasks.length, "task"),
    counted(report.trials.length, "trial")].join(" · "));

  const picker = show(byId("metric"), METRICS.map((name) => html("option", {}, name)));
  const scored = report.configs.filter(hasScore("partial"));
  picker.value = scored.length && scored.every(hasScore("final")) ? "final" : "partial";
  const draw = () => (drawScores(picker.value), drawGrid(picker.value));
  picker.addEventListener("change", draw);
  drawFilters(() => drawGrid(picker.value));
  draw();

  const dialog = byId("trial");
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  // An empty fragment would scroll to the top. One that names no element leaves the page still.
  dialog.addEventListener("close", () => {
    if (!dialog.open && location.hash.startsWith("#trial-")) location.replace("#report");
  });
  addEventListener("hashchange", followAddress);
  followAddress();
}

start();
