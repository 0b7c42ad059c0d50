let packedDetails;

async function unpack(number) {
  packedDetails ??= byId("details").textContent.split("\n");
  const bytes = Uint8Array.from(atob(packedDetails[number]), (char) => char.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

const part = (id, title, ...body) => html("section", { id }, html("h3", {}, title), body);
const entry = (head, text) =>
  html("div", { class: "entry" }, html("div", {}, head), text && html("p", { class: "said" }, text));

const usage = ({ tokens, cost, calls, estimatedCalls }, whose, callsName) => ({
  [`${whose}tokens`]: about(whole(tokens), estimatedCalls),
  [`${whose}cost`]: about(dollars(cost), estimatedCalls),
  [callsName]: whole(calls) + (estimatedCalls ? ` (${whole(estimatedCalls)} estimated)` : ""),
});

function facts(trial, detail) {
  const unjudged = trial.partial != null && trial.final == null && !trial.judgeFailed;
  const judged = (value) => (unjudged ? "not judged" : score(value));
  const shown = { partial: score(trial.partial), judge: judged(trial.judge), final: judged(trial.final),
    time: seconds(detail.seconds), ...usage(detail, "", "model calls"),
    ...(detail.user && usage(detail.user, "user ", "user calls")),
    ...(detail.judging.calls > 0 && usage(detail.judging, "judge ", "judge calls")) };
  return html("dl", {}, Object.entries(shown).map(([name, value]) =>
    html("div", {}, html("dt", {}, name), html("dd", {}, value))));
}

function diagnosis(trial, { by, evidence }) {
  const source = trial.byModel ? `model-labelled by ${by.slice("model:".length)}` : "decided by rule";
  return part("diagnosis", "Failure category", entry(
    [html("b", {}, CATEGORIES.get(categoryOf(trial))), " ",
      trial.category && html("span", { class: "tag" }, source)], evidence));
}

const verdict = (artifact) => [
  html("h4", {}, artifact.file, " ", tag(artifact.status), " ", score(artifact.score)),
  artifact.notes.map((note) => muted(note)),
  artifact.criteria.map((one) => entry([html("b", {}, `${one.level} / 4`), ` ${one.id} `,
    html("span", { class: "muted" }, `weight ${Number(one.weight.toPrecision(3))}`,
      (one.levels.length > 1 || one.levels.includes(null)) &&
        `, rated ${one.levels.map((level) => level ?? "cannot assess").join(", ")}`)], one.evidence)),
];

function preview(file) {
  const onerror = (event) => event.target.replaceWith(muted("No preview: it is not a valid picture."));
  return html("figure", {},
    html("figcaption", {}, html("b", {}, file.name), " ", file.bytes != null &&
      html("span", { class: "muted" }, counted(file.bytes, "byte"), file.cut && ", the start")),
    file.picture && html("img", { src: file.picture, alt: file.name, onerror }),
    file.text && html("pre", {}, file.text), file.note && muted(file.note));
}

const conversation = (turns) => part("conversation", "Conversation", turns.map(([message, answer], n) => [
  small(`User, turn ${n + 1}`), html("pre", {}, message),
  small(`Agent, turn ${n + 1}`), answer ? html("pre", {}, answer) : muted("It gave no answer.")]));

function trialView(trial, detail) {
  const config = report.configs[trial.config];
  return [
    html("header", {},
      html("div", {}, html("h2", {}, trial.task), muted(`${label(config)} · repeat ${trial.repeat}`)),
      html("button", { onclick: () => byId("trial").close() }, "Close")),
    html("p", { class: "said" }, tag(outcome(trial)), " ",
      trial.status !== "error" && tag(trial.status), " ", detail.reason),
    facts(trial, detail),
    !detail.onDisk && muted("This trial's folder was not found, so only its record is shown."),
    detail.diagnosis && diagnosis(trial, detail.diagnosis),
    detail.notes.length > 0 && part("notes", "Notes", detail.notes.map((note) => entry(null, note))),
    detail.settings.length > 0 && part("model-settings", "Model settings",
      html("pre", {}, detail.settings.map(([name, value]) => `${name} = ${value}`).join("\n"))),
    detail.turns.length > 0 ? conversation(detail.turns) : [
      detail.instruction && part("instruction", "Instruction", html("pre", {}, detail.instruction)),
      detail.answer && part("answer", "Answer", html("pre", {}, detail.answer))],
    detail.logTail && part("log-tail", "The end of its log", html("pre", {}, detail.logTail),
      detail.lastFaults.map((text) => muted(`Just before: ${text}`))),
    part("checks", "Checks", !detail.checks.length && muted("No check was evaluated."),
      detail.checks.map(([id, status, text, required]) =>
        entry([tag(status), " ", id, required && [" ", tag("required")]], text))),
    (detail.artifacts.length > 0 || detail.judgeNote) &&
      part("judge", detail.judge ? `Judge: ${detail.judge}` : "Judge",
        detail.judgeNote && muted(detail.judgeNote), detail.artifacts.map(verdict)),
    detail.onDisk && [
      part("files", "Deliverables", detail.files.map(preview),
        !detail.files.length && muted("There is no file in outputs/."),
        detail.moreFiles && muted("More files are in the trial's folder.")),
      part("timeline", "Timeline", timeline(detail)),
    ],
    muted(`${config.run}/${detail.path}`),
  ];
}

async function followAddress() {
  const address = location.hash, dialog = byId("trial");
  const trial = report.trials[/^#trial-(\d+)$/.exec(address)?.[1]];
  if (!trial) return dialog.close();
  const detail = await unpack(trial.number);
  if (address !== location.hash) return;
  show(dialog, html("article", {}, trialView(trial, detail)));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}
