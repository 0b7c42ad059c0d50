const entry = (head, text) =>
  html("div", { class: "entry" }, html("div", {}, head), text && html("p", { class: "said" }, text));

const usage = ({ tokens, cost, calls, estimatedCalls }, whose, callsName) => ({
  [`${whose}tokens`]: about(whole(tokens), estimatedCalls),
  [`${whose}cost`]: about(dollars(cost), estimatedCalls),
  [callsName]: whole(calls) + (estimatedCalls ? ` (${whole(estimatedCalls)} estimated)` : ""),
});

const facts = (shown) => html("dl", {}, Object.entries(shown).map(([name, value]) =>
  html("div", {}, html("dt", {}, name), html("dd", {}, value), MEANINGS[name] && html("dd", { class: "meaning" }, MEANINGS[name]))));

function figures(trial, detail) {
  const unjudged = trial.partial != null && trial.final == null && !trial.judgeFailed;
  const judged = (value) => (unjudged ? "not judged" : score(value));
  return facts({
    ...(trial.partial != null && { partial: score(trial.partial), judge: judged(trial.judge), final: judged(trial.final) }),
    time: seconds(detail.seconds), ...(detail.calls > 0 && usage(detail, "", "model calls")),
    ...(detail.user && usage(detail.user, "user ", "user calls")),
    ...(detail.judging.calls > 0 && usage(detail.judging, "judge ", "judge calls")) });
}

function diagnosis(trial, { by, evidence }) {
  const source = trial.byModel ? `model-labelled by ${by.slice("model:".length)}` : "decided by rule";
  return part("diagnosis", "Failure category", entry(
    [html("b", {}, categories().get(categoryOf(trial))), " ",
      trial.category && html("span", { class: "tag" }, source)], evidence));
}

const criterion = (one) => html("div", { class: "entry" },
  html("div", {}, html("b", {}, `${one.level} / 4`), ` ${one.description || one.id} `,
    html("span", { class: "muted" }, one.description && `${one.id}, `, `weight ${Number(one.weight.toPrecision(3))}`,
      (one.levels.length > 1 || one.levels.includes(null)) &&
        `, rated ${one.levels.map((level) => level ?? "cannot assess").join(", ")}`)),
  one.level_wording && html("p", {}, html("i", {}, "That level: "), one.level_wording),
  one.evidence && html("p", { class: "said" }, html("i", {}, "Evidence: "), one.evidence));

const verdict = (artifact) => [
  html("h4", {}, artifact.file, " ", tag(artifact.status), " ", score(artifact.score)),
  artifact.criteria.length > 0 && muted("The score is the weighted mean of the levels, out of 4."),
  artifact.notes.map((note) => muted(note)), artifact.criteria.map(criterion),
];

const conversation = (turns) => part("conversation", "Conversation", turns.map(([message, answer], n) => [
  small(`User, turn ${n + 1}`), pre(message),
  small(`Agent, turn ${n + 1}`), answer ? pre(answer) : muted("It gave no answer.")]));

const excerpt = (detail, name, title) => detail[name] && part(name, title, pre(detail[name]),
  (name === "log" || detail[name].includes("left out …]")) && fileLink(detail, detail.links[name], "Open the whole of it"));

function checks(detail) {
  const rank = ([, status]) => ["error", "failed", "passed", "skipped"].indexOf(status);
  return part("checks", "Checks", !detail.checks.length && muted("No check was evaluated."),
    detail.checks.toSorted((a, b) => rank(a) - rank(b)).map(([id, status, text, required]) =>
      entry([tag(status), " ", id, required && [" ", tag("required")]], text)));
}

function standing(trial, detail) {
  if (trial.status !== "error") return html("p", { class: "said" }, tag(outcome(trial)), " ", tag(trial.status), " ", detail.reason);
  return html("div", { class: "banner", "data-tone": "error" },
    html("b", {}, "Error: not the agent's doing"),
    html("p", {}, "The harness, the task or a model's endpoint failed, so this trial has no score and is in no mean."),
    html("p", { class: "said" }, detail.reason));
}

function trialView(trial, detail) {
  const config = report.configs[trial.config];
  return panel("trial", trial.task, `${label(config)} · repeat ${trial.repeat}`,
    standing(trial, detail), figures(trial, detail),
    !detail.folder && muted("This trial's folder was not found, so only its record is shown."),
    checks(detail), detail.changes && changesView(detail.changes),
    detail.logTail && part("log-tail", "The end of its log", pre(detail.logTail),
      detail.lastFaults.map((text) => muted(`Just before: ${text}`))),
    detail.folder && part("files", "Deliverables", detail.files.map((file, n) => preview(file, n, detail)),
      !detail.files.length && muted("There is no file in outputs/."),
      detail.moreFiles > 0 && fileLink(detail, source.isServed ? null : ".", "Open the trial's folder"),
      detail.moreFiles > 0 && muted(`It has ${counted(detail.moreFiles, "more file")}.`)),
    (detail.artifacts.length > 0 || (detail.judgeNote && detail.judge)) &&
      part("judge", detail.judge ? `Judge: ${detail.judge}` : "Judge",
        detail.judgeNote && html("p", { class: trial.judgeFailed ? "banner" : "muted", "data-tone": "error" }, detail.judgeNote),
        detail.artifacts.map(verdict)),
    detail.folder && part("timeline", "Timeline", timeline(detail)),
    detail.turns.length > 0 ? conversation(detail.turns)
      : [excerpt(detail, "instruction", "Instruction"), excerpt(detail, "answer", "Answer")],
    excerpt(detail, "log", "The agent's log"),
    detail.diagnosis && trial.category && diagnosis(trial, detail.diagnosis),
    detail.notes.length > 0 && part("notes", "Notes", detail.notes.map((note) => entry(null, note))),
    detail.settings.length > 0 && part("model-settings", "Model settings",
      pre(detail.settings.map(([name, value]) => `${name} = ${value}`).join("\n"))),
    detail.rerun && part("rerun", "Run it again, with the same seeds", pre(detail.rerun)),
    muted(`${config.run}/${detail.path}`));
}

// The steps stay as they are, so that one can be read while more arrive.
function showRunning(trial, isNew) {
  if (isNew) {
    show(byId("trial"), panel("trial", trial.task, [trial.agent, trial.model, `repeat ${trial.repeat}`].filter(Boolean).join(" · "),
      html("p", {}, tag("running", "agent")), html("div", { id: "so-far" }), part("timeline", "Steps", html("div", { class: "steps" }))));
  }
  show(byId("so-far"), facts({ time: seconds(trial.seconds), ...usage(trial, "", "model calls") }),
    [...grouped(trial.strikes, (one) => `${one.kind} struck ${one.target}`)].map(([text, some]) =>
      html("p", {}, `${text} ${counted(some.length, "time")}.`)));
  const rows = byId("timeline").lastChild;
  trial.steps.forEach((step, n) => {
    const old = rows.children[n], row = stepRow(step, {});
    row.open = old?.open;
    if (!old) rows.append(row);
    else if (!old.isEqualNode(row)) old.replaceWith(row);
  });
}

let opened = {};

async function followTrial() {
  const dialog = byId("trial"), id = address().get("trial");
  const trial = report.trials.find((one) => one.id === id), running = !trial && source.running(id);
  const key = id && JSON.stringify([id, Boolean(running), trial?.final, trial?.status]);
  const isNew = key !== opened.key;
  if (isNew) opened = { key };
  if (!id) return (followZoom(null), dialog.close(), show(dialog));
  if (running) showRunning(running, isNew);
  else if (isNew) {
    const said = trial ? "Loading…" : `This report has no trial named ${id}. The link may be from another run.`;
    show(dialog, panel("trial", trial?.task ?? "No such trial", null, html("p", { role: "status" }, said)));
  }
  if (!dialog.open) dialog.showModal();
  if (trial && isNew) {
    const mine = opened, detail = await source.detail(trial).catch((error) => error);
    if (mine !== opened) return;
    const failed = detail instanceof Error;
    show(dialog, failed ? panel("trial", trial.task, null, muted(detail.message)) : trialView(trial, (mine.detail = detail)));
    dialog.scrollTop = 0;
    dialog.querySelector("button").focus();
  }
  followZoom(opened.detail);
}
