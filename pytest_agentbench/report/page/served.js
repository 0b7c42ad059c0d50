// The page from the viewer: the list of runs, or one run, which may be under way.
const isList = !report.run;
let live = { version: "", running: [] };

async function ask(path, query = {}) {
  const reply = await fetch(`${path}?${new URLSearchParams(query)}`);
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

const source = {
  isServed: true,
  running: (id) => live.running.find((trial) => trial.id === id),
  async detail(trial) {
    const detail = await ask("trial", { id: trial.id });
    return { ...detail, asset: (number) => detail.assets[number] };
  },
};

// Drawing anew would take away a selection, the focus, or a link under the finger.
function update(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  const alike = node.nodeName === fresh.nodeName && node.childNodes.length === fresh.childNodes.length;
  if (!alike || !node.cloneNode().isEqualNode(fresh.cloneNode())) return node.replaceWith(fresh);
  [...fresh.childNodes].forEach((child, number) => update(node.childNodes[number], child));
}
const showLive = (...content) => update(byId("live"), html("div", { id: "live" }, content));
const TONES = { running: "agent", "gate passed": "passed", "gate failed": "failed", "stopped early": "rejected" };

async function drawRuns() {
  const runs = await ask("/runs");
  document.title = "agentbench: runs";
  showLive(section("runs", "Runs", runs.length === 0 ? muted("There is no run yet. Start one with pytest --agent=NAME.")
    : table(["run", "state", "agents and models", "complete", "started"], runs.map((run) => [
      rowHead(html("a", { href: run.link, class: "target" }, run.name)), cell(tag(run.state, TONES[run.state])),
      cell(run.agents), cell(run.trials != null && `${whole(run.complete)} of ${whole(run.trials)}`),
      cell(new Date(run.started).toLocaleString())]))));
}

function runningRow(trial) {
  const struck = distinct(trial.strikes.map((one) => `${one.kind} on ${one.target}`));
  return html("div", { class: "entry" },
    linkTo({ trial: trial.id }, { class: "target" }, trial.task), " ",
    html("span", { class: "muted" }, [trial.agent, trial.model, trial.arm, `${whole(trial.seconds)} s`,
      counted(trial.calls, "model call"), counted(trial.tokens, "token"), trial.cost != null && dollars(trial.cost),
    ].filter(Boolean).join(" · ")),
    html("div", {}, struck.map((text) => [faultTag(text), " "])),
    html("p", { class: "gist" }, trial.steps.length > 0 && gist(trial.steps.at(-1))));
}

async function drawRun() {
  live = await ask("state", { known: live.version, trial: address().get("trial") ?? "" });
  if (live.overview) (report = live.overview), drawReport();
  else followTrial();
  const done = `${whole(report.trials.length)}${live.planned ? ` of ${whole(live.planned)}` : ""} done`;
  showLive(html("a", { href: "/", class: "target" }, "← All runs"), live.isRunning && section("running",
    `Under way: ${done}`, live.running.map(runningRow), !live.running.length && muted("No agent is at work just now.")));
}

async function poll() {
  try {
    await (isList ? drawRuns() : drawRun());
  } catch (error) {
    showLive(html("p", { class: "warn", role: "alert" }, `The viewer does not answer: ${error.message}`));
  }
  setTimeout(poll, live.isRunning ? 700 : 2500);
}

listen();
poll();
