const shade = (value) => (value == null ? {} : { "--shade": `${Math.round(4 + value * 40)}%` });

function meanText(mean) {
  if (mean.unjudged) return html("span", { class: "muted" }, "not judged");
  return [score(mean.value), mean.bounds && html("small", { class: "warn" },
    `${mean.scored} of ${mean.of} scored`, html("br"), `bounds ${mean.bounds.map(score).join("–")}`)];
}

function intervalBar(value, range) {
  const percent = (share) => `${share * 100}%`;
  return html("span", { class: "track" },
    range && html("i", { style: { left: percent(range[0]), width: percent(range[1] - range[0]) } }),
    html("b", { style: { left: percent(value) } }));
}

const ranked = (metric) => [...report.configs].sort((a, b) =>
  (b.scores[metric].value ?? -1) - (a.scores[metric].value ?? -1));

function leaderboard(metric) {
  const repeated = report.configs.some((config) => config.passes);
  const judged = report.configs.some((config) => config.judging);
  const metrics = [metric, ...METRICS.filter((name) => name !== metric)];
  const rows = ranked(metric).map((config) => [
    rowHead(configName(config)),
    metrics.map((name) => {
      const mean = config.scores[name], range = config.intervals[name];
      return html("td", { "data-metric": name, class: name === metric && "chosen" }, meanText(mean),
        range && small(`CI ${range.map((end) => fixed(end, 2)).join("–")}`),
        name === metric && mean.value != null && intervalBar(mean.value, range));
    }),
    repeated && ["any", "all"].map((kind) =>
      cell(score(config.passes?.[kind]), config.passes && small(`k = ${config.passes.k}`))),
    cell(whole(config.trials)),
    html("td", { class: config.errors + config.judgeErrors > 0 && "warn" }, whole(config.errors),
      config.judgeErrors > 0 && small(counted(config.judgeErrors, "judge error"))),
    cell(seconds(config.seconds)),
    [whole(config.tokens), dollars(config.cost)].map((one) => cell(about(one, config.estimated))),
    judged && [whole(config.judging?.tokens), dollars(config.judging?.cost)].map((one) =>
      cell(about(one, config.judging?.estimated))),
  ]);
  const passes = [["pass@k", small("complete in any repeat")], ["pass^k", small("complete in all")]];
  const head = ["agent", ...metrics.map((name) => [name, small(MEANINGS[name])]), ...(repeated ? passes : []),
    "trials", "errors", "time", "tokens", "cost", ...(judged ? ["judge tokens", "judge cost"] : [])];
  const bounded = report.configs.some((c) => METRICS.some((name) => c.scores[name].bounds));
  return section("leaderboard", "Leaderboard", table(head, rows),
    muted("Scores are means over tasks, and CI is their 95% interval. ",
      report.rankings.length > 0 && "Intervals may overlap although a difference is real, so go by the paired test above. ",
      "Time, tokens and cost are means per trial. Errors are in no mean. ",
      judged && "The judge's tokens and cost are totals, and apart from the agent's. ",
      bounded && "Bounds are the mean with the unscored trials at 0 and at 1."),
    report.caveats.map((text) => html("p", { class: "warn" }, text)),
    report.notes.length > 0 && html("details", { id: "run-notes" },
      html("summary", {}, counted(report.notes.length, "note")), report.notes.map((text) => muted(text))));
}

function slices(metric, field, title) {
  const names = distinct(report.configs.flatMap((c) => c[field].map(([name]) => name))).sort();
  if (!names.length) return null;
  return section(field, title, table(["agent", ...names.map(words)], ranked(metric).map((config) => {
    const means = new Map(config[field]);
    return [rowHead(configName(config)), names.map((name) => {
      const mean = means.get(name)?.[metric];
      return html("td", { class: "heat", style: shade(mean?.value) }, mean ? meanText(mean) : "–",
        mean && !mean.bounds && small(counted(mean.of, "trial")));
    })];
  })));
}

const isIncomplete = (trial) => trial.complete === false && trial.status !== "error";
const categories = () => new Map([...Object.entries(report.categories), ["undecided", "Undecided"]]);
const categoryOf = (trial) => (isIncomplete(trial) ? trial.category ?? "undecided" : null);

function failures(metric) {
  const title = "Failure categories", failed = report.trials.filter(isIncomplete);
  if (!failed.length) return null;
  const byConfig = grouped(failed, (trial) => report.configs[trial.config]);
  const rows = ranked(metric).map((config) => {
    const trials = byConfig.get(config) ?? [];
    return [rowHead(configName(config)), cell(whole(trials.length)), [...categories().keys()].map((id) => {
      const some = trials.filter((trial) => categoryOf(trial) === id);
      const byModel = some.filter((trial) => trial.byModel).length;
      return html("td", { class: "heat", style: shade(some.length ? some.length / trials.length : null) },
        whole(some.length), byModel > 0 && small(`${whole(byModel)} model-labelled`));
    })];
  });
  return section("failures", title, table(["agent", "Incomplete trials", ...categories().values()], rows),
    failed.some((trial) => !trial.category) &&
      muted("No rule decides the undecided trials. agentbench diagnose can ask a model about them."));
}

const banner = (tone, headline, ...more) =>
  html("div", { class: "banner", "data-tone": tone }, html("b", {}, headline), more);

function gateVerdict({ run, passed, headline, text }) {
  const [, outcome, why] = /^(Gate \w+)[:,]? ?(.*)$/s.exec(headline) ?? [null, headline, ""];
  return banner(passed ? "passed" : "failed", report.runs.length > 1 ? `${run}: ${outcome}` : outcome,
    why && html("p", {}, why),
    text && html("details", {}, html("summary", {}, "The gate's findings"), html("pre", { class: "wide", tabindex: 0 }, text)));
}

const rankingVerdict = ({ headline, rows: [head, ...rows] }) => html("div", { class: "ranking" },
  banner("agent", headline, html("details", {}, html("summary", {}, "Each against the best"),
    table(head, rows.map(([name, ...cells]) => [rowHead(name), cells.map((text) => cell(text))])))));

function tally() {
  const count = (wanted) => report.trials.filter(wanted).length;
  const scored = count((trial) => trial.complete != null), complete = count((trial) => trial.complete);
  const some = (number, outcome, text) => number > 0 && linkTo({ outcome }, { class: "target" }, text);
  const errors = count((trial) => trial.status === "error"), worse = count((trial) => trial.worse);
  const said = scored ? `${whole(complete)} of ${counted(scored, "scored trial")} passed all checks.` : "No trial has a score.";
  const links = html("p", { class: "shortcuts" }, some(worse, "worse than baseline", `${whole(worse)} worse than the baseline`),
    some(scored - complete, "incomplete", `${whole(scored - complete)} incomplete`),
    some(errors, "error", `${counted(errors, "error")} of the harness, a task or an endpoint`));
  if (report.gates.length + report.rankings.length > 0) return [html("p", {}, said), links];
  return [banner(complete < scored ? "failed" : errors ? "error" : "passed", said), links];
}

function drawScores(metric) {
  if (!report.trials.length) return;
  show(byId("top"), html("section", { id: "verdict", "aria-label": "Verdict" },
    report.gates.map(gateVerdict), html("div", { id: "ranking" }, report.rankings.map(rankingVerdict)), tally()), leaderboard(metric));
  show(byId("scores"),
    html("div", { class: "charts" }, noiseCurve(metric),
      scatter(metric, "seconds", "Quality against time", "seconds", seconds),
      scatter(metric, "cost", "Quality against cost", "US dollars", dollars)),
    slices(metric, "capabilities", "By capability"), slices(metric, "domains", "By domain"),
    failures(metric));
}
